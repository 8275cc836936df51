"""The highest few of very many scores, found on their device without sorting them all."""

import torch
from torch import Tensor

GROUP = 8
# With a multiple of this many rows, the search can go through three levels of groups.
ROUND_ROWS = GROUP**3
PRIORITY_BITS = 31


def padded_rows(rows: int) -> int:
    return -(-rows // ROUND_ROWS) * ROUND_ROWS


def best_rows(scores: Tensor, most: int, draws: Tensor) -> Tensor:
    """For each column of `scores`, the rows of its highest ones, in no order: (columns, most).

    No score may be negative. `draws` has two random integers of PRIORITY_BITS for each column,
    which order its equal scores.
    """
    if len(scores) % GROUP or len(scores) <= 2 * GROUP * most:
        rows = torch.arange(len(scores), device=scores.device)
        return _keys(scores.T.contiguous(), rows, draws).topk(most, sorted=False).indices
    # Only the groups with the highest maxima can hold the highest scores.
    groups = best_rows(scores.unflatten(0, (-1, GROUP)).amax(dim=1), most, draws)
    rows = (GROUP * groups[:, :, None] + torch.arange(GROUP, device=scores.device)).flatten(1)
    places = _keys(scores.T.gather(1, rows), rows, draws).topk(most, sorted=False).indices
    return rows.gather(1, places)


def _keys(scores: Tensor, rows: Tensor, draws: Tensor) -> Tensor:
    """What to sort by. Floats that are not negative order as their bits do."""
    priorities: Tensor = (draws[:, :1] * rows + draws[:, 1:]) & (2**PRIORITY_BITS - 1)
    return priorities.add_(scores.view(torch.int32).long(), alpha=2**PRIORITY_BITS)
