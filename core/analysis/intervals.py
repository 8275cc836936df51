"""95% intervals for a model and its baselines, by a paired bootstrap over the test cases."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .results import ALONE, MODEL

RESAMPLES = 1000
FEWEST_RESAMPLES = 200
MOST_DRAWS = 50_000_000


def compare(
    tallies: dict[str, np.ndarray], score: Callable[[np.ndarray], np.ndarray], seed: int = 0
) -> dict[str, Any]:
    """Each method's interval, and that of the model's lead over each baseline.

    A tally has a row for each case. `score` turns column sums, one row a resample, into scores.
    """
    scores = resampled(tallies, score, seed)
    baselines = [name for name in tallies if name not in (MODEL, ALONE)]
    measured = {name: score_of(tally, score) for name, tally in tallies.items()}
    best = max(baselines, key=measured.__getitem__)
    leads = {
        name: interval(measured[MODEL] - measured[name], scores[MODEL] - scores[name])
        for name in tallies
        if name != MODEL
    }
    return {
        "intervals": {
            name: np.clip(interval(measured[name], draws), 0, 1).tolist()
            for name, draws in scores.items()
        },
        "blend_lead": leads.pop(ALONE, None),
        "leads": leads,
        "best_baseline": best,
        "cases": len(tallies[MODEL]),
    }


def gains(
    whole: np.ndarray, without: dict[str, np.ndarray], score: Callable[[np.ndarray], np.ndarray]
) -> list[dict[str, Any]]:
    """What each signal adds, from the tally of a blend and those of blends without each."""
    draws = resampled({"": whole} | without, score)
    rows = []
    for signal, tally in without.items():
        adds = score_of(whole, score) - score_of(tally, score)
        low, high = interval(adds, draws[""] - draws[signal])
        rows.append({"signal": signal, "adds": adds, "low": low, "high": high})
    return rows


def resampled(
    tallies: dict[str, np.ndarray], score: Callable[[np.ndarray], np.ndarray], seed: int = 0
) -> dict[str, np.ndarray]:
    """Each method's scores on the same resamples."""
    cases = len(next(iter(tallies.values())))
    rng = np.random.default_rng(seed)
    # With many classes, a tally is nearly all zeros.
    joined = sparse.hstack([sparse.csr_array(one) for one in tallies.values()], dtype=np.float64)
    joined = joined.T.tocsr()
    resamples = int(np.clip(MOST_DRAWS // cases, FEWEST_RESAMPLES, RESAMPLES))

    def times_drawn() -> np.ndarray:
        return np.bincount(rng.integers(cases, size=cases), minlength=cases)

    sums = np.stack([joined @ times_drawn() for _ in range(resamples)])
    return dict(zip(tallies, map(score, np.hsplit(sums, len(tallies))), strict=True))


def tally_table(cases: np.ndarray, tally: np.ndarray) -> pd.DataFrame:
    """A tally as a run stores it. `cases` has a hash of each row's question, to pair two runs."""
    return pd.DataFrame(tally).rename(columns=str).assign(case=cases).sort_values("case")


def row_hashes(table: pd.DataFrame) -> np.ndarray:
    return pd.util.hash_pandas_object(table, index=False).to_numpy()


def mean_score(sums: np.ndarray) -> np.ndarray:
    """The `score` for tallies whose two columns are a sum and a count."""
    return np.asarray(sums[:, 0] / sums[:, 1])


def score_of(tally: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> float:
    return float(score(tally.sum(axis=0)[None])[0])


def interval(measured: float, draws: np.ndarray) -> list[float]:
    """The draws' spread around the measured score, widened by their bias.

    Macro-F1 falls when classes have few cases, so resamples score below the test set, as the test
    set does below unlimited data. The interval covers both the score and that correction of it.
    """
    bias = draws.mean() - measured
    # The draws' own luck is no bias. Taken for one, it would lift a bound of exactly 0 above 0.
    if abs(bias) <= 4 * draws.std() / np.sqrt(len(draws)):
        low, high = np.quantile(draws, [0.025, 0.975])
        return [float(min(low, measured)), float(max(high, measured))]
    low, high = measured + np.quantile(draws - draws.mean(), [0.025, 0.975])
    return [float(low - max(bias, 0)), float(high - min(bias, 0))]
