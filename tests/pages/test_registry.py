"""A model takes its own folder, its settings and one entry, and nothing else."""

import io

import pytest

import core
from core.models.registry import MODELS, Model
from core.models.sasrec.settings import SequenceRecipe
from core.preparation import prepare
from core.recipes.recipe import RECIPES, check_recipe
from core.report.reports import report
from core.runs.archive import export_run, import_run
from core.studies.study import plan_study
from tests.helpers import sequence_recipe
from tests.pages.screen import dataset_for, lead

MARKOV = Model("markov", "Markov", "tests.toy_model", ("next item",), ("embeddings",), "")


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES, "markov", SequenceRecipe)
    monkeypatch.setitem(MODELS, "markov", MARKOV)
    return check_recipe(sequence_recipe(tmp_path).as_dict() | {"model": "markov"}).located(tmp_path)


def test_a_third_model_is_trained_moved_studied_and_reported(recipe):
    run = import_run(io.BytesIO(export_run(core.train(recipe))), "run.zip")
    assert run.evaluation.test["ndcg@10"] > 0.99
    assert "The model is Markov" in report([run])
    trials = plan_study(prepare(recipe), ablation=True).plan.trials
    assert [trial.variant for trial in trials] == ["As given", "One epoch"]


def test_a_third_model_has_the_common_screens_and_those_that_it_names(recipe, visit):
    dataset_for(recipe)
    assert lead(visit("data")).startswith("120 users")
    assert lead(visit("train")).startswith("Ready to train Markov")
    run = core.train(recipe)
    for screen, said in {
        "results": "100 times in 100",
        "embeddings": "30 items",
        "runs": "1 run",
        "attention": "has no Attention screen",
    }.items():
        app = visit(screen, run=run.id)
        assert (said in lead(app), list(app.error)) == (True, [])


def test_a_run_of_a_model_that_is_not_installed_says_so(recipe, monkeypatch):
    folder = core.train(recipe).folder
    monkeypatch.delitem(MODELS, "markov")
    with pytest.raises(core.InputError, match=r"'markov'.*Upgrade"):
        core.open_run(folder)
