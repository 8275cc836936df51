"""Naming groups of nodes by what is typical of them."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..wording import shortened
from .network import Network

MOST_TYPICAL = 5


def describe_groups(network: Network, target: str, membership: np.ndarray) -> pd.DataFrame:
    """Typical are the nodes, one or two links away, that get most beyond a group's fair share."""
    members = sparse.csr_array(membership.T, dtype=np.float64)
    names, excesses = [], []
    for _, kind, links in network.links_from(target):
        near = members @ links.sign()
        reached = [(kind, near)] + [
            (other, near @ onward.sign())
            for _, other, onward in network.links_from(kind)
            if other != target
        ]
        for other, counts in reached:
            counts = counts.toarray()
            expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
            excess = (counts - expected) / np.sqrt(expected + 1)
            best = np.argsort(-excess, axis=1)[:, :MOST_TYPICAL]
            names.append(network.nodes[other]["name"].to_numpy()[best] + f" ({other})")
            excesses.append(np.take_along_axis(excess, best, axis=1))
    rows = []
    for place, (candidates, excess) in enumerate(
        zip(np.hstack(names), np.hstack(excesses), strict=True)
    ):
        order = np.argsort(-excess, kind="stable")
        # Three standard deviations: less than that, chance would give too.
        typical = list(dict.fromkeys(candidates[order[excess[order] > 3]]))[:MOST_TYPICAL]
        title = f"Group {place + 1}" + "".join(f": {shortened(t, 40)}" for t in typical[:1])
        rows.append(
            (title, int(membership[:, place].sum()), "; ".join(typical) or "nothing stands out")
        )
    return pd.DataFrame(rows, columns=["group", "nodes", "typical"])
