"""The highest of very many scores, quickly."""

import numpy as np
from scipy import sparse

GROUPS = 2048


def add_to(scores: np.ndarray, added: sparse.csr_array, first: int = 0) -> None:
    """Add the rows from `first` on, of a matrix without repeated entries."""
    bounds = added.indptr[first : first + len(scores) + 1]
    span = slice(bounds[0], bounds[-1])
    places = np.repeat(np.arange(len(scores)) * scores.shape[1], np.diff(bounds))
    np.add.at(scores.reshape(-1, copy=False), places + added.indices[span], added.data[span])


def best_columns(scores: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best columns and their scores, best first."""
    (rows, width), columns = scores.shape, None
    if most * 8 <= GROUPS <= width // 4:
        # Of groups of columns, only those with the highest maxima can hold the best ones.
        whole = width // GROUPS * GROUPS
        maxima = scores[:, :whole].reshape(rows, -1, GROUPS).max(axis=1)
        groups = np.argpartition(maxima, -most, axis=1)[:, -most:]
        members = (groups[:, :, None] + np.arange(0, whole, GROUPS)).reshape(rows, -1)
        columns = np.hstack([members, np.tile(np.arange(whole, width), (rows, 1))])
        scores = np.take_along_axis(scores, columns, 1)
    most = min(most, width)
    places = np.sort(np.argpartition(scores, -most, axis=1)[:, -most:], axis=1)
    order = np.argsort(-np.take_along_axis(scores, places, 1), axis=1, kind="stable")
    places = np.take_along_axis(places, order, 1)
    best = places if columns is None else np.take_along_axis(columns, places, 1)
    return best, np.take_along_axis(scores, places, 1)
