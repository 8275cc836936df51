"""The real instances of a structure between two nodes."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice, product
from typing import Literal

import numpy as np
import pandas as pd

from ..network import Network
from ..structures.structure import Group, Step, Structure, inner_types
from ..time.periods import as_of
from .counts import Counts, count_instances

# The nodes between the ends, and the product of the links' weights.
Instance = tuple[tuple[int, ...], float]
# With a timeline: the end of some parts as of whose moment they count, or each half as of its own.
Side = Literal["first", "last", "halves"]


def instances(
    structure: Structure,
    network: Network,
    source: int,
    target: int,
    most: int,
    through: Mapping[int, int] | None = None,
) -> pd.DataFrame:
    """A row of names for each of the first instances, ends included, and their `weight`."""
    rows, weights = instance_nodes(structure, network, source, target, most, through)
    kinds = [structure[0].source, *inner_types(structure), structure[-1].target]
    names = {
        f"{place + 1}. {kind}": network.shown_names(kind, rows[:, place]).array
        for place, kind in enumerate(kinds)
    }
    return pd.DataFrame(names).assign(weight=weights)


def instance_nodes(
    structure: Structure,
    network: Network,
    source: int,
    target: int,
    most: int,
    through: Mapping[int, int] | None = None,
) -> tuple[np.ndarray, list[float]]:
    """The nodes of each of the first instances, ends included, and their weights.

    `through` fixes the nodes at some places of an instance, whose first node has place 0.
    """
    timeline = network.timeline
    known_at = cache(lambda moment: as_of(network, moment) if timeline else network)
    counts_of = cache(lambda part, moment: count_instances((part,), known_at(moment)))
    fixed = through or {}

    def moment_of(kind: str, node: int) -> int:
        return int(timeline.nodes[kind][node]) if timeline else 0

    def between(parts: Structure, first: int, last: int, place: int, side: Side) -> list[Instance]:
        """The instances of `parts` from node `first`, which stands at `place`, to node `last`."""
        starts = place + np.cumsum([0, *(len(inner_types((part,))) + 1 for part in parts[:-1])])
        moments = {"first": moment_of(parts[0].source, first)}
        moments["last"] = moment_of(parts[-1].target, last)
        moments["halves"] = max(moments.values())
        steps = [
            (part, counts_of(part, moments[own]), own)
            for part, own in zip(parts, _sides(parts, side), strict=True)
        ]
        # Knowing which nodes can still reach the end spares the search every dead end.
        leads_on = [np.arange(network.size(parts[-1].target)) == last]
        for (_, counts, _), start in zip(steps[:0:-1], starts[:0:-1], strict=True):
            reaches = counts.left @ (counts.right_transposed @ leads_on[0]) > 0
            if start in fixed:
                reaches &= np.arange(len(reaches)) == fixed[start]
            leads_on.insert(0, reaches)
        return list(islice(onward(steps, first, leads_on, starts), most))

    def onward(
        steps: list[tuple[Step | Group, Counts, Side]],
        node: int,
        leads_on: list[np.ndarray],
        starts: np.ndarray,
    ) -> Iterator[Instance]:
        part, counts, side = steps[0]
        row = counts.rows(np.array([node])).sorted_indices()
        useful = leads_on[0][row.indices]
        for reached, link in zip(row.indices[useful], row.data[useful], strict=True):
            for inside, weight in across(part, node, reached, link, starts[0], side):
                if len(steps) == 1:
                    yield inside, weight
                    continue
                for rest, more in onward(steps[1:], reached, leads_on[1:], starts[1:]):
                    yield (*inside, reached, *rest), weight * more

    def across(
        part: Step | Group, first: int, last: int, link: float, place: int, side: Side
    ) -> Iterator[Instance]:
        if isinstance(part, Step):
            yield (), float(link)
            return
        by_branch = []
        for branch in part.branches:
            by_branch.append(between(branch, first, last, place, side))
            place += len(inner_types(branch))
        for chosen in product(*by_branch):
            yield sum((nodes for nodes, _ in chosen), ()), math.prod(w for _, w in chosen)

    is_later = moment_of(structure[-1].target, target) > moment_of(structure[0].source, source)
    found = [] if is_later else between(structure, source, target, 0, "halves")
    rows = np.array([(source, *nodes, target) for nodes, _ in found], int)
    return rows.reshape(-1, len(inner_types(structure)) + 2), [weight for _, weight in found]


def _sides(parts: Structure, side: Side) -> list[Side]:
    """As `halves` cuts a structure: after a link in its centre, and through branches there."""
    if side != "halves":
        return [side] * len(parts)
    half = len(parts) // 2
    sides: list[Side] = ["first"] * half
    if len(parts) % 2:
        sides.append("halves" if isinstance(parts[half], Group) else "first")
    later: list[Side] = ["last"] * half
    return sides + later
