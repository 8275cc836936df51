"""SASRec's scores. The test, the screens, the downloads and the commands all get them here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...analysis.projection import sampled_rows
from ...learning.products import ConstantMatrix
from ...learning.zeroing import changed_without
from ..data.histories import ranges
from ..evaluation.problem import Cases, SequenceProblem
from .batches import Indices, last_windows
from .model import Block, ItemVectors, SASRec

USERS_AT_ONCE, SAMPLED_USERS = 256, 2000
BLOCK_SCORES = 2**23


def make_model(problem: SequenceProblem, device: torch.device) -> SASRec:
    histories = problem.histories
    held = ConstantMatrix(histories.features.scaled, device) if histories.features else None
    return SASRec(len(histories.items), problem.settings, held).to(device)


@dataclass(frozen=True)
class SASRecScorer:
    model: SASRec
    problem: SequenceProblem
    device: torch.device
    with_features: bool = True

    @cached_property
    def item_vectors(self) -> ItemVectors:
        """As the weights stood when it was first asked."""
        inputs, outputs = self.model.item_vectors(self.with_features)
        return ItemVectors(inputs, outputs[: len(self.problem.histories.items)])

    def __call__(self, cases: Cases) -> np.ndarray:
        return self.scores(self.vectors(self.problem.histories.item_of, cases.starts, cases.ends))

    def vectors(self, items: Indices, starts: Indices, ends: Indices) -> Tensor:
        """Where each history, a span of `items`, stands after its last item."""
        most = self.problem.settings.max_length
        batch = last_windows(items, starts, ends, most, self.device)
        return self.model.last_outputs(batch, self.item_vectors)

    def scores(self, vectors: Tensor) -> np.ndarray:
        """(histories, items)."""
        return (vectors @ self.item_vectors.outputs.T).cpu().numpy()

    def user_vectors(self) -> np.ndarray:
        """After each user's whole history, its held-out end included."""
        histories = self.problem.histories
        # Filled in place: small pieces kept among large freed ones would scatter over gigabytes.
        vectors = np.empty((len(histories.users), self.problem.settings.dim), np.float32)
        for first in range(0, len(vectors), USERS_AT_ONCE):
            users = slice(first, first + USERS_AT_ONCE)
            found = self.vectors(histories.item_of, histories.starts[users], histories.ends[users])
            vectors[users] = found.cpu().numpy()
        return vectors

    def recommend(self, history: Indices, most: int = 10) -> pd.DataFrame:
        """Rows of the table of items, best first, with their `score`."""
        lengths = np.array([len(history)])
        vectors = self.vectors(history, np.array([0]), lengths)
        (best,), (scores,) = self._best(vectors, history, lengths, most)
        is_allowed = scores > -np.inf
        return self.problem.histories.items.take(best[is_allowed]).assign(score=scores[is_allowed])

    def for_all_users(self, user_vectors: np.ndarray, most: int = 10) -> pd.DataFrame:
        histories, blocks = self.problem.histories, []
        height = max(BLOCK_SCORES // len(histories.items), 1)
        for first in range(0, len(user_vectors), height):
            users = slice(first, first + height)
            vectors, lengths = torch.from_numpy(user_vectors[users]), histories.lengths[users]
            seen = histories.item_of[ranges(histories.starts[users], lengths)]
            blocks.append(self._best(vectors.to(self.device), seen, lengths, most))
        best, scores = (np.concatenate(part) for part in zip(*blocks, strict=True))
        table = histories.items.take(best.ravel())[["id", "name"]].rename(columns={"id": "item"})
        table.insert(0, "user", histories.users["id"].array.repeat(best.shape[1]))
        table.insert(1, "rank", np.tile(np.arange(best.shape[1]) + 1, len(best)))
        table["score"] = scores.ravel()
        return table[table["score"] > -np.inf].reset_index(drop=True)

    def attention_changes(self) -> float | None:
        """The share of some users' first recommendations that change when attention is even."""
        blocks = [block for block in self.model.blocks if isinstance(block, Block)]
        histories = self.problem.histories
        users = sampled_rows(len(histories.users), SAMPLED_USERS)

        def first_guesses(some: Indices) -> np.ndarray:
            starts, lengths = histories.starts[some], histories.lengths[some]
            vectors = self.vectors(histories.item_of, starts, starts + lengths)
            return self._best(vectors, histories.item_of[ranges(starts, lengths)], lengths, 1)[0]

        parts = np.array_split(users, -(-len(users) // USERS_AT_ONCE))
        queries = [weight for block in blocks for weight in block.attention.query_weights()]
        if not queries:
            return None
        return changed_without(queries, lambda: np.vstack(list(map(first_guesses, parts))))

    def _best(
        self, vectors: Tensor, seen: Indices, lengths: Indices, most: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each history's best items and their scores. `seen` joins histories of these lengths."""
        scores = self.scores(vectors)
        self.problem.exclude_seen(scores, np.repeat(np.arange(len(lengths)), lengths), seen)
        best = torch.from_numpy(scores).topk(min(most, scores.shape[1]))
        return best.indices.numpy(), best.values.numpy()
