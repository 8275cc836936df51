"""A run's scores. The test, the screens, the downloads and the commands all get them here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from ...data.histories.sequences import History, Sequences
from ...tasks.next_item.blend.blend import Blend
from ...tasks.next_item.blend.fitting import blended
from ...tasks.next_item.scorers import Factored, add_to, best_columns
from .batches import packed
from .network import ItemVectors, SequenceNetwork
from .problem import SequenceProblem

USERS_AT_ONCE = 256
BLOCK_SCORES = 2**25


@dataclass(frozen=True)
class SequenceScorer:
    model: SequenceNetwork
    problem: SequenceProblem
    device: torch.device
    blend: Blend | None = None
    with_features: bool = True

    @property
    def of_cases(self) -> Factored:
        sequences = self.problem.sequences
        model = Factored(lambda cases: self.vectors(sequences(cases)), self.item_vectors.outputs)
        return blended(model, self.blend, self.problem) if self.blend else model

    @cached_property
    def alone(self) -> "SequenceScorer":
        return replace(self, blend=None) if self.blend else self

    @cached_property
    def item_vectors(self) -> ItemVectors:
        """Computed on first use, so a scorer does not follow later changes to the weights."""
        inputs, outputs = self.model.item_vectors(self.with_features)
        return ItemVectors(inputs, outputs[: len(self.problem.histories.items)])

    def vectors(self, sequences: Sequences) -> Tensor:
        """The model's output at each history's last item."""
        read = sequences.last(self.problem.settings.max_length)
        batch = packed(read, self.device)
        return self.model.last_outputs(batch, self.item_vectors)

    def user_vectors(self, sequences: Sequences) -> np.ndarray:
        # Filled in place: small pieces kept among large freed ones would scatter over gigabytes.
        vectors = np.empty((len(sequences), self.problem.settings.dim), np.float32)
        for first in range(0, len(vectors), USERS_AT_ONCE):
            users = slice(first, first + USERS_AT_ONCE)
            vectors[users] = self.vectors(sequences[users]).cpu().numpy()
        return vectors

    def scores(self, sequences: Sequences, vectors: Tensor | None = None) -> np.ndarray:
        """(histories, items)."""
        vectors = self.vectors(sequences) if vectors is None else vectors
        ((_, scores),) = self._blocks(sequences, vectors, len(sequences))
        return scores

    def best(
        self,
        sequences: Sequences,
        most: int,
        vectors: Tensor | None = None,
        allowed: np.ndarray | None = None,
        new_only: bool = False,
        again_only: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each history's best items, and their scores: -inf where there are too few."""
        vectors = self.vectors(sequences) if vectors is None else vectors
        mask = None if allowed is None else np.where(allowed, np.float32(0), -np.inf)
        height = max(BLOCK_SCORES // len(self.problem.histories.items), 1)
        found = []
        for rows, scores in self._blocks(sequences, vectors, height):
            if again_only:
                marks = np.zeros_like(scores)
                sequences[rows].mask_seen(marks)
                scores[marks == 0] = -np.inf
            if new_only:
                sequences[rows].mask_seen(scores)
            elif self.problem.bars_any:
                self.problem.exclude_seen(scores, sequences[rows])
            if mask is not None:
                scores += mask
            found.append(best_columns(scores, most))
        items, scores = (np.concatenate(part) for part in zip(*found, strict=True))
        return items, scores

    def recommend(self, history: History, most: int = 10) -> pd.DataFrame:
        """Rows of the table of items, best first, with their `score`."""
        (best,), (scores,) = self.best(Sequences.of(history), most)
        is_allowed = scores > -np.inf
        return self.problem.histories.items.take(best[is_allowed]).assign(score=scores[is_allowed])

    def _blocks(
        self, sequences: Sequences, vectors: Tensor, height: int
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """The scores of `height` histories at a time. Each block overwrites the one before."""
        vectors = self._extended(vectors)
        items = self._scoring_vectors
        personal = self._personal(sequences)
        room = vectors.new_empty((min(height, len(sequences)), len(items)))
        for first in range(0, len(sequences), height):
            some = vectors[first : first + height]
            scores = torch.mm(some, items.T, out=room[: len(some)]).cpu().numpy()
            for added in personal:
                add_to(scores, added, first)
            yield slice(first, first + height), scores

    def _personal(self, sequences: Sequences) -> list[sparse.csr_array]:
        return self.blend.personal(sequences) if self.blend else []

    def _extended(self, vectors: Tensor) -> Tensor:
        return torch.nn.functional.pad(vectors, (0, 1), value=1.0) if self.blend else vectors

    @cached_property
    def _scoring_vectors(self) -> Tensor:
        """The items' vectors. A blend adds a column with its scores that all users share."""
        outputs = self.item_vectors.outputs
        if not self.blend:
            return outputs
        overall = torch.from_numpy(self.blend.overall).to(self.device)
        return torch.column_stack([self.blend.model_weight * outputs, overall])
