"""What the registry asks of histories as a kind of data."""

from typing import Any

from ...recipes.recipe import SequenceRecipe
from .growth import grow as grow
from .growth import later_slots as later_slots
from .histories import Histories
from .prepare import prepare_histories
from .profile import summarise_histories

prepare = prepare_histories


def summarise(histories: Histories, recipe: SequenceRecipe) -> dict[str, Any]:
    return summarise_histories(histories)
