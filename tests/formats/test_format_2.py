"""A workspace as format 2 stored it must open for good. Never make workspace-2.zip anew."""

import io
import json
from pathlib import Path

import pytest

from core.preparation import prepare
from core.runs.archive import export_run, import_run
from core.studies.study import list_studies
from core.workspace.datasets import list_datasets
from tests.formats.unpacking import unpacked_runs
from tests.helpers import answer

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "answers-2.json").read_text(encoding="utf-8"))
LATER_FILE = {"sasrec": "week.csv", "haegnn": "more.csv"}
SCORED_BY = {"sasrec": ["item", "score"], "haegnn": ["id", "confidence"]}


@pytest.fixture
def runs(workspace, folder):
    return unpacked_runs(HERE / "workspace-2.zip", RECORDED, workspace)


@pytest.mark.parametrize("name", RECORDED["runs"])
def test_each_run_answers_as_it_did_also_after_it_is_moved(runs, name):
    recorded = RECORDED["runs"][name]
    model = runs[name].about.model
    for run in (runs[name], import_run(io.BytesIO(export_run(runs[name])), "run.zip")):
        assert (run.results["test"], run.results["refitted"]) == (recorded["test"], True)
        answers = run.predict(LATER_FILE[model]).tail(10)[SCORED_BY[model]]
        assert dict(answers.to_numpy()) == pytest.approx(recorded["answers"], abs=1e-4)


def test_the_runs_know_what_they_came_from_and_can_be_updated(command, runs):
    assert runs["longer"].about.original == runs["first"].id
    assert runs["updated"].about.original == runs["graph"].id
    assert answer(command, "update", str(runs["longer"].folder), "week.csv")["update"]["before"]


def test_the_data_set_and_the_search_open(runs):
    (dataset,), _ = list_datasets()
    recipe = prepare(dataset.recipe()).recipe
    assert (recipe.data.features, recipe.data.basket) == (["brand"], "basket")
    (study,), _ = list_studies()
    assert [one["test"] for one in study.outcomes()] == RECORDED["search"]
