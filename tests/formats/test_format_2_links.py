"""Format 2 with runs of Paths, updated runs and pins. Never make workspace-2-links.zip anew."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from core.preparation import prepare
from core.runs.archive import export_run, import_run
from core.runs.run import list_runs
from core.runs.tour import pinned_talk
from core.workspace.datasets import list_datasets
from tests.helpers import write

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "answers-2-links.json").read_text(encoding="utf-8"))


@pytest.fixture
def runs(workspace, folder):
    zipfile.ZipFile(HERE / "workspace-2-links.zip").extractall(workspace)
    write(RECORDED["files"])
    found, problems = list_runs()
    assert problems == []
    by_id = {run.id: run for run in found}
    return {name: by_id[recorded["id"]] for name, recorded in RECORDED["runs"].items()}


@pytest.mark.parametrize("name", RECORDED["runs"])
def test_each_run_answers_as_it_did_also_after_it_is_moved(runs, name):
    recorded = RECORDED["runs"][name]
    for run in (runs[name], import_run(io.BytesIO(export_run(runs[name])), "run.zip")):
        table = run.predict(count=1).head(10)
        pairs = table.iloc[:, 0] + " " + table.iloc[:, 2]
        answers = dict(zip(pairs, table["score"], strict=True))
        assert answers == pytest.approx(recorded["answers"], abs=1e-4)
        assert run.results["test"] == recorded["test"]


def test_the_data_sets_are_still_those_of_their_runs(runs):
    datasets = {dataset.id: dataset for dataset in list_datasets()[0]}
    for name in ("shop", "paths"):
        dataset = datasets[runs[name].about.dataset]
        assert prepare(dataset.recipe()).recipe.data == runs[name].recipe.data
        assert not dataset.has_changed_since(runs[name].about.source)


def test_the_pins_keep_their_order_their_lines_and_their_pictures(runs):
    found = [
        {
            "screen": pin.screen,
            "view": pin.view,
            "line": pin.line,
            "kinds": [part["kind"] for part in pin.parts()],
        }
        for pin in pinned_talk()
    ]
    assert found == RECORDED["pins"]
