"""What sets one group of things apart from another."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from .traits import Traits

MOST_EACH_WAY = 4
LEAST_GAP = 0.1
# How often any trait at all may be reported for two groups that were drawn at random.
FALSE_ALARMS = 0.05


def contrasts(traits: Traits, first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """The traits whose shares differ most between two sets of rows: phrase, first and second.

    Those that are commoner in the first come first, each way by the size of the gap.
    """
    rows = _commoner(traits, first, second)
    rows += [(phrase, other, own) for phrase, own, other in _commoner(traits, second, first)]
    return pd.DataFrame(rows, columns=["phrase", "first", "second"])


def _commoner(traits: Traits, own: np.ndarray, other: np.ndarray) -> list[tuple[str, float, float]]:
    here = traits.shares(own)
    there = traits.shares(other)
    tests = 2 * np.count_nonzero(here + there)
    gaps = here - there
    wide = np.flatnonzero(gaps >= LEAST_GAP)
    found: dict[str, int] = {}
    said = set()
    for column in wide[np.argsort(-gaps[wide], kind="stable")]:
        counts = round(here[column] * len(own)), round(there[column] * len(other))
        if _by_chance(counts, (len(own), len(other))) < FALSE_ALARMS / tests:
            phrase = traits.trait(column).phrase
            # A link and a column may say the same, in the same words or in others.
            gist = phrase.split()[-1], here[column], there[column]
            if gist not in said:
                found.setdefault(phrase, column)
            said.add(gist)
        if len(found) == MOST_EACH_WAY:
            break
    return [(phrase, here[column], there[column]) for phrase, column in found.items()]


def _by_chance(counts: tuple[int, int], sizes: tuple[int, int]) -> float:
    """Fisher's exact test: how often the first group would get at least so many of the holders."""
    holders = sum(counts)
    in_first = np.arange(counts[0], min(holders, sizes[0]) + 1)
    ways = _log_choices(sizes[0], in_first) + _log_choices(sizes[1], holders - in_first)
    return float(np.exp(ways - _log_choices(sum(sizes), holders)).sum())


def _log_choices(size: int, chosen: np.ndarray | int) -> np.ndarray:
    return np.asarray(gammaln(size + 1) - gammaln(chosen + 1) - gammaln(size - chosen + 1))
