"""Embeddings flattened to a picture, and what lies near a point."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from .traits import Traits

MOST_POINTS = 20_000
COMPRESSED_WIDTH = 32


@dataclass(frozen=True)
class Projection:
    rows: np.ndarray  # which embeddings are drawn
    points: np.ndarray
    explained: float | None  # for PCA, the share of the variance that the picture keeps
    flatten: Callable[[np.ndarray], np.ndarray] | None = None  # for PCA, places any other embedding


@dataclass(frozen=True)
class Embedded:
    """What the rows of some embeddings stand for."""

    kind: str
    things: pd.DataFrame  # id, name, and whatever else the run knows of each
    grouped_by: str  # the column of `things` that colours a map, unless another is chosen
    classes: list[str] = field(default_factory=list)  # in the order of their colours
    traits: pd.DataFrame = field(default_factory=pd.DataFrame)  # the user's other columns
    measures: dict[str, np.ndarray] = field(default_factory=dict)  # more to colour by
    prominence: np.ndarray | None = None  # the highest of a region is its landmark
    features: Callable[[], Traits] | None = None  # more to name a region by
    outcomes: pd.Series | None = None  # "Right" or "Wrong" for those that were tested
    # If they are no nodes of Explore: for some rows, the type and ids of those that stand for them.
    stand_ins: Callable[[np.ndarray], tuple[str, list[str]]] | None = None


def marked_row(embeddings: np.ndarray, chosen: int | None, drawn: np.ndarray) -> int | None:
    """The chosen row, or else the drawn one that is most like it."""
    if chosen is None or chosen in drawn:
        return chosen
    return int(drawn[nearest(embeddings[np.append(drawn, chosen)], len(drawn), 1)[0][0]])


def sampled_rows(size: int, most: int) -> np.ndarray:
    """A fixed random sample of rows. A smaller sample is part of a larger one."""
    return np.sort(np.random.default_rng(0).permutation(size)[:most])


def principal_components(
    embeddings: np.ndarray, dimensions: int = 2, most: int = MOST_POINTS
) -> Projection:
    rows = sampled_rows(len(embeddings), most)
    centre = embeddings[rows].mean(axis=0)
    centred = embeddings[rows] - centre
    axes, explained = principal_axes(centred, dimensions)
    return Projection(rows, centred @ axes, explained, lambda vector: (vector - centre) @ axes)


def principal_axes(centred: np.ndarray, dimensions: int) -> tuple[np.ndarray, float]:
    """The axes as columns, and the share of the variance along them."""
    variances, vectors = np.linalg.eigh(centred.T.astype(np.float64) @ centred)
    axes = np.zeros((centred.shape[1], dimensions), np.float32)
    axes[:, : len(vectors)] = vectors[:, ::-1][:, :dimensions]
    return axes, float(variances[-dimensions:].sum() / max(variances.sum(), 1e-30))


def compressed(matrix: sparse.csr_array) -> np.ndarray:
    """Each row along the matrix's strongest directions, so that wide features can be drawn."""
    if matrix.shape[1] <= COMPRESSED_WIDTH:
        return np.asarray(matrix.toarray(), np.float32)
    from sklearn.utils.extmath import randomized_svd

    left, lengths, _ = randomized_svd(matrix, COMPRESSED_WIDTH, n_iter=2, random_state=0)
    return np.ascontiguousarray(left * lengths, np.float32)


def nearest(embeddings: np.ndarray, row: int, most: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """The other rows with the highest cosine similarity to one, and those similarities."""
    lengths = np.maximum(np.linalg.norm(embeddings, axis=1), 1e-12)
    cosines = embeddings @ embeddings[row] / (lengths * lengths[row])
    order = np.argsort(-cosines, kind="stable")
    order = order[order != row][:most]
    return order, cosines[order]
