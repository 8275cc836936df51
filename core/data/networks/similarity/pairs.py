"""The similarity of single nodes, with the counts behind it."""

from typing import Any

import numpy as np
import pandas as pd

from .semsim import Similarity


def measure_pair(similarity: Similarity, source: int, target: int) -> dict[str, Any]:
    """`totals` are the two numbers below the line of the similarity's formula."""
    pair = np.array([source]), np.array([target])
    return {
        "count": float(similarity.counts.pairs(*pair)[0]),
        "totals": [float(similarity.totals[0][source]), float(similarity.totals[1][target])],
        "similarity": float(similarity.pairs(*pair)[0]),
    }


def most_alike(similarity: Similarity, nodes: pd.DataFrame, node: int, most: int) -> pd.DataFrame:
    row = similarity.rows(np.array([node])).sorted_indices()
    best = np.argsort(-row.data, kind="stable")[:most]
    others = row.indices[best]
    counts = similarity.counts.pairs(np.full(len(others), node), others)
    return nodes.take(others).assign(similarity=row.data[best], instances=counts)
