"""Clustering the nodes of a graph without labels, and naming each group by what is typical."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

from ...data.networks.network import Network
from ...wording import shortened
from ..classification.metrics import k_means, predict_classes
from ..classification.predictions import Predictions

GROUPS = 8
MOST_TYPICAL = 5
LEAST_EXCESS = 3  # in standard deviations: less than that, chance would give too


@dataclass(frozen=True)
class Groups:
    centres: Tensor  # (groups, dim), of length 1
    table: pd.DataFrame  # group, nodes, typical

    def assign(self, embeddings: Tensor, validation_score: float) -> Predictions:
        """Each node goes to the group whose centre is nearest by cosine."""
        cosines = (F.normalize(embeddings.cpu()) @ self.centres.T).numpy()
        return Predictions(
            classes=list(self.table["group"]),
            confidences=cosines,
            predicted=predict_classes(cosines),
            top=cosines.argmax(axis=1),
            validation_score=validation_score,
            class_f1=np.full(len(self.table), np.nan),
        )

    def as_tables(self) -> dict[str, pd.DataFrame]:
        centres = pd.DataFrame(self.centres.numpy()).rename(columns=str)
        return {"centres": centres, "groups": self.table}

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        centres = torch.tensor(tables["centres"].to_numpy()).contiguous()
        return cls(centres, tables["groups"])


def find_groups(network: Network, target: str, unit_embeddings: np.ndarray) -> Groups:
    centres = _centres(unit_embeddings)
    membership = predict_classes(unit_embeddings @ centres.numpy().T)
    return Groups(centres, describe_groups(network, target, membership))


def describe_groups(network: Network, target: str, membership: np.ndarray) -> pd.DataFrame:
    """Name each group by the nodes, one or two links away, that it reaches most beyond chance."""
    names = []
    excesses = []
    for kind, counts in _links_by_group(network, target, membership):
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
        excess = (counts - expected) / np.sqrt(expected + 1)
        best = np.argsort(-excess, axis=1)[:, :MOST_TYPICAL]
        names.append(network.nodes[kind]["name"].to_numpy()[best] + f" ({kind})")
        excesses.append(np.take_along_axis(excess, best, axis=1))
    rows = []
    for group, typical in enumerate(map(_most_typical, np.hstack(names), np.hstack(excesses))):
        title = f"Group {group + 1}" + (f": {shortened(typical[0], 40)}" if typical else "")
        size = int(membership[:, group].sum())
        rows.append((title, size, "; ".join(typical) or "nothing stands out"))
    return pd.DataFrame(rows, columns=["group", "nodes", "typical"])


def _centres(unit_embeddings: np.ndarray) -> Tensor:
    """The centres of k-means, of length 1, the largest cluster's first."""
    clusters = k_means(unit_embeddings, min(GROUPS, len(unit_embeddings) // 2), seed=0)
    sizes = np.bincount(clusters)
    largest_first = [cluster for cluster in np.argsort(-sizes) if sizes[cluster]]
    means = [unit_embeddings[clusters == cluster].mean(axis=0) for cluster in largest_first]
    return F.normalize(torch.from_numpy(np.stack(means)))


def _links_by_group(
    network: Network, target: str, membership: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Each type one or two links away, with the (groups, nodes) counts of the ways there."""
    members = sparse.csr_array(membership.T, dtype=np.float64)
    for _, kind, links in network.links_from(target):
        counts = members @ links.sign()
        yield kind, counts.toarray()
        for _, further_kind, onward in network.links_from(kind):
            if further_kind != target:
                yield further_kind, (counts @ onward.sign()).toarray()


def _most_typical(names: np.ndarray, excess: np.ndarray) -> list[str]:
    order = np.argsort(-excess, kind="stable")
    standing_out = order[excess[order] > LEAST_EXCESS]
    return list(dict.fromkeys(names[standing_out]))[:MOST_TYPICAL]
