"""Weighting the signals on validation, and measuring what each adds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....analysis.intervals import gains, mean_score
from ....analysis.ranks import Ranks
from ....analysis.softmax import fit_softmax
from ....learning.products import as_tensor
from ....learning.stages import tracked
from ..problem import METRIC, Cases, NextItemProblem
from ..ranking.ranks import blocks_of, seen_items
from ..ranking.tiles import Tiles, users_at_once
from ..scorers import Factored
from .blend import MODEL_TERM, Blend
from .counts import Counts
from .signals import Term

CANDIDATES = 150
OF_THE_MODEL = 50
FIRST_USERS = 1500
MOST_TESTED = 5000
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
    """For some users, the items that could come first."""

    terms: list[Term]
    values: np.ndarray  # (users, candidates, terms)
    mask: np.ndarray  # (users, candidates): -inf where one cannot be recommended, else 0
    hits: np.ndarray  # (users, candidates): how many of the user's cases have it as their target
    cases: np.ndarray  # (users,)

    def only(self, terms: list[Term]) -> "Candidates":
        kept = [self.terms.index(term) for term in terms]
        return replace(self, terms=terms, values=self.values.take(kept, axis=2))

    def tally(self, weights: dict[Term, float]) -> np.ndarray:
        """Each user's total gain and number of cases."""
        ordered = np.array([weights.get(term, 0) for term in self.terms], np.float32)
        scores = self.values @ ordered + self.mask
        users, places = self.hits.nonzero()
        is_negative = np.arange(scores.shape[1]) != places[:, None]
        ranks = Ranks.among(scores[users, places], scores[users], is_negative, "pessimistic")
        earned = self.hits[users, places] * ranks.by_case(METRIC)
        return np.column_stack([np.bincount(users, earned, len(scores)), self.cases])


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
        candidates = _candidates(model, blend, some, problem)
        blend = replace(blend, weights=likeliest_weights(candidates))
    return blend, candidates


def what_each_adds(
    model: Factored, blend: Blend, validation: Candidates, problem: NextItemProblem
) -> list[dict[str, Any]]:
    """The test NDCG that is lost when the weights are fitted again without each signal."""
    test = _candidates(model, blend, problem.cases("test").of_some_users(MOST_TESTED), problem)
    without: dict[str, np.ndarray] = {}
    for signal in dict.fromkeys(signal for signal, _ in validation.terms):
        rest = validation.only([term for term in validation.terms if term[0] != signal])
        without[signal] = test.tally(likeliest_weights(rest, blend.weights))
    return gains(test.tally(blend.weights), without, mean_score)


def _candidates(
    model: Factored, blend: Blend, cases: Cases, problem: NextItemProblem
) -> Candidates:
    """Each user's best items by the blend and by the model alone, chosen without the targets."""
    scorer = blended(model, blend, problem)
    height = users_at_once(scorer, keeps_scores=True)
    blocks = []
    for asked, rows, targets in blocks_of(cases, len(model.items), height):
        sequences = problem.sequences(asked)
        counted = blend.counted(sequences)
        added = blend.personal(sequences, counted)
        tiles = Tiles.of(scorer, model.users(asked), seen_items(asked, problem), added)
        items, is_allowed, alone = tiles.best(CANDIDATES, OF_THE_MODEL)
        is_masked = ~is_allowed
        terms = {MODEL_TERM: np.where(is_masked, 0, alone)}
        terms |= blend.terms(sequences, items, counted)
        hits = np.zeros(items.shape, np.float32)
        np.add.at(hits, rows, (items[rows] == targets[:, None]) & ~is_masked[rows])
        values = np.stack(list(terms.values()), axis=2, dtype=np.float32)
        values -= values.mean(axis=1, keepdims=True)  # changes no softmax, but keeps float32 exact
        blocks.append(
            (values, np.where(is_masked, -np.inf, np.float32(0)), hits, np.bincount(rows))
        )
    return Candidates(list(terms), *(np.concatenate(part) for part in zip(*blocks, strict=True)))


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
