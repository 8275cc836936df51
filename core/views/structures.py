"""A structure as blocks: its drawing, its verdict, and its real instances."""

from collections.abc import Sequence

import numpy as np

from ..data.networks.network import Network as Graph
from ..data.networks.similarity.instances import instances
from ..data.networks.structures.structure import Structure
from .address import Address
from .blocks import (
    Block,
    Group,
    Network,
    Table,
    Text,
    Verdict,
    caption,
    side_by_side,
    stack,
)
from .controls import check_of
from .figures import networks

MOST_INSTANCES = 50


def diagram(structure: Structure, graph: Graph, name: str, names: Sequence[str] = ()) -> Network:
    drawing = networks.diagram(structure, graph, names)
    return Network(name, drawing, networks.diagram_height(structure))


def verdict_card(verdict: Verdict, grounds: str, drawing: Network) -> Group:
    return Group("card", [verdict, Text(grounds), drawing])


def beside_the_weights(weights: Sequence[Block], cards: Sequence[Block]) -> Group:
    return side_by_side(stack(*weights), stack(*cards), widths=[2, 3])


def real_instances(
    address: Address,
    structure: Structure,
    graph: Graph,
    ends: tuple[int, int],
    name: str,
    through: dict[int, int] | None = None,
) -> list[Block]:
    found = instances(structure, graph, *ends, MOST_INSTANCES, through)
    if found.empty:
        return [caption("No instance of this structure connects the two.")]
    names = found.drop(columns="weight")
    check = check_of(names.to_numpy().tolist())
    written, _, number = address.get("instance", "").partition(".")
    is_chosen = written == check and number.isdecimal() and int(number[:3]) < len(names)
    drawn = names.iloc[int(number[:3]) if is_chosen else 0]
    which = f"The first {MOST_INSTANCES}" if len(found) == MOST_INSTANCES else "All"
    there = " that pass there" if through else ""
    table = Table(
        f"instances-{name}-{check}",
        names if (found["weight"] == 1).all() else found,
        caption=f"{which} instances between the two{there}.",
        hint="Tick one to draw it.",
        on_tick=lambda place: {"instance": f"{check}.{place}"},
        ticked=address.get("instance"),
    )
    return [diagram(structure, graph, f"instance-{name}", tuple(drawn)), table]


def corner(graph: Graph, kind: str, nodes: np.ndarray) -> list[Block]:
    """A few nodes and what they are linked to."""
    how_to_read = "This is a corner of the network. Each dot is a thing, and each line a link."
    drawing = networks.surroundings(graph, kind, nodes)
    return [Network("question", drawing, caption=how_to_read)]
