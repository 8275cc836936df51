"""SASRec as a task for the training loop."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ..analysis.intervals import MODEL, compare, mean_score
from ..learning.task import Outcome, Validation
from . import losses
from .baselines import baseline_scorers
from .batches import Indices, last_windows, pack, shuffled_within_baskets, training_windows
from .dataset import ranges
from .problem import Cases, SequenceProblem
from .ranking import CUTOFF, rank
from .sasrec import SASRec

REDRAWS = 8


class SequenceTask:
    metric = f"ndcg@{CUTOFF}"
    decouples_decay = True

    def __init__(self, problem: SequenceProblem, device: torch.device) -> None:
        self.problem, self.device, self.settings = problem, device, problem.settings
        self.averaging = self.settings.averaging
        self.size = len(problem.histories.items)
        self.validation = problem.cases("validation")
        torch.default_generator.manual_seed(self.settings.seed)
        self.module = SASRec(self.size, self.settings).to(device)

    def losses(self, rng: np.random.Generator) -> Iterator[Tensor]:
        items = shuffled_within_baskets(self.problem, rng)
        for events, lengths in training_windows(self.problem, rng):
            if self.settings.loss == "bce":
                loss, negatives = losses.binary_cross_entropy, self._unseen(events, rng)
            else:
                count = min(self.settings.negatives, self.size)
                loss, negatives = (
                    losses.sampled_softmax,
                    rng.choice(self.size, count, replace=False),
                )
            outputs = self.module(pack(items[events], lengths, self.device))
            right, wrong = (
                torch.from_numpy(a).to(self.device) for a in (items[events + 1], negatives)
            )
            yield loss(outputs, self.module.items, right, wrong)

    def scores(self, cases: Cases) -> np.ndarray:
        items, most = self.problem.histories.item_of, self.settings.max_length
        batch = last_windows(items, cases.starts, cases.ends, most, self.device)
        return self.module.next_item_scores(batch).cpu().numpy()

    def validate(self) -> Validation:
        metrics = rank(self.scores, self.validation, self.problem).metrics()
        return Validation(metrics[self.metric], metrics["mrr"])

    def baselines(self) -> dict[str, float]:
        return {
            name: rank(scorer, self.validation, self.problem).metrics()[self.metric]
            for name, scorer in baseline_scorers(self.problem).items()
        }

    def outcome(self) -> Outcome:
        problem, cases = self.problem, self.problem.cases("test")
        scorers = {MODEL: self.scores} | baseline_scorers(problem)
        ranks = {name: rank(scorer, cases, problem) for name, scorer in scorers.items()}
        # A basket's items rise and fall together, so the bootstrap draws users.
        users = np.unique(cases.users, return_inverse=True)[1]
        tallies = {
            name: np.column_stack([np.bincount(users, found.gains), np.bincount(users)])
            for name, found in ranks.items()
        }
        summary = {
            "validation": rank(self.scores, self.validation, problem).metrics(),
            "test": ranks[MODEL].metrics(),
            "baselines": {name: found.metrics() for name, found in ranks.items() if name != MODEL},
        }
        items = problem.histories.items.iloc[cases.targets]
        predictions = pd.DataFrame(
            {
                "user": problem.histories.users["id"].iloc[cases.users].array,
                "history": cases.ends - cases.starts,
                "next item": items["id"].array,
                "name": items["name"].array,
                "rank": ranks[MODEL].whole,
            }
        )
        embeddings = self.module.items.detach().cpu().numpy()
        return Outcome(
            summary | compare(tallies, mean_score), {"predictions": predictions}, embeddings
        )

    @cached_property
    def _users(self) -> Indices:
        return self.problem.histories.events["user"].to_numpy(np.int64)

    @cached_property
    def _seen(self) -> Indices:
        """Each training event as one sorted number, to look pairs of user and item up."""
        histories = self.problem.histories
        events = ranges(histories.starts, self.problem.train_ends - histories.starts)
        return np.sort(self._users[events] * self.size + histories.item_of[events])

    def _unseen(self, events: Indices, rng: np.random.Generator) -> Indices:
        """A random item for each event that its user has not had, where a few draws find one."""
        negatives, open_rows = np.empty_like(events), np.arange(len(events))
        for _ in range(REDRAWS):
            negatives[open_rows] = rng.integers(self.size, size=len(open_rows))
            keys = self._users[events[open_rows]] * self.size + negatives[open_rows]
            places = np.searchsorted(self._seen, keys).clip(max=len(self._seen) - 1)
            open_rows = open_rows[self._seen[places] == keys]
        return negatives
