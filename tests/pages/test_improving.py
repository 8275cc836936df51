"""Going on for longer, and finding better settings, on the screens."""

import pytest

from core.runs.load import prepared_from
from core.runs.run import find_run, list_runs
from core.studies.runner import claim_study
from core.studies.study import list_studies, plan_study
from core.workspace.pins import list_pins
from tests.helpers import finished_run, sequence_recipe, with_brands
from tests.pages.screen import click, done, in_url, labelled, lead, text_of, unfold
from tests.studies.carrying import carried_out, without_workers


@pytest.fixture
def run(tmp_path, no_workers):
    return finished_run(sequence_recipe(tmp_path, None, "epochs=1", "blend=false"))


def test_two_tabs_that_go_on_start_one_run(visit, run):
    first = visit("results", run=run.id)
    stale = visit("train", run=run.id)
    for app in (first, stale):
        assert "The best epoch was the last" in text_of(app.markdown)
    for app in (first, stale):
        click(app, "Go on to 2 epochs")
    longer, _ = list_runs()[0]
    assert (longer.evaluation.epochs, longer.about.original) == (2, run.id)
    assert in_url(first, "run") == in_url(stale, "run") == longer.id
    assert in_url(click(visit("results", run=run.id), "Open the longer run"), "run") == longer.id


def test_a_run_without_a_checkpoint_says_so_and_is_trained_again(visit, run):
    run.checkpoint_file.unlink()
    app = visit("results", run=run.id)
    assert "no checkpoint to go on from" in text_of(app.markdown)
    click(app, "Train again with 2 epochs")
    again, _ = list_runs()[0]
    assert (again.evaluation.epochs, again.about.original) == (2, run.id)


def test_one_button_searches_from_the_run_and_the_best_run_opens(visit, run):
    stale = visit("results", run=run.id)
    app = click(visit("results", run=run.id), "Find better settings")
    click(stale, "Find better settings")
    (study,), _ = list_studies()
    assert (study.outcomes()[0]["run"], len(list_runs()[0])) == (str(run.folder), 12)
    assert lead(app).startswith("Of 12 runs, ")
    best = max(list_runs()[0], key=lambda one: one.evaluation.validation["ndcg@10"])
    app = visit("runs", view="Studies", study=study.id)
    assert in_url(click(app, "Open the best run"), "run") == best.id


def test_one_button_compares_the_models_and_an_exhibit_can_be_pinned(visit, run, monkeypatch):
    monkeypatch.setattr("pages.widgets.runs.searching.USUAL_SEEDS", 1)
    stale = visit("results", run=run.id)
    app = click(visit("results", run=run.id), "Compare with other models")
    click(stale, "Compare with other models")
    (study,), _ = list_studies()
    assert study.outcomes()[0]["run"] == str(run.folder)
    assert lead(app).startswith("In the test, SASRec alone scores")
    app = visit("runs", view="Studies", study=study.id)
    assert set(app.dataframe[0].value["variant"][:3]) == {"SASRec", "GRU4Rec", "FPMC"}
    simple = app.dataframe[0].value.iloc[-1]
    best = max(run.results["baselines"].values(), key=lambda scores: scores["ndcg@10"])
    assert (simple["ndcg@10"], simple["hit@10"]) == (best["ndcg@10"], best["hit@10"])
    assert {"pin-chart-study", "pin-chart-times"} <= {one.key for one in app.button}
    opened = in_url(click(app, "Open FPMC's run"), "run")
    assert find_run(opened).about.model == "fpmc"


def test_a_picture_of_a_running_study_is_pinned_at_once(visit, run):
    study = carried_out(plan_study(prepared_from(run), ["dim=8,16"]))
    with claim_study(study):
        app = visit("runs", view="Studies", study=study.id)
        for _ in range(2):
            done(app.button("pin-chart-study").click())
    (pin,) = list_pins()
    assert (pin.view["study"], pin.picture) == (study.id, "chart-study")
    assert "You can write its line on Talk" in text_of(app.markdown)


def test_a_studys_runs_do_not_bury_the_others(visit, run):
    carried_out(plan_study(prepared_from(run), ["dim=8,12"]))
    trial = list_runs()[0][0]
    app = visit("runs")
    assert len(app.dataframe[0].value) == 1
    assert len(done(app.toggle[0].set_value(True)).dataframe[0].value) == 3
    assert len(labelled(visit("results", run=run.id).selectbox, "Run").options) == 1
    assert len(labelled(visit("results", run=trial.id).selectbox, "Run").options) == 2


def test_the_form_searches_with_as_many_runs_as_asked(visit, run):
    app = done(labelled(visit("runs", view="Studies").number_input, "Runs to try").set_value(1))
    assert "from 2 to 500" in text_of(app.error)
    done(labelled(app.number_input, "Runs to try").set_value(2))
    assert lead(click(app, "Find better settings")).startswith("Of 2 runs, ")


def test_neither_is_offered_while_presenting(visit, run, monkeypatch):
    monkeypatch.setenv("PATHLENS_PRESENT", "1")
    app = visit("results", run=run.id)
    assert "true next item" in lead(app)
    assert not [
        one for one in app.button if (one.key or "").startswith(("longer", "search", "models"))
    ]


def test_results_shows_the_blend_and_trains_without_the_features_once(visit, tmp_path):
    with without_workers():
        run = finished_run(with_brands(tmp_path, "blend=true", "epochs=2"))
        app = unfold(visit("results", run=run.id))
        stale = unfold(visit("results", run=run.id))
        assert app.dataframe[0].value["method"].tolist()[:2] == [
            "The model, blended with simple methods",
            "The model alone",
        ]
        assert "switched off after training" in text_of(app.markdown)
        for tab in (app, stale):
            click(tab, "Train without the features")
    twin, _ = list_runs()[0]
    assert (twin.recipe.settings.item_features, twin.about.original) == (False, run.id)
    assert "Trained without the features, it does in" in text_of(
        unfold(visit("results", run=run.id)).markdown
    )
