"""A model of sequences in the training loop."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...analysis.results import ALONE, MODEL, WITHOUT_FEATURES
from ...data.histories.sequences import Indices, Sequences
from ...learning.devices import precision
from ...learning.products import on_device
from ...learning.stages import stage
from ...learning.trainable import Outcome, Validation
from ...tasks.next_item.blend.fitting import blended, fit_blend, what_each_adds
from ...tasks.next_item.evaluation import validate_baselines
from ...tasks.next_item.problem import CUTOFF, shuffled_within_baskets
from ...tasks.next_item.ranking import rank
from ...tasks.next_item.scorers import Scorer
from ...tasks.next_item.task import NEXT_ITEM
from . import losses
from .batches import pack, training_windows
from .negatives import NegativeSampler
from .network import NetworkType, make_network
from .problem import SequenceProblem
from .scorer import SequenceScorer


class SequenceTraining:
    metric = NEXT_ITEM.metric
    decouples_decay = True
    fills_memory = False

    def __init__(
        self, network: NetworkType, problem: SequenceProblem, device: torch.device
    ) -> None:
        self.network = network
        self.problem = problem
        self.device = device
        self.settings = problem.settings
        self.averaging = self.settings.averaging
        self.sampler = NegativeSampler(problem, device)
        self.validation = problem.cases("validation")
        torch.default_generator.manual_seed(self.settings.seed)
        self.module = make_network(network, problem, device)

    @property
    def scorer(self) -> SequenceScorer:
        return SequenceScorer(self.module, self.problem, self.device)

    def losses(self, rng: np.random.Generator) -> Iterator[Tensor]:
        items = shuffled_within_baskets(self.problem, rng)
        for events, lengths in training_windows(self.problem, rng):
            with precision(self.device, self.settings.mixed_precision):
                loss = self._loss(items, events, lengths, rng)
            yield loss

    def _loss(
        self, items: Indices, events: Indices, lengths: Indices, rng: np.random.Generator
    ) -> Tensor:
        inputs = items[events]
        targets = items[events + 1]
        loss = self.settings.loss
        batch = pack(inputs, lengths, self.device)

        def vectors(targets: Tensor, negatives: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            """The outputs, and the embeddings of the targets and of the negatives."""
            outputs, found = self.module.outputs_and_embeddings(
                batch, torch.cat([targets, negatives])
            )
            of_targets, of_negatives = found.split([len(targets), len(negatives)])
            return outputs, of_targets, of_negatives

        if loss in ("bce", "bpr"):
            wanted = on_device(self.device, targets, self.sampler.unseen(events, rng))
            of_pairs = losses.pairwise_ranking if loss == "bpr" else losses.binary_cross_entropy
            return of_pairs(*vectors(*wanted))
        moved, sample = self.sampler.shared(inputs, targets, lengths, rng)
        loss_function = losses.generalised_bce if loss == "gbce" else losses.softmax
        return loss_function(*vectors(moved, sample.items), sample)

    def validate(self) -> Validation:
        metrics = rank(self.scorer.of_cases, self.validation, self.problem, CUTOFF).metrics()
        return Validation(metrics[self.metric], metrics["mrr"])

    def baselines(self) -> dict[str, float]:
        return validate_baselines(self.problem)

    def embeddings(self) -> np.ndarray:
        return self.module.item_vectors().inputs.detach().cpu().numpy()

    def outcome(self) -> Outcome:
        problem = self.problem
        alone = self.scorer
        answering = alone
        model = alone.of_cases
        scorers: dict[str, Scorer] = {MODEL: model}
        summary: dict[str, Any] = {}
        tables = {}
        if self.settings.blend:
            with stage("blend"):
                blend, validation = fit_blend(model, problem)
            answering = replace(alone, blend=blend)
            scorers = {MODEL: blended(model, blend, problem), ALONE: model}
            with stage("signals"):
                summary["blend"] = what_each_adds(model, blend, validation, problem)
            tables["blend"] = blend.as_table()
        if problem.histories.features:
            scorers[WITHOUT_FEATURES] = replace(alone, with_features=False).of_cases
        summary |= self.findings(answering)
        evaluation = NEXT_ITEM.evaluate(problem, scorers).extended(summary, tables)
        return Outcome(*evaluation, self.embeddings(), self.answering_arrays(self))

    def findings(self, answering: SequenceScorer) -> dict[str, Any]:
        """What a model adds to the results."""
        return {}

    def on_everything(self) -> "SequenceTraining":
        return type(self)(self.network, self.problem.on_everything(), self.device)

    def answering_arrays(self, tested: "SequenceTraining") -> dict[str, np.ndarray]:
        return {"users": self.scorer.user_vectors(Sequences.whole(self.problem.histories))}
