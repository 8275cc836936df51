"""The training examples: links, each with the terms of its target and of some negatives."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ...analysis.projection import sampled_rows
from ...analysis.ranks import Ranks
from ...tasks.links.evaluation import TIES
from ...tasks.links.links import TEST, VALIDATION, candidates_of
from .counting import PathCounter
from .scoring import Terms

MOST_NEGATIVES = 256


@dataclass(frozen=True)
class Examples:
    """Column 0 is a link's own target, and the other columns are negatives.

    Where there are many negatives, the hardest are all kept and the others are sampled.
    """

    values: np.ndarray  # (links, 1 + negatives, terms)
    # (links, 1 + negatives): how many targets each stands for; 0 for one that is no negative.
    standing_for: np.ndarray
    lowest: np.ndarray  # (terms,): the least weight that each may get

    def with_terms(self, places: list[int]) -> Self:
        """The examples with only the structures at these places, and the degree."""
        kept = [*places, -1]
        return replace(self, values=self.values[:, :, kept], lowest=self.lowest[kept])

    def mrr(self, scores: np.ndarray) -> float:
        ranks = Ranks.among(scores[:, 0], scores[:, 1:], self.standing_for[:, 1:], TIES)
        return float(ranks.by_case("mrr").mean())

    def mrr_of(self, term: int) -> float:
        return self.mrr(self.values[:, :, term])

    def best_structure(self) -> int:
        """The place of the one with the highest MRR by itself."""
        return max(range(self.values.shape[2] - 1), key=self.mrr_of)

    def coverage_of(self, term: int) -> float:
        return float((self.values[:, 0, term] > 0).mean())

    @property
    def log_standing(self) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.standing_for))


def training_examples(terms: Terms, counter: PathCounter, most: int, seed: int) -> Examples:
    """A fold's DWPCs use only the other folds' links, or each link would count as its own path."""
    parts = counter.links.parts
    rng = np.random.default_rng(seed)
    known = counter.links.matrix(parts >= 0)
    training = np.flatnonzero(parts >= 0)
    chosen = training[sampled_rows(len(training), most)]
    folds = (
        (counter.keeping((parts >= 0) & (parts != fold)), chosen[parts[chosen] == fold])
        for fold in np.unique(parts[chosen])
    )
    return _joined([_examples(terms, others, links, known, rng) for others, links in folds])


def validation_examples(terms: Terms, counter: PathCounter, most: int, seed: int) -> Examples:
    parts = counter.links.parts
    links = np.flatnonzero(parts == VALIDATION)
    known = counter.links.matrix(parts != TEST)
    chosen = links[sampled_rows(len(links), most)]
    return _examples(terms, counter, chosen, known, np.random.default_rng(seed))


def _examples(
    terms: Terms,
    counter: PathCounter,
    links: np.ndarray,
    known: sparse.csr_array,
    rng: np.random.Generator,
) -> Examples:
    blocks = []
    lowest = terms.lowest_weights(counter.links)
    for some in counter.blocks(links, terms.structures):
        sources, targets = counter.links.table[["source", "target"]].iloc[some].to_numpy().T
        distinct, places = np.unique(sources, return_inverse=True)
        rows = list(terms.rows(counter, distinct))
        is_negative = candidates_of(known, distinct, counter.links.is_within_a_type)
        negatives, standing_for = (
            one[places] for one in _negatives(rows, is_negative, counter, rng)
        )
        columns = np.hstack([targets[:, None], negatives])
        values = [one.toarray()[places[:, None], columns] for one in rows]
        blocks.append(
            Examples(
                np.stack([*values, counter.log_degrees[columns]], axis=2),
                np.hstack([np.ones((len(some), 1)), standing_for], dtype=np.float32),
                lowest,
            )
        )
    return _joined(blocks)


def _negatives(
    rows: list[sparse.csr_array],
    is_negative: np.ndarray,
    counter: PathCounter,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    links, targets = is_negative.shape
    if targets <= MOST_NEGATIVES:
        return np.tile(np.arange(targets), (links, 1)), is_negative
    half = MOST_NEGATIVES // 2
    # The noise breaks ties, which a partition is slow at.
    likelihood = counter.log_degrees + rng.random(targets, np.float32) / 100
    likelihood = (sum(rows[1:], rows[0]).toarray() + likelihood) * is_negative
    likeliest = np.argpartition(-likelihood, half, axis=1)[:, :half]
    kept = np.take_along_axis(is_negative, likeliest, axis=1)
    rest = is_negative.copy()
    np.put_along_axis(rest, likeliest, False, axis=1)
    drawn = rng.integers(targets, size=(links, half))
    is_drawn = np.take_along_axis(rest, drawn, axis=1)
    each = rest.sum(axis=1) / is_drawn.sum(axis=1).clip(1)
    return np.hstack([likeliest, drawn]), np.hstack([kept, is_drawn * each[:, None]])


def _joined(parts: list[Examples]) -> Examples:
    values, standing_for = zip(*((one.values, one.standing_for) for one in parts), strict=True)
    return Examples(np.concatenate(values), np.concatenate(standing_for), parts[0].lowest)
