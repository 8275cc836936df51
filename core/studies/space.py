"""What a search may try: for some settings, a few values in order, the given one among them."""

import math
from typing import Any

from pydantic import ValidationError

from ..preparation import Prepared
from ..recipes.settings import NeuralSettings, Role, Settings

Space = dict[str, list[Any]]


def fixed_settings(settings: Settings) -> set[str]:
    return settings.marked(Role.QUESTION) | settings.marked(Role.UNSEARCHED)


def search_space(prepared: Prepared) -> Space:
    """The model's space, with round numbers, and without values that a recipe could not have."""
    settings = prepared.settings()
    space = {}
    recipe = prepared.recipe.model_copy(update={"settings": settings})
    for key, values in prepared.model.search_space(recipe).items():
        if key in fixed_settings(settings):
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
    if key == "dim":
        heads = settings.heads if isinstance(settings, NeuralSettings) else 1
        return heads * max(round(value / heads), 1)
    return float(f"{round(value, 12):.2g}") if isinstance(value, float) else value


def _fits(key: str, value: Any, settings: Settings) -> bool:
    try:
        type(settings).model_validate(settings.model_dump() | {key: value})
    except ValidationError:
        return False
    return True
