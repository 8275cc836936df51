"""What the registry asks of histories as a kind of data."""

from typing import Any

from ...recipes.recipe import HistoriesRecipe
from .histories import Histories
from .later.joiner import later_slots as later_slots
from .later.joiner import read_update as read_update
from .naming import renaming as renaming
from .prepare import prepare_histories
from .profile import summarise_histories

prepare = prepare_histories


def summarise(histories: Histories, recipe: HistoriesRecipe) -> dict[str, Any]:
    return summarise_histories(histories)
