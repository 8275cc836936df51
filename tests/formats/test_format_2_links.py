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
from core.talk.slides import slide_of
from core.talk.sources import Sources
from core.talk.talks import pinned_talk
from core.workspace.datasets import find_dataset, list_datasets
from core.workspace.pins import list_pins, order_pins, remove_pins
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


REWORDED = {
    "the blend expects": "the model expects",
    "The model used 2 kinds of connection, and 2 clearly help to find links that it has not seen": (
        "2 kinds of connection: each carries information"
    ),
}


def stored_headline(pin, workspace):
    parts = json.loads((workspace / "pins" / f"{pin.id}.json").read_bytes())["parts"]
    first = parts[0]["content"].partition(". ")[0].removesuffix(".")
    for then, now in REWORDED.items():
        first = first.replace(then, now)
    return first


def test_the_pins_keep_their_order_and_their_lines_and_become_slides(runs, workspace):
    sources = Sources()
    for pin, recorded in zip(pinned_talk(), RECORDED["pins"], strict=True):
        assert (pin.screen, pin.view) == (recorded["screen"], recorded["view"])
        slide = slide_of(pin, sources)
        assert slide.line == recorded["line"]
        assert stored_headline(pin, workspace) in slide.headline
        assert slide.picture["type"] == ("chart" if "figure" in recorded["kinds"] else "lists")


def test_a_report_draws_each_stored_pin(runs, workspace):
    for pin, recorded in zip(pinned_talk(), RECORDED["pins"], strict=True):
        page = html.unescape(report([find_run(pin.run)]))
        section = page.partition(f"<h2>{pin.line}</h2>")[2].partition("<h2>")[0]
        kinds = recorded["kinds"]
        assert section.count('class="chart"') >= kinds.count("figure")
        assert section.count('class="network"') >= kinds.count("drawing")
        assert stored_headline(pin, workspace) in section


def test_stored_pins_can_be_changed_and_take_their_files_with_them(runs, workspace):
    before = list_pins()
    order_pins([pin.id for pin in reversed(before)])
    assert list_pins() == before[::-1]
    remove_pins(lambda _: True)
    assert [path.name for path in (workspace / "pins").iterdir()] == ["order.json"]


def test_a_talk_of_the_second_format_opens(runs, workspace):
    """Never make talk-2.json anew."""
    stored = (HERE / "talk-2.json").read_bytes()
    (workspace / "pins" / "order.json").write_bytes(stored)
    sources = Sources()
    slides = [slide_of(pin, sources) for pin in pinned_talk()]
    assert [slide.line for slide in slides] == [pin["line"] for pin in json.loads(stored)["pins"]]
    shown = [slide.picture["type"] for slide in slides]
    assert shown == ["lists", "network", "network", "table", "chart", "table", "lists"]
    assert [slide.kind for slide in slides] == ["title", *["picture"] * 5, "text"]
    assert slides[3].headline == "Every score"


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
