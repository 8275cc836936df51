"""Embeddings flattened to a picture, and what lies near a point."""

from dataclasses import dataclass

import numpy as np

MOST_POINTS = 20_000


@dataclass(frozen=True)
class Projection:
    rows: np.ndarray  # which embeddings are drawn
    points: np.ndarray
    explained: float  # the share of the variance that the picture keeps


def principal_components(embeddings: np.ndarray, dimensions: int = 2) -> Projection:
    rows = np.arange(len(embeddings))
    if len(rows) > MOST_POINTS:
        rows = np.sort(np.random.default_rng(0).choice(rows, MOST_POINTS, replace=False))
    centred = embeddings[rows].astype(np.float64) - embeddings[rows].mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    points = np.zeros((len(rows), dimensions))
    kept = axes[:, ::-1][:, :dimensions]
    points[:, : kept.shape[1]] = centred @ kept
    explained = variances[-dimensions:].sum() / max(variances.sum(), 1e-30)
    return Projection(rows, points, float(explained))


def nearest(embeddings: np.ndarray, row: int, most: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """The other rows with the highest cosine similarity to one, and those similarities."""
    lengths = np.maximum(np.linalg.norm(embeddings, axis=1), 1e-12)
    cosines = embeddings @ embeddings[row] / (lengths * lengths[row])
    order = np.argsort(-cosines, kind="stable")
    order = order[order != row][:most]
    return order, cosines[order]
