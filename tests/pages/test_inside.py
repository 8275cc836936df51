"""Results, Attention, Playground, Weights and Embeddings."""

import re

import pandas as pd
import pytest

import core
from core.preparation import prepare
from core.runs.create import create_run
from core.runs.train import claim_run, train_run
from pages.widgets.shared import pickers
from pages.widgets.shared.text import plain
from tests.helpers import cycles, graph_recipe, sequence_recipe
from tests.pages.screen import choose, click, done, in_url, labelled, lead, pick, text_of

SCREENS = ("results", "attention", "playground", "weights", "embeddings")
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
    return core.train(recipe)


RUNS = {
    "histories": lambda f: core.train(sequence_recipe(f, [[1], *cycles()], "cutoffs=[5]")),
    "no blocks": lambda f: core.train(sequence_recipe(f, None, "blocks=0")),
    "one user": lambda f: core.train(sequence_recipe(f, [[0, 1, 2, 3]], "positions=none")),
    "stopped histories": lambda f: stopped_at_once(sequence_recipe(f)),
    "graph": lambda f: core.train(graph_recipe(f, "preset=paper")),
    "no labels": lambda f: core.train(graph_recipe(f, labelled=False)),
    "no CAL": lambda f: core.train(graph_recipe(f, "layers=['scl']", "structures=['FSF']")),
    "no SCL": lambda f: core.train(graph_recipe(f, "layers=['cal']")),
    "stopped graph": lambda f: stopped_at_once(graph_recipe(f)),
    "awkward names": awkward_graph,
}


@pytest.mark.parametrize("kind", RUNS)
def test_every_view_of_every_screen_opens_with_a_sentence(visit, tmp_path, kind):
    run = RUNS[kind](tmp_path)
    for screen in SCREENS:
        app = visit(screen, run=run.folder.name)
        app.session_state["how-it-works"] = True
        for view in [option for group in app.button_group for option in group.options] or [""]:
            app.query_params["view"] = view.lower() if screen == "results" else view
            assert lead(done(app)).endswith((".", "Play."))
            assert not app.error
            assert not re.search(
                r"(?<!\\)(<b>|!\[|\$a)", " ".join(m.value for m in [*app.markdown, *app.caption])
            )
            assert "nan" not in lead(app).lower().split()
    if kind in ("no blocks", "no CAL"):
        assert "no attention layer" in lead(visit("attention", run=run.folder.name))


def test_a_user_follows_from_attention_to_the_playground(visit, tmp_path):
    run = core.train(sequence_recipe(tmp_path, None, "epochs=30"))
    app = visit("attention", run=run.folder.name)
    assert re.search(r"looks most at “i\d+”", lead(app))
    choose(pick(app, "User", "u7"), "Block", "2")
    assert (in_url(app, "node"), in_url(app, "layer")) == ("u7", "2")
    app = done(app.switch_page("pages/playground.py"))
    assert f"expects “i{(cycles()[7][-1] + 1) % 30}”" in lead(app)
    assert "Add an item" in lead(click(app, "Start empty"))
    assert "expects “i22”, most of all because of “i21”" in lead(
        pick(pick(app, "Add an item", "i20"), "Add an item", "i21")
    )
    again = visit("playground", run=run.folder.name, node="u7", history=in_url(app, "history"))
    assert "expects “i23”" in lead(click(again, "Add"))


def test_a_long_list_is_searched_on_the_server(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(pickers, "MOST_OPTIONS", 20)
    app = visit("attention", run=core.train(graph_recipe(tmp_path)).folder.name)
    assert "“Film 14” attends" in lead(
        done(labelled(app.text_input, "Search all 150").set_value("film 14"))
    )
    assert len(labelled(app.selectbox, "Film").options) == 11


def test_a_graphs_views_come_back_from_the_url(visit, tmp_path):
    run = core.train(graph_recipe(tmp_path))
    name, tables = run.folder.name, run.tables("results")
    assert "“Film 9” attends most to “Film" in lead(visit("attention", run=name, node="f9"))
    assert "“Film 9” is reached by" in lead(visit("attention", run=name, node="f9", view="Reach"))
    cell = visit("results", run=name, cell="1-1")
    assert f"{tables['confusion'].iloc[1, 1]} of “drama” were taken for “drama”" in text_of(
        cell.markdown
    )
    largest = max(run.results["structures"], key=lambda structure: structure["share"])
    weights = visit("weights", run=name, view="Switch one off", off="FWF")
    assert f"{largest['structure']} carries {largest['share']:.0%}" in lead(weights)
    assert f"Without FWF, {len(weights.dataframe[0].value)} of 150" in text_of(weights.markdown)
    embeddings = visit("embeddings", run=name, node="f9", depth="3D", colour="Column: mood")
    assert labelled(embeddings.selectbox, "Colour by").value == "Column: mood"
    assert len(embeddings.dataframe[0].value) == 10


def test_an_address_is_not_made_a_link():
    assert "www." not in plain("www.example.org").replace("\\", "")
