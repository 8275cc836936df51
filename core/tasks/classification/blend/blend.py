"""score = w · model + a linear model of the node's features + the neighbours' weighted votes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from ....analysis.results import Signal
from ....data.networks.labels import Labels
from ....data.networks.similarity.semsim import Similarity
from ..baselines import Linear, vote_weights

Term = tuple[Signal, str]  # the second part is a vote's structure, or a linear model's name
BALLOTS: tuple[Signal, ...] = ("vote", "guesses")
MODEL_TERM: Term = ("model", "score")
TAUGHT = "taught by the model, source"
# Blank ballots that every node gets, so that one faint neighbour is not a unanimous vote.
BLANK_KNOWN = 0.3
BLANK_GUESSED = 0.5


def needs_the_model(term: Term) -> bool:
    signal, name = term
    return signal in ("model", "guesses") or (signal == "features" and name.startswith(TAUGHT))


@dataclass(frozen=True)
class Vote:
    """Node i gets `scale`_i times the sum of S(i,j) `ballots`_j over the other nodes j."""

    term: Term
    similarity: Similarity
    ballots: np.ndarray  # (nodes, classes)
    blank: float

    @cached_property
    def scale(self) -> np.ndarray:
        cast = self.ballots.sum(axis=1, keepdims=True)
        return np.asarray(1 / (self._from_others(cast).clip(0) + self.blank))

    def shares(self, silent: Sequence[int] = ()) -> np.ndarray:
        """The ballots of the `silent` nodes count as blank."""
        ballots = self.ballots.copy()
        ballots[list(silent)] = 0
        shares = self._from_others(ballots)
        shares *= self.scale
        return shares

    def shares_of(self, node: int) -> np.ndarray:
        """One row of `shares`, without the others' cost."""
        (received,) = self.similarity.rows(np.array([node])) @ self.ballots
        return np.asarray(received * self.scale[node])

    def _from_others(self, values: np.ndarray) -> np.ndarray:
        received = self.similarity.operator @ values
        received -= values
        received[~self.similarity.connected] = 0
        return received


def votes_among(
    similarities: Sequence[Similarity], logits: np.ndarray, labels: Labels, voters: np.ndarray
) -> Iterator[Vote]:
    """Two votes for each structure: the voters' labels, and those plus the model's guesses."""
    truth = labels.truth[voters]
    known = vote_weights(labels, voters)
    guessed = softmax(logits, axis=1).astype(np.float32, copy=False)
    guessed[voters] = truth
    ballots = (known, BLANK_KNOWN / truth.sum(axis=0).mean()), (guessed, BLANK_GUESSED)
    for signal, ballot in zip(BALLOTS, ballots, strict=True):
        yield from (Vote((signal, one.text), one, *ballot) for one in similarities)


@dataclass(frozen=True)
class Blend:
    weights: dict[Term, float]
    linear: Linear  # the weighted sum of the linear models, with the blend's constants
    labels: Labels
    voters: np.ndarray  # the nodes whose labels are known to it

    @property
    def model_weight(self) -> float:
        return self.weights[MODEL_TERM]

    def votes(self, logits: np.ndarray, similarities: Sequence[Similarity]) -> Iterator[Vote]:
        every = votes_among(similarities, logits, self.labels, self.voters)
        return (vote for vote in every if self.weights[vote.term])

    def scores(
        self,
        logits: np.ndarray,
        features: sparse.csr_array,
        similarities: Sequence[Similarity],
        blank: Sequence[int] = (),
    ) -> np.ndarray:
        """`blank` nodes have no features, and cast no vote."""
        scores = self.linear.scores(features)
        scores[list(blank)] = self.linear.constants
        scores += self.model_weight * logits
        for vote in self.votes(logits, similarities):
            scores += self.weights[vote.term] * vote.shares(blank)
        return scores

    def as_table(self) -> pd.DataFrame:
        rows = [(*term, weight) for term, weight in self.weights.items()]
        return pd.DataFrame(rows, columns=["signal", "term", "weight"])

    def as_array(self) -> np.ndarray:
        return np.vstack([self.linear.weights, self.linear.constants])

    @classmethod
    def stored(
        cls, table: pd.DataFrame, array: np.ndarray, labels: Labels, voters: np.ndarray
    ) -> Self:
        weights = {(signal, term): weight for signal, term, weight in table.itertuples(False)}
        return cls(weights, Linear(array[:-1], array[-1]), labels, voters)
