"""A workspace as format 1 stored it must open for good. Never make workspace-1.zip anew."""

import io
import json
import zipfile
from pathlib import Path

import pytest

import core
from core.models.sasrec.attention import Inside
from core.preparation import prepare
from core.runs.archive import export_run, import_run
from core.runs.load import explainer, prepared_from
from core.runs.run import list_runs
from core.studies.study import list_studies
from core.workspace.datasets import list_datasets
from tests.helpers import answer, planted_recipe, write

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "answers-1.json").read_text(encoding="utf-8"))


@pytest.fixture
def runs(workspace):
    zipfile.ZipFile(HERE / "workspace-1.zip").extractall(workspace)
    found, problems = list_runs()
    assert problems == []
    return {run.about.model: str(run.folder) for run in found}


def test_the_sasrec_run_recommends_what_it_did(command, runs):
    items = answer(command, "recommend", runs["sasrec"], "i3", "i4")["items"]
    assert {one["id"]: one["score"] for one in items} == pytest.approx(
        RECORDED["recommend"], abs=1e-4
    )


def test_the_haegnn_run_explains_as_it_did(command, runs):
    grounds = answer(command, "explain", runs["haegnn"], "f7")
    assert grounds["prediction"] == RECORDED["prediction"]
    attention = {one["id"]: one["attention"] for one in grounds["neighbours"]}
    assert attention == pytest.approx(RECORDED["attention"], abs=1e-5)


@pytest.mark.parametrize("model", ["sasrec", "haegnn"])
def test_each_run_has_its_results_and_can_be_reported_moved_and_redone(command, runs, model):
    run = core.open_run(runs[model])
    assert (run.state, run.results["test"]) == ("finished", RECORDED[model])
    assert answer(command, "report", runs[model], "--out", "report.html")["report"]
    assert prepared_from(import_run(io.BytesIO(export_run(run)), "run.zip")).settings().dim == 8


def test_the_data_set_and_the_study_open(runs):
    (dataset,), _ = list_datasets()
    assert prepare(dataset.recipe()).summary()["nodes"] == {"film": 150, "studio": 6, "weekday": 7}
    assert dataset.about.structure_sets == {"Studios": ["FSF"]}
    (study,), _ = list_studies()
    assert [one["test"] for one in study.outcomes()] == [RECORDED["haegnn"]]


def test_the_first_runs_get_reasons_verdicts_and_attention_changes(command, runs):
    why = answer(command, "explain", runs["haegnn"], "f7", "--without", "f7")["why"]
    for split in ("nodes", "features", "ways"):
        total = sum(row["contribution"] for row in why[split])
        assert total == pytest.approx(why["margin"] - why["constant"], abs=1e-5)
    graph, histories = (explainer(core.open_run(runs[m])) for m in ("haegnn", "sasrec"))
    assert (graph.structures[0].structure, graph.structures[0].verdict) == ("FSF", "useful")
    assert graph.predictions["evidence"].all()
    assert 0 <= graph.attention_changes < 1
    assert 0 <= Inside(histories).attention_changes() < 1


def test_the_first_runs_take_later_files(command, runs):
    write({"week.csv": "user,item,time\nx,i3,1\nx,i4,2\n"})
    found = core.open_run(runs["sasrec"]).predict("week.csv").query("user == 'x'")
    assert dict(found[["item", "score"]].to_numpy()) == pytest.approx(
        RECORDED["recommend"], abs=1e-4
    )
    write({"more.csv": "id,title,studio,weekday\nnew,New,s1,3\n"})
    assert core.open_run(runs["haegnn"]).predict("more.csv")["id"].iloc[-1] == "new"
    for model, name in (("sasrec", "week.csv"), ("haegnn", "more.csv")):
        assert answer(command, "update", runs[model], name).get("blend", []) == []


def test_a_run_that_stored_no_vocabulary_says_so(folder, tmp_path):
    run = core.train(planted_recipe(tmp_path, "word", 0, 0, "epochs=1"))
    for name in ("encodings", "values-0", "readings"):
        run.table_file("data", name).unlink()
    with pytest.raises(
        core.InputError, match=r"did not store how 'text' became numbers\. Train it again"
    ):
        run.predict(tmp_path / "people.csv")


def test_the_first_runs_find_audiences(runs):
    run = core.open_run(runs["sasrec"])
    table = run.audience(run.table("data", "items")["id"][0], 5)
    assert table["chance"].between(0, 1, "neither").tolist() == [True] * 5
    assert run.worth()["users"].is_monotonic_increasing
