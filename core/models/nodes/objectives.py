"""What is learned: with labels to tell classes apart, without to tell neighbours from others."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...analysis.evaluation import Evaluation
from ...analysis.results import ALONE, MODEL
from ...learning.products import as_tensor
from ...learning.stages import stage
from ...learning.trainable import Validation
from ...tasks.classification import metrics
from ...tasks.classification.blend.blend import Blend
from ...tasks.classification.blend.fitting import Weighting
from ...tasks.classification.blend.members import Members
from ...tasks.classification.calibration import Calibration, calibrated_losses
from ...tasks.classification.evaluation import Baselines, Scorer
from ...tasks.classification.predictions import Predictions, classify, probabilities, threshold
from ...tasks.classification.task import CLASSIFICATION
from ...tasks.embedding.evaluation import cosine_margins, margins, validate_baselines, wins
from ...tasks.embedding.groups import Groups
from ...tasks.embedding.pairs import PairSampler
from ...tasks.embedding.task import EMBEDDING
from .graph import Graph
from .network import NodeNetwork
from .problem import GraphProblem

TEMPERATURE = 0.2


@dataclass(frozen=True)
class Report:
    """What testing a trained model gives."""

    evaluation: Evaluation
    # The answers on any graph, in the classes or groups of the evaluation's tables.
    predict: Callable[[Graph], Predictions]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)


class Classification:
    metric = CLASSIFICATION.metric

    def __init__(self, problem: GraphProblem, device: torch.device) -> None:
        self.problem = problem
        self.outputs = len(problem.labels.classes)
        self.is_multilabel = problem.labels.is_multilabel
        self.nodes = {}
        self.truth = {}
        for part in ("train", "validation"):
            nodes = problem.split[part]
            places = problem.known_at(part).searchsorted(nodes)  # in the graph of its period
            self.nodes[part] = torch.from_numpy(places).to(device)
            self.truth[part] = as_tensor(problem.labels.truth[nodes], device)
        self.class_weights = self._balanced_weights() if problem.settings.balance else None
        self.simple_methods = Baselines(problem)
        self.weighting: Weighting | None = None  # of the blend, once a report has fitted it

    def loss(self, model: NodeNetwork, graph: Graph, rng: np.random.Generator) -> Tensor:
        return self._loss(model(graph, self.nodes["train"]), "train")

    def validate(self, model: NodeNetwork, graph: Graph) -> Validation:
        logits = model(graph, self.nodes["validation"])
        found = probabilities(self.problem, logits.cpu().numpy())
        predicted = metrics.predict_classes(found, threshold(self.problem, found))
        score = metrics.f1_scores(self._validation_truth, predicted)[self.metric]
        return Validation(score, tie_break=-float(self._loss(logits, "validation")))

    def baselines(self) -> dict[str, float]:
        return self.simple_methods.validate()

    def lacks_near_hints(self) -> bool:
        with stage("baselines"):
            return not self.simple_methods.beat_chance

    @property
    def votes(self) -> list[float | None]:
        """The Macro-F1 of each structure's vote."""
        return [vote.score for vote in self.simple_methods.votes]

    def on_validation(self, model: NodeNetwork, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        """The validation nodes' tally, and the loss of each."""
        logits = model(graph, self.nodes["validation"]).cpu().numpy()
        truth = self._validation_truth
        predicted = metrics.decide(logits, truth, self.is_multilabel)
        return metrics.tally(truth, predicted), calibrated_losses(logits, truth, self.is_multilabel)

    def report(self, model: NodeNetwork, graph: Graph, embeddings: np.ndarray) -> Report:
        logits = model(graph).cpu().numpy()
        blend = None
        adds: list[dict[str, Any]] = []
        if self.problem.settings.blend:
            with stage("blend"):
                members = Members(self.simple_methods, logits)
                self.weighting, adds = members.weigh()
                blend = members.blend(self.weighting)
        scorers = {MODEL: Scorer(self._blended(logits, graph, blend), embeddings)}
        if blend:
            scorers[ALONE] = Scorer(logits)
        evaluation = CLASSIFICATION.evaluate(self.problem, scorers | self.simple_methods.scorers)
        evaluation = evaluation.extended(
            {"blend": adds, "split": self.problem.kind_of_split.model_dump()}
        )
        calibration = Calibration.from_table(evaluation.tables["calibration"])
        predict = partial(self.predict, model, blend=blend, calibration=calibration)
        if not blend:
            return Report(evaluation, predict)
        evaluation = evaluation.extended(tables={"blend": blend.as_table()})
        return Report(evaluation, predict, {"linear": blend.as_array()})

    def predict(
        self,
        model: NodeNetwork,
        graph: Graph,
        blend: Blend | None = None,
        calibration: Calibration | None = None,
    ) -> Predictions:
        scores = self._blended(model(graph).cpu().numpy(), graph, blend)
        return classify(self.problem, scores, calibration)

    def _blended(self, logits: np.ndarray, graph: Graph, blend: Blend | None) -> np.ndarray:
        if not blend:
            return logits
        similarities = [self.problem.similarities[place] for place in graph.kept]
        return blend.scores(logits, self.problem.features, similarities)

    def _balanced_weights(self) -> Tensor:
        truth = self.truth["train"]
        sizes = truth.sum(dim=0).clamp(min=1)
        if self.is_multilabel:
            # A label's holders weigh as much as all the other nodes.
            return (len(truth) - sizes).clamp(min=1) / sizes
        return sizes.mean() / sizes

    def _loss(self, logits: Tensor, part: str) -> Tensor:
        truth = self.truth[part]
        if not self.is_multilabel:
            return F.cross_entropy(logits, truth, self.class_weights)
        mean = F.binary_cross_entropy_with_logits(logits, truth, pos_weight=self.class_weights)
        # Summed over the classes, or the weight penalty would outweigh it where they are many.
        return mean * self.outputs

    @property
    def _validation_truth(self) -> np.ndarray:
        return np.asarray(self.problem.labels.truth[self.problem.split["validation"]])


class NeighbourRanking:
    metric = EMBEDDING.metric

    def __init__(self, problem: GraphProblem, device: torch.device) -> None:
        self.problem = problem
        self.device = device
        self.outputs = problem.settings.dim
        self.sampler = PairSampler(problem.similarities)
        self.votes: list[float | None] = [None] * len(problem.similarities)

    def loss(self, model: NodeNetwork, graph: Graph, rng: np.random.Generator) -> Tensor:
        rows = self.sampler.draw(rng)
        losses = F.softplus(-cosine_margins(model(graph), rows) / TEMPERATURE)
        return losses.sum() / max(len(rows), 1)

    def validate(self, model: NodeNetwork, graph: Graph) -> Validation:
        return self._validate(model.layer_outputs(graph)[-1])

    def baselines(self) -> dict[str, float]:
        return validate_baselines(self.problem)

    def lacks_near_hints(self) -> bool:
        return False

    def report(self, model: NodeNetwork, graph: Graph, embeddings: np.ndarray) -> Report:
        scorers = {MODEL: torch.from_numpy(embeddings).to(self.device)}
        evaluation = EMBEDDING.evaluate(self.problem, scorers)
        groups = Groups.from_tables(evaluation.tables)
        return Report(evaluation, partial(self.predict, model, groups))

    def predict(self, model: NodeNetwork, groups: Groups, graph: Graph) -> Predictions:
        embeddings = model.layer_outputs(graph)[-1]
        return groups.assign(embeddings, self._validate(embeddings).score)

    def _validate(self, embeddings: Tensor) -> Validation:
        found = margins(embeddings, self.problem.split["validation"])
        return Validation(float(wins(found).mean()), tie_break=float(found.mean()))
