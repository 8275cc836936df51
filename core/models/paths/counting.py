"""Degree-weighted path counts (DWPC), computed for a block of sources at a time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np
from scipy import sparse

from ...analysis.projection import sampled_rows
from ...data.networks.similarity.counts import MAKE_IT_SMALLER, step_links
from ...data.networks.structures.structure import Group, Step, Structure, as_text, steps_in
from ...errors import InputError
from ...tasks.links.links import Links

BLOCK_ENTRIES = 4_000_000
MOST_STORED_WORK = 100_000_000
# Multiplications for one source, on average over some that are tried.
MOST_WORK = 3_000_000
TRIED_SOURCES = 32


class TooCostly(InputError):
    def __init__(self, text: str) -> None:
        what = f"Counting it takes over {MOST_WORK:,} multiplications for each node."
        super().__init__(f"Structure '{text}'", what, MAKE_IT_SMALLER)


@dataclass
class _Budget:
    left: float
    text: str

    def spend(self, found: sparse.csr_array, onward: sparse.csr_array) -> None:
        """Charge for the product of these two matrices, before it is computed."""
        self.left -= np.diff(onward.indptr)[found.indices].sum(dtype=np.int64)
        if self.left < 0:
            raise TooCostly(self.text)


@dataclass(frozen=True, eq=False)
class PathCounter:
    """Counts on the network in which the predicted relation has only the `kept` links."""

    links: Links
    kept: np.ndarray
    damping: float
    # These two are shared between folds.
    _others: dict[Step, sparse.csr_array] = field(default_factory=dict)
    _groups: dict[Group, sparse.csr_array | None] = field(default_factory=dict)
    _own: dict[Step, sparse.csr_array] = field(default_factory=dict)

    def keeping(self, kept: np.ndarray) -> "PathCounter":
        return PathCounter(self.links, kept, self.damping, self._others, self._groups)

    @cached_property
    def log_degrees(self) -> np.ndarray:
        return self.links.log_degrees(self.kept)

    def weighted_links(self, step: Step) -> sparse.csr_array:
        """Each link is divided by (degree x degree) to the power of the damping."""
        is_own = is_of_the_relation(step, self.links)
        cache = self._own if is_own else self._others
        if step not in cache:
            network = self.links.network_of(self.kept) if is_own else self.links.network
            cache[step] = _degree_weighted(step_links(step, network), self.damping)
        return cache[step]

    def rows(
        self, structure: Structure, nodes: np.ndarray, budget: _Budget | None = None
    ) -> sparse.csr_array:
        found = self._across(structure[0], nodes, budget)
        for part in structure[1:]:
            onward = self.weighted_links(part) if isinstance(part, Step) else self._stored(part)
            if onward is not None:
                found = _product(found, onward, budget)
                continue
            total = sparse.csr_array((len(nodes), self.links.network.size(part.target)))
            for some in self.blocks(np.unique(found.indices), [(part,)]):
                total += _product(found[:, some], self._across(part, some, budget), budget)
            found = total
        return found

    def blocks(self, nodes: np.ndarray, structures: Sequence[Structure]) -> Iterator[np.ndarray]:
        """Split the nodes into blocks small enough that their DWPC rows fit in memory if dense."""
        kinds = {step.target for one in structures for step in steps_in(one)}
        widest = max(map(self.links.network.size, kinds | {self.links.question.target}))
        size = max(BLOCK_ENTRIES // (widest * (1 + len(structures) // 8)), 1)
        return (nodes[start : start + size] for start in range(0, len(nodes), size))

    def work(self, structure: Structure, most: float = MOST_WORK) -> int:
        """The multiplications for one source that has links. More than `most` are refused."""
        sources = self.links.table["source"].to_numpy()
        tried = sources[sampled_rows(len(sources), TRIED_SOURCES)]
        budget = _Budget(most * len(tried), as_text(structure, self.links.network))
        for some in self.blocks(tried, [structure]):
            self.rows(structure, some, budget)
        return round(most - budget.left / len(tried))

    def _stored(self, group: Group) -> sparse.csr_array | None:
        """A group's DWPC matrix, kept for all folds. None if it is large or differs by fold."""
        if group not in self._groups:
            self._groups[group] = None
            blocks = []
            if any(is_of_the_relation(step, self.links) for step in steps_in((group,))):
                return None
            budget = _Budget(MOST_STORED_WORK, "")
            with suppress(TooCostly):
                nodes = np.arange(self.links.network.size(group.source))
                for some in self.blocks(nodes, [(group,)]):
                    blocks.append(self._across(group, some, budget))
                    if sum(block.nnz for block in blocks) > 2 * BLOCK_ENTRIES:
                        return None
                self._groups[group] = sparse.vstack(blocks, format="csr")
        return self._groups[group]

    def _across(
        self, part: Step | Group, nodes: np.ndarray, budget: _Budget | None
    ) -> sparse.csr_array:
        if isinstance(part, Step):
            return self.weighted_links(part)[nodes]
        branches = (self.rows(branch, nodes, budget) for branch in part.branches)
        return reduce(lambda one, other: sparse.csr_array(one.multiply(other)), branches)


def is_of_the_relation(step: Step, links: Links) -> bool:
    relation = links.question.relation
    return step.relation_key == (relation.name, frozenset((relation.source, relation.target)))


def _product(
    found: sparse.csr_array, onward: sparse.csr_array, budget: _Budget | None
) -> sparse.csr_array:
    if budget:
        budget.spend(found, onward)
    return found @ onward


def _degree_weighted(links: sparse.csr_array, damping: float) -> sparse.csr_array:
    leaving = np.diff(links.indptr)
    arriving = np.bincount(links.indices, minlength=links.shape[1])
    degrees = np.repeat(leaving.astype(float), leaving) * arriving[links.indices]
    values = links.data * degrees**-damping
    return sparse.csr_array((values, links.indices.copy(), links.indptr.copy()), links.shape)
