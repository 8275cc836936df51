"""Fitting each list's weights and chances on validation."""

from dataclasses import replace

import numpy as np

from ....learning.stages import part, tracked
from ..blend.blend import MODEL_TERM, Blend
from ..blend.fitting import Candidates, likeliest_weights
from ..blend.reranking import scorer_with
from ..blend.signals import Term
from ..problem import Cases, NextItemProblem
from ..scorers import Factored, Scorer
from .blend import ListBlend
from .chances import RIVALS, fit_chances
from .evidence import TASTES_TERM, Evidence
from .held_out import HeldOut
from .kinds import ListKind, kinds_of
from .lists import Lists

MOST_VALIDATED = 3000
CANDIDATES: dict[ListKind, int] = {"new": 300, "again": 100}
# Added to the ordinary weights to choose the candidates, among which their favourites have to be.
FIRST_WEIGHTS: dict[Term, float] = {TASTES_TERM: 0.5, ("lately", "10 days"): 0.7}
# A case counts half if this share of the training events is later than it.
FORESIGHT_HALVES = 0.1


def fit_lists(model: Factored, blend: Blend | None, problem: NextItemProblem) -> Lists:
    held_out = HeldOut.of(problem, "validation", MOST_VALIDATED, model.items.device)
    evidence = Evidence(problem.histories, problem.train_ends)
    blends: dict[ListKind, ListBlend] = {}
    chances = {}
    for kind in tracked(kinds_of(problem)):
        if blend and kind != "next":
            first = ListBlend(blend.weights | FIRST_WEIGHTS, blend.counts, True, kind, evidence)
            with part(0, 2):
                blends[kind] = _fitted(model, first, held_out)
        scorer = scorer_of(model, blends.get(kind, blend), problem)
        with part(1, 2):
            fitted = fit_chances(held_out, held_out.top(scorer, kind, RIVALS))
        if fitted:
            chances[kind] = fitted
    return Lists(evidence, blends, chances)


def scorer_of(model: Factored, blend: Blend | None, problem: NextItemProblem) -> Scorer:
    if blend is None:
        return model
    of_cases = scorer_with(model, blend, problem)
    if not isinstance(blend, ListBlend):
        return of_cases

    def scorer(asked: Cases) -> np.ndarray:
        scores = of_cases(asked)
        blend.add_dense(scores, problem.sequences(asked))
        return scores

    return scorer


def _fitted(model: Factored, blend: ListBlend, held_out: HeldOut) -> ListBlend:
    scorer = scorer_of(model, blend, held_out.problem)
    with part(0, 2):
        top = held_out.top(scorer, blend.kind, CANDIDATES[blend.kind])

    def terms_of(some: slice) -> dict[Term, np.ndarray]:
        items = top.items[some]
        products = model.products_of(model.users(held_out.asked[some]), items)
        return {MODEL_TERM: products} | blend.terms(held_out.sequences[some], items)

    with part(1, 2):
        blocks = held_out.by_blocks(terms_of)
    terms = list(blocks[0])
    values = np.concatenate([np.stack([*one.values()], axis=2, dtype=np.float32) for one in blocks])
    values -= values.mean(axis=1, keepdims=True)
    hits = held_out.hits(top).astype(np.float32)
    if blend.kind == "new":  # repeats go by the user's own past, and gain nothing by this
        hits *= _likeness_to_today(held_out)[:, None]
    mask = np.where(top.is_filled, np.float32(0), -np.inf)
    candidates = Candidates(terms, values, mask, hits, top.items, held_out.asked.users)
    return replace(blend, weights=likeliest_weights(candidates))


def _likeness_to_today(held_out: HeldOut) -> np.ndarray:
    """For each user, how much their case counts.

    In an early case, the model and the counts already know from other users what will catch on.
    Weights that are fitted to such cases trust them more than a list that is made today may.
    """
    now = held_out.sequences.now
    if now is None:
        return np.ones(len(held_out.asked), np.float32)
    foresight = held_out.problem.trained_after(now)
    return np.asarray(0.5 ** ((foresight - foresight.min()) / FORESIGHT_HALVES), np.float32)
