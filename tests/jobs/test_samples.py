"""The finished runs that come with PathLens. `python -m sample_data.make_runs` makes them anew."""

import html
import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from core import InputError
from core.jobs import projections
from core.jobs.samples import open_sample
from core.report.reports import report
from core.runs.archive import TERMS_FILE, export_run, import_run
from core.runs.load import stored_problem, stored_weights
from core.runs.management import delete_run
from core.runs.run import MEMBER, list_runs
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.views.controls import Pick
from core.views.search import search
from core.workspace import samples
from core.workspace.datasets import find_dataset, list_datasets
from core.workspace.samples import FOLDER, SAMPLES, terms_of

each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.path)
SMALLEST = min(SAMPLES, key=lambda sample: sample.finished.archive.stat().st_size)
A_WHOLE_PATH = re.compile(rb"/(home|tmp|Users|var|root)/\w|[A-Z]:\\\\Users")


@each_sample
def test_the_stored_scores_are_what_the_weights_give(sample):
    run = open_sample(sample)
    trainable = run.model.make_trainable(stored_problem(run), torch.device("cpu"))
    trainable.module.load_state_dict(stored_weights(run))
    trainable.module.eval()
    with torch.no_grad():
        outcome = trainable.outcome()
    stored = run.results
    # Another CPU may round a near tie the other way.
    for scores in {"validation", "test", "alone"} & stored.keys():
        assert outcome.summary[scores] == pytest.approx(stored[scores], abs=0.004)
    np.testing.assert_allclose(outcome.embeddings, run.array("embeddings"), atol=1e-3)


@each_sample
def test_an_opened_sample_is_of_its_data_set_and_has_every_screen(sample, monkeypatch):
    monkeypatch.setattr(projections, "spawn", lambda *_: pytest.fail("It waits for its map."))
    run = open_sample(sample)
    assert run.state == "finished"
    # An answer that only ends a question changes no data.
    stored, own = (one.recipe.data.model_dump(exclude={"intended"}) for one in (run, sample))
    assert stored == own
    assert run.about.given == sample.recipe.as_dict()["settings"]
    assert not find_dataset(run.about.dataset).has_changed_since(run.about.source)
    opened = OpenedRun(run, starts_jobs=True)
    for screen in {"question", "results", *run.model.screens} - {"structures", "predict"}:
        view = view_of(opened, screen, {})
        assert view.picture or view.blocks
        assert screen != "embeddings" or "t-SNE" in view.headline


@each_sample
def test_a_stored_run_has_its_date_and_terms_and_nothing_of_its_computer(sample):
    about = sample.finished.about
    assert re.search(rf"trained on \d+ \w+ {about['created'][:4]} on .*\.csv", about["provenance"])
    assert about["terms"] == terms_of(sample.recipe)
    with zipfile.ZipFile(sample.finished.archive) as archive:
        assert [name for name in archive.namelist() if not MEMBER.fullmatch(name)] == [TERMS_FILE]
        assert [
            name for name in archive.namelist() if A_WHOLE_PATH.search(archive.read(name))
        ] == []


def test_all_of_them_take_at_most_ten_megabytes():
    files = list((FOLDER / "finished").glob("*/*"))
    assert {path.parent for path in files} == {sample.finished.folder for sample in SAMPLES}
    assert sum(path.stat().st_size for path in files) <= 10_000_000


def test_opening_twice_or_from_two_tabs_gives_one_run_until_it_is_deleted():
    with ThreadPoolExecutor(2) as tabs:
        first, second = tabs.map(open_sample, [SMALLEST, SMALLEST])
    assert first.id == second.id == open_sample(SMALLEST).id
    delete_run(first)
    anew = open_sample(SMALLEST)
    assert [run.id for run in list_runs()[0]] == [anew.id] != [first.id]
    assert len(list_datasets()[0]) == 1


def test_opening_brings_back_a_data_set_that_was_deleted():
    run = open_sample(SMALLEST)
    find_dataset(run.about.dataset).delete()
    again = open_sample(SMALLEST)
    assert again.id == run.id
    assert not find_dataset(again.about.dataset).has_changed_since(again.about.source)


def test_its_export_and_report_say_where_it_is_from():
    run = open_sample(SMALLEST)
    imported = import_run(io.BytesIO(export_run(run)), "run.zip")
    page = html.unescape(report([imported]))
    assert run.about.provenance in page
    assert "Commercial use needs their permission." in page
    assert open_sample(SMALLEST).id == run.id


def test_a_damaged_sample_is_named_and_leaves_no_run(tmp_path, monkeypatch):
    content = SMALLEST.finished.archive.read_bytes()
    monkeypatch.setattr(samples, "FOLDER", tmp_path)
    SMALLEST.finished.folder.mkdir(parents=True)
    SMALLEST.finished.archive.write_bytes(content[: len(content) // 2])
    with pytest.raises(InputError, match=r"run\.zip.*missing or damaged"):
        open_sample(SMALLEST)
    assert list_runs() == ([], [])


@each_sample
def test_every_box_on_predict_finds_its_last_row(sample):
    """Real tables are long enough for the search to keep its folded texts."""
    view = view_of(OpenedRun(open_sample(sample)), "predict", {})
    boxes = [one.rows for one in view.controls if isinstance(one, Pick)]
    assert boxes
    for rows in boxes:
        assert len(rows) - 1 in search(rows, rows["name"].iloc[-1]).rows
