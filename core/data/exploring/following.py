"""Following a meta-path from one node."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..networks.structures.structure import turned
from .adjacency import Adjacency, Node, Path
from .walks import Between, MetaPath, instances_from

MOST_OFFERED = 60
MOST_DRAWN_ENDS = 6
MOST_TRIED_ENDS = 20


@dataclass(frozen=True)
class Followed:
    reached: pd.DataFrame  # id, name and instances, most first; indexed by row
    paths: list[Path]  # to the first few


def follow(adjacency: Adjacency, start: Node, steps: MetaPath) -> Followed:
    kind = steps[-1].target
    counts = instances_from(adjacency, steps, start).sorted_indices()
    order = np.argsort(-counts.data, kind="stable")
    if kind == start.kind:
        order = order[counts.indices[order] != start.row]
    rows = counts.indices[order]
    paths: list[Path] = []
    to_each = 2 if len(steps) > 2 else 1
    for row in rows[:MOST_TRIED_ENDS].tolist():
        paths += Between(adjacency, start, Node(kind, row)).strongest_paths(steps, to_each)
        if len({path[-1].end for path in paths}) == MOST_DRAWN_ENDS:
            break
    reached = adjacency.network.nodes[kind].take(rows).assign(instances=counts.data[order])
    return Followed(reached, paths)


def worth_following(adjacency: Adjacency, start: Node) -> list[MetaPath]:
    """The meta-paths of two links, those mirrored, and then those of three."""
    firsts = [s for s in adjacency.steps(start.kind) if adjacency.degrees_along(s)[start.row]]
    twos = [(first, step) for first in firsts for step in adjacency.steps(first.target)]
    mirrored = [(*two, *map(turned, reversed(two))) for two in twos]
    threes = [(*two, step) for two in twos for step in adjacency.steps(two[-1].target)]
    found: list[MetaPath] = [*twos, *mirrored, *threes]
    return found[:MOST_OFFERED]
