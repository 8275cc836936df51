import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.jobs import queue
from core.preparation import prepare
from core.report.projector import projector_files
from core.runs.archive import export_run, import_run
from core.runs.create import create_run
from core.runs.load import prepared_from, stored_problem
from core.runs.management import delete_run, rename_run
from core.runs.run import list_runs
from core.studies.comparison import compare_runs
from core.views.sentences.comparisons import about_comparison
from core.workspace.datasets import store_dataset
from core.workspace.storage import workspace
from core.workspace.trash import empty_trash
from tests.helpers import cycles, finished_run, graph_recipe, sequence_recipe


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer


def members_of(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("make", [sequence_recipe, graph_recipe])
def test_a_renamed_run_is_exported_deleted_and_imported_whole(tmp_path, make):
    run = finished_run(make(tmp_path))
    rename_run(run, " 第一 ")
    results = run.results
    content = export_run(run)
    delete_run(run)
    assert list(workspace("runs").iterdir()) == []
    again = import_run(io.BytesIO(content), "run.zip")
    assert (again.label, again.state) == ("第一", "finished")
    assert again.results | {"run": ""} == results | {"run": ""}


def test_a_file_that_is_no_whole_run_is_refused_and_leaves_nothing(tmp_path):
    good = members_of(export_run(finished_run(graph_recipe(tmp_path), tmp_path / "a")))
    other = members_of(export_run(finished_run(graph_recipe(tmp_path, "dim=8"), tmp_path / "b")))
    newer = json.dumps(json.loads(good["run.json"]) | {"format": 99})
    for content, reason in [
        (io.BytesIO(b"hello"), "not a whole exported run"),
        (zipped(good | {"../outside.json": ""}), "outside.json"),
        (zipped(good | {"model.pkl": ""}), "model.pkl"),
        (zipped(good | {"run.json": newer}), "Upgrade"),
        (zipped(good | {"results.json": "{}"}), "damaged"),
        (zipped(good | {"weights.safetensors": other["weights.safetensors"]}), "do not fit"),
        (zipped({k: v for k, v in good.items() if k != "data/truth.parquet"}), "incomplete"),
        (zipped({k: v for k, v in good.items() if "confusion" not in k}), "missing"),
    ]:
        with pytest.raises(InputError, match=reason):
            import_run(content, "run.zip")
    assert list(workspace("runs").parent.rglob("*.json")) == []


def test_a_run_in_training_is_neither_deleted_nor_exported(tmp_path):
    run = create_run(prepare(graph_recipe(tmp_path)))
    with run.lock():
        for action in (delete_run, export_run):
            with pytest.raises(InputError, match="still being trained"):
                action(run)


def test_a_run_is_done_again_from_its_own_data_and_split_files(folder):
    for part, first in (("train", 0), ("validation", 50), ("test", 100)):
        (folder / f"{part}.txt").write_text("\n".join(f"f{n}" for n in range(first, first + 50)))
    files = "split={train='train.txt', validation='validation.txt', test='test.txt'}"
    run = finished_run(graph_recipe(folder, files))
    for path in folder.iterdir():
        path.unlink()
    prepared = prepared_from(run)
    again = create_run(prepared.with_settings(run.about.given | {"preset": "paper"}))
    assert (again.recipe.settings.gates, again.recipe.settings.dim) == (False, 16)
    assert stored_problem(again).split["test"].tolist() == list(range(100, 150))


def test_the_projectors_files_have_a_line_for_each_vector():
    files = members_of(
        projector_files(np.eye(2), pd.DataFrame({"id": ["007", "b"], "name": ["x\ty", "z\n"]}))
    )
    assert files == {"vectors.tsv": b"1\t0\n0\t1\n", "metadata.tsv": b"id\tname\n007\tx y\nb\tz \n"}


def test_a_comparison_tells_a_real_difference_from_noise_and_from_another_test_set(tmp_path):
    weak, twin, strong = (
        finished_run(sequence_recipe(tmp_path, None, f"epochs={epochs}", "blend=false"))
        for epochs in (1, 1, 25)
    )
    elsewhere = finished_run(sequence_recipe(tmp_path, cycles(seed=1), "epochs=1", "blend=false"))
    found = compare_runs([weak, twin, strong, elsewhere])
    verdicts = ["the reference", "within the noise", "better", "a different test set"]
    assert found.scores["verdict"].tolist() == verdicts
    row = found.scores.iloc[2]
    assert row["difference"] == pytest.approx(row["test"] - found.scores["test"][0])
    assert row["low"] < row["difference"] < row["high"]
    assert list(found.settings.index) == ["epochs"]
    assert "different test set" in about_comparison(found.scores)


def test_graph_runs_are_paired_only_on_the_same_split(tmp_path):
    runs = [
        finished_run(graph_recipe(tmp_path, change)) for change in ("dim=16", "dim=8", "seed=1")
    ]
    scores = compare_runs(runs).scores
    assert scores["difference"][1] == pytest.approx(scores["test"][1] - scores["test"][0])
    assert scores["verdict"][2] == "a different test set"
    with pytest.raises(InputError, match="different questions"):
        compare_runs([runs[0], finished_run(sequence_recipe(tmp_path))])


def test_while_presenting_only_finished_runs_list_and_nothing_changes(tmp_path, monkeypatch):
    prepared = prepare(graph_recipe(tmp_path))
    run = finished_run(graph_recipe(tmp_path))
    unfinished = create_run(prepared)
    dataset = store_dataset([("a.csv", io.BytesIO(b"a"))])
    content = export_run(run)
    monkeypatch.setenv("PATHLENS_PRESENT", "1")
    for action in (
        lambda: store_dataset([("b.csv", io.BytesIO(b"b"))]),
        lambda: dataset.save({}),
        dataset.delete,
        lambda: empty_trash([]),
        lambda: queue.start(prepared),
        lambda: queue.resume(unfinished),
        lambda: rename_run(run, "x"),
        lambda: delete_run(run),
        lambda: export_run(run),
        lambda: import_run(io.BytesIO(content), "run.zip"),
    ):
        with pytest.raises(InputError, match="presenting"):
            action()
    assert [one.folder for one in list_runs()[0]] == [run.folder]


def test_a_name_that_starts_with_a_quote_keeps_its_own_row():
    names = ['"Weird', 'Al" Y', '"Heroes" (1977)', "line\u2028break"]
    files = members_of(projector_files(np.eye(4), pd.DataFrame({"id": range(4), "name": names})))
    read = pd.read_csv(io.BytesIO(files["metadata.tsv"]), sep="\t")
    assert read["name"].tolist() == [*names[:3], "line break"]


@pytest.mark.parametrize("make", [sequence_recipe, graph_recipe])
def test_results_that_lack_any_part_are_refused_and_spoil_no_other_run(tmp_path, make):
    run = finished_run(make(tmp_path))
    sound = finished_run(make(tmp_path))
    good = members_of(export_run(run))
    results = run.results
    needed = "test", "validation", "metric", "baselines", "intervals", "leads", "seconds", "tables"
    for change in [*({key: None} for key in needed), {"test": {}}, {"best_baseline": "x"}]:
        damaged = json.dumps(results | change)
        run.results_file.write_text(damaged)
        with pytest.raises(InputError, match=r"run.zip, results.json.*damaged"):
            import_run(zipped(good | {"results.json": damaged}), "run.zip")
        runs, problems = list_runs()
        assert ([one.folder for one in runs], len(problems)) == ([sound.folder], 1)


@pytest.mark.parametrize("top", ["", "run-1/", "Downloads\\run (2)\\"])
def test_an_export_that_was_zipped_again_is_imported(tmp_path, top):
    run = finished_run(sequence_recipe(tmp_path))
    clutter = dict.fromkeys((".DS_Store", "data/Thumbs.db", "desktop.ini", "lock"), "")
    members = {top + name: part for name, part in (members_of(export_run(run)) | clutter).items()}
    again = import_run(zipped(members | {f"__MACOSX/{top}._run.json": ""}), "run.zip")
    assert members_of(export_run(again)) == members_of(export_run(run))
    with pytest.raises(InputError, match="several runs"):
        import_run(zipped(members | {"other/run.json": ""}), "run.zip")


def test_a_long_title_leaves_room_for_the_model_in_a_runs_label(tmp_path):
    recipe = sequence_recipe(tmp_path).model_copy(update={"title": "household_" * 9})
    label = create_run(prepare(recipe)).full_label
    assert "household… · SASRec" in label
    assert len(label) < 72
