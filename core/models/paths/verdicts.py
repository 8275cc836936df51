"""The test of a trained model of paths, and the verdict on each structure."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.intervals import compare, mean_score, row_hashes, tally_table
from ...analysis.projection import sampled_rows
from ...analysis.ranks import Ranks
from ...analysis.results import MODEL
from ...data.networks.structures.description import as_a_way
from ...learning.scoring import report_scored
from ...tasks.links.links import TEST, VALIDATION
from .counting import PathCounter
from .examples import Examples
from .likelihood import likeliest_weights, log_likelihoods
from .problem import PathProblem
from .scoring import Terms, candidates_of, scores_of
from .suggestions import LEAST_GAIN

CLEAR_GAIN = 1.645  # standard errors: 95% on one side
# Where the curve of the degree may bend, in log(1 + degree): at 0, 1, 3, 7 and so on.
KNOT_SPACING = np.log(2)


def best_structure(training: Examples) -> int:
    return max(range(training.values.shape[2] - 1), key=training.mrr_of)


def ranked(
    terms: Terms,
    weights: np.ndarray,
    best: int,
    counter: PathCounter,
    links: pd.DataFrame,
    known: np.ndarray,
) -> dict[str, Ranks]:
    """By method, each link's rank among the targets that its source has no `known` link to."""
    found: dict[str, list[Ranks]] = {}
    linked = counter.links.matrix(known)
    for some in counter.blocks(np.arange(len(links)), terms.structures):
        sources, targets = links[["source", "target"]].iloc[some].to_numpy().T
        distinct, places = np.unique(sources, return_inverse=True)
        rows = list(terms.rows(counter, distinct))
        own = (np.arange(len(some)), targets)
        is_negative = candidates_of(linked, sources, counter.links.is_within_a_type)
        is_negative[own] = False
        methods = {
            MODEL: scores_of(rows, weights, counter)[places],
            "best_structure": rows[best].toarray()[places],
            "degree": np.broadcast_to(counter.log_degrees, is_negative.shape),
        }
        for name, scores in methods.items():
            found.setdefault(name, []).append(Ranks.among(scores[own], scores, is_negative))
        found.setdefault("chance", []).append(Ranks(np.zeros(len(some)), is_negative.sum(axis=1)))
        report_scored(int(some[-1]) + 1, len(links))
    return {name: Ranks.joined(parts) for name, parts in found.items()}


def evaluate(
    problem: PathProblem,
    terms: Terms,
    weights: np.ndarray,
    training: Examples,
    validation: Examples,
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    links = problem.links
    best = best_structure(training)
    nodes = problem.data.nodes

    def held_out(part: int, known: np.ndarray) -> tuple[pd.DataFrame, dict[str, Ranks]]:
        table = links.table[links.parts == part]
        table = table.iloc[sampled_rows(len(table), problem.most_ranked)]
        return table, ranked(terms, weights, best, problem.counter, table, known)

    validated = held_out(VALIDATION, links.parts != TEST)[1][MODEL]
    tested, ranks = held_out(TEST, np.ones(len(links.table), bool))
    tallies = {
        name: np.column_stack([one.by_link("mrr"), np.ones(len(tested))])
        for name, one in ranks.items()
    }
    scores = {name: one.metrics() for name, one in ranks.items()}
    ends = {
        end: nodes[getattr(links.question, end)].take(tested[end].to_numpy()).reset_index(drop=True)
        for end in ("source", "target")
    }
    pairs = pd.DataFrame({end: table["id"] for end, table in ends.items()})
    summary = {
        "validation": validated.metrics(),
        "test": scores.pop(MODEL),
        "baselines": scores,
        **compare(tallies, mean_score),
        "structures": _judged(problem, weights, training, validation),
        "degree_weight": float(weights[-1]),
        "best_structure": problem.settings.structures[best],
        "candidates": float(ranks["chance"].level.mean() + 1),
    }
    listing = pairs.assign(
        source_name=ends["source"]["name"],
        target_name=ends["target"]["name"],
        rank=1 + ranks[MODEL].above + ranks[MODEL].level / 2,
    )
    return summary, {"tally": tally_table(row_hashes(pairs), tallies[MODEL]), "tested": listing}


def _judged(
    problem: PathProblem, weights: np.ndarray, training: Examples, validation: Examples
) -> list[dict[str, Any]]:
    """The weights are fitted again with each structure alone, and without each."""
    every = list(range(len(problem.structures)))
    rows = []
    training, validation = _given_the_degree(training, validation)

    def likelihoods(places: list[int]) -> tuple[float, np.ndarray]:
        some = training.with_terms(places)
        fitted = likeliest_weights(some, np.append(weights[places], 0))
        held_out = log_likelihoods(validation.with_terms(places), fitted)
        return float(log_likelihoods(some, fitted).sum()), held_out

    (by_degree, degree) = likelihoods([])
    (_, whole) = likelihoods(every)
    for place, structure in enumerate(problem.structures):
        on_training, alone = likelihoods([place])
        is_telling = _is_clear(alone - degree)
        without = likelihoods([one for one in every if one != place])[1]
        is_needed = bool(weights[place]) and _is_clear(whole - without)
        unproven = "unclear" if is_telling or on_training - by_degree > LEAST_GAIN else "noise"
        rows.append(
            {
                "structure": problem.settings.structures[place],
                "sentence": as_a_way(structure, problem.data),
                "weight": float(weights[place]),
                "coverage": training.coverage_of(place),
                "mrr": training.mrr_of(place),
                "verdict": "useful"
                if is_needed or (is_telling and weights[place] > 0)
                else unproven,
                "is_telling": is_telling,
                "is_needed": is_needed,
            }
        )
    return rows


def _given_the_degree(training: Examples, validation: Examples) -> tuple[Examples, Examples]:
    """Each target weighed by all that its degree says, as a curve fitted on the training links.

    The model's one weight fits that curve only roughly. A count that grows with the degree makes
    up for some of the rest, and so would seem useful even on random links.
    """
    degrees = training.values[:, :, -1:]
    knots = np.arange(0, degrees.max() + KNOT_SPACING, KNOT_SPACING, dtype=np.float32)
    nearness = (1 - np.abs(degrees - knots) / np.float32(KNOT_SPACING)).clip(0)
    free = np.full(len(knots), -np.inf)
    heights = likeliest_weights(Examples(nearness, training.standing_for, free))

    def weighed(examples: Examples) -> Examples:
        odds = np.exp(np.interp(examples.values[:, :, -1], knots, heights), dtype=np.float32)
        lowest = np.append(examples.lowest[:-1], -np.inf)
        return replace(examples, standing_for=examples.standing_for * odds, lowest=lowest)

    return weighed(training), weighed(validation)


def _is_clear(gains: np.ndarray) -> bool:
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return bool(gains.mean() > CLEAR_GAIN * error and gains.sum() > 1)
