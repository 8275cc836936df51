"""The test of `Relations`: lists from the training events, against the held-out ones."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from ....analysis.projection import sampled_rows
from ....data.histories.catalogue import Catalogue
from ....data.histories.sequences import Indices
from ..problem import CUTOFF, NextItemProblem
from .relations import Relation, Relations, first_places

MOST_CASES = 600
OWN = "These lists"
COUNTS = "Plain counting"
POPULAR = "The most popular items"
WORDS = "Word similarity"
BESTSELLERS = 0.02  # of the items

Case = tuple[int, Indices]  # an item, and what came with it or after it


@dataclass(frozen=True)
class RelatedTrial:
    """By method, whether its list held an answer of each case."""

    hits: dict[str, np.ndarray]
    bestsellers: dict[str, float]  # their share of the lists' entries


def before_the_test(problem: NextItemProblem) -> Relations:
    catalogue = Catalogue.of(replace(problem.histories, dropped=pd.DataFrame()))
    is_training = np.zeros(len(problem.histories.events), bool)
    is_training[problem.training_events()] = True
    return Relations(catalogue.with_only(is_training))


def held_out_cases(problem: NextItemProblem, relation: Relation) -> list[Case]:
    """An item of a test basket and the rest; or else an item before the test, and the test."""
    histories = problem.histories
    steps = histories.steps
    rng = np.random.default_rng(0)
    tests = problem.split["test"].to_numpy()
    users = np.flatnonzero(tests < histories.ends)
    cases = []
    for user in users[sampled_rows(len(users), MOST_CASES)]:
        test = slice(tests[user], histories.ends[user])
        answers = histories.item_of[test][histories.is_goal[test]]
        given = answers
        if relation != "together" or not histories.has_baskets:
            past = np.arange(histories.starts[user], test.start)
            past = past[histories.is_goal[past]]
            given = histories.item_of[past[steps[past] == steps[past].max(initial=0)]]
            if histories.has_baskets:
                answers = np.setdiff1d(answers, histories.item_of[past])
        if len(given):
            item = int(rng.choice(given))
            cases.append((item, answers[answers != item]))
    return [case for case in cases if len(case[1])]


def trial(relations: Relations, relation: Relation, cases: list[Case]) -> RelatedTrial:
    catalogue = relations.catalogue
    counts = catalogue.counts[: catalogue.sold]
    popular = first_places(counts, CUTOFF + 1)
    bestsellers = first_places(counts, max(round(BESTSELLERS * len(counts)), 1))

    @cache
    def lists(item: int) -> dict[str, Indices]:
        simple = {POPULAR: popular[popular != item][:CUTOFF]}
        if relation == "alike":
            own, _ = relations.best(item, relation, CUTOFF)
            if catalogue.features:
                (likeness,) = catalogue.likeness(np.array([item]))
                likeness[item] = 0
                simple[WORDS] = first_places(likeness[: catalogue.sold], CUTOFF)
        else:
            met = relations.meetings(item, relation)
            own = met.items[first_places(met.scores, CUTOFF)]
            ties = counts[met.items] / (counts.max() + 1)
            simple[COUNTS] = met.items[first_places(met.counts + ties, CUTOFF)]
        return {OWN: own} | simple

    hits = {}
    shares = {}
    for method in lists(cases[0][0]):
        given = [lists(item)[method] for item, _ in cases]
        pairs = zip(given, cases, strict=True)
        hits[method] = np.array([not set(one).isdisjoint(answers) for one, (_, answers) in pairs])
        entries = np.concatenate(given)
        shares[method] = float(np.isin(entries, bestsellers).sum() / max(len(entries), 1))
    return RelatedTrial(hits, shares)
