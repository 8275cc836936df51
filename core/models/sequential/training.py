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
from ...learning.stages import part, stage
from ...learning.trainable import Outcome, Validation
from ...tasks.next_item.blend.fitting import fit_blend
from ...tasks.next_item.blend.judging import what_each_adds
from ...tasks.next_item.blend.reranking import scorer_with, with_interactions
from ...tasks.next_item.evaluation import validate_baselines
from ...tasks.next_item.lists.evaluation import with_lists
from ...tasks.next_item.lists.fitting import fit_lists
from ...tasks.next_item.problem import CUTOFF, shuffled_within_baskets
from ...tasks.next_item.ranking.ranks import rank
from ...tasks.next_item.scorers import Scorer
from ...tasks.next_item.task import NEXT_ITEM
from . import losses
from .batches import packed, training_windows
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
        histories = self.problem.histories
        order = shuffled_within_baskets(histories, rng)
        items = histories.item_of[order]
        kinds = None if histories.kind_of is None else histories.kind_of[order]
        is_target = None if self.problem.is_target is None else self.problem.is_target[order]
        for events, lengths in training_windows(self.problem, rng, is_target):
            read = Sequences(items[events], lengths)
            scored = None
            if kinds is not None and is_target is not None:
                read = replace(read, kinds=kinds[events], goal=histories.goal)
                scored = np.flatnonzero(is_target[events + 1])
                events = events[scored]
            with precision(self.device, self.settings.mixed_precision):
                loss = self._loss(read, scored, events, items[events + 1], rng)
            yield loss

    def _loss(
        self,
        read: Sequences,
        scored: Indices | None,
        events: Indices,
        targets: Indices,
        rng: np.random.Generator,
    ) -> Tensor:
        """`scored` are the tokens that have a target, if not all do, and `events` their events."""
        loss = self.settings.loss
        batch = packed(read, self.device)

        def vectors(targets: Tensor, negatives: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            """The outputs, and the embeddings of the targets and of the negatives."""
            outputs, found = self.module.outputs_and_embeddings(
                batch, torch.cat([targets, negatives])
            )
            if scored is not None:
                outputs = outputs.index_select(0, *on_device(self.device, scored))
            of_targets, of_negatives = found.split([len(targets), len(negatives)])
            return outputs, of_targets, of_negatives

        if loss in ("bce", "bpr"):
            wanted = on_device(self.device, targets, self.sampler.unseen(events, rng))
            of_pairs = losses.pairwise_ranking if loss == "bpr" else losses.binary_cross_entropy
            return of_pairs(*vectors(*wanted))
        moved, sample = self.sampler.shared(read, targets, rng, scored)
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
        model = alone.products.remembering(len(problem.histories.users))
        scorers: dict[str, Scorer] = {MODEL: model}
        summary: dict[str, Any] = {}
        tables = {}
        blend = None
        if self.settings.blend:
            with stage("blend"):
                blend, validation = fit_blend(model, problem)
            with stage("interactions"):
                blend = with_interactions(model, blend, problem)
            answering = replace(alone, blend=blend)
            scorers = {MODEL: scorer_with(model, blend, problem), ALONE: model}
            with stage("signals"):
                summary["blend"] = what_each_adds(model, blend, validation, problem)
            tables = blend.as_tables()
        if problem.histories.features:
            scorers[WITHOUT_FEATURES] = replace(alone, with_features=False).of_cases
        evaluation = NEXT_ITEM.evaluate(problem, scorers).extended(summary, tables)
        with stage("lists"):
            with part(0, 2):
                lists = fit_lists(model, blend, problem)
            with part(1, 2):
                evaluation = with_lists(evaluation, model, blend, lists, problem)
        evaluation = evaluation.extended(self.findings(answering))
        return Outcome(*evaluation, self.embeddings(), self.answering_arrays(self))

    def findings(self, answering: SequenceScorer) -> dict[str, Any]:
        """What a model adds to the results."""
        return {}

    def on_everything(self) -> "SequenceTraining":
        return type(self)(self.network, self.problem.on_everything(), self.device)

    def answering_arrays(self, tested: "SequenceTraining") -> dict[str, np.ndarray]:
        return {"users": self.scorer.user_vectors(Sequences.whole(self.problem.histories))}
