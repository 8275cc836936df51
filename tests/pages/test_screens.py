import re
from dataclasses import replace

import pandas as pd
import pytest

import app as entry
import core
from core.runs import downloads
from core.runs.creation import create_run
from core.runs.models import prepare
from core.runs.run import list_runs
from pages.widgets.text import plain
from tests.helpers import graph_recipe, sequence_recipe, serving, wait_for
from tests.pages.screen import choose, click, dataset_for, done, labelled, lead, text_of
from tests.runs import test_datasets

INSIDE = ("results", "attention", "weights", "embeddings")


def opened(visit, screen, run):
    return visit(screen, run=run.folder.name)


@pytest.mark.parametrize("screen", ["structures", "train", *INSIDE])
def test_an_empty_screen_says_what_to_do_with_a_button(visit, screen):
    app = visit(screen)
    assert click(app, "Go to").title[0].value != screen.capitalize()


def test_a_sequence_run_on_every_screen(visit, tmp_path):
    run = core.train(sequence_recipe(tmp_path))
    assert f"{round(100 * run.results['test']['hit@10'])} times in 100" in lead(
        opened(visit, "results", run)
    )
    attention = opened(visit, "attention", run)
    assert re.search(r"looks most at “i\d+”", lead(attention))
    assert choose(choose(attention, "Head", 1), "User", "u7").query_params["node"] in ("u7", ["u7"])
    assert "Only a model of a network" in lead(opened(visit, "weights", run))
    embeddings = choose(opened(visit, "embeddings", run), "Find one item", "i3")
    assert ("30 items" in lead(embeddings), len(embeddings.dataframe[0].value)) == (True, 10)
    assert "Training has finished" in lead(opened(visit, "train", run))


@pytest.mark.parametrize("labelled_nodes", [True, False])
def test_a_graph_run_on_every_screen(visit, tmp_path, labelled_nodes):
    run = core.train(graph_recipe(tmp_path, labelled=labelled_nodes))
    assert "times in 100" in lead(opened(visit, "results", run))
    assert "“Film 9” attends most to “Film" in lead(
        visit("attention", run=run.folder.name, node="f9")
    )
    largest = max(run.results["structures"], key=lambda structure: structure["share"])
    assert f"{largest['structure']} carries {largest['share']:.0%}" in lead(
        opened(visit, "weights", run)
    )
    assert "150 films" in lead(done(opened(visit, "embeddings", run).toggle[0].set_value(True)))


@pytest.mark.parametrize(
    "make",
    [lambda f: graph_recipe(f, "layers=['scl']"), lambda f: sequence_recipe(f, None, "blocks=0")],
)
def test_a_model_without_attention_says_so(visit, tmp_path, make):
    assert "no attention layer" in lead(opened(visit, "attention", core.train(make(tmp_path))))


def test_an_interrupted_run_has_no_results_and_offers_to_resume(visit, tmp_path):
    run = create_run(prepare(graph_recipe(tmp_path)))
    assert all("interrupted" in lead(opened(visit, screen, run)) for screen in INSIDE)
    click(opened(visit, "train", run), "Resume")
    wait_for(lambda: not run.is_active)
    assert run.state == "finished"


def test_a_mistyped_structure_is_explained_and_stays_in_the_box(visit, tmp_path):
    dataset = dataset_for(graph_recipe(tmp_path, "structures=['FSF']"))
    app = visit("structures")
    app.text_input[0].set_value("FSWF")
    assert "Studios are not linked to weekdays" in text_of(click(app, "Add").error)
    assert app.text_input[0].value == "FSWF"
    app.text_input[0].set_value("FW(S)F")
    assert "share a studio and a weekday" in text_of(click(app, "Add").markdown)
    assert dataset.draft()["settings"]["structures"] == ["FSF", "FS(W)F"]
    click(app, "Remove")
    assert dataset.draft()["settings"]["structures"] == ["FS(W)F"]


def test_settings_are_kept_and_a_refused_start_loses_none(visit, tmp_path):
    dataset = dataset_for(graph_recipe(tmp_path))
    app = visit("train")
    done(labelled(app.number_input, "Heads").set_value(5))
    choose(click(app, "Remove"), "Preset", "paper")
    assert labelled(app.number_input, "Neighbours").value == 0
    assert "multiple of heads" in text_of(click(app, "Start").error)
    assert (dataset.draft()["settings"]["heads"], list_runs()[0]) == (5, [])
    done(labelled(app.number_input, "Heads").set_value(2))
    click(app, "Start")
    (run,), _ = list_runs()
    wait_for(lambda: not run.is_active)
    assert (run.state, run.recipe.settings.layers) == ("finished", ["scl", "cal", "cal"])


def test_a_download_shows_its_terms_and_opens_the_data(visit, tmp_path, monkeypatch):
    case = test_datasets.TestDownloading
    monkeypatch.setattr(downloads, "DOWNLOADS", [replace(case.download, folder=".")])
    with serving(tmp_path) as address:
        monkeypatch.setenv("PATHLENS_MIRROR", address)
        app = visit("home")
        assert "states no terms" in text_of(app.caption)
        assert "404" in text_of(click(app, "Accept and download").error)
        (tmp_path / "Beauty.txt").write_bytes(case.content)
        assert lead(click(app, "Accept and download")).startswith("20,000 users")


def test_users_text_is_not_markdown(visit, tmp_path):
    recipe = graph_recipe(tmp_path)
    films = pd.read_csv(tmp_path / "films.csv").assign(title="![](x) $a$ <b>")
    films.to_csv(tmp_path / "films.csv", index=False)
    app = opened(visit, "attention", core.train(recipe))
    assert r"\!\[\]\(x\) \$a\$ \<b\>" in app.container(key="lead").markdown[0].value
    assert "www." not in plain("www.example.org").replace("\\", "")


def test_every_screen_is_in_the_navigation():
    files = {path.stem for path in (entry.ASSETS.parent / "pages").glob("[a-z]*.py")}
    assert files == set(entry.SCREENS)
