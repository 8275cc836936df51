"""What a trained SASRec attends to, and whether that matters."""

import copy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch

from ...analysis.projection import sampled_rows
from ...data.histories.sequences import History, Sequences
from ...learning.cores import CPU
from ...learning.zeroing import changed_without
from ...tasks.next_item.problem import Cases
from ...tasks.next_item.ranking.first_places import first_items
from ..sequential.batches import Batch, packed
from ..sequential.explanations import SequenceExplainer
from ..sequential.scorer import SequenceScorer
from .network import Block, SASRec

SAMPLED_USERS = 2000


@dataclass(frozen=True)
class HistoryAttention:
    items: pd.DataFrame  # the window that the model read, oldest first
    weights: np.ndarray  # (blocks, heads, step, earlier item); each step's weights sum to 1

    def of(self, block: int, head: int | None) -> np.ndarray:
        """One head's weights, or the mean of the block's heads."""
        return np.asarray(
            self.weights[block].mean(0) if head is None else self.weights[block, head]
        )


class Inside:
    """The blocks of an explainer's SASRec."""

    def __init__(self, explainer: SequenceExplainer) -> None:
        assert isinstance(explainer.model, SASRec)
        self.explainer = explainer
        self.network = explainer.model
        self.settings = self.network.settings

    def attention(self, history: History) -> HistoryAttention:
        window = self.explainer.window(history)
        items = self.explainer.histories.known_items.take(window.items)
        return HistoryAttention(items, self.weights(window))

    def weights(self, window: History) -> np.ndarray:
        weights = []
        for block, tokens in zip(self.network.blocks, self.block_inputs(window), strict=True):
            assert isinstance(block, Block)
            weights.append(block.attention_weights(torch.from_numpy(tokens)).numpy())
        return np.array(weights)

    def block_inputs(self, window: History) -> list[np.ndarray]:
        """For each block, the (window, dim) vectors that it is given."""
        batch = self.batch_of(window)
        tokens = self.network.embed(batch, self.explainer.scorer.item_vectors.inputs[batch.items])
        inputs = []
        for block in self.network.blocks:
            inputs.append(tokens.numpy())
            tokens = block(tokens, batch)
        return inputs

    def batch_of(self, window: History) -> Batch:
        return packed(Sequences.of(window), CPU)

    def attention_changes(self) -> float | None:
        stored = self.explainer.results.attention_changes
        if stored is not None:
            return stored
        # A copy, since others may be asking this model meanwhile.
        return attention_changes(replace(self.explainer.scorer, model=copy.deepcopy(self.network)))


def attention_changes(scorer: SequenceScorer) -> float | None:
    """The share of some users' first recommendations that change when attention is even."""
    blocks = [block for block in scorer.model.modules() if isinstance(block, Block)]
    histories = scorer.problem.histories
    users = sampled_rows(len(histories.users), SAMPLED_USERS)
    cases = Cases(users, histories.starts[users], histories.ends[users], np.zeros_like(users))

    def first_guesses() -> np.ndarray:
        return first_items(scorer.of_cases, cases, scorer.problem, 1).items

    queries = [weight for block in blocks for weight in block.attention.query_weights()]
    return changed_without(queries, first_guesses) if queries else None
