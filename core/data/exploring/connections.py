"""How two nodes are connected: the kinds of path between them, the most telling first.

A kind is ranked by its degree-weighted path count (DWPC) against what two nodes of the same
degrees would have if each relation's links were shuffled. So a shared co-author outranks a shared
country. The ratio is divided by the number of kinds of the same length, since among many some
stand out by chance (Himmelstein et al., "Hetnet connectivity search", 2023).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from ...wording import counted, named
from ..networks.structures.description import in_words
from ..networks.structures.parsing import MOST_TYPES
from ..networks.structures.structure import Step, as_text, turned
from .adjacency import Adjacency, Node, Path, nodes_on
from .shortest import shortest_path
from .walks import DAMPING, Between, MetaPath, Walks, count_between

MOST_LINKS = 4
MOST_WAYS = 8
MOST_PATHS = 5


@dataclass(frozen=True)
class Way:
    steps: MetaPath
    structure: str
    sentence: str
    count: float  # of its instances, as training counts them
    times_usual: float | None  # None for a shortest path of more than MOST_LINKS links
    paths: list[Path]


@dataclass(frozen=True)
class Connection:
    sentence: str
    steps: int | None  # the length of a shortest path
    ways: list[Way]


@dataclass(frozen=True)
class Stop:
    type: str
    id: str
    name: str


@dataclass(frozen=True)
class DescribedWay:
    """As `connect` prints it."""

    structure: str
    sentence: str
    count: float
    paths: list[list[Stop]]
    times_usual: float | None


class Connections:
    def __init__(self, adjacency: Adjacency) -> None:
        self.adjacency = adjacency
        self._usual_link = cache(self._usual_link_of)
        self._usual_passage = cache(self._usual_passage_of)

    def between(self, first: Node, last: Node) -> Connection:
        shown = self.adjacency.names((first, last))
        names = [named(shown[node]) for node in (first, last)]
        both = " and ".join(names)
        if first == last:
            return Connection(f"{names[0]} was given twice. Choose two different nodes.", 0, [])
        pair = Between(self.adjacency, first, last)
        ways = [
            self._way(steps, pair.strongest_paths(steps, MOST_PATHS), times)
            for steps, times in self._best_kinds(pair)
        ]
        if not ways:
            path = shortest_path(self.adjacency, first, last)
            if not path:
                return Connection(f"No path of any length connects {both}.", None, [])
            ways = [self._way(tuple(hop.step for hop in path), [path], None)]
        shortest = min(len(way.steps) for way in ways)
        apart = "are linked directly" if shortest == 1 else f"are {shortest:,} links apart"
        return Connection(f"{both} {apart}.", shortest, ways)

    def described(self, way: Way) -> DescribedWay:
        tables = self.adjacency.network.nodes

        def stop(node: Node) -> Stop:
            own = tables[node.kind].iloc[node.row]
            return Stop(node.kind, own["id"], own["name"])

        paths = [list(map(stop, nodes_on(path))) for path in way.paths]
        return DescribedWay(way.structure, way.sentence, way.count, paths, way.times_usual)

    def usual_dwpc(self, steps: MetaPath, first: Node, last: Node) -> float:
        """Its mean if two nodes of degrees d and e were linked with a chance of d x e / links."""
        leaving = int(self.adjacency.degrees_along(steps[0])[first.row])
        arriving = int(self.adjacency.degrees_along(turned(steps[-1]))[last.row])
        links = math.prod(map(self._usual_link, steps))
        passages = math.prod(self._usual_passage(*pair) for pair in pairwise(steps))
        return float((leaving * arriving) ** (1 - DAMPING) * links * passages)

    def kinds_of_length(self, length: int, first: Node, last: Node) -> float:
        """How many meta-paths the schema allows between their types."""
        kinds = list(self.adjacency.network.nodes)
        schema = np.zeros((len(kinds), len(kinds)))
        for kind in kinds:
            for step in self.adjacency.steps(kind):
                schema[kinds.index(kind), kinds.index(step.target)] += 1
        ends = kinds.index(first.kind), kinds.index(last.kind)
        return float(np.linalg.matrix_power(schema, length)[ends])

    def _best_kinds(self, pair: Between) -> list[tuple[MetaPath, float]]:
        """With how many times the usual DWPC each has. A shortest kind is always among them."""
        ends = pair.first, pair.last
        same_length = [self.kinds_of_length(length, *ends) for length in range(MOST_LINKS + 1)]

        def score(steps: MetaPath, dwpc: float) -> float:
            return dwpc / self.usual_dwpc(steps, *ends) / same_length[len(steps)]

        bounds = {
            steps: score(steps, bound)
            for steps, bound in _kinds_with_bounds(pair)
            if all(self._usual_passage(*joined) for joined in pairwise(steps))
        }
        ranked = sorted(bounds, key=lambda steps: (-bounds[steps], len(steps)))
        scores: dict[MetaPath, float] = {}
        best: list[MetaPath] = []
        for steps in ranked:
            if len(best) == MOST_WAYS and scores[best[-1]] >= bounds[steps]:
                break
            scores[steps] = score(steps, pair.dwpc(steps))
            if scores[steps]:
                best = sorted([*best, steps], key=lambda kind: -scores[kind])[:MOST_WAYS]
        # A shortest walk passes no node twice, so it is a path.
        shortest = min(ranked, key=len, default=())
        if best and all(len(steps) > len(shortest) for steps in best):
            best.append(shortest)
        return [(steps, pair.dwpc(steps) / self.usual_dwpc(steps, *ends)) for steps in best]

    def _way(self, steps: MetaPath, paths: list[Path], times_usual: float | None) -> Way:
        network = self.adjacency.network
        is_long = len(steps) >= MOST_TYPES
        sentence = f"A chain of {counted(len(steps), 'link')}"
        count = count_between(self.adjacency, steps, paths[0][0].start, paths[0][-1].end)
        return Way(
            steps,
            as_text(steps, network),
            sentence if is_long else in_words(steps, network),
            count,
            times_usual,
            paths,
        )

    def _usual_link_of(self, step: Step) -> float:
        links = self.adjacency.links_to_others(step)
        return float(links.data.mean() / links.nnz)

    def _usual_passage_of(self, arriving: Step, leaving: Step) -> float:
        """Summed over the nodes, their damped pairs of a link in and another link out."""
        coming = self.adjacency.degrees_along(turned(arriving)).astype(float)
        going = self.adjacency.degrees_along(leaving).astype(float)
        pairs = coming * (going - 1 if leaving == turned(arriving) else going)
        return float((pairs * np.maximum(coming * going, 1) ** -DAMPING).sum())


def _kinds_with_bounds(pair: Between) -> Iterator[tuple[MetaPath, float]]:
    """Each meta-path that joins the two, with at least its DWPC."""
    adjacency = pair.adjacency
    for step in adjacency.steps(pair.first.kind):
        if step.target == pair.last.kind and pair.dwpc((step,)):
            yield (step,), pair.dwpc((step,))
    firsts = _halves_from(pair.forward)
    seconds = _halves_from(pair.backward)
    for kind in adjacency.network.nodes:
        there = [steps for steps in firsts if steps[-1].target == kind]
        back = [steps for steps in seconds if steps[-1].target == kind]
        if not there or not back:
            continue
        sums = (_stacked(pair.forward, there) @ _stacked(pair.backward, back).T).tocoo()
        for row, column, bound in zip(sums.row, sums.col, sums.data, strict=True):
            if len(there[row]) >= len(back[column]):  # else it is found with another middle
                yield (*there[row], *map(turned, reversed(back[column]))), float(bound)


def _halves_from(walks: Walks) -> list[MetaPath]:
    """The meta-paths of up to half of MOST_LINKS that lead anywhere."""
    found: list[MetaPath] = []
    latest: list[MetaPath] = [()]
    for _ in range(MOST_LINKS // 2):
        longer = (
            (*steps, step)
            for steps in latest
            for step in walks.adjacency.steps(steps[-1].target if steps else walks.start.kind)
        )
        latest = [steps for steps in longer if len(walks.along(steps).rows)]
        found += latest
    return found


def _stacked(walks: Walks, halves: list[MetaPath]) -> sparse.csr_array:
    reaches = list(map(walks.along, halves))
    values = np.concatenate([reach.dwpc for reach in reaches])
    columns = np.concatenate([reach.rows for reach in reaches])
    starts = np.cumsum([0, *(len(reach.rows) for reach in reaches)])
    width = walks.adjacency.network.size(halves[0][-1].target)
    return sparse.csr_array((values, columns, starts), shape=(len(halves), width))
