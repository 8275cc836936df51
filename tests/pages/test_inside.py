"""Results, Attention, Playground, Weights and Embeddings."""

import re

import pandas as pd
import pytest

from core.preparation import prepare
from core.recipes.recipe import check_recipe
from core.runs.create import create_run
from core.runs.train import claim_run, train_run
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.studies.study import list_studies
from core.views.blocks import Network, flattened
from core.views.controls import Choice
from pages.widgets.shared.text import plain
from tests.helpers import (
    cycles,
    finished_run,
    graph_recipe,
    planted_recipe,
    sequence_recipe,
    wait_for,
)
from tests.pages.screen import (
    choose,
    chosen_in,
    click,
    click_line,
    done,
    in_url,
    labelled,
    lead,
    pick,
    pick_id,
    search,
    text_of,
    unfold,
)

SCREENS = ("results", "why", "attention", "playground", "weights", "embeddings")
AWKWARD = ["<b>x</b>", "![](x)", "$a$", "=1+1", "007", "中文名字", "long " * 40]


def stopped_at_once(recipe):
    run = create_run(prepare(recipe))
    with claim_run(run):
        run.stop()
        train_run(run, "cpu")
    return run


def awkward_graph(folder):
    recipe = graph_recipe(folder)
    films = pd.read_csv(folder / "films.csv")
    films["title"] = (AWKWARD * 22)[:150]
    films["genre"] = films["genre"].map({"comedy": "<b>x</b>", "drama": "![](x)", "horror": "007"})
    films.to_csv(folder / "films.csv", index=False)
    return finished_run(recipe)


RUNS = {
    "histories": lambda f: finished_run(sequence_recipe(f, [[1], *cycles()], "cutoffs=[5]")),
    "no blocks": lambda f: finished_run(sequence_recipe(f, None, "blocks=0")),
    "one user": lambda f: finished_run(sequence_recipe(f, [[0, 1, 2, 3]], "positions=none")),
    "stopped histories": lambda f: stopped_at_once(sequence_recipe(f)),
    "graph": lambda f: finished_run(graph_recipe(f, "preset=paper")),
    "no labels": lambda f: finished_run(graph_recipe(f, labelled=False)),
    "no CAL": lambda f: finished_run(graph_recipe(f, "layers=['scl']", "structures=['FSF']")),
    "no SCL": lambda f: finished_run(graph_recipe(f, "layers=['cal']")),
    "stopped graph": lambda f: stopped_at_once(graph_recipe(f)),
    "awkward names": awkward_graph,
    "no evidence": lambda f: finished_run(planted_recipe(f, "club", 0, 200, "epochs=3")),
}


@pytest.mark.parametrize("kind", RUNS)
def test_every_view_of_every_screen_opens_with_a_sentence(visit, tmp_path, kind):
    run = RUNS[kind](tmp_path)
    for screen in SCREENS:
        app = unfold(visit(screen, run=run.folder.name))
        app.session_state["how-it-works"] = True
        for view in [option for group in app.button_group[:1] for option in group.options] or [""]:
            app.query_params["view"] = view.lower() if screen == "results" else view
            assert lead(unfold(done(app))).endswith((".", "Play."))
            assert not app.error
            assert not re.search(
                r"(?<!\\)(<b>|!\[|\$a)", " ".join(m.value for m in [*app.markdown, *app.caption])
            )
            assert "nan" not in lead(app).lower().split()
    if kind in ("no blocks", "no CAL"):
        assert "no attention layer" in lead(visit("attention", run=run.folder.name))


def test_a_user_follows_from_attention_to_the_playground(visit, tmp_path):
    run = finished_run(sequence_recipe(tmp_path, None, "epochs=30"))
    app = visit("attention", run=run.folder.name)
    assert re.search(r"looks most at “i\d+”", lead(app))
    choose(pick(app, "User", "u7"), "Block", "2")
    assert (in_url(app, "node"), in_url(app, "layer")) == ("u7", "2")
    app = done(app.switch_page("pages/playground.py"))
    assert f"expects “i{(cycles()[7][-1] + 1) % 30}”" in lead(app)
    assert "Add an item" in lead(click(app, "Start empty"))
    said = lead(pick(pick(app, "Add an item", "i20"), "Add an item", "i21"))
    assert re.search("the model expects “i22”.* One reason is that .* “i21”", said)
    said = lead(choose(app, "Answer with", "The model alone"))
    assert "the model expects “i22”. One reason is that the history has “i21”" in said
    again = visit("playground", run=run.folder.name, node="u7", history=in_url(app, "history"))
    assert "expects “i23”" in lead(click_line(again, "Add"))


def test_a_box_searches_the_whole_table_and_takes_only_its_own_choices(visit, tmp_path):
    app = visit("attention", run=finished_run(graph_recipe(tmp_path)).folder.name)
    assert search(app, "Film", "")["remark"].startswith("100 more")
    assert len(search(app, "Film", "film 14")["options"]) == 12
    assert in_url(app, "node") is None
    assert "“Film 14” attends" in lead(pick(app, "Film", "14 FILM"))
    pick_id(app, "Film", "gone")
    pick_id(app, "Film", "f3", shown_as="Studio")
    assert (chosen_in(app, "Film"), in_url(app, "node")) == ("Film 14", "f14")


def test_a_graphs_views_come_back_from_the_url(visit, tmp_path):
    run = finished_run(graph_recipe(tmp_path))
    name = run.folder.name
    tables = run.tables("results")
    assert "“Film 9” attends most to “Film" in lead(visit("attention", run=name, node="f9"))
    assert "“Film 9” is reached by" in lead(visit("attention", run=name, node="f9", view="Reach"))
    cell = visit("results", run=name, cell="1-1")
    assert f"{tables['confusion'].iloc[1, 1]} of “drama” were taken for “drama”" in text_of(
        cell.markdown
    )
    weights = visit("weights", run=name, view="Switch one off", off="FWF")
    assert "1 is no better than noise" in lead(weights)
    assert lead(weights).endswith("between two films that share a studio (FSF).")
    assert f"Without FWF, {len(weights.dataframe[0].value)} of 150" in text_of(weights.markdown)
    embeddings = visit("embeddings", run=name, node="f9", depth="3D", colour="Column: mood")
    assert labelled(embeddings.selectbox, "Colour by").value == "Column: mood"
    assert len(embeddings.dataframe[0].value) == 10


def test_an_address_is_not_made_a_link():
    assert "www." not in plain("www.example.org").replace("\\", "")


@pytest.mark.parametrize("layers", ["['scl', 'cal']", "['cal']"])
def test_every_reason_opens_and_nodes_can_be_switched_off(visit, tmp_path, layers):
    run = finished_run(planted_recipe(tmp_path, "club", 0, 5, f"layers={layers}"))
    for split in ("By way", "By feature", "By node"):
        app = unfold(visit("why", run=run.id, node="3", split=split))
        assert ("in its neighbours together" in text_of(app.caption)) == (split == "By feature")
        assert lead(app).startswith("“3” is put in")
        assert ("links" in lead(app)) == (split == "By way")
        for reason in labelled(app.selectbox, "Reason").options:
            is_a_sum = re.match("The model's|All |Close |(Other p|P)(eople|erson)", reason)
            assert bool(choose(app, "Reason", reason).dataframe) != bool(is_a_sum)
    other = labelled(app.selectbox, "Compared with").options[-1]
    assert f"rather than “{other}”" in lead(choose(app, "Compared with", other))
    assert "” goes from" in text_of(choose(app, "Switch off", [3]).markdown)
    assert "only a guess" in lead(visit("why", run=run.id, node="449"))
    assert "attends only to itself" in lead(visit("attention", run=run.id, node="449"))
    shown = unfold(visit("results", run=run.id)).dataframe[-1].value.iloc[-1]
    assert (shown["prediction"].endswith("(a guess)"), pd.isna(shown["confidence"])) == (True, True)


def test_why_follows_the_playgrounds_history(visit, tmp_path):
    run = finished_run(sequence_recipe(tmp_path, None, "epochs=30"))
    app = click(visit("playground", run=run.id), "Start empty")
    app = click(pick(pick(app, "Add an item", "i20"), "Add an item", "i21"), "See why")
    assert re.search("“i22” scores .* the first guess. The strongest reason .* “i21”", lead(app))
    unfold(app.switch_page("pages/why.py"), "What if")
    assert "its score goes from" in text_of(choose(app, "Switch off", [1]).markdown)


def test_attention_opens_on_a_telling_user_and_names_only_what_is_drawn(visit, tmp_path):
    run = finished_run(sequence_recipe(tmp_path, [[1], range(19), range(28), *cycles()]))
    app = visit("attention", run=run.id)
    assert "among 19 items" in lead(app)
    assert "spread its attention evenly" in text_of(app.markdown)
    said = lead(done(pick(app, "User", "u2").slider[0].set_value(5)))
    looked_at = re.match(r"Of the last 5 items, block 1 looks most at “i(\d+)”", said)[1]
    assert int(looked_at) >= 23


@pytest.mark.usefixtures("no_workers")
def test_one_button_trains_without_each_structure_and_says_which_is_needed(visit, tmp_path):
    run = finished_run(planted_recipe(tmp_path, "club", 0, 0, "layers=['scl']"))
    app = visit("weights", run=run.id)
    assert ("1 carries information" in lead(app), "needed" in lead(app)) == (True, False)
    click(app, "Train without each")
    (study,), _ = list_studies()
    wait_for(lambda: not study.is_active, 400)
    assert re.search(r": 1 is needed .* loses most without .* a club \(PCP\)", lead(done(app)))
    assert "Trained without it, the model does not do clearly worse" in text_of(app.markdown)
    assert "drop" in unfold(app, "The figures behind the verdicts").dataframe[0].value


def test_the_map_keeps_what_was_found_until_the_box_is_cleared(visit, tmp_path):
    app = visit("embeddings", run=finished_run(graph_recipe(tmp_path)).id)
    search(pick(app, "Find one", "film 142"), "Find one", "")
    assert in_url(app, "node") == "f142"
    assert "Film 142" in labelled(app.button, "See why").label
    assert in_url(pick_id(app, "Find one", None), "node") is None


def test_a_direct_link_is_drawn_between_its_two_ends(tmp_path):
    people = "".join(f"p{n},{'red' if n < 40 else 'blue'}\n" for n in range(80))
    friends = "".join(f"p{n},p{(n + step) % 80}\n" for n in range(80) for step in (1, 2))
    (tmp_path / "people.csv").write_text(f"id,team\n{people}")
    (tmp_path / "friends.csv").write_text(f"one,other\n{friends}")
    tables = [
        {"file": "people.csv", "nodes": {"id": "person"}, "label": "team"},
        {"file": "friends.csv", "nodes": {"one": "person", "other": "person"}},
    ]
    content = {"data": {"tables": tables}, "settings": {"structures": ["PP"], "epochs": 10}}
    opened = OpenedRun(finished_run(check_recipe(content).located(tmp_path)))
    blocks = list(flattened([view_of(opened, "why", {"node": "p20"}).picture]))
    reason = next(one for one in blocks if isinstance(one, Choice) and one.key == "reason")
    through = next(one for one in reason.options if one.startswith("Through"))
    blocks = flattened([view_of(opened, "why", {"node": "p20", "reason": through}).picture])
    star = next(one for one in blocks if isinstance(one, Network))
    labels = [node["label"] for node in star.drawing.nodes]
    assert len(set(labels)) == len(labels) > 1


def test_attention_numbers_a_history_from_its_start_as_the_playground_does(tmp_path):
    run = OpenedRun(finished_run(sequence_recipe(tmp_path)))
    length = len(run.explainer.history(0))
    view = view_of(run, "attention", {"node": "u0", "drawn": "5"})
    places = [str(place) for place in range(length - 4, length + 1)]
    effects = view.blocks[-1]
    assert view.picture.figure.layout["xaxis"]["ticktext"] == places
    for chart in (view.picture, effects):
        assert [label.split(".")[0] for label in chart.figure.data[0]["y"]] == places
    assert length > 5
