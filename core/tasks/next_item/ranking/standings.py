"""Where the targets of a block stand among all items, for each form of scorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ....data.histories.histories import ranges
from ..scorers import Scorer, Sparse
from .blocks import Block


@dataclass(frozen=True)
class Standing:
    """Each has a value for each case."""

    own: np.ndarray  # the target's score, which is -inf if it is barred
    worse: np.ndarray  # how many items score less, or are barred
    with_seen: np.ndarray | None = None  # places; see ItemRanks

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        with_seen = [part.with_seen for part in parts if part.with_seen is not None]
        return cls(
            np.concatenate([part.own for part in parts]),
            np.concatenate([part.worse for part in parts]),
            np.concatenate(with_seen) if with_seen else None,
        )


def dense_standing(scorer: Scorer, block: Block) -> Standing:
    scores = scorer(block.asked)
    scores[block.seen.nonzero()] = -np.inf
    own = scores[block.rows, block.targets]
    if len(own) == len(scores):
        return Standing(own, _count_true(scores < own[:, None]))
    # The items of a basket are looked up in their user's row, sorted once.
    scores.sort(axis=1)
    by_user = np.split(own, np.flatnonzero(np.diff(block.rows)) + 1)
    return Standing(own, np.concatenate(list(map(np.searchsorted, scores, by_user))))


def sparse_standing(scorer: Sparse, block: Block) -> Standing:
    """Count the lower scores among the usual ones, then correct for each item with its own."""
    rows = block.rows
    changed = sparse.csr_array(scorer.own(block.asked) + block.seen * -np.inf)
    own = np.asarray(changed[rows, block.targets])
    own = np.where(own == 0, scorer.usual[block.targets], own)
    lengths = np.diff(changed.indptr)[rows]
    entries = ranges(changed.indptr[rows], lengths)
    cases = np.repeat(np.arange(len(rows)), lengths)
    now = changed.data[entries]
    before = scorer.usual[changed.indices[entries]]
    correction = np.bincount(cases, 1.0 * (now < own[cases]) - (before < own[cases]), len(rows))
    return Standing(own, np.searchsorted(scorer.ascending, own) + correction.astype(np.int64))


def _count_true(mask: np.ndarray) -> np.ndarray:
    """The true values in each row: several times faster than a sum, which widens each one."""
    return np.asarray(np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int64))
