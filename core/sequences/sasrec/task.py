"""SASRec as a task for the training loop."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...analysis.intervals import MODEL, compare, mean_score, row_hashes, tally_table
from ...learning.devices import precision
from ...learning.task import Outcome, Validation
from ..evaluation.baselines import baseline_scorers
from ..evaluation.breakdowns import breakdown, not_evaluated
from ..evaluation.problem import CUTOFF, Cases, SequenceProblem
from ..evaluation.ranking import Ranks, rank
from . import losses
from .batches import Indices, last_windows, pack, shuffled_within_baskets, training_windows
from .model import SASRec
from .negatives import NegativeSampler

USERS_AT_ONCE = 256


class SequenceTask:
    metric = f"ndcg@{CUTOFF}"
    decouples_decay = True

    def __init__(self, problem: SequenceProblem, device: torch.device) -> None:
        self.problem, self.device, self.settings = problem, device, problem.settings
        self.averaging = self.settings.averaging
        self.sampler = NegativeSampler(problem, device)
        self.validation = problem.cases("validation")
        torch.default_generator.manual_seed(self.settings.seed)
        self.module = SASRec(len(problem.histories.items), self.settings).to(device)

    def losses(self, rng: np.random.Generator) -> Iterator[Tensor]:
        items = shuffled_within_baskets(self.problem, rng)
        for events, lengths in training_windows(self.problem, rng):
            with precision(self.device, self.settings.mixed_precision):
                loss = self._loss(items, events, lengths, rng)
            yield loss

    def _loss(
        self, items: Indices, events: Indices, lengths: Indices, rng: np.random.Generator
    ) -> Tensor:
        inputs, targets, loss = items[events], items[events + 1], self.settings.loss
        batch = pack(inputs, lengths, self.device)

        def vectors(negative_items: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            """The outputs, and the embeddings of the targets and of the negatives."""
            wanted = torch.cat([torch.from_numpy(targets).to(self.device), negative_items])
            outputs, embeddings = self.module.outputs_and_embeddings(batch, wanted)
            positives, negatives = embeddings.split([len(targets), len(negative_items)])
            return outputs, positives, negatives

        if loss == "bce":
            return losses.binary_cross_entropy(*vectors(self.sampler.unseen(events, rng)))
        sample = self.sampler.shared(inputs, targets, lengths, rng)
        loss_function = losses.generalised_bce if loss == "gbce" else losses.softmax
        return loss_function(*vectors(sample.items), sample)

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

    def embeddings(self) -> np.ndarray:
        return self.module.items.detach().cpu().numpy()

    def outcome(self) -> Outcome:
        problem, cases = self.problem, self.problem.cases("test")
        scorers = {MODEL: self.scores} | baseline_scorers(problem)
        ranks = {name: rank(scorer, cases, problem) for name, scorer in scorers.items()}
        tallies = {name: _tally(found, cases) for name, found in ranks.items()}
        cutoffs = self.settings.cutoffs
        tested = {name: found.metrics(cutoffs) for name, found in ranks.items()}
        left_out = not_evaluated(problem)
        summary = {
            "validation": rank(self.scores, self.validation, problem).metrics(cutoffs),
            "test": tested.pop(MODEL),
            "baselines": tested,
            "seen_items_excluded": not problem.allows_repeats,
            "not_evaluated": len(left_out),
        }
        predictions = self._predictions(cases, ranks[MODEL])
        tables = {
            "tally": tally_table(self._user_hashes(cases, predictions), tallies[MODEL]),
            "predictions": predictions,
            "breakdown": breakdown(problem, cases, ranks),
            "not_evaluated": left_out,
        }
        summary |= compare(tallies, mean_score)
        return Outcome(summary, tables, self.embeddings(), {"users": self._user_vectors()})

    def _predictions(self, cases: Cases, ranks: Ranks) -> pd.DataFrame:
        histories = self.problem.histories
        items = histories.items.iloc[cases.targets]
        return pd.DataFrame(
            {
                "user": histories.users["id"].iloc[cases.users].array,
                "history": cases.ends - cases.starts,
                "next item": items["id"].array,
                "name": items["name"].array,
                "rank": ranks.full,
            }
        )

    def _user_hashes(self, cases: Cases, predictions: pd.DataFrame) -> np.ndarray:
        """For each tested user, a hash of what had to be predicted, and among which items."""
        questions = predictions[["user", "history", "next item"]].assign(
            items=len(self.problem.histories.items), repeats=self.problem.allows_repeats
        )
        _, first_cases = np.unique(cases.users, return_index=True)
        return np.add.reduceat(row_hashes(questions), first_cases)

    def _user_vectors(self) -> np.ndarray:
        """Where each user stands after the whole history, its held-out end included."""
        histories, most = self.problem.histories, self.settings.max_length
        # Filled in place: small pieces kept among large freed ones would scatter over gigabytes.
        vectors = np.empty((len(histories.users), self.settings.dim), np.float32)
        for first in range(0, len(histories.users), USERS_AT_ONCE):
            users = slice(first, first + USERS_AT_ONCE)
            spans = histories.starts[users], histories.ends[users]
            batch = last_windows(histories.item_of, *spans, most, self.device)
            vectors[users] = self.module.last_outputs(batch).cpu().numpy()
        return vectors


def _tally(ranks: Ranks, cases: Cases) -> np.ndarray:
    """Each user's total gain and number of cases: a basket's items rise and fall together."""
    _, users = np.unique(cases.users, return_inverse=True)
    return np.column_stack([np.bincount(users, ranks.gains), np.bincount(users)])
