"""Ways from a node on one screen to the same node on another."""

import pandas as pd

from core.views.figures.drawing import Drawing
from core.views.figures.style import MUTED
from core.wording import named

from ..shared import selection
from ..shared.components import legend, network
from ..shared.pickers import choose_row
from ..shared.text import go_button, plain

OTHER = "Any other class"


def clickable_nodes(
    nodes: pd.DataFrame, drawing: Drawing, colour: dict[str, str], name: str, height: int
) -> None:
    """A drawing whose nodes are coloured by class, with its legend. A click chooses one."""

    def move_on(key: str) -> None:
        if key.isdigit():
            choose_row("node", nodes, int(key))

    network(drawing, name, height, move_on)
    drawn = {node["color"] for node in drawing.nodes}
    legend({said: one for said, one in (colour | {OTHER: MUTED}).items() if one in drawn})


def why_button(rows: pd.DataFrame, place: str) -> None:
    """For the chosen node or user, if it is among the rows."""
    chosen = rows[rows["id"] == selection.chosen("node")].head(1)
    for name in chosen.get("name", chosen["id"]):
        go_button(plain(f"See why: {named(name, 24)}"), "why", primary=False, key=f"why-{place}")
