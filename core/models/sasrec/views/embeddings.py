"""The maps of SASRec's items and users."""

from ....analysis.projection import Embedded
from ....data.histories.profile import user_table
from ....views.address import Address
from ....views.blocks import View
from ....views.controls import buttons
from ....views.dots import Dots
from ....views.maps import OVER_THE_EPOCHS, epochs_view, map_view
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
    users = user_table(run.problem.data)
    return Embedded("user", users, "events", prominence=users["events"].to_numpy())
