"""Structures ranked without near-duplicates, and a set whose members add to one another."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import optimize, special

from ....data.networks.pitfalls import LEAK_THRESHOLD
from ....data.networks.similarity.counts import Counts
from ....data.networks.similarity.neighbours import InstanceSampler
from ....data.networks.structures.description import in_words
from ....errors import InputError
from ....tasks.classification.baselines import leave_one_out_vote
from .appraisal import Testbed, neighbour_counts
from .candidates import Candidate, search

MOST_LISTED = 20
MOST_CHOSEN = 4
SAMPLED_PAIRS = 200
DUPLICATE_FROM = 0.85
UNLIKE_BELOW = 0.5
# In nats over all nodes voted on. Noise with one free weight gains this much once in 20 times.
LEAST_GAIN = 1.35


def suggest(testbed: Testbed) -> pd.DataFrame:
    """A row for each structure, best first. Those that are `chosen` form the set."""
    testbed = testbed.of_the_past()
    found = search(testbed)
    if not found and testbed.network.timeline:
        raise InputError(
            "settings.structures",
            f"No short path leads from one {testbed.target} to another that is known by then.",
            "See which tables are known beforehand (settings.split.beforehand), or add links.",
        )
    if not found:
        raise InputError(
            "settings.structures",
            f"No short path connects one {testbed.target} to another.",
            "Add a table of links, or choose another target.",
        )
    overlap = _overlaps(found)
    # Of two near-duplicates the shorter stays, unless it is clearly the worse.
    order = sorted(range(len(found)), key=lambda n: _size(found[n]) / 200 - found[n].score)
    listed = sorted(_unlike(order, overlap, DUPLICATE_FROM))[:MOST_LISTED]
    if testbed.train is None:
        chosen = _unlike(listed, overlap, UNLIKE_BELOW)[:MOST_CHOSEN]
    else:
        results = [
            leave_one_out_vote(found[n].similarity, testbed.labels, testbed.train) for n in listed
        ]
        chosen = [listed[n] for n in _complementary([p.votes for p in results], results[0].truth)]
    rows = [
        {
            "structure": one.similarity.text,
            "score": one.score,
            "vote": one.vote,
            "coverage": float(one.similarity.connected.mean()),
            "chosen": place in chosen,
            "leak": one.vote is not None and one.vote >= LEAK_THRESHOLD,
            "sentence": in_words(one.structure, testbed.network),
        }
        for place, one in enumerate(found)
        if place in listed
    ]
    return pd.DataFrame(rows)


def _size(candidate: Candidate) -> int:
    return sum(map(str.isupper, candidate.similarity.text))


def _overlaps(candidates: list[Candidate]) -> np.ndarray:
    """From 0 to 1 for each two: how alike they are, in similarities and in how many they link."""
    reach = [
        neighbour_counts(c.similarity).mean() * c.similarity.connected.mean() for c in candidates
    ]
    rng = np.random.default_rng(0)
    drawn = []
    for one in candidates:
        sources = rng.choice(np.flatnonzero(one.similarity.connected), SAMPLED_PAIRS)
        rows = one.similarity.counts.left.sign(), one.similarity.counts.right.sign()
        drawn.append((sources, InstanceSampler(Counts(*rows)).draw(sources, rng)))
    sources, targets = np.hstack(drawn)
    values = np.stack([one.similarity.pairs(sources, targets) for one in candidates])
    values = (values * (sources != targets)).reshape(len(drawn), len(drawn), SAMPLED_PAIRS)
    overlap = np.eye(len(drawn))
    for pair in combinations(range(len(drawn)), 2):
        both = values[np.ix_(pair, pair)].reshape(2, -1)
        shares = both / np.maximum(both.sum(axis=1, keepdims=True), 1e-300)
        overlap[pair] = overlap[pair[::-1]] = shares.min(axis=0).sum()
    return np.minimum(overlap, np.minimum.outer(reach, reach) / np.maximum.outer(reach, reach))


def _unlike(order: list[int], overlap: np.ndarray, limit: float) -> list[int]:
    kept: list[int] = []
    for place in order:
        if (overlap[place, kept] < limit).all():
            kept.append(place)
    return kept


def _complementary(votes: list[np.ndarray], truth: np.ndarray) -> list[int]:
    """The best, then again and again the one whose votes most improve on those chosen so far."""
    wanted = truth / truth.sum(axis=1, keepdims=True)
    evidence = []
    for counted in votes:
        shares = counted / np.maximum(counted.sum(axis=1, keepdims=True), 1e-300)
        centred = shares - shares.mean(axis=1, keepdims=True)
        evidence.append(centred / max(centred.std(), 1e-12))

    def loss(members: list[int]) -> float:
        stacked = np.stack([evidence[member] for member in members])

        def value_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logs = special.log_softmax(np.tensordot(weights, stacked, 1), axis=1)
            return -(wanted * logs).sum(), np.tensordot(stacked, np.exp(logs) - wanted, 2)

        start = np.zeros(len(members))
        bounds = [(0, 10)] * len(members)
        limits = {"maxfun": 30}
        return float(
            optimize.minimize(value_and_slope, start, jac=True, bounds=bounds, options=limits).fun
        )

    chosen = [0]
    while len(chosen) < min(MOST_CHOSEN, len(votes)):
        losses = {n: loss([*chosen, n]) for n in range(len(votes)) if n not in chosen}
        best = min(losses, key=losses.__getitem__)
        if loss(chosen) - losses[best] < LEAST_GAIN:
            break
        chosen.append(best)
    return chosen
