"""Format 2 with runs of Paths, updated runs and pins. Never make workspace-2-links.zip anew."""

import html
import io
import json
from pathlib import Path

import pytest

from core.preparation import prepare
from core.report.reports import report
from core.runs.archive import export_run, import_run
from core.runs.run import find_run
from core.runs.updates import create_update
from core.screens.tour import pinned_talk
from core.workspace.datasets import find_dataset, list_datasets
from tests.formats.unpacking import unpacked_runs

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "answers-2-links.json").read_text(encoding="utf-8"))


@pytest.fixture
def runs(workspace, folder):
    return unpacked_runs(HERE / "workspace-2-links.zip", RECORDED, workspace)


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


def test_a_report_draws_each_stored_pin(runs):
    for pin in pinned_talk():
        page = html.unescape(report([find_run(pin.run)]))
        section = page.partition(f"<h2>{pin.line}</h2>")[2].partition("<h2>")[0]
        kinds = [part["kind"] for part in pin.parts()]
        assert section.count('class="chart"') >= kinds.count("figure")
        assert section.count('class="network"') >= kinds.count("drawing")
        assert pin.headline.partition(". ")[0] in section


def test_an_updated_run_takes_the_next_week_and_is_known_to_differ_from_its_data_set(runs):
    assert runs["updated shop"].has_files_of_its_own
    again = create_update(runs["updated shop"], Path(), ["week3.csv"])
    assert again.about.update.counts["new_events"] == 70
    assert find_dataset(again.about.dataset).has_changed_since(again.about.source)


@pytest.mark.parametrize(("name", "file"), [("shop", "week2.csv"), ("paths", "treats-june.csv")])
def test_an_update_of_a_stored_run_joins_its_data_set(runs, name, file):
    updated = create_update(runs[name], Path(), [file])
    dataset = find_dataset(updated.about.dataset)
    assert file in dataset.files
    assert not dataset.has_changed_since(updated.about.source)
