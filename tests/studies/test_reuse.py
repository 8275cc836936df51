"""A study takes an ordinary run that it would only train again."""

import pytest

import core
from core.preparation import prepare
from core.recipes.recipe import with_overrides
from core.runs.load import prepared_from
from core.runs.management import delete_run
from core.runs.run import list_runs
from core.studies.study import plan_study
from tests.helpers import cycles, graph_recipe, sequence_recipe
from tests.studies.carrying import carried_out


def runs_of(study):
    return [one["run"] for one in carried_out(study).outcomes()]


@pytest.mark.parametrize(
    ("make", "spelled_out"), [(sequence_recipe, "repeats=exclude"), (graph_recipe, "target=film")]
)
def test_a_run_with_the_same_resolved_settings_is_reused_and_left_as_it_is(
    tmp_path, make, spelled_out
):
    run = core.train(with_overrides(make(tmp_path), [spelled_out]))
    about = run.about_file.read_bytes()
    for prepared in (prepare(make(tmp_path)), prepared_from(run)):
        assert runs_of(plan_study(prepared)) == [str(run.folder)]
    assert (run.about_file.read_bytes(), len(list(run.folder.parent.iterdir()))) == (about, 1)


def test_other_data_and_other_settings_are_not_reused_and_a_deleted_run_is_done_again(tmp_path):
    other_data = core.train(sequence_recipe(tmp_path, cycles(seed=1), "epochs=1"))
    other_seed = core.train(sequence_recipe(tmp_path, None, "epochs=1", "seed=1"))
    study = plan_study(prepare(sequence_recipe(tmp_path, None, "epochs=1")), seeds=2)
    first, second = runs_of(study)
    assert (first != str(other_data.folder), second) == (True, str(other_seed.folder))
    delete_run(other_seed)
    assert [one["state"] for one in study.outcomes()] == ["finished", "waiting"]
    assert runs_of(study) == [first, str(list_runs()[0][0].folder)]
