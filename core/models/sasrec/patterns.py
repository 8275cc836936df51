"""What SASRec's attention does on average, over many users."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...analysis.projection import sampled_rows
from ..sequential.explanations import SequenceExplainer
from .attention import Inside

MOST_USERS = 600
MOST_ENTRIES = 10_000_000
MOST_CATEGORIES = 15
LEAST_FLOW = 5  # in whole steps of attention; a ratio of less is mostly chance


@dataclass(frozen=True)
class Patterns:
    users: int
    # Of the last step, by how many steps back; a column for each block, and for an even split.
    by_distance: pd.DataFrame
    # For each block: attention from a category (rows) to an earlier item's, over an even split.
    by_category: list[pd.DataFrame]


def patterns(explainer: SequenceExplainer) -> Patterns:
    histories = explainer.histories
    inside = Inside(explainer)
    settings = inside.settings
    categories = histories.categories
    members = categories.members[: len(histories.items)]
    sizes = pd.Series(histories.popularity @ members)
    largest = sizes[sizes > 0].nlargest(MOST_CATEGORIES).index.to_numpy()
    names = categories.names[largest]
    members = members[:, largest].toarray()
    length = min(settings.max_length, int(histories.lengths.max()))
    by_distance = np.zeros((settings.blocks + 1, length))
    flows = np.zeros((settings.blocks + 1, len(names), len(names)))
    typical = np.minimum(histories.lengths, length).astype(np.float64) ** 2
    users = sampled_rows(len(typical), int(np.clip(MOST_ENTRIES / typical.mean(), 20, MOST_USERS)))
    for user in users:
        window = explainer.window(explainer.history(user))
        even = np.tri(len(window)) / np.arange(1, len(window) + 1)[:, None]
        weights = np.concatenate([inside.weights(window).mean(axis=1), even[None]])
        by_distance[:, : len(window)] += weights[:, -1, ::-1]
        earlier = np.tril(weights, -1)
        earlier /= np.maximum(earlier.sum(axis=2, keepdims=True), 1e-30)
        flows += members[window.items].T @ earlier @ members[window.items]
    columns = [*(f"Block {block + 1}" for block in range(settings.blocks)), "An even split"]
    distances = pd.DataFrame(by_distance.T / len(users), columns=columns).rename_axis("steps back")
    ratios = flows[:-1] / np.where(flows[-1] >= LEAST_FLOW, flows[-1], np.nan)
    return Patterns(len(users), distances, [pd.DataFrame(ratio, names, names) for ratio in ratios])


def position_similarities(explainer: SequenceExplainer) -> pd.DataFrame:
    """The cosine between each two positions' vectors, for the positions that histories reach."""
    vectors = Inside(explainer).network.positions.numpy()[
        : min(explainer.histories.lengths.max(), 200)
    ]
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return pd.DataFrame(unit @ unit.T)
