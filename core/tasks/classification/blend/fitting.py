"""Weighting a blend on validation, and measuring what each of its parts adds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import ndimage, optimize
from scipy.special import expit, log_softmax

from ....analysis.intervals import gains, resampled, score_of
from ....learning.stages import tracked
from .. import metrics
from ..baselines import Linear
from .blend import MODEL_TERM, Term, needs_the_model

# The weights are pulled towards this share for the model, and equal ones for the rest.
MODEL_SHARE = 0.5
PENALTY = 1.0
SLIGHT_PENALTY = 0.01
# The members know the classes' sizes already, and a few hundred nodes fit a constant loosely.
PENALTY_ON_CONSTANTS = 10.0
# With several labels a node, the constants also have to take up the terms' means.
PENALTY_ON_LABELS_CONSTANTS = 0.1
# Another weighting takes the fitted one's place if it leads by so many standard errors.
CLEAR_LEAD = 1.5
THRESHOLDS = np.linspace(-4, 2, 61)


@dataclass(frozen=True)
class Weighting:
    weights: dict[Term, float]
    constants: np.ndarray | float = 0.0

    def merged(self, linears: Mapping[Term, Linear]) -> Linear:
        weights, constants = (
            sum(self.weights.get(term, 0) * getattr(one, part) for term, one in linears.items())
            for part in ("weights", "constants")
        )
        return Linear(np.asarray(weights), np.asarray(constants + self.constants, np.float32))


@dataclass(frozen=True)
class Judged:
    """The terms and the truth of some labelled nodes."""

    terms: Mapping[Term, np.ndarray]  # each (nodes, classes)
    truth: np.ndarray
    several: bool  # whether a node can have more than one label

    def scores(self, weighting: Weighting) -> np.ndarray:
        parts = (weight * self.terms[term] for term, weight in weighting.weights.items())
        return np.asarray(sum(parts) + np.asarray(weighting.constants, np.float32))

    def standardised(self, term: Term) -> tuple[np.ndarray, float]:
        """The term's values with a spread of 1, and the spread that they had."""
        values = self.terms[term].astype(np.float32)
        if not self.several:
            values -= values.mean(axis=1, keepdims=True)
        # A term that says nothing gets no weight.
        spread = float(values.std())
        spread = spread if spread >= 1e-6 else np.inf
        return values / np.float32(spread), spread

    @cached_property
    def weights_alone(self) -> dict[Term, float]:
        """Each standardised term's weight if it were the only one."""
        return {
            term: _fitted(self.standardised(term)[0][None], self, np.ones(1), SLIGHT_PENALTY)[0][0]
            for term in self.terms
        }

    def tally(self, weighting: Weighting, validation: "Judged") -> np.ndarray:
        scores = np.vstack([validation.scores(weighting), self.scores(weighting)])
        rows = slice(len(validation.truth))
        predicted = metrics.decide(scores, validation.truth, self.several, rows)
        return metrics.tally(self.truth, predicted[rows.stop :])


def fit_weighting(
    validation: Judged, terms: Sequence[Term], baselines: Iterable[Term] = ()
) -> Weighting:
    """The maximum-likelihood weighting, unless a rival has a clearly higher Macro-F1.

    The rivals favour small classes more, or are one of the `baselines` alone.
    """
    fitted = _likeliest(validation, terms)
    simpler = [Weighting({term: 1.0}) for term in baselines if term in terms]
    if validation.several:
        fitted = replace(fitted, constants=fitted.constants - _thresholds(validation, fitted))
    else:
        priors = _priors(validation)
        simpler += [
            replace(fitted, constants=fitted.constants - part * priors) for part in (0.5, 1)
        ]
    if not simpler:
        return fitted
    own, *others = (validation.tally(one, validation) for one in (fitted, *simpler))
    scores = [score_of(tally, metrics.macro_f1) for tally in others]
    best = int(np.argmax(scores))
    lead = scores[best] - score_of(own, metrics.macro_f1)
    if lead <= 0:
        return fitted
    draws = resampled({"own": own, "best": others[best]}, metrics.macro_f1)
    return simpler[best] if lead > CLEAR_LEAD * (draws["best"] - draws["own"]).std() else fitted


def what_each_adds(
    validation: Judged, test: Judged, weighting: Weighting, baselines: Sequence[Term]
) -> list[dict[str, Any]]:
    """The test Macro-F1 that is lost when the weights are fitted again without each part."""
    without: dict[str, np.ndarray] = {}
    for signal in tracked(dict.fromkeys(signal for signal, _ in validation.terms)):
        rest = [term for term in validation.terms if term[0] != signal]
        if signal == "model":
            rest = [term for term in rest if not needs_the_model(term)]
        without[signal] = test.tally(fit_weighting(validation, rest, baselines), validation)
    return gains(test.tally(weighting, validation), without, metrics.macro_f1)


def _likeliest(validation: Judged, terms: Sequence[Term]) -> Weighting:
    values = np.empty((len(terms), *validation.truth.shape), np.float32)
    spreads = np.empty(len(terms))
    for place, term in enumerate(terms):
        values[place], spreads[place] = validation.standardised(term)
    alone = [validation.weights_alone[term] for term in terms]
    rest = (1 - MODEL_SHARE) / max(len(terms) - 1, 1)
    shares = [MODEL_SHARE if term == MODEL_TERM else rest for term in terms]
    weights, constants = _fitted(values, validation, np.multiply(alone, shares), PENALTY)
    return Weighting(dict(zip(terms, (weights / spreads).tolist(), strict=True)), constants)


def _fitted(
    values: np.ndarray, validation: Judged, centre: np.ndarray, strength: float
) -> tuple[np.ndarray, np.ndarray]:
    """A weight for each term, none of them negative, and a constant for each class."""
    truth = validation.truth
    terms = len(centre)
    start = np.concatenate([centre, _priors(validation)])
    on_constants = PENALTY_ON_LABELS_CONSTANTS if validation.several else PENALTY_ON_CONSTANTS
    strengths = np.where(np.arange(len(start)) < terms, strength, on_constants)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights, constants = np.split(point.astype(np.float32), [terms])
        scores = np.tensordot(weights, values, 1) + constants
        if validation.several:
            losses = np.logaddexp(0, np.where(truth, -scores, scores))
            likely = expit(scores)
        else:
            logs = log_softmax(scores, axis=1)
            losses = -logs[truth]
            likely = np.exp(logs)
        errors = likely - truth
        away = point - start
        slopes = np.tensordot(values, errors, 2), errors.sum(axis=0, dtype=np.float64)
        total = losses.sum(dtype=np.float64) + strengths @ away**2
        return float(total), np.concatenate(slopes) + 2 * strengths * away

    bounds = [(0 if place < terms else None, None) for place in range(len(start))]
    options = {"ftol": 1e-6, "maxiter": 100}
    found = optimize.minimize(loss, start, jac=True, bounds=bounds, options=options).x
    return found[:terms], found[terms:]


def _priors(validation: Judged) -> np.ndarray:
    """Each class's log prior, or with several labels its log odds."""
    shares = (validation.truth.sum(axis=0) + 0.5) / (len(validation.truth) + 1)
    return np.asarray(np.log(shares / (1 - shares) if validation.several else shares))


def _thresholds(validation: Judged, weighting: Weighting) -> np.ndarray:
    """The score from which to give each label. F1 is smoothed, as its peak is mostly luck."""
    scores = validation.scores(weighting)
    truth = validation.truth
    curves = np.stack([metrics.f1_by_class(truth, scores > bar) for bar in THRESHOLDS])
    best = THRESHOLDS[ndimage.uniform_filter1d(curves, 5, axis=0, mode="constant").argmax(axis=0)]
    return np.where(curves.any(axis=0), best, 0.0)
