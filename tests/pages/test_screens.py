from contextlib import nullcontext
from dataclasses import replace

import pytest

import app as entry
from core.preparation import prepare
from core.runs.create import create_run
from core.runs.run import list_runs
from core.workspace import downloads
from tests.helpers import graph_recipe, serving, wait_for
from tests.pages.screen import choose, click, dataset_for, done, labelled, lead, text_of, unfold
from tests.workspace import test_datasets

INSIDE = ("results", "attention", "playground", "weights", "embeddings")


def opened(visit, screen, run):
    return visit(screen, run=run.folder.name)


@pytest.mark.parametrize("screen", ["explore", "structures", "train", "runs", *INSIDE])
def test_an_empty_screen_says_what_to_do_with_a_button(visit, screen):
    app = visit(screen)
    assert click(app, "Go to").title[0].value != screen.capitalize()


@pytest.mark.usefixtures("no_workers")
def test_an_interrupted_run_has_no_results_and_offers_to_resume(visit, tmp_path):
    run = create_run(prepare(graph_recipe(tmp_path)))
    assert all("interrupted" in lead(opened(visit, screen, run)) for screen in INSIDE)
    click(opened(visit, "train", run), "Resume")
    wait_for(lambda: not run.is_active)
    assert run.state == "finished"


@pytest.mark.parametrize("state", ["queued", "failed"])
def test_a_run_without_results_says_why_on_every_screen(visit, tmp_path, state):
    run = create_run(prepare(graph_recipe(tmp_path)))
    if state == "failed":
        run.failure_file.write_text('{"message": "Out of luck."}')
    with run.lock() if state == "queued" else nullcontext():
        assert all(f"is {state}" in lead(opened(visit, screen, run)) for screen in INSIDE)


@pytest.mark.usefixtures("no_workers")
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
        app = unfold(visit("home"), "Download a public data set")
        assert "states no terms" in text_of(app.caption)
        assert "404" in text_of(click(app, "Accept and download").error)
        (tmp_path / "Beauty.txt").write_bytes(case.content)
        assert lead(click(app, "Accept and download")).startswith("20,000 users")


def test_every_screen_is_in_the_navigation():
    files = {path.stem for path in (entry.ASSETS.parent / "pages").glob("[a-z]*.py")}
    in_the_menu = {screen for section in entry.MENU.values() for screen in section}
    assert files == in_the_menu | set(entry.TOUR)
    assert list(entry.MENU) == ["", "Prepare", "Understand", "Use"]
