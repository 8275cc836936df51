import pytest

from core.data.networks.similarity import counts
from core.models.nodes.suggestions import appraisal
from tests.helpers import graph_recipe
from tests.pages.screen import (
    choose,
    click,
    click_key,
    dataset_for,
    done,
    in_url,
    labelled,
    notice,
    text_of,
)


@pytest.fixture
def dataset(tmp_path):
    return dataset_for(graph_recipe(tmp_path, "structures=['FSF']"))


def chosen(dataset):
    return dataset.draft()["settings"].get("structures")


def box(app):
    return labelled(app.text_input, "type a meta-path")


def test_a_mistyped_structure_is_explained_and_stays_in_the_box(visit, dataset):
    app = done(box(visit("structures")).set_value("FSWF"))
    assert "Studios are not linked to weekdays" in text_of(app.error)
    assert box(app).value == "FSWF"
    assert "share a studio and a weekday" in text_of(done(box(app).set_value("FW(S)F")).markdown)
    click(app, "Add to the set")
    assert (chosen(dataset), box(app).value) == (["FSF", "FS(W)F"], "")


def test_clicks_and_text_follow_each_other_and_survive_a_reload(visit, dataset):
    app = click(done(box(visit("structures")).set_value("FS")), "Mirror")
    assert box(click(app, "a weekday")).value == "FS(W)F"
    assert box(visit("structures", structure=in_url(app, "structure"))).value == "FS(W)F"
    assert {metric.label for metric in app.metric} == {"Connects", "Neighbours", "Vote", "Cost"}
    assert [box(click(app, "Undo")).value for _ in range(3)] == ["FSF", "FS", ""]


def test_a_pair_shows_its_formula_and_its_instances(visit, dataset):
    app = visit("structures", structure="FSF", node="f3")
    app.session_state["examples"] = True
    assert r"\frac{2 \times 1}{1 + 1} = 1.000" in done(app).latex[0].value
    assert app.dataframe[1].value.iloc[0, 0] == "Film 3"


def test_the_set_is_suggested_reordered_edited_and_named(visit, dataset):
    app = done(labelled(visit("structures").toggle, "Suggest").set_value(True))
    done(app.button(key="take-FWF").click())
    done(app.button(key="Up-FWF").click())
    assert chosen(dataset) == ["FWF", "FSF"]
    click(click(click(app, "Edit"), "a studio"), "Replace FWF")
    done(labelled(app.text_input, "Name this set").set_value("Mine"))
    click(app, "Replace my set")
    assert chosen(dataset)[0] == "FSF"
    choose(visit("structures"), "named set", "Mine")
    assert chosen(dataset) == ["FS(W)F", "FSF"]


def test_a_typing_error_never_adds_the_structure_before_it(visit, dataset):
    app = done(box(visit("structures")).set_value("FWF"))
    box(app).set_value("FWX")
    click(app, "Add to the set")  # in one go, as when the click is what leaves the box
    assert (chosen(dataset), box(app).value) == (["FSF"], "FWX")
    assert "Add to the set" not in [button.label for button in app.button]


def test_clear_ends_the_editing_of_a_structure(visit, dataset):
    app = done(box(click(visit("structures"), "Edit")).set_value("FWF"))
    assert "Replace FSF" in [button.label for button in app.button]
    done(box(click(app, "Clear")).set_value("FWF"))
    assert "Replace FSF" not in [button.label for button in app.button]


def test_a_name_in_use_is_refused_and_its_set_stays(visit, dataset):
    dataset.name_structure_set("Mine", ["FWF"])
    app = done(labelled(visit("structures").text_input, "Name this set").set_value("Mine"))
    assert "The set FWF has this name already" in notice(app)
    assert dataset.about.structure_sets == {"Mine": ["FWF"]}


def test_a_stale_tab_removes_the_structure_that_it_shows_and_can_undo_it(visit, tmp_path):
    dataset = dataset_for(graph_recipe(tmp_path))
    first = visit("structures")
    stale = visit("structures")
    click_key(first, "remove-FSF")
    click_key(stale, "remove-FWF")
    assert (chosen(dataset), notice(stale)) == (["FS(W)F"], "FWF was removed from the set.")
    assert "changed again since" in notice(click_key(first, "undo-"))
    click_key(stale, "undo-")
    assert chosen(dataset) == ["FWF", "FS(W)F"]


@pytest.mark.parametrize("sampled", [10, 200])
def test_a_sampled_number_of_neighbours_does_not_look_exact(visit, dataset, monkeypatch, sampled):
    monkeypatch.setattr(appraisal, "SAMPLED_NODES", sampled)
    shown = labelled(visit("structures", structure="FSF").metric, "Neighbours").value
    assert shown.startswith("about") == (sampled < 150)


def test_a_structure_that_explodes_is_refused_above_its_drawing(visit, dataset, monkeypatch):
    app = visit("structures")
    monkeypatch.setattr(counts, "MOST_ENTRIES", 1)
    monkeypatch.setattr(counts, "MOST_PRODUCTS", 1)
    shown = [one.type for one in done(box(app).set_value("FWFSFWFSFWF")).main]
    assert "Largest share" in text_of(app.error)
    assert "bidi_component" in shown[shown.index("error") :]
    assert "bidi_component" not in shown[shown.index("text_input") : shown.index("error")]
