"""A finished run gets its second model without its first training being repeated."""

import pandas as pd
import pytest

import core
from core.recipes.recipe import with_overrides
from core.runs.refitting import create_refitted
from core.runs.run import list_runs
from core.runs.train import claim_run, train_run
from tests.helpers import answer, finished_run, graph_recipe, habits, link_recipe, sequence_recipe

RECIPES = {
    "histories": lambda folder: sequence_recipe(folder, habits(60, 80)),
    "nodes": graph_recipe,
    "links": lambda folder: link_recipe(folder, 'structures=["DGI", "DSDI"]', "epochs=5"),
}


@pytest.mark.parametrize("kind", RECIPES)
def test_it_answers_as_a_run_that_had_refit_from_the_start(folder, monkeypatch, kind):
    recipe = RECIPES[kind](folder)
    run = finished_run(recipe)
    expected = finished_run(with_overrides(recipe, ["refit=true"])).predict()
    before = run.predict()
    monkeypatch.setattr("core.learning.loop.fit", lambda *_: pytest.fail("It trains again."))
    refitted = run.refit()
    pd.testing.assert_frame_equal(refitted.predict(), expected)
    assert not before.equals(expected)
    pd.testing.assert_frame_equal(core.open_run(run.folder).predict(), before)
    assert refitted.results["test"] == run.results["test"]
    assert refitted.results["stages"]["training"] == run.results["stages"]["training"]
    assert not refitted.tested_file.exists()


def test_stopped_it_can_be_resumed(command, folder):
    run = finished_run(sequence_recipe(folder))
    copy = create_refitted(run)
    with claim_run(copy):
        train_run(copy, "cpu", lambda epoch: copy.stop())
    assert (copy.state, copy.is_trained) == ("stopped", False)
    assert answer(command, "resume", str(copy.folder))["refitted"]


def test_the_command_refuses_a_run_that_has_nothing_left_to_learn(command, folder):
    run = finished_run(sequence_recipe(folder))
    assert answer(command, "refit", str(run.folder), "--out", "all")["refitted"]
    unlabelled = finished_run(graph_recipe(folder, labelled=False))
    for one, said in (("all", "second model already"), (unlabelled.folder, "all its data")):
        status, _, errors = command("refit", str(one))
        assert (status, said in errors) == (2, True)
    assert len(list_runs()[0]) == 2
