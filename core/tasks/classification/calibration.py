"""Class scores turned into probabilities that hold true, as far as validation can tell."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.special import expit, log_softmax

# A class that is seldom the answer keeps the slope that all share.
FEWEST_ANSWERS = 20
PENALTY = 5.0
SLIGHT_PENALTY = 0.5
BANDS = [0.5, 0.7, 0.85, 0.95]
BAND_NAMES = ["under 50%", "50 to 70%", "70 to 85%", "85 to 95%", "95% or more"]


@dataclass(frozen=True)
class Calibration:
    """With one label a node, its scores are multiplied by its top class's slope, which keeps their
    order. With several, each label's score has a slope and an intercept."""

    slopes: np.ndarray
    intercepts: np.ndarray | None

    @classmethod
    def none(cls, classes: int, several: bool) -> Self:
        return cls(np.ones(classes), np.zeros(classes) if several else None)

    @classmethod
    def fit(cls, scores: np.ndarray, truth: np.ndarray, several: bool) -> Self:
        scores = scores.astype(np.float64)
        if several:
            return cls(*np.transpose(list(map(_platt, scores.T, truth.T))))
        shared = _slope(scores, truth, 1.0, SLIGHT_PENALTY)
        answers = scores.argmax(axis=1)
        slopes = np.full(truth.shape[1], shared)
        for column in np.flatnonzero(np.bincount(answers) >= FEWEST_ANSWERS):
            slopes[column] = _slope(
                scores[answers == column], truth[answers == column], shared, PENALTY
            )
        return cls(slopes, None)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        # In place, since with many classes each copy is among a run's largest arrays.
        if self.intercepts is not None:
            logits = scores * self.slopes
            logits += self.intercepts
            return np.asarray(expit(logits, out=logits))
        odds = scores * self.slopes[scores.argmax(axis=1), None]
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return np.asarray(odds)

    def as_table(self) -> pd.DataFrame:
        return pd.DataFrame({"slope": self.slopes, "intercept": self.intercepts}).dropna(axis=1)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        intercepts = table["intercept"].to_numpy() if "intercept" in table else None
        return cls(table["slope"].to_numpy(), intercepts)


def calibrated_losses(scores: np.ndarray, truth: np.ndarray, several: bool) -> np.ndarray:
    """Each node's log loss at the scores' best scale, so that mere confidence does not count."""
    scores = scores.astype(np.float64)
    if several:
        fitted = Calibration.fit(scores, truth, several)
        logits = scores * fitted.slopes + fitted.intercepts
        return np.asarray(np.logaddexp(0, np.where(truth, -logits, logits)).sum(axis=1))
    slope = _slope(scores, truth, 1.0, SLIGHT_PENALTY)
    return np.asarray(-(log_softmax(scores * slope, axis=1) * truth).sum(axis=1))


def reliability(confidences: np.ndarray, is_right: np.ndarray) -> pd.DataFrame:
    """By band of confidence: its `cases`, the mean `stated`, and the share that is `right`."""
    cases = pd.DataFrame({"stated": confidences, "right": is_right})
    bands = cases.groupby(np.searchsorted(BANDS, confidences, "right"))
    table = bands.mean().assign(cases=bands.size())
    return table.rename(index=BAND_NAMES.__getitem__).reset_index(names="sure")


def _slope(scores: np.ndarray, truth: np.ndarray, centre: float, strength: float) -> float:
    def loss(logarithm: float) -> float:
        logs = log_softmax(scores * centre * np.exp(logarithm), axis=1)
        return float(strength * logarithm**2 - logs[truth].sum())

    found = optimize.minimize_scalar(
        loss, bounds=(-6, 6), method="bounded", options={"xatol": 1e-3}
    )
    return float(centre * np.exp(found.x))


def _platt(scores: np.ndarray, has_label: np.ndarray) -> tuple[float, float]:
    def loss(point: np.ndarray) -> float:
        logits = scores * np.exp(point[0]) + point[1]
        penalised = SLIGHT_PENALTY * (point[0] ** 2 + (point[1] / 4) ** 2)
        return float(penalised + np.logaddexp(0, np.where(has_label, -logits, logits)).sum())

    logarithm, intercept = optimize.minimize(loss, np.zeros(2), bounds=[(-6, 6), (None, None)]).x
    return float(np.exp(logarithm)), float(intercept)
