"""A network's links, ready to be walked either way."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ...errors import InputError, offer
from ...tables.ids import is_among
from ...wording import listed, quoted
from ..networks.network import Network
from ..networks.similarity.counts import step_links
from ..networks.structures.structure import Step, steps_from, turned

MOST_OFFERED = 5
MOST_REMEMBERED = 5000
COMMON_LINKS = 200
COMMON_SHARE = 0.02


class Node(NamedTuple):
    kind: str
    row: int


class Hop(NamedTuple):
    """One link, walked in one direction."""

    start: Node
    step: Step
    end: Node

    def reversed(self) -> "Hop":
        return Hop(self.end, turned(self.step), self.start)

    def as_stored(self) -> "Hop":
        """The same for both ways of walking a link."""
        direction = self.step.direction
        is_turned = direction == "backward" or (direction == "both" and self.start > self.end)
        return self.reversed() if is_turned else self


Path = tuple[Hop, ...]


def reversed_path(path: Path) -> Path:
    return tuple(hop.reversed() for hop in reversed(path))


def nodes_on(path: Path) -> list[Node]:
    return [path[0].start, *(hop.end for hop in path)]


class Adjacency:
    def __init__(self, network: Network, is_directed: bool = False) -> None:
        """Unless it `is_directed`, a link within one type counts either way, as in a structure."""
        self.network = network
        self.is_directed = is_directed
        self.steps = cache(self._steps)
        self.links = cache(self._links)
        self.links_to_others = cache(self._links_to_others)
        self.degrees = cache(self._degrees)
        self.degrees_along = cache(self._degrees_along)
        # A drawing's nodes are named again with every click.
        self.id_of = lru_cache(MOST_REMEMBERED)(self._look_up_id)
        self._name_in_its_type = lru_cache(MOST_REMEMBERED)(self._look_up_name)
        self._namesakes = cache(self._find_namesakes)

    def linked(self, node: Node, step: Step) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the other nodes that one step leads to, and the links' weights."""
        links = self.links_to_others(step)
        own = slice(links.indptr[node.row], links.indptr[node.row + 1])
        return links.indices[own], links.data[own]

    def strongest(self, node: Node, step: Step) -> np.ndarray:
        """The same rows, by the link's weight, and then by how many links each has itself.

        Among equals, one that is linked to a good part of everything, like "the", comes last.
        """
        rows, weights = self.linked(node, step)
        most = max(COMMON_LINKS, COMMON_SHARE * self.network.size(step.source))
        is_common = self.degrees_along(turned(step))[rows] > most
        degrees = self.degrees(step.target)[rows]
        return np.asarray(rows[np.lexsort((rows, -degrees, is_common, -weights))])

    def weight(self, hop: Hop) -> float:
        return float(self.links(hop.step)[hop.start.row, hop.end.row])

    def links_among(self, nodes: Iterable[Node]) -> dict[Hop, float]:
        """Each link as it is stored, with its weight."""
        rows = _rows_by_kind(nodes)
        found = {}
        for kind, starts in rows.items():
            for step in self.steps(kind):
                if step.direction == "backward" or step.target not in rows:
                    continue
                ends = rows[step.target]
                among = self.links(step)[starts][:, ends].tocoo()
                for start, end, weight in zip(among.row, among.col, among.data, strict=True):
                    hop = Hop(Node(kind, starts[start]), step, Node(step.target, ends[end]))
                    found[hop.as_stored()] = float(weight)
        return found

    def names(self, nodes: Iterable[Node]) -> dict[Node, str]:
        """A name that several nodes of a type have is followed by the id.

        One that these nodes share across types is followed by the type.
        """
        names = {node: self._name_in_its_type(node) for node in nodes}
        uses = Counter(names.values())
        return {n: name if uses[name] == 1 else f"{name} ({n.kind})" for n, name in names.items()}

    def name(self, node: Node) -> str:
        return self.names([node])[node]

    def _look_up_id(self, node: Node) -> str:
        return str(self.network.nodes[node.kind]["id"].iat[node.row])

    def _look_up_name(self, node: Node) -> str:
        name = str(self.network.nodes[node.kind]["name"].iat[node.row])
        return f"{name} ({self.id_of(node)})" if self._namesakes(node.kind)[node.row] else name

    def _find_namesakes(self, kind: str) -> np.ndarray:
        return self.network.nodes[kind]["name"].duplicated(keep=False).to_numpy()

    def with_ids(self, kind: str, ids: Sequence[str]) -> dict[str, Node]:
        """Those of the ids that are there."""
        if kind not in self.network.nodes:
            return {}
        every = self.network.nodes[kind]["id"]
        rows = np.flatnonzero(is_among(every, pd.Series(ids, dtype="str"))).tolist()
        return {one: Node(kind, row) for one, row in zip(every.take(rows), rows, strict=True)}

    def find(self, text: str) -> Node:
        """By `TYPE:ID`, an id or a whole name. One that fits several nodes is refused."""
        tables = self.network.nodes
        for kind in tables:
            if text.startswith(f"{kind}:"):
                for node in self.with_ids(kind, [text.removeprefix(f"{kind}:")]).values():
                    return node
        every = self.everyone
        ids = pd.concat([table["id"] for table in tables.values()], ignore_index=True)
        fits = (ids == text) | (every["name"] == text)
        if not fits.any():
            fits = every["name"].str.casefold() == text.casefold()
        found = np.flatnonzero(fits)
        if len(found) == 1:
            return self.node_at(int(found[0]))
        if not len(found):
            holding = every["name"].str.contains(text, case=False, regex=False)
            near = every[holding].nlargest(MOST_OFFERED, "weight")
            remedy = f"Did you mean {_choices(near)}?" if len(near) else offer(text, every["name"])
            raise InputError(quoted([text]), "No node has this id or name.", remedy)
        some = _choices(every.take(found).nlargest(MOST_OFFERED, "weight"))
        raise InputError(quoted([text]), f"It fits {len(found):,} nodes.", f"Give one, as {some}.")

    @cached_property
    def everyone(self) -> pd.DataFrame:
        """The nodes of all types, to search among. `node_at` takes one of its rows."""
        tables = [
            pd.DataFrame(
                {
                    "id": f"{kind}:" + table["id"],
                    "name": table["name"],
                    "detail": f"{kind} · " + table["id"],
                    "weight": self.degrees(kind),
                }
            )
            for kind, table in self.network.nodes.items()
        ]
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def offsets(self) -> dict[str, int]:
        """By type, the place of its first node among all nodes."""
        sizes = [len(table) for table in self.network.nodes.values()]
        return dict(zip(self.network.nodes, np.cumsum([0, *sizes]).tolist(), strict=False))

    def node_at(self, place: int) -> Node:
        kind = next(kind for kind, first in reversed(self.offsets.items()) if first <= place)
        return Node(kind, place - self.offsets[kind])

    def _steps(self, kind: str) -> list[Step]:
        steps = []
        for step in steps_from(self.network, kind):
            if self.is_directed and step.direction == "both":
                steps += [replace(step, direction="forward"), replace(step, direction="backward")]
            else:
                steps.append(step)
        return steps

    def _links(self, step: Step) -> sparse.csr_array:
        return step_links(step, self.network)

    def _links_to_others(self, step: Step) -> sparse.csr_array:
        links = self.links(step)
        if step.source != step.target or not links.diagonal().any():
            return links
        return sparse.csr_array(links - sparse.diags_array(links.diagonal()))

    def _degrees_along(self, step: Step) -> np.ndarray:
        return np.asarray(np.diff(self.links_to_others(step).indptr))

    def _degrees(self, kind: str) -> np.ndarray:
        counts = map(self.degrees_along, self.steps(kind))
        return sum(counts, np.zeros(self.network.size(kind), dtype=np.int64))


def _rows_by_kind(nodes: Iterable[Node]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for kind, row in dict.fromkeys(nodes):
        rows.setdefault(kind, []).append(row)
    return rows


def _choices(nodes: pd.DataFrame) -> str:
    pairs = nodes[["id", "name"]].to_numpy()
    return listed((f"{quoted([key])} ({name})" for key, name in pairs), "or")
