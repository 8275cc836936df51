"""The download, the command line, the screens, a slide and the report answer alike."""

import html
import json

import pytest

from core.models.model import Recommends
from core.models.registry import MODELS
from core.report.reports import report
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.views.address import THE_MODEL_ALONE, changed
from core.views.blocks import Bullets, Chart, Click, Folded, Link, Steps, Text, flattened
from core.views.controls import Several
from core.wording import named
from core.workspace.pins import Pin, add_pin
from core.workspace.presenting import SWITCH
from tests.helpers import answer
from tests.pages.screen import click, lead, pin, search_boxes, slides, text_of

ABOUT_ONE_ANSWER = ("why", "how_it_works", "playground")
RECOMMENDERS = [key for key, model in MODELS.items() if isinstance(model, Recommends)]


def first_answers(opened):
    """For each user or node, the first row of the download."""
    return opened.run.predict().drop_duplicates(opened.task.columns.subject)


def name_of_the_answer(row):
    return named(row["prediction"] if "prediction" in row else row["name"])


def screens_of(run, screens):
    return [screen for screen in screens if screen in run.model.screens]


def blocks_of(view, kind):
    blocks = flattened([*view.notes, view.picture, *view.blocks])
    return [block for block in blocks if isinstance(block, kind)]


def endings(opened, address):
    """The last sentences of How it works: of the story, and of the numbers."""
    (steps,) = blocks_of(view_of(opened, "how_it_works", address | {"step": "1"}), Steps)
    content = json.loads(steps.content)
    return [content[part][-1]["sentence"] for part in ("story", "steps")]


def body_of_the_report(run):
    return html.unescape(report([run]).partition("<body>")[2])


def test_every_screen_names_the_answer_that_the_download_has(run):
    opened = OpenedRun(run)
    for _, row in first_answers(opened).head(12).iterrows():
        address = {"node": row[opened.task.columns.subject]}
        for screen in screens_of(run, ABOUT_ONE_ANSWER):
            assert name_of_the_answer(row) in view_of(opened, screen, address).headline, screen


def test_a_row_of_the_download_is_explained_alike_everywhere(run, command, visit, monkeypatch):
    opened = OpenedRun(run)
    columns = opened.task.columns
    row = run.predict().iloc[13]  # not the first answer, where there are several
    ids = [row[columns.subject], *([row[columns.answer[0]]] if columns.answer else [])]
    found = answer(command, "explain", str(run.folder), *ids)
    if found.get("label") and found["label"] != found["prediction"]:  # the screen opens against it
        found = answer(command, "explain", str(run.folder), *ids, "--against", found["label"])
    sentence = found["sentence"]
    assert name_of_the_answer(row) in sentence

    screen = visit("why", run=run.id, **changed({}, columns.question_of(row)))
    assert lead(screen) == sentence

    pin(screen, "Look at this")
    assert sentence in body_of_the_report(run).partition("Look at this")[2]

    monkeypatch.setenv(SWITCH, "1")
    talk = click(visit("start"), "Start the talk")
    assert [(one["headline"], one["line"]) for one in slides(talk)] == [(sentence, "Look at this")]
    assert not talk.selectbox
    assert not search_boxes(talk)


@pytest.mark.parametrize("sample", ["sasrec", "haegnn", "han", "paths"], indirect=True)
def test_a_click_on_any_bar_opens_it_beside_the_chart(run):
    opened = OpenedRun(run)
    chart = blocks_of(view_of(opened, "why", {}), Chart)[0]
    for place, size in enumerate(chart.numbers["contribution"]):
        address = changed({}, chart.on_click(Click("click", [], place=place)))
        drawn, beside = view_of(opened, "why", address).picture.blocks
        assert drawn.figure.data[0]["marker"]["opacity"].index(1) == place
        (fold,) = [one for one in beside.blocks if isinstance(one, Folded) and one.chosen]
        reason, share, *behind = fold.make()
        assert (reason.place, bool(behind)) == (place, True)
        assert float(share.text.split()[3]) == pytest.approx(size, abs=0.005)


def test_a_report_keeps_every_sentence_of_a_pinned_view(run):
    opened = OpenedRun(run)
    expected = []
    for screen in ["results", *run.model.screens]:
        if screen in ("structures", "predict"):  # these are forms
            continue
        add_pin(Pin(screen=screen, view={"run": run.id}))
        view = view_of(opened, screen, {})
        expected.append(view.headline)
        expected += [
            text.text for text in blocks_of(view, Text) if text.style not in ("heading", "hint")
        ]
        expected += [one for bullets in blocks_of(view, Bullets) for one in bullets.sentences]
        expected += [chart.caption for chart in blocks_of(view, Chart) if chart.caption]
    body = body_of_the_report(run)
    assert [sentence for sentence in expected if sentence not in body] == []


@pytest.mark.parametrize("sample", ["sasrec", "haegnn"], indirect=True)
def test_a_report_keeps_the_result_of_a_pinned_what_if(run):
    opened = OpenedRun(run)
    before = view_of(opened, "why", {})
    (switches,) = blocks_of(before, Several)
    address = changed({"run": run.id}, switches.changes(list(switches.options)[:1]))
    (result,) = set(blocks_of(view_of(opened, "why", address), Text)) - set(blocks_of(before, Text))
    add_pin(Pin(screen="why", view=address))
    assert "goes from" in result.text
    assert result.text in body_of_the_report(run)


def test_an_unknown_id_is_named_by_every_screen_and_refused_by_the_command(run, command, visit):
    opened = OpenedRun(run)
    for screen in screens_of(run, [*ABOUT_ONE_ANSWER, "attention"]):
        (notice,) = view_of(opened, screen, {"node": "nobody"}).notices
        assert notice.startswith("Nothing here has the id “nobody”.")
    assert "“nobody”" in text_of(visit("why", run=run.id, node="nobody").warning)
    status, _, errors = command("explain", str(run.folder), "nobody")
    assert status != 0
    assert "nobody" in errors


@pytest.mark.parametrize("sample", RECOMMENDERS, indirect=True)
class TestEditedHistories:
    @pytest.fixture
    def opened(self, run):
        return OpenedRun(run)

    def link(self, opened, address, label, place=0):
        links = blocks_of(view_of(opened, "playground", address), Link)
        return changed(address, [one for one in links if one.label == label][place].changes)

    def test_every_surface_follows_an_added_item(self, opened, command):
        run = opened.run
        unedited = answer(command, "recommend", str(run.folder), "--user", "u3")["items"]
        address = self.link(opened, {"run": run.id, "node": "u3"}, "Add")
        added = unedited[0]
        first = answer(command, "recommend", str(run.folder), added["id"], "--user", "u3")["items"][
            0
        ]
        assert first["id"] != added["id"]
        for screen in screens_of(run, [*ABOUT_ONE_ANSWER, "attention"]):
            headline = view_of(opened, screen, address).headline
            assert named(first["name"]) in headline, screen
            add_pin(Pin(screen=screen, view=address))
        if "how_it_works" in run.model.screens:
            for sentence in endings(opened, address):
                assert f"first recommendation is {named(first['name'])}" in sentence
        if "attention" in run.model.screens:
            looked_at = blocks_of(view_of(opened, "attention", address), Chart)[-1].numbers
            assert looked_at["id"].iloc[-1] == added["id"]
        assert view_of(opened, "why", address).headline in body_of_the_report(run)

    def test_a_slide_and_the_report_say_what_the_controls_had_chosen(
        self, opened, visit, monkeypatch
    ):
        address = {"run": opened.id, "node": "u3", "scorer": THE_MODEL_ALONE}
        (switches,) = blocks_of(view_of(opened, "why", address), Several)
        number, item = next(iter(switches.options.items()))
        add_pin(Pin(screen="why", view=changed(address, switches.changes([number]))))
        report_text = body_of_the_report(opened.run)
        monkeypatch.setenv(SWITCH, "1")
        (slide,) = slides(click(visit("start"), "Start the talk"))
        for text in (slide["note"], report_text):
            assert "User: u3 · Answer with: The model alone" in text
            assert f"{switches.label}: {item}" in text

    def test_the_walkthrough_ends_on_the_downloads_item_for_every_user(self, opened):
        if "how_it_works" not in opened.model.screens:
            assert not blocks_of(view_of(opened, "how_it_works", {}), Steps)
            return
        for _, row in first_answers(opened).iterrows():
            for sentence in endings(opened, {"node": row["user"]}):
                assert f"first recommendation is {named(row['name'])}" in sentence

    def test_each_screen_follows_another_item_and_names_an_unknown_one(self, opened):
        third = opened.run.predict().query("user == 'u3'")["item"].iloc[2]
        assert f"“{third}”" in view_of(opened, "why", {"node": "u3", "asked": third}).headline
        if "how_it_works" in opened.model.screens:
            story, numbers = endings(opened, {"node": "u3", "asked": third})
            assert f"“{third}”, is number 3." in story
            assert f"“{third}”, is in row 3." in numbers
        for screen in screens_of(opened.run, ["why", "how_it_works", "attention"]):
            view = view_of(opened, screen, {"node": "u3", "asked": "nothing"})
            said = [*view.notices, *(text.text for text in blocks_of(view, Text))]
            assert any(one.startswith("“nothing” is not among") for one in said), screen

    def test_see_why_opens_the_item_that_the_playground_speaks_of(self, opened):
        first, _, third = opened.run.predict().query("user == 'u3'")["item"].head(3)
        address = {"node": "u3", "asked": third}
        assert f"expects “{first}”" in view_of(opened, "playground", address).headline
        why = view_of(opened, "why", self.link(opened, address, "See why"))
        assert why.headline.startswith(f"As the next item, “{first}”")
