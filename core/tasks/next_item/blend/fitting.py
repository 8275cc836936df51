"""Weighting the signals on validation, among each user's likeliest items."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ....analysis.ranks import Ranks
from ....analysis.softmax import fit_softmax
from ....learning.products import as_tensor
from ....learning.stages import tracked
from ..problem import METRIC, Cases, NextItemProblem
from ..ranking.blocks import Block, tiled
from ..ranking.first_places import best_of_contenders
from ..scorers import Factored
from .blend import MODEL_TERM, Blend
from .counts import Counts
from .signals import Term

CANDIDATES = 150
OF_THE_MODEL = 50
FIRST_USERS = 1500
# The penalty for leaving the model alone, and its least weight: a negative one would turn its
# reasons upside down.
PENALTY = 1.0
LEAST_MODEL_WEIGHT = 0.01
# Only to choose the first candidates, among which the signals' own favourites have to be.
FIRST_WEIGHTS: dict[Term, float] = {
    MODEL_TERM: 1.0,
    ("follows", "the last item, count"): 1.0,
    ("near", "soon after"): 0.5,
    ("again", "ever"): 2.0,
    ("again", "count"): 1.0,
    ("looked", "ever"): 2.0,
    ("lately", "in time"): 0.5,
}


@dataclass(frozen=True)
class Candidates:
    """For some users, the items that could come first. Users without a hit may be left out."""

    terms: list[Term]
    values: np.ndarray  # (users, candidates, terms)
    mask: np.ndarray  # (users, candidates): -inf where one cannot be recommended, else 0
    hits: np.ndarray  # (users, candidates): how many of the user's cases have it as their target
    items: np.ndarray  # (users, candidates)
    users: np.ndarray

    def only(self, terms: list[Term]) -> "Candidates":
        kept = [self.terms.index(term) for term in terms]
        return replace(self, terms=terms, values=self.values.take(kept, axis=2))

    def scores(self, weights: dict[Term, float]) -> np.ndarray:
        ordered = np.array([weights.get(term, 0) for term in self.terms], np.float32)
        return np.asarray(self.values @ ordered + self.mask)

    def tally(self, weights: dict[Term, float], cases: Cases) -> np.ndarray:
        scores = self.scores(weights)
        rows, places = self.hits.nonzero()
        is_negative = np.arange(scores.shape[1]) != places[:, None]
        ranks = Ranks.among(scores[rows, places], scores[rows], is_negative, "pessimistic")
        earned = self.hits[rows, places] * ranks.by_case(METRIC)
        return cases.tally(self.users[rows], earned)

    @classmethod
    def stacked(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        arrays = zip(
            *((one.values, one.mask, one.hits, one.items, one.users) for one in parts), strict=True
        )
        return cls(parts[0].terms, *map(np.concatenate, arrays))


def blended(model: Factored, blend: Blend, problem: NextItemProblem) -> Factored:
    return replace(
        model,
        added=lambda cases: blend.personal(problem.sequences(cases)),
        weight=blend.model_weight,
        overall=as_tensor(blend.overall, model.items.device),
    )


def fit_blend(model: Factored, problem: NextItemProblem) -> tuple[Blend, Candidates]:
    """Counts come from the training events, and the weights from validation."""
    counts = Counts(problem.histories, problem.train_ends)
    cases = problem.cases("validation")
    blend = Blend(FIRST_WEIGHTS, counts, problem.allows_repeats)
    for some in tracked([cases.of_some_users(FIRST_USERS), cases]):
        candidates = candidates_of(model, blend, some, problem)
        blend = replace(blend, weights=likeliest_weights(candidates))
    return blend, candidates


def candidates_of(
    model: Factored, blend: Blend, cases: Cases, problem: NextItemProblem
) -> Candidates:
    """Each user's best items by the blend and by the model alone, chosen without the targets."""
    scorer = blended(model, blend, problem)

    def of_block(block: Block) -> Candidates:
        block, users, top = best_of_contenders(block, scorer, CANDIDATES, OF_THE_MODEL)
        terms = {MODEL_TERM: np.where(top.is_filled, model.products_of(users, top.items), 0)}
        terms |= blend.terms(problem.sequences(block.asked), top.items)
        values = np.stack(list(terms.values()), axis=2, dtype=np.float32)
        values -= values.mean(axis=1, keepdims=True)  # changes no softmax, but keeps float32 exact
        mask = np.where(top.is_filled, np.float32(0), -np.inf)
        return Candidates(list(terms), values, mask, block.hits(top), top.items, block.asked.users)

    return Candidates.stacked(tiled(of_block, cases, problem, scorer))


def likeliest_weights(
    candidates: Candidates, start: dict[Term, float] | None = None
) -> dict[Term, float]:
    """The weights under which a softmax over each user's candidates makes the targets likeliest."""
    terms = candidates.terms
    has_hit = candidates.hits.any(axis=1)
    alone = np.array([term == MODEL_TERM for term in terms], float)
    first = alone if start is None else np.array([start[term] for term in terms])
    values, mask, hits = (
        part[has_hit] for part in (candidates.values, candidates.mask, candidates.hits)
    )
    weights = fit_softmax(values, mask, hits, first, alone, PENALTY)
    if alone.any() and weights[0] < LEAST_MODEL_WEIGHT:
        fixed = mask + np.float32(LEAST_MODEL_WEIGHT) * values[..., 0]
        weights[1:] = fit_softmax(values[..., 1:], fixed, hits, weights[1:], alone[1:], PENALTY)
        weights[0] = LEAST_MODEL_WEIGHT
    return dict(zip(terms, weights.tolist(), strict=True))
