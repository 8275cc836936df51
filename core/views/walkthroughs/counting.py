"""How a structure's instances are counted, on a handful of real nodes."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from ...data.networks.network import Network
from ...data.networks.similarity.counts import Counts, step_links
from ...data.networks.similarity.instances import instance_nodes
from ...data.networks.structures.description import in_words
from ...data.networks.structures.structure import (
    Group,
    Structure,
    as_text,
    inner_types,
    is_meta_graph,
)
from ...wording import named, plural
from ..figures.networks import instance_drawing
from .matrices import Matrix, given, product, times, total
from .steps import Step, labels

MOST_AT_A_PLACE = 5
MOST_INSTANCES = 3
Pictures = list[Matrix | str]


class Counting:
    """The matrix products that count instances from one node to some others."""

    def __init__(
        self,
        structure: Structure,
        network: Network,
        counts: Counts,
        source: int,
        targets: np.ndarray,
    ) -> None:
        self.structure = structure
        self.network = network
        self.text = as_text(structure, network)
        self.kinds = [structure[0].source, *inner_types(structure), structure[-1].target]
        self.instances = self._first_instances(source, targets)
        inner = (np.array(list(dict.fromkeys(column)), int) for column in self.instances.T[1:-1])
        self.nodes = [np.array([source]), *inner, targets]
        self.pictures: Pictures = []
        self._next_place = 1
        self.among_these = self._multiplied(structure, 0, len(self.kinds) - 1)
        self.counts = self._with_the_rest(counts.pairs(np.full(len(targets), source), targets))

    def steps(self, under: str = "") -> Iterator[Step]:
        name = named(self._names(0)[0])
        meaning = in_words(self.structure, self.network)
        if not len(self.instances):
            said = f"{self.text} leads from {name} to none of these, so every count is 0."
            yield Step(under, "Its paths are counted", said, [self.counts])
            return
        yield Step(
            under,
            "A structure is followed",
            f"The structure {self.text} means: {meaning[0].lower()}{meaning[1:]}. Each way through "
            f"this picture that fits it is called an instance. These are some that start at "
            f"{name}.",
            [instance_drawing(self.structure, self.network, self.instances)],
        )
        branches = (
            " Where two branches must both hold, their counts are multiplied cell by cell (∘)."
        ) * is_meta_graph(self.structure)
        yield Step(
            under,
            "Its paths are counted",
            "Each table of links has a 1, or the link's weight, where two things are linked. "
            "Multiplying the tables counts the instances between the two ends. The table of all "
            f"such counts is called the commuting matrix.{branches}",
            self.pictures,
            "C = the product of the adjacency matrices along the structure",
        )

    def _first_instances(self, source: int, targets: np.ndarray) -> np.ndarray:
        """A few instances to show, taken from each target in turn."""
        found = [
            instance_nodes(self.structure, self.network, source, target, MOST_INSTANCES)[0]
            for target in targets
        ]
        kept = np.zeros((0, len(self.kinds)), int)
        for turn in range(MOST_INSTANCES):
            for rows in found:
                more = np.vstack([kept, rows[turn : turn + 1]])
                if all(len(set(column)) <= MOST_AT_A_PLACE for column in more.T[1:-1]):
                    kept = more
        return kept

    def _names(self, place: int) -> list[str]:
        return labels(self.network.nodes[self.kinds[place]]["name"].take(self.nodes[place]))

    def _multiplied(self, parts: Structure, first: int, last: int) -> Matrix:
        """Places are numbered in the order of the structure's text, as in an instance."""
        factors = []
        for number, part in enumerate(parts, start=1):
            end = last if number == len(parts) else self._next_place + len(inner_types((part,)))
            if number > 1:
                self.pictures.append("×")
            if isinstance(part, Group):
                branches: list[Matrix] = []
                for branch in part.branches:
                    self.pictures += [") ∘ (" if branches else "("]
                    branches.append(
                        self._multiplied(branch, first, end).called("One branch", "count")
                    )
                self.pictures += [")"]
                factors.append(reduce(times, branches).called("All branches at once", "count"))
            else:
                links = step_links(part, self.network)[self.nodes[first]][:, self.nodes[end]]
                title = f"{plural(part.source).capitalize()} to {plural(part.target)}"
                factors.append(
                    given(links.toarray(), title, self._names(first), self._names(end), "count")
                )
                self.pictures.append(factors[-1])
            if number < len(parts):
                first = end
                self._next_place = end + 1
        return reduce(
            lambda left, right: product(left, right).called("Ways so far", "count"), factors
        )

    def _with_the_rest(self, whole: np.ndarray) -> Matrix:
        shown = self.among_these
        title = f"Instances of {self.text}"
        rest = whole - shown.values
        about_the_rest = "Instances through nodes that are not shown"
        if self.network.timeline and (rest < 0).any():
            about_the_rest += ", less those that were not yet known"
        else:
            rest = np.clip(rest, 0, None)
        if not (np.abs(rest) > 1e-6 * whole).any():
            counts = total(shown).called(title, "count")
            self.pictures += ["=", counts]
            return counts
        others = given(rest, about_the_rest, shown.rows, shown.columns, "count")
        counts = total(shown, others).called(title, "count")
        self.pictures += ["+", others, "=", counts]
        return counts
