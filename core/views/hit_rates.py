"""A question's hits on held-out cases, beside those of simple methods on the same cases."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..analysis.intervals import compare, mean_score
from ..analysis.results import MODEL
from ..wording import per_100
from .blocks import Chart
from .figures.results import BASELINE
from .figures.style import ACCENT, labelled_above, safe, titled

SLIGHT = 0.02
BETTER = "that is clearly better"
WORSE = "that is clearly worse"
SAME = "that is about the same"
WITHIN_NOISE = "the difference is within the noise"
Hits = Mapping[str, np.ndarray]  # by method, the question's own first


class BestSimple(NamedTuple):
    name: str
    sentence: str  # it follows the question's own rate
    wins: bool  # clearly


def best_simple(hits: Hits) -> BestSimple:
    own, *simple = hits
    best = max(simple, key=lambda name: hits[name].sum())
    rate = per_100(hits[best].mean())
    standing = standing_by_case(hits[own], hits[best])
    sentence = f"The best simple method, {best.lower()}, gets {rate}; {standing}."
    return BestSimple(best, sentence, standing == BETTER)


def standing_by_case(own: np.ndarray, simple: np.ndarray) -> str:
    """Of a simple method, from what each of the two earned in the same cases."""
    tallies = {
        name: np.column_stack([found, np.ones(len(found))])
        for name, found in ((MODEL, own), ("simple", simple))
    }
    low, high = compare(tallies, mean_score)["leads"]["simple"]
    return standing_of(own.mean(), simple.mean(), low, high)


def standing_of(own: float, simple: float, low: float, high: float) -> str:
    """Of a simple method, from the two rates and the interval of the lead over it."""
    if low <= 0 <= high:
        return WITHIN_NOISE
    if abs(own - simple) < SLIGHT * max(own, simple):
        return SAME
    return WORSE if low > 0 else BETTER


def hit_chart(name: str, hits: Hits, caption: str) -> Chart:
    rates = pd.Series({method: found.mean() for method, found in hits.items()})
    return rate_chart(name, rates, caption)


def rate_chart(name: str, rates: pd.Series, caption: str) -> Chart:
    """By method, the question's own first."""
    # Whole numbers would give short bars of different lengths one label.
    written = rates.map(lambda rate: f"{100 * rate:.1f}" if 0.01 <= rate < 0.1 else per_100(rate))
    labels = [f"<b>{rate}</b> {safe(method)}" for method, rate in written.items()]
    bars = {"x": 100 * rates, "marker": {"color": [ACCENT, *[BASELINE] * (len(rates) - 1)]}}
    figure = labelled_above(bars, labels, titled("Hits in 100 cases") | {"rangemode": "tozero"})
    return Chart(name, figure, caption, rates.rename_axis("method").reset_index(name="hit rate"))
