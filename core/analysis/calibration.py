"""Chances of yes or no: fitting them, and checking that they come true as often as they say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from .softmax import fit_softmax

BANDS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6)  # where one ends and the next begins


@dataclass(frozen=True)
class Logistic:
    weights: np.ndarray
    intercept: float

    def chances(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(expit(values @ self.weights + self.intercept))


def fit_logistic(
    values: np.ndarray,
    hits: np.ndarray,
    counts: np.ndarray | None = None,
    strength: float = 1.0,
    centre: np.ndarray | None = None,
) -> Logistic:
    """`values` is (cases, terms). A case of a sample stands for its `counts` of cases.

    The weights are pulled towards `centre`, or 0, so they are finite even without any hit.
    """
    cases, terms = values.shape
    counts = np.ones(cases) if counts is None else counts
    centre = np.zeros(terms) if centre is None else centre
    means = counts @ values / max(counts.sum(), 1)
    usual = logit((counts @ hits + 0.5) / (counts.sum() + 1))
    # A softmax over two choices, of which "no" always scores 0.
    choices = np.zeros((cases, 2, terms + 1))
    choices[:, 0, :-1] = values - means
    choices[:, 0, -1] = 1
    outcomes = np.column_stack([counts * hits, counts * (1.0 - hits)])
    start = np.append(centre, usual)
    fitted = fit_softmax(choices, np.zeros(2), outcomes, start, start, strength)
    return Logistic(fitted[:-1], float(fitted[-1] - means @ fitted[:-1]))


def reliability(
    chances: np.ndarray, hits: np.ndarray, bands: Sequence[float] = BANDS
) -> pd.DataFrame:
    """For each `band` of chances that has `cases`: the mean chance `said`, and what `happened`."""
    places = np.searchsorted(bands, chances, "right")
    cases = np.bincount(places)
    used = np.flatnonzero(cases)
    edges = [f"{100 * edge:g}%" for edge in (0, *bands, 1)]
    table = {
        "band": [f"{edges[place]} to {edges[place + 1]}" for place in used],
        "cases": cases[used],
        "said": np.bincount(places, chances)[used] / cases[used],
        "happened": np.bincount(places, hits)[used] / cases[used],
    }
    return pd.DataFrame(table)


def calibration_error(table: pd.DataFrame) -> float:
    """The mean gap between what was said and what happened, from `reliability`."""
    return float(np.average((table["said"] - table["happened"]).abs(), weights=table["cases"]))
