"""The verdict on each structure of a trained model of paths."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...data.networks.structures.description import as_a_way
from .examples import Examples
from .likelihood import likeliest_weights, log_likelihoods
from .problem import PathProblem
from .suggestions import LEAST_GAIN

CLEAR_GAIN = 1.645  # standard errors: 95% on one side
# Where the curve of the degree may bend, in log(1 + degree): at 0, 1, 3, 7 and so on.
KNOT_SPACING = np.log(2)


def judge_structures(
    problem: PathProblem, weights: np.ndarray, training: Examples, validation: Examples
) -> list[dict[str, Any]]:
    """Each structure's results. The weights are fitted again with it alone, and without it."""
    every = list(range(len(problem.structures)))
    rows = []
    training, validation = _given_the_degree(training, validation)

    def likelihoods(places: list[int]) -> tuple[float, np.ndarray]:
        some = training.with_terms(places)
        fitted = likeliest_weights(some, np.append(weights[places], 0))
        held_out = log_likelihoods(validation.with_terms(places), fitted)
        return float(log_likelihoods(some, fitted).sum()), held_out

    by_degree, degree = likelihoods([])
    _, whole = likelihoods(every)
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
    """Weight each target by the odds that its degree gives it, on a curve fitted in training.

    The model's one weight fits that curve only roughly. A DWPC that grows with the degree makes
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
