import io
import json
import re
import zipfile

import pandas as pd
import pytest

from core.errors import InputError
from core.report.reports import report
from core.runs.archive import export_run, import_run
from core.runs.run import find_run, list_runs
from core.talk.slides import GONE, Slide, slide_of
from core.talk.sources import Sources
from core.talk.talks import pinned_talk, worth_a_talk
from core.views.address import changed
from core.views.blocks import Chart, Click, flattened
from core.views.controls import Several
from core.views.figures.reasons import brief_waterfall
from core.workspace.datasets import find_dataset
from core.workspace.pins import MOST_PINS, Pin, add_pin, add_pins, list_pins, order_pins
from core.workspace.trash import empty_trash, list_trash, move_to_trash
from tests.helpers import finished_run, graph_recipe, sequence_recipe
from tests.pages.screen import dataset_for
from tests.talk.every_kind import LINE, every_kind


@pytest.fixture
def run(folder):
    return finished_run(graph_recipe(folder))


def words(headline):
    return Pin(screen="text", headline=headline)


def test_every_kind_has_its_picture_and_none_shows_a_hash_or_a_time(folder):
    sources = Sources()
    for name, (pin, shown) in every_kind(folder).items():
        slide = slide_of(pin, sources)
        assert (slide.picture["type"], slide.line) == (shown, LINE), name
        assert GONE not in slide.note, name
        content = json.dumps(slide.as_dict(), allow_nan=False)
        assert not re.search(r"#[0-9a-f]{4}\b|\d\d:\d\d\b", content), name
        if name == "runs":
            assert slide.headline.startswith("Against “dim 16: films”, “dim 8: films”")
    runs = list_runs()[0]
    trials = [run for run in runs if run.about.trial]
    assert worth_a_talk(runs) == [run for run in runs if run not in trials]


def test_a_picture_under_a_heading_is_headed_by_it_and_a_lost_one_says_so(run):
    def slide(picture):
        return slide_of(Pin(screen="weights", view={"run": run.id}, picture=picture), Sources())

    assert slide("network-structure-0").headline.startswith("Two films that share")
    assert slide("chart-that-is-gone").picture == slide("").picture
    assert slide("chart-that-is-gone").note == GONE


def test_a_whole_screen_is_not_shown_by_its_switch_and_ranks_have_no_decimals(folder):
    view = {"run": finished_run(sequence_recipe(folder)).id}

    def picture(screen, key=""):
        return slide_of(Pin(screen=screen, view=view, picture=key), Sources()).picture

    assert picture("attention") == picture("attention", "chart-attention")
    ranks = picture("results", "table-ranks")
    assert ranks["rows"][0][ranks["head"].index("rank")].isdecimal()


def test_a_slide_that_cannot_be_made_says_why_and_keeps_its_line(folder):
    view = {"data": dataset_for(graph_recipe(folder)).id, "structure": "FXF"}
    slide = slide_of(Pin(screen="structures", view=view, line="Mine"), Sources())
    assert (slide.headline, slide.line) == ("This slide cannot be shown", "Mine")
    assert "X" in slide.picture["lists"][0]["items"][0]


def test_a_headline_is_not_parted_within_a_name():
    slide = Slide("picture", "It is “Escape from L.A. The Film”. It scores 3.4. So it wins.")
    parts = "It is “Escape from L.A. The Film”.", "It scores 3.4. So it wins."
    assert slide.as_dict()["headline"] == parts


def test_a_long_waterfall_is_shortened_and_keeps_its_total():
    sizes = [1, 9, -8, 2, 7, -1, 6, 5, 3]
    bars = pd.DataFrame({"reason": list("abcdefghi"), "contribution": sizes})
    drawn, _ = brief_waterfall(bars, "In all").data
    assert drawn["x"] == [9, -8, 7, 6, 5, 5, sum(sizes)]


def test_ordering_leaves_unknown_pins_in_their_place_and_a_full_talk_is_refused():
    first, second, third = pins = [words(name) for name in "abc"]
    add_pins(pins)
    add_pin(first)
    order_pins([third.id, "gone", first.id])
    assert list_pins() == [third, second, first]
    with pytest.raises(InputError, match=f"more than {MOST_PINS} slides"):
        add_pins([words("x") for _ in range(MOST_PINS)])
    assert len(list_pins()) == 3


def test_pins_of_what_is_deleted_wait_until_the_trash_is_emptied(run, folder):
    dataset = dataset_for(graph_recipe(folder))
    stays = words("Stays")
    add_pins([Pin(screen="why", view={"run": run.id}), stays])
    add_pin(Pin(screen="data", view={"data": dataset.id}))
    move_to_trash("run", run.folder, "It")
    find_dataset(dataset.id).delete()
    empty_trash([])
    assert (pinned_talk(), len(list_pins())) == ([stays], 3)
    empty_trash(list_trash())
    assert list_pins() == [stays]


def test_pins_travel_with_an_export(run, folder, monkeypatch):
    other = finished_run(graph_recipe(folder))
    dataset = dataset_for(graph_recipe(folder))
    run.describe(run.about.model_copy(update={"dataset": dataset.id}))
    own = [
        words("Opening"),
        Pin(screen="structures", view={"data": dataset.id, "structure": "FSF"}, line="Before"),
        Pin(screen="why", view={"run": run.id, "node": "f3"}, line="Once"),
        Pin(screen="why", view={"run": run.id, "node": "f3"}, line="Twice"),
    ]
    add_pins([*own, words("Of the other"), Pin(screen="why", view={"run": other.id}), words("End")])
    before = [slide_of(pin, Sources()) for pin in own]
    content = export_run(run)

    monkeypatch.setenv("PATHLENS_HOME", str(folder / "elsewhere"))
    imported = import_run(io.BytesIO(content), "run.zip")
    assert [slide_of(pin, Sources()) for pin in pinned_talk()] == before
    page = report([find_run(imported.id)])
    assert re.findall("<h2>(.*?)</h2>", page)[1:5] == ["Opening", "Before", "Once", "Twice"]


@pytest.mark.parametrize("recipe", [graph_recipe, sequence_recipe])
def test_a_what_if_and_a_selection_outlive_exports_but_fit_no_other_run(recipe, folder):
    run = finished_run(recipe(folder))
    address = {"run": run.id, "method": "PCA"}
    why = Sources().view("why", address)
    switch = next(one for one in flattened([why.picture]) if isinstance(one, Several))
    dots = flattened([Sources().view("embeddings", address).picture])
    chart = next(one for one in dots if isinstance(one, Chart))
    made = switch.changes([*switch.options][:1]) | chart.on_click(Click("lasso", [0, 1, 2]))

    def shown(view):
        pins = [Pin(screen=screen, view=view) for screen in ("why", "embeddings")]
        return [slide_of(pin, Sources()).as_dict() for pin in pins]

    view = changed(address, made)
    before = shown(view)
    plain = shown(address)
    assert before[0] != plain[0]
    assert before[1] != plain[1]
    without_slides = import_run(io.BytesIO(export_run(run)), "run.zip")
    assert shown(view | {"run": without_slides.id}) == plain

    add_pin(Pin(screen="why", view=view))
    for _ in range(2):
        run = import_run(io.BytesIO(export_run(run)), "run.zip")
        assert list_pins()[-1].run == run.id
        assert shown(list_pins()[-1].view) == before


def test_an_export_with_damaged_pins_is_refused_by_their_name(run):
    content = io.BytesIO(export_run(run))
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr("pins.json", '{"format": 2, "pins": [{"screen": "../x"}]}')
    with pytest.raises(InputError, match=r"run\.zip, pins\.json.*damaged"):
        import_run(content, "run.zip")
    assert (len(list_runs()[0]), list_pins()) == (1, [])


def test_the_example_of_a_talk_is_no_toss_up(run):
    explainer = Sources().take(run).explainer
    table = explainer.predictions
    right = table[(table["part"] == "test") & (table["label"] == table["prediction"])]
    for confidences in (right.index, -right.index):
        table.loc[right.index, "confidence"] = confidences.to_numpy(float)
        vars(explainer).pop("telling_node", None)
        chosen = table["confidence"].iloc[explainer.telling_node]
        assert chosen >= table.loc[right.index, "confidence"].median()
