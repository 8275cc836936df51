"""Recommendations for every user, as one table."""

import numpy as np
import pandas as pd
import torch

from ..data.histories import Histories
from ..data.pasts import Pasts
from .scorer import SASRecScorer

USERS_AT_ONCE = 4096


def for_everyone(
    scorer: SASRecScorer, histories: Histories, vectors: np.ndarray, most: int
) -> pd.DataFrame:
    pasts, blocks = Pasts(histories.item_of, histories.lengths), []
    for first in range(0, len(pasts), USERS_AT_ONCE):
        some = slice(first, first + USERS_AT_ONCE)
        blocks.append(scorer.best(pasts[some], most, torch.from_numpy(vectors[some])))
    best, scores = (np.concatenate(part) for part in zip(*blocks, strict=True))
    users, places = (scores > -np.inf).nonzero()
    items = histories.items[["id", "name"]].take(best[users, places])
    table = {
        "user": histories.users["id"].array.take(users),
        "rank": places + 1,
        "item": items["id"].array,
        "name": items["name"].array,
        "score": scores[users, places],
    }
    return pd.DataFrame(table)
