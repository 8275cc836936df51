"""What a trained SASRec attends to and recommends, with names."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from .batches import Batch, Indices, pack
from .sasrec import Block
from .task import SequenceTask


@dataclass(frozen=True)
class HistoryAttention:
    items: pd.DataFrame  # the window that the model read, oldest first
    weights: np.ndarray  # (blocks, heads, step, earlier item); each step's weights sum to 1

    def of(self, block: int, head: int | None) -> np.ndarray:
        """One head's weights, or the mean of the block's heads."""
        return np.asarray(
            self.weights[block].mean(0) if head is None else self.weights[block, head]
        )


class SequenceExplainer:
    def __init__(self, task: SequenceTask) -> None:
        self.task, self.histories = task, task.problem.histories

    @torch.no_grad()
    def attention(self, history: Indices) -> HistoryAttention:
        model, batch = self.task.module, self._batch(history)
        tokens, weights = model.embed(batch), []
        for block in model.blocks:
            assert isinstance(block, Block)
            weights.append(block.attention.weights(block.attention_norm(tokens)).numpy())
            tokens = block(tokens, batch)
        return HistoryAttention(self.histories.items.iloc[batch.items.numpy()], np.array(weights))

    @torch.no_grad()
    def recommend(self, history: Indices, most: int = 10) -> pd.DataFrame:
        scores = self.task.module.next_item_scores(self._batch(history))[0].numpy()
        order = np.argsort(-scores, kind="stable")
        if not self.task.problem.allows_repeats:
            order = order[~np.isin(order, history)]
        return self.histories.items.iloc[order[:most]].assign(score=scores[order[:most]])

    def _batch(self, history: Indices) -> Batch:
        window = history[-self.task.settings.max_length :].copy()
        return pack(window, np.array([len(window)]), self.task.device)
