"""The highest of very many scores, quickly."""

import numpy as np
import torch
from scipy import sparse

GROUPS = 1280


def add_to(scores: np.ndarray, added: sparse.csr_array, first: int = 0) -> None:
    """Add the rows from `first` on, of a matrix without repeated entries."""
    bounds = added.indptr[first : first + len(scores) + 1]
    span = slice(bounds[0], bounds[-1])
    places = np.repeat(np.arange(len(scores)) * scores.shape[1], np.diff(bounds))
    np.add.at(scores.reshape(-1, copy=False), places + added.indices[span], added.data[span])


def best_columns(scores: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best columns and their scores, best first."""
    table = torch.from_numpy(scores)
    (rows, width) = scores.shape
    if not most * 8 <= GROUPS <= width // 4:
        best, columns = table.topk(min(most, width))
        return columns.numpy(), best.numpy()
    # Column c is in group c % GROUPS. Only the groups with the highest maxima hold the best.
    whole = width // GROUPS * GROUPS
    maxima = table[:, :whole].unflatten(1, (-1, GROUPS)).amax(dim=1)
    maxima[:, : width - whole].clamp_(min=table[:, whole:])
    groups = maxima.topk(most, sorted=False).indices
    members = (groups[:, :, None] + torch.arange(0, width, GROUPS)).view(rows, -1)
    candidates = table.gather(1, members.clamp(max=width - 1)).masked_fill_(
        members >= width, -np.inf
    )
    best, places = candidates.topk(most)
    return members.gather(1, places).clamp_(max=width - 1).numpy(), best.numpy()
