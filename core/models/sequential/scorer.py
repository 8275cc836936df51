"""A run's scores. The test, the screens, the downloads and the commands all get them here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...analysis.results import Signal
from ...data.histories.sequences import History, Indices, Sequences
from ...errors import InputError
from ...learning.cores import on_all_cores
from ...tasks.next_item.blend.blend import Blend, by_signal
from ...tasks.next_item.blend.reranking import scorer_with
from ...tasks.next_item.blend.shortlist import Reranker
from ...tasks.next_item.lists.chances import RIVALS, chances_of
from ...tasks.next_item.lists.kinds import ListKind, keep_to_list, kinds_of
from ...tasks.next_item.lists.lists import Lists
from ...tasks.next_item.problem import Cases
from ...tasks.next_item.ranking.blocks import barred_items
from ...tasks.next_item.ranking.top import Top
from ...tasks.next_item.scorers import Factored, Reranked, add_to, best_columns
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
    lists: Lists | None = None
    kind: ListKind = "next"

    @property
    def products(self) -> Factored:
        """The model alone."""
        sequences = self.problem.sequences
        return Factored(lambda cases: self.vectors(sequences(cases)), self.item_vectors.outputs)

    @property
    def of_cases(self) -> Factored | Reranked:
        return scorer_with(self.products, self.blend, self.problem) if self.blend else self.products

    @cached_property
    def alone(self) -> "SequenceScorer":
        return replace(self, blend=None, lists=None) if self.blend else self

    def of_list(self, kind: ListKind) -> "SequenceScorer":
        """Asked of the ordinary list's scorer."""
        if kind == "again" and not self.problem.allows_repeats:
            what = "This run never recommends what a user has had."
            raise InputError("--again-only", what, 'Train it with repeats = "allow".')
        return self._of_lists.get(kind, self)

    @cached_property
    def _of_lists(self) -> dict[ListKind, "SequenceScorer"]:
        blends = self.lists.blends if self.lists else {}
        others = [kind for kind in kinds_of(self.problem) if kind != self.kind]
        return {
            kind: replace(self, blend=blends.get(kind, self.blend), kind=kind) for kind in others
        }

    @cached_property
    def item_vectors(self) -> ItemVectors:
        """Computed on first use, so a scorer does not follow later changes to the weights."""
        inputs, outputs = self.model.item_vectors(self.with_features)
        return ItemVectors(inputs, outputs[: len(self.problem.histories.items)])

    def vectors(self, sequences: Sequences) -> Tensor:
        """The model's output at each history's last item."""
        if self.device.type == "cpu" and len(sequences) > USERS_AT_ONCE:
            return torch.from_numpy(self.user_vectors(sequences))
        return self._last_outputs(sequences)

    def user_vectors(self, sequences: Sequences) -> np.ndarray:
        # Filled in place: small pieces kept among large freed ones would scatter over gigabytes.
        vectors = np.empty((len(sequences), self.problem.settings.dim), np.float32)

        def fill(first: int) -> None:
            users = slice(first, first + USERS_AT_ONCE)
            vectors[users] = self._last_outputs(sequences[users]).cpu().numpy()

        list(on_all_cores(fill, range(0, len(vectors), USERS_AT_ONCE), self.device))
        return vectors

    def scores(self, sequences: Sequences, vectors: Tensor | None = None) -> np.ndarray:
        """(histories, items)."""
        vectors = self.vectors(sequences) if vectors is None else vectors
        ((_, scores),) = self._blocks(sequences, vectors, len(sequences))
        return scores

    def parts(self, history: History, items: Indices) -> dict[Signal, np.ndarray]:
        """What the blend adds to some items' weighted scores of the model, by signal."""
        if self.blend is None:
            return {}
        parts = self.blend.parts(history, items)
        if self._reranker is None:
            return parts
        sequences = Sequences.of(history)
        vectors = self.vectors(sequences)
        sums = self._summing.scores(sequences, vectors)
        barred = barred_items(sequences, self.problem)
        shortlist = self._reranker.among(sums, barred, sequences, vectors)
        return by_signal([*parts.items(), *self._reranker.parts(shortlist, items).items()])

    def best(
        self,
        sequences: Sequences,
        most: int,
        vectors: Tensor | None = None,
        allowed: np.ndarray | None = None,
    ) -> Top:
        """Each history's best items, and their scores: -inf where there are too few."""
        return self._tops(sequences, vectors, allowed, most, 0)[0]

    def listed(
        self, asked: Cases, most: int, vectors: Tensor, allowed: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `best`, and the items' chances, which are NaN if the run has fitted none."""
        fitted = self.lists.chances.get(self.kind) if self.lists else None
        sequences = self.problem.sequences(asked)
        top, rivals = self._tops(sequences, vectors, allowed, most, RIVALS if fitted else 0)
        if fitted is None:
            return *top, np.full(top.scores.shape, np.nan)
        return *top, chances_of(fitted, self.problem, asked, top.scores, rivals)

    def keep_to_list(self, scores: np.ndarray, sequences: Sequences) -> None:
        keep_to_list(self.kind, scores, sequences, self.problem)

    def recommend(self, history: History, most: int = 10) -> pd.DataFrame:
        """Rows of the table of items, best first, with their `score`."""
        (best,), (scores,) = self.best(Sequences.of(history), most)
        is_allowed = scores > -np.inf
        return self.problem.histories.items.take(best[is_allowed]).assign(score=scores[is_allowed])

    def _last_outputs(self, sequences: Sequences) -> Tensor:
        read = sequences.last(self.problem.settings.max_length)
        return self.model.last_outputs(packed(read, self.device), self.item_vectors)

    def _tops(
        self,
        sequences: Sequences,
        vectors: Tensor | None,
        allowed: np.ndarray | None,
        most: int,
        rivals: int,
    ) -> tuple[Top, np.ndarray]:
        """The best of the allowed items, and so many `rivals`: the best scores of all items."""
        vectors = self.vectors(sequences) if vectors is None else vectors
        mask = None if allowed is None else np.where(allowed, np.float32(0), -np.inf)
        height = max(BLOCK_SCORES // len(self.problem.histories.items), 1)
        found = []
        for rows, scores in self._blocks(sequences, vectors, height):
            self.keep_to_list(scores, sequences[rows])
            if mask is None:
                items, best = best_columns(scores, max(most, rivals))
                found.append((items[:, :most], best[:, :most], best[:, :rivals]))
            else:
                unfiltered = best_columns(scores, rivals)[1] if rivals else scores[:, :0]
                scores += mask
                found.append((*best_columns(scores, most), unfiltered))
        items, best, unfiltered = (np.concatenate(part) for part in zip(*found, strict=True))
        return Top(items, best), unfiltered

    def _blocks(
        self, sequences: Sequences, vectors: Tensor, height: int
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """The scores of `height` histories at a time. Each block overwrites the one before."""
        items = self._scoring_vectors
        room = vectors.new_empty((min(height, len(sequences)), len(items)))
        for first in range(0, len(sequences), height):
            rows = slice(first, first + height)
            some = self._extended(vectors[rows])
            scores = torch.mm(some, items.T, out=room[: len(some)]).cpu().numpy()
            if self.blend:
                self._add_signals(self.blend, scores, sequences[rows], vectors[rows])
            yield rows, scores

    def _add_signals(
        self, blend: Blend, scores: np.ndarray, sequences: Sequences, vectors: Tensor
    ) -> None:
        counted = blend.counted(sequences)
        for added in blend.personal(sequences, counted):
            add_to(scores, added)
        blend.add_dense(scores, sequences)
        if self._reranker:
            barred = barred_items(sequences, self.problem)
            shortlist = self._reranker.among(scores, barred, sequences, vectors, counted)
            self._reranker.add_gains(scores, shortlist)

    @cached_property
    def _reranker(self) -> Reranker | None:
        if self.blend is None or self.blend.interactions is None:
            return None
        return Reranker(self.blend, self.item_vectors.outputs)

    @cached_property
    def _summing(self) -> "SequenceScorer":
        """With the blend's weighted sum alone."""
        assert self.blend is not None
        return replace(self, blend=replace(self.blend, interactions=None))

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
