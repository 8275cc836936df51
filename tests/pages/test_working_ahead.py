import json
from urllib.parse import urlencode

import pytest
from starlette.requests import Request

from core.errors import InputError
from core.models.paths import workbench
from core.screens import screens
from pages.widgets.data.schema import editor
from pages.widgets.inspect import ahead
from pages.widgets.shared import draft, side_requests
from tests.helpers import finished_run, link_recipe, sequence_recipe
from tests.pages.screen import (
    choose,
    dataset_for,
    in_url,
    labelled,
    lead,
    pick_id,
    request,
    search_box,
    text_of,
)


@pytest.fixture
def made(monkeypatch):
    """The screen of each view that had to be made."""
    made = []
    make = screens._view

    def noting(run, screen, address):
        made.append(screen)
        return make(run, screen, address)

    monkeypatch.setattr(screens, "_view", noting)
    return made


@pytest.fixture
def steps(monkeypatch):
    """The work that the screens have left for a pause."""
    steps = []
    monkeypatch.setattr(ahead, "do_ahead", steps.extend)
    return steps


def point(app, label, option, tab=None):
    asked = {
        "tab": tab or app.session_state[side_requests.TAB].token,
        "label": label,
        "option": option,
    }
    request = Request({"type": "http", "query_string": urlencode(asked).encode()})
    return json.loads(side_requests.pointed_at(request).body)


def test_an_option_that_was_pointed_at_is_answered_without_further_work(visit, made, tmp_path):
    app = visit("why", run=finished_run(sequence_recipe(tmp_path)).id)
    before = lead(app)
    (early,) = point(app, "User", "u7")
    assert len(made) == 2
    assert in_url(app, "node") is None
    assert lead(pick_id(app, "User", "u7")) != before
    assert len(made) == 2
    components = [one.proto for one in app.get("bidi_component")]
    (shown,) = [json.loads(one.json) for one in components if one.component_name == "chart"]
    assert early.items() <= shown.items()

    other = labelled(app.selectbox, "Compared with").options[2]
    point(app, "Compared with", other)
    assert len(made) == 3
    assert other in lead(choose(app, "Compared with", other))
    assert len(made) == 3


def test_pointing_at_what_a_tab_does_not_offer_does_nothing(visit, made, tmp_path):
    app = visit("why", run=finished_run(sequence_recipe(tmp_path)).id)
    point(app, "User", "nobody")
    point(app, "Compared with", "u7")
    point(app, "Run", "u7")
    point(app, "User", "u7", tab="of no tab")
    app.switch_page("pages/runs.py").run()
    point(app, "User", "u7")
    assert made == ["why"]


def test_only_its_own_tab_can_search_a_box(visit, tmp_path):
    app = visit("why", run=finished_run(sequence_recipe(tmp_path)).id)
    source = search_box(app, "User")[1]["source"]
    assert b'"u7"' in side_requests.matches(request(**source, typed="u7")).body
    for other in ({"tab": ""}, {"box": "item"}):
        assert side_requests.matches(request(**source | other, typed="u7")).status_code == 404


def test_nothing_of_a_large_run_is_made_unasked(visit, made, steps, monkeypatch, tmp_path):
    monkeypatch.setattr(ahead, "MOST_BYTES_OF_A_RUN", 0)
    point(visit("why", run=finished_run(sequence_recipe(tmp_path)).id), "User", "u7")
    assert (made, steps) == (["why"], [])


def test_after_a_pause_on_results_the_other_screens_have_what_they_need(
    visit, made, steps, monkeypatch, tmp_path
):
    recipe = link_recipe(tmp_path)
    dataset = dataset_for(recipe)
    run = finished_run(recipe)
    dataset.save(run.recipe.as_dict())
    run.describe(run.about.model_copy(update={"dataset": dataset.id}))
    visit("results", run=run.id)
    for step in steps:
        step()
    made.clear()
    for module, name in (
        (draft, "prepare_draft"),
        (draft, "define_problem"),
        (editor, "measure_schema"),
        (workbench, "appraise"),
    ):
        monkeypatch.setattr(module, name, lambda *_, name=name: made.append(name))
    for screen in ("why", "predict", "data", "train"):
        visit(screen, run=run.id)
    assert "of the training links" in text_of(visit("structures", run=run.id).caption)
    assert made == []


def test_a_missing_upload_is_read_once_it_is_back(visit, tmp_path):
    dataset = dataset_for(sequence_recipe(tmp_path))
    (upload,) = dataset.files.values()
    upload.rename(tmp_path / "away")
    with pytest.raises(InputError):
        draft.Draft.of(dataset).prepared()
    (tmp_path / "away").rename(upload)
    assert "Ready to train" in lead(visit("train", data=dataset.id))
