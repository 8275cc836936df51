"""A task and a model take a folder each and one line of the registry, and nothing else.

tests/contract also holds the toy to all that the product's own models must do.
"""

import pytest

import core
from core.models.registry import MODELS
from core.preparation import prepare
from core.report.reports import report
from core.studies.comparison import compare_runs
from core.studies.study import plan_study
from core.workspace.presenting import SWITCH
from tests.pages.screen import click, dataset_for, lead, slides, text_of
from tests.toy.registering import toy_registered
from tests.toy.sample import staying_recipe


@pytest.fixture
def recipe(tmp_path):
    with toy_registered():
        yield staying_recipe(tmp_path)


def test_a_new_task_is_learned_studied_compared_and_reported(recipe):
    runs = [core.train(recipe) for _ in range(2)]
    results = runs[0].evaluation
    assert results.test["accuracy"] > 0.85 > results.baselines["commonest"]["accuracy"]
    page = report(runs[:1])
    assert "which users will stay?" in page
    assert "The model is First items" in page
    assert compare_runs(runs).scores["difference"].iloc[1] == 0
    trials = plan_study(prepare(recipe), ablation=True).plan.trials
    assert [trial.variant for trial in trials] == ["As given", "One epoch"]


def test_a_new_model_has_the_common_screens_and_those_of_its_abilities(recipe, visit):
    dataset_for(recipe)
    assert lead(visit("data")).startswith("120 users")
    assert lead(visit("train")).startswith("Ready to train First items")
    run = core.train(recipe)
    for screen, said in {
        "results": "A simple method, always giving the commonest answer, manages",
        "why": "User “u0” is",
        "runs": "1 run",
        "attention": "has no Attention screen",
    }.items():
        app = visit(screen, run=run.id)
        assert said in lead(app)
        assert not app.error
    predict = visit("predict", run=run.id)
    assert "answers for 120 users" in text_of(predict.markdown)
    assert list(predict.dataframe[0].value) == ["user", "prediction", "score"]


def test_a_new_task_has_an_automatic_talk(recipe, visit, monkeypatch):
    core.train(recipe)
    monkeypatch.setenv(SWITCH, "1")
    _, _, question, score, why, _ = slides(click(visit("start"), "Start the talk"))
    assert question["headline"].endswith("which users will stay?")
    assert score["headline"].startswith("The model tells who stays")
    assert why["headline"].startswith("User “u0” is")


def test_a_run_of_a_model_that_is_not_installed_says_so(recipe):
    folder = core.train(recipe).folder
    del MODELS[recipe.model]
    with pytest.raises(core.InputError, match=r"'first_items'.*Upgrade"):
        core.open_run(folder)
