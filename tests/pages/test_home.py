from core.runs.run import list_runs
from tests.pages.screen import click, click_key, in_url, lead, text_of


def test_open_shows_a_finished_run_that_is_not_called_outdated(visit):
    app = click_key(visit("home"), "open-bibliography/haegnn.toml")
    (run,), _ = list_runs()
    assert (in_url(app, "run"), in_url(app, "data")) == (run.id, run.about.dataset)
    assert "times in 100" in lead(app)
    assert run.about.provenance in text_of(app.caption)
    assert "1,200 authors" in lead(visit("data", run=run.id))
    assert "has changed" not in text_of(visit("results", run=run.id).info)


def test_seeing_how_a_model_works_trains_nothing(visit):
    app = click(visit("home"), "See how a model works")
    (run,), _ = list_runs()
    assert run.about.sample
    assert app.title[0].value == "How it works"
