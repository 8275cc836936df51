"""Stored histories under the names of another reading of their files."""

from ...recipes.recipe import HistoriesRecipe
from ..renaming import Renaming
from .histories import Histories
from .items import Descriptions


def renaming(
    stored: Histories, trained: HistoriesRecipe, histories: Histories, recipe: HistoriesRecipe
) -> Renaming | None:
    if stored.size != histories.size:
        return None
    names = Descriptions.of(histories).texts["name"]
    tables = {"items": stored.items, "listed": stored.listed, "other-items": stored.other_items}
    return Renaming(
        {
            name: table.assign(name=table["id"].map(names).fillna(table["id"]).astype("str"))
            for name, table in tables.items()
            if len(table)
        }
    )
