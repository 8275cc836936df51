"""A trained model on the CPU, with the layers' outputs that its run has stored."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...data.networks.labels import Labels
from ...learning.cores import CPU
from ...learning.trained import Trained
from ...tasks.classification.blend.blend import Blend, Vote
from ...tasks.classification.calibration import Calibration
from ...tasks.classification.metrics import predict_classes
from ...tasks.classification.results import ClassificationResults
from .graph import Graph
from .neighbourhoods import Neighbourhoods
from .problem import GraphProblem


class Inference:
    """Runs the model on the projected features X W, so that every layer reads dense vectors."""

    def __init__(self, problem: GraphProblem, trained: Trained) -> None:
        self.problem = problem
        self.array = cache(trained.array)
        weights = trained.weights
        self.trained = trained
        self.tables = dict(trained.tables())
        settings = problem.settings
        self.projection = weights["layers.0.weight"].numpy()
        self.model = settings.network(len(self.projection), len(weights["classifier.bias"]))
        self.model.eval().requires_grad_(False)
        self.model.load_state_dict(weights)
        self.model.get_parameter("layers.0.weight").data = torch.eye(settings.dim)
        results = trained.results
        self.threshold = results.threshold if isinstance(results, ClassificationResults) else None

    @cached_property
    def neighbours(self) -> Neighbourhoods:
        return Neighbourhoods.stored(self.array, self.problem.settings)

    @cached_property
    def graph(self) -> Graph:
        """The graph without its attention lists, which only a whole forward pass needs."""
        return Graph.of(self.input(0), self.problem.similarities, [], CPU)

    @cached_property
    def readout(self) -> tuple[np.ndarray, np.ndarray]:
        """Each class's vector and constant; without labels, each group's centre and 0."""
        if self.problem.task == "classification":
            return self.model.classifier.weight.numpy(), self.model.classifier.bias.numpy()
        if "centres" in self.tables:
            centres = self.tables["centres"].to_numpy()
        else:  # the first runs stored none, but k-means puts a centre at its members' mean
            groups = self.tables["predictions"]["prediction"]
            unit = _unit(self.embeddings)
            classes = self.problem.classes(self.tables)
            centres = _unit(np.stack([unit[groups == name].sum(axis=0) for name in classes]))
        return centres, np.zeros(len(centres))

    @property
    def embeddings(self) -> np.ndarray:
        return self.array("embeddings")

    def output(self, layer: int) -> Tensor:
        is_last = layer == len(self.model.layers) - 1
        return torch.from_numpy(self.embeddings if is_last else self.array(f"layer-{layer}"))

    def input(self, layer: int) -> Tensor:
        return self.output(layer - 1) if layer else self._projected_features

    def lengths(self, embeddings: np.ndarray) -> np.ndarray:
        """What a score is divided by: without labels, a score is a cosine."""
        if self.problem.task == "classification":
            return np.ones((len(embeddings), 1))
        return np.asarray(np.linalg.norm(embeddings, axis=1, keepdims=True).clip(min=1e-12))

    @cached_property
    def blend(self) -> Blend | None:
        if not self.trained.results.blend:
            return None
        problem = self.problem
        return Blend.stored(
            self.tables["blend"], self.array("linear"), problem.labels, problem.split["train"]
        )

    @cached_property
    def scores(self) -> np.ndarray:
        """(nodes, classes): the scores behind the run's answers, with its blend if it has one."""
        return self.scores_from(self.embeddings)

    @cached_property
    def calibration(self) -> Calibration:
        """Only for a run with labels. The first runs were not calibrated."""
        if "calibration" in self.tables:
            return Calibration.from_table(self.tables["calibration"])
        return Calibration.none(self.scores.shape[1], self.threshold is not None)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self.calibration.probabilities(self.scores)

    def predictions(self) -> pd.DataFrame:
        """The table of predictions, with the columns that a test stores."""
        predicted = self.decide(self.scores)
        top = self.scores.argmax(axis=1)
        names = Labels(self.problem.classes(self.tables), predicted).names_of(predicted)
        likely = self.probabilities if self.problem.task == "classification" else self.scores
        return self.problem.by_node(names, likely[np.arange(len(top)), top])

    @cached_property
    def votes(self) -> list[Vote]:
        logits = self.own_scores(self.embeddings)
        return list(self.blend.votes(logits, self.problem.similarities)) if self.blend else []

    def scores_from(self, embeddings: np.ndarray, blank: Sequence[int] = ()) -> np.ndarray:
        scores = self.own_scores(embeddings)
        problem = self.problem
        if self.blend is None:
            return scores
        return self.blend.scores(scores, problem.features, problem.similarities, blank)

    @property
    def threshold_score(self) -> float | None:
        """With several labels a node, the logit from which a label is given."""
        return self.threshold and float(np.log(self.threshold / (1 - self.threshold)))

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return predict_classes(scores, self.threshold_score)

    def scores_without(self, blank: list[int]) -> np.ndarray:
        """The scores of a new forward pass in which these nodes have no features and no vote."""
        features = self.input(0).clone()
        features[blank] = 0
        embeddings = self.model.layer_outputs(replace(self._whole_graph, features=features))[-1]
        return self.scores_from(embeddings.numpy(), blank)

    def attention_changes(self) -> float | None:
        model = copy.deepcopy(self.model)  # others may be asking this one meanwhile
        return model.attention_changes(
            lambda: self.decide(
                self.scores_from(model.layer_outputs(self._whole_graph)[-1].numpy())
            )
        )

    def own_scores(self, embeddings: np.ndarray) -> np.ndarray:
        """The model's, without its blend."""
        vectors, constants = self.readout
        return np.asarray(embeddings @ vectors.T / self.lengths(embeddings) + constants)

    @cached_property
    def _whole_graph(self) -> Graph:
        return replace(self.graph, attention=self.neighbours.attention(CPU))

    @cached_property
    def _projected_features(self) -> Tensor:
        return torch.from_numpy(np.asarray(self.problem.features @ self.projection, np.float32))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))
