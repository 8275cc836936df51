"""What a search may try: for some settings, a few values in order, the given one among them."""

import math
from typing import Any

from pydantic import ValidationError

from ..preparation import Prepared
from ..recipes.settings import NeuralSettings, Settings

Space = dict[str, list[Any]]
# These say what is asked and how it is tested. `heads` stays too, so that every dim fits it.
FIXED = {"preset", "seed", "target", "structures", "classes", "first_label", "heads"}
FIXED |= {"split", "held_out", "repeats", "cutoffs", "relation", "source", "directed"}


def search_space(prepared: Prepared) -> Space:
    """The model's space, with round numbers, and without values that a recipe could not have."""
    settings = prepared.settings()
    space = {}
    recipe = prepared.recipe.model_copy(update={"settings": settings})
    for key, values in prepared.model.search_space(recipe).items():
        if key in FIXED:
            raise ValueError(f"{prepared.model.name}'s search space may not vary {key}.")
        given = getattr(settings, key)
        tidy = [given if value == given else _tidy(key, value, settings) for value in values]
        kept = [one for place, one in enumerate(tidy) if one not in tidy[:place]]
        kept = [one for one in kept if one != given and _fits(key, one, settings)]
        if kept:
            space[key] = sorted([given, *kept])
    return space


def size_of(space: Space) -> int:
    return math.prod(map(len, space.values()))


def _tidy(key: str, value: Any, settings: Settings) -> Any:
    if key == "dim" and isinstance(settings, NeuralSettings):
        return settings.heads * max(round(value / settings.heads), 1)
    return float(f"{round(value, 12):.2g}") if isinstance(value, float) else value


def _fits(key: str, value: Any, settings: Settings) -> bool:
    try:
        type(settings).model_validate(settings.model_dump() | {key: value})
    except ValidationError:
        return False
    return True
