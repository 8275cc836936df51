"""Every test here runs once for each registered model, and for the toy model with its toy task."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import pytest

from core.models.registry import MODELS
from core.recipes.recipe import with_model
from tests.helpers import finished_run, graph_recipe, habits, link_recipe, sequence_recipe
from tests.pages.conftest import visit  # noqa: F401
from tests.toy.registering import toy_registered
from tests.toy.sample import staying_recipe

TOY = "first_items"
NEW_FILM = "id,studio,weekday\nnewcomer,s1,2\n"


@dataclass(frozen=True)
class Sample:
    recipe: Callable
    later_files: dict  # they bring one new user or node, called "newcomer"


def of_histories(model):
    def recipe(folder):
        given = sequence_recipe(folder, habits(60, 80), "repeats=exclude", "max_length=8")
        return with_model(given, model)

    later = "user,item,time\nnewcomer,i4,1\nnewcomer,i5,2\nnewcomer,i6,3\n"
    return Sample(recipe, {"week.csv": later})


SAMPLES = {
    **{key: of_histories(key) for key in ("sasrec", "gru4rec", "fpmc")},
    **{
        key: Sample(partial(graph_recipe, model=key), {"june.csv": NEW_FILM})
        for key in ("haegnn", "gcn", "gat", "han")
    },
    "paths": Sample(
        lambda folder: link_recipe(folder, 'structures=["DGI", "DSDI"]', "epochs=5"),
        {"binds.csv": "drug,gene\nnewcomer,gene3\n"},
    ),
    TOY: Sample(staying_recipe, {"week.csv": "user,item,time\nnewcomer,i4,1\nnewcomer,i5,2\n"}),
}


@pytest.fixture(params=[*MODELS, TOY])
def sample(request):
    with toy_registered() if request.param == TOY else nullcontext():
        yield SAMPLES[request.param]


@pytest.fixture
def run(sample, tmp_path):
    return finished_run(sample.recipe(tmp_path))
