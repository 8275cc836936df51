"""The maps of a model's items and users."""

import numpy as np
import pandas as pd
from scipy import sparse

from ....analysis.projection import Embedded
from ....analysis.traits import Trait, Traits, of_links
from ....data.exploring.items import ITEM
from ....data.histories.profile import user_table
from ....views.address import Address
from ....views.blocks import View
from ....views.controls import buttons
from ....views.dots import Dots
from ....views.explore.drawn import MOST_OPENED_WITH
from ....views.maps import OVER_THE_EPOCHS, epochs_view, map_view
from ....wording import named
from ..entry import Run


def embeddings_view(run: Run, address: Address) -> View:
    tabs = buttons(address, "view", "View", ["Items", "Users", OVER_THE_EPOCHS])
    if tabs.value == "Users":
        return map_view(Dots(run, address, lambda: _users(run), "users"), tabs)
    items = Dots(run, address, lambda: run.problem.embedded({}), key="item")
    if tabs.value == OVER_THE_EPOCHS:
        return epochs_view(items, tabs)
    return map_view(items, tabs, has_why=False)


def _users(run: Run) -> Embedded:
    histories = run.problem.data
    users = user_table(histories)

    def favourites(rows: np.ndarray) -> tuple[str, list[str]]:
        theirs = histories.item_of[np.isin(histories.events["user"], rows)]
        commonest = pd.Series(theirs).value_counts().index[:MOST_OPENED_WITH].to_numpy()
        return ITEM, histories.known_items["id"].take(commonest).tolist()

    def items_had() -> Traits:
        events = histories.events["user"].to_numpy(), histories.item_of
        shape = len(users), len(histories.items)
        had = sparse.csr_array((np.ones(len(histories.item_of)), events), shape)
        names = histories.items["name"]
        return of_links(had, names, lambda name: Trait(f"had {name}", f"have had {named(name)}"))

    prominence = users["events"].to_numpy()
    return Embedded(
        "user", users, "events", prominence=prominence, features=items_had, stand_ins=favourites
    )
