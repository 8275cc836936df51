"""What a trained SASRec attends to, and what drives its recommendations, with names."""

import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch

from ...learning.trained import Trained
from ..evaluation.problem import SequenceProblem
from .batches import Batch, Indices, pack
from .model import Block
from .scorer import SASRecScorer, make_model

CPU = torch.device("cpu")
TELLING_LENGTH = 20
MOST_TOKENS = 50_000


@dataclass(frozen=True)
class HistoryAttention:
    items: pd.DataFrame  # the window that the model read, oldest first
    weights: np.ndarray  # (blocks, heads, step, earlier item); each step's weights sum to 1

    def of(self, block: int, head: int | None) -> np.ndarray:
        """One head's weights, or the mean of the block's heads."""
        return np.asarray(
            self.weights[block].mean(0) if head is None else self.weights[block, head]
        )


@dataclass(frozen=True)
class ScoreParts:
    margin: float  # an item's score, or its lead over another
    past: pd.DataFrame  # id and name of the items read, and what leaving each out would cost

    @property
    def constant(self) -> float:
        """What no single item accounts for, since the others would stand in for it."""
        return self.margin - float(self.past["contribution"].sum())


class SequenceExplainer:
    def __init__(self, problem: SequenceProblem, trained: Trained) -> None:
        self.problem, self.histories, self.settings = problem, problem.histories, problem.settings
        self.model, self.array = make_model(problem, CPU), trained.array
        self.model.load_state_dict(trained.weights)
        self.model.eval().requires_grad_(False)
        self.scorer = SASRecScorer(self.model, problem, CPU)
        self.results = trained.results

    @cached_property
    def attention_changes(self) -> float | None:
        if (stored := self.results.attention_changes) is not None:
            return stored
        # A copy, since others may be asking this model meanwhile.
        return SASRecScorer(copy.deepcopy(self.model), self.problem, CPU).attention_changes()

    @cached_property
    def telling_user(self) -> int:
        """The first whose history is long enough to show something, and short enough to draw."""
        wanted = min(TELLING_LENGTH, self.settings.max_length)
        return int(np.abs(self.histories.lengths - wanted).argmin())

    def why(self, history: Indices, item: int, against: int | None = None) -> ScoreParts:
        effects = np.nan_to_num(self.effects(history, np.array([item, against or 0])))
        lost = effects[:, 0] - (0 if against is None else effects[:, 1])
        past = self.histories.known_items.take(self.window(history))[["id", "name"]]
        past = past.reset_index(drop=True).assign(contribution=lost)
        return ScoreParts(self.margin(history, item, against), past)

    def margin(self, history: Indices, item: int, against: int | None = None) -> float:
        vectors = self.scorer.vectors(history, np.array([0]), np.array([len(history)]))
        (scores,) = self.scorer.scores(vectors)
        return float(scores[item] - (0 if against is None else scores[against]))

    def first_after(self, read: Indices, history: Indices) -> str:
        """The best item if the model reads a part of a history, all of which counts as seen."""
        ranked = self.recommend(read, len(np.unique(history)) + 1)
        is_allowed = self.problem.allows_repeats | ~ranked.index.isin(history)
        return str(ranked["name"][is_allowed].iloc[0])

    def window(self, history: Indices) -> Indices:
        return history[-self.settings.max_length :].copy()

    def attention(self, history: Indices) -> HistoryAttention:
        window = self.window(history)
        return HistoryAttention(self.histories.known_items.take(window), self.weights(window))

    def weights(self, window: Indices) -> np.ndarray:
        batch = self._batch(window)
        tokens, weights = self.model.embed(batch, self.scorer.item_vectors.inputs[batch.items]), []
        for block in self.model.blocks:
            assert isinstance(block, Block)
            weights.append(block.attention_weights(tokens).numpy())
            tokens = block(tokens, batch)
        return np.array(weights)

    def recommend(self, history: Indices, most: int = 10) -> pd.DataFrame:
        return self.scorer.recommend(history, most)

    def effects(self, history: Indices, items: Indices) -> np.ndarray:
        """(window, items): how far each item's score falls when one past item is left out.

        NaN for a lone item, and for the oldest of a very long window, which would take too long.
        """
        window = self.window(history)
        length, effects = len(window), np.full((len(window), len(items)), np.nan)
        if length > 1:
            tried = np.arange(length)[-max(MOST_TOKENS // length, 1) :]
            shortened = [np.delete(window, place) for place in tried]
            lengths = np.array([length, *[length - 1] * len(tried)])
            batch = pack(np.concatenate([window, *shortened]), lengths, CPU)
            outputs = self.model.last_outputs(batch, self.scorer.item_vectors)
            changes = outputs[:1] - outputs[1:]
            effects[tried] = (changes @ self.scorer.item_vectors.outputs[items].T).numpy()
        return effects

    def with_reasons(self, history: Indices, most: int = 10) -> pd.DataFrame:
        """`recommend`, with the two past items whose absence would lower each score most."""
        found = self.recommend(history, most)
        effects = np.nan_to_num(self.effects(history, found.index.to_numpy(copy=True)).T, nan=-1)
        names = self.histories.known_items["name"].to_numpy()[self.window(history)]
        reasons = [
            [(names[n], float(row[n])) for n in np.argsort(-row)[:2] if row[n] > 0]
            for row in effects
        ]
        return found.assign(reasons=pd.Series(reasons, found.index, dtype=object))

    def answers(self, most: int = 10) -> pd.DataFrame:
        """The next items after each user's whole history."""
        return self.scorer.for_all_users(self.array("users"), most)

    def check(self) -> None:
        """Fails if the stored parts do not fit together."""
        histories = self.histories
        users_fit = len(self.array("users")) == len(histories.users)
        items_fit = len(histories.popularity) == len(histories.items)
        if not (users_fit and items_fit):
            raise ValueError("its results are of other users or items than its data")
        self.recommend(histories.history(len(histories.users) - 1))

    def _batch(self, window: Indices) -> Batch:
        return pack(window, np.array([len(window)]), CPU)
