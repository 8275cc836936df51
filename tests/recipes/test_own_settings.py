"""A model's own recipe and settings, declared outside core/recipes."""

from typing import Annotated

import pytest
from pydantic import Field

from core.errors import InputError
from core.models.registry import MODELS
from core.recipes.networks import NodeRecipe, NodeSettings
from core.recipes.recipe import RECIPES, check_recipe, with_overrides
from core.recipes.settings import Invalidates, Role
from core.studies.variants import parse_grid

# Studies find their runs by digests of the settings in this order.
STORED_ORDER = {
    "sasrec": "dim heads dropout blend item_features blocks max_length batch_size loss negatives "
    "averaging positions shared_embedding residuals mixed_precision split held_out repeats cutoffs",
    "haegnn": "dim heads dropout target structures features_from link_features classes "
    "first_label split layers blend balance gates neighbours",
    "paths": "relation source directed structures damping folds held_out",
}


class HopSettings(NodeSettings):
    learning_rate: float = 0.1
    weight_decay: float = 0.0
    epochs: int = 5
    patience: int = 5
    seed: int = 7
    hops: Annotated[int, Invalidates.WORTH] = Field(2, ge=1)
    region: Annotated[str, Role.SUBJECT] = "north"


class HopRecipe(NodeRecipe):
    settings: HopSettings = HopSettings()


def test_a_recipe_is_checked_against_its_own_settings(monkeypatch):
    monkeypatch.setitem(RECIPES, "hops", HopRecipe)
    recipe = check_recipe({"model": "hops", "data": {"tables": [{"file": "links.csv"}]}})
    assert with_overrides(recipe, ["hops=3"]).as_dict()["settings"] == {"hops": 3}
    with pytest.raises(InputError, match="hops"):
        with_overrides(recipe, ["hops=0"])


def test_a_setting_invalidates_only_what_it_declares():
    before = HopSettings()
    after = HopSettings(hops=3, epochs=9)
    stale = [what for what in Invalidates if before.invalidating(what) != after.invalidating(what)]
    assert stale == [Invalidates.WORTH]


def test_a_new_default_keeps_the_inherited_marks():
    assert HopSettings().invalidating(Invalidates.DATA) == {"seed": 7, "target": None}


def test_no_study_varies_a_declared_subject():
    assert parse_grid(["hops=1,2"], HopSettings) == {"hops": [1, 2]}
    with pytest.raises(InputError, match="cannot vary 'region'"):
        parse_grid(["region=north,south"], HopSettings)


@pytest.mark.parametrize("model", STORED_ORDER)
def test_the_stored_order_of_the_settings_stays(model):
    stored = f"preset seed learning_rate weight_decay epochs patience refit {STORED_ORDER[model]}"
    names = MODELS[model].recipe_type.settings_type().model_fields
    assert [name for name in names if name in stored.split()] == stored.split()
