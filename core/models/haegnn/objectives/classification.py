"""What HAEGNN learns with labels: to tell classes apart."""

from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from scipy import sparse
from scipy.special import expit, softmax
from torch import Tensor

from ....analysis.intervals import compare, row_hashes, tally_table
from ....analysis.results import ALONE, MODEL
from ....data.networks.similarity.semsim import Similarity
from ....learning.products import as_tensor
from ....learning.trainable import Validation
from ....tasks.classification import baselines, metrics
from ....tasks.classification.baselines import LeaveOneOutVote, Linear
from ....tasks.classification.blend.blend import Blend, Term
from ....tasks.classification.blend.fitting import Weighting
from ....tasks.classification.blend.members import Members
from ....tasks.classification.calibration import Calibration, calibrated_losses, reliability
from ....tasks.classification.predictions import Predictions
from ..network import HAEGNN, Graph
from ..problem import GraphProblem
from .report import NO_SCORES, Report


class Classification:
    metric = "macro_f1"

    def __init__(self, problem: GraphProblem, device: torch.device) -> None:
        self.problem = problem
        self.labels = problem.labels
        self.split = problem.split
        self.outputs = len(self.labels.classes)
        self.is_multilabel = self.labels.is_multilabel
        self.nodes = {
            p: torch.from_numpy(self.split[p]).to(device) for p in ("train", "validation")
        }
        self.truth = {p: as_tensor(self.labels.truth[self.split[p]], device) for p in self.nodes}
        sizes = self.truth["train"].sum(dim=0).clamp(min=1)
        # With several labels, a label's holders weigh as much as all the other nodes.
        others = (
            (len(self.truth["train"]) - sizes).clamp(min=1) if self.is_multilabel else sizes.mean()
        )
        self.class_weights = others / sizes if problem.settings.balance else None
        self.weighting: Weighting | None = None  # of the blend, once a report has fitted it

    def loss(self, model: HAEGNN, graph: Graph, rng: np.random.Generator) -> Tensor:
        return self._loss(model(graph, self.nodes["train"]), "train")

    def validate(self, model: HAEGNN, graph: Graph) -> Validation:
        logits = model(graph, self.nodes["validation"])
        probabilities = self._probabilities(logits.cpu().numpy())
        predicted = metrics.predict_classes(probabilities, self._threshold(probabilities))
        score = metrics.f1_scores(self._truth_of("validation"), predicted)["macro_f1"]
        return Validation(score, tie_break=-float(self._loss(logits, "validation")))

    def baselines(self) -> dict[str, float]:
        return {
            name: self._scores(one, "validation")["macro_f1"]
            for name, one in self._baseline_predictions.items()
        }

    @cached_property
    def leave_one_out_votes(self) -> list[LeaveOneOutVote]:
        train = self.split["train"]
        similarities = self.problem.similarities
        return [baselines.leave_one_out_vote(one, self.labels, train) for one in similarities]

    @property
    def votes(self) -> list[float | None]:
        return [vote.score for vote in self.leave_one_out_votes]

    def validation_tally(self, model: HAEGNN, graph: Graph) -> np.ndarray:
        return self.on_validation(model, graph)[0]

    def on_validation(self, model: HAEGNN, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        """The tally, and each node's loss."""
        logits = model(graph, self.nodes["validation"]).cpu().numpy()
        truth = self._truth_of("validation")
        predicted = metrics.decide(logits, truth, self.is_multilabel)
        return metrics.tally(truth, predicted), calibrated_losses(logits, truth, self.is_multilabel)

    def report(self, model: HAEGNN, graph: Graph, embeddings: np.ndarray) -> Report:
        logits = self._logits(model, graph)
        blend = None
        adds = list[dict[str, Any]]()
        alone = self._predictions(logits).predicted
        validation = self.split["validation"]
        test = self.split["test"]
        if self.problem.settings.blend:
            simple_methods: list[Term] = [
                ("features", self._best_regression[0]),
                ("vote", self._best_voting.text),
            ]
            self.weighting, adds = self.members.weigh(logits, validation, test, simple_methods)
            blend = self.members.blend(self.weighting)
        scores = self._blended(logits, graph, blend)
        validated = scores[validation]
        calibration = Calibration.fit(validated, self._truth_of("validation"), self.is_multilabel)
        predict = partial(self.predict, model, blend=blend, calibration=calibration)
        predictions = self._predictions(scores, calibration)
        predicted = predictions.predicted
        baseline_predictions = self._baseline_predictions
        truth = self._truth_of("test")
        summary: dict[str, Any] = {
            "threshold": self._threshold(self._probabilities(validated)),
            "validation": self._model_scores(predicted, embeddings, "validation"),
            "test": self._model_scores(predicted, embeddings, "test"),
            "alone": self._scores(alone, "test"),
            "blend": adds,
            "baselines": {
                name: NO_SCORES | self._scores(one, "test")
                for name, one in baseline_predictions.items()
            },
        }
        summary["without_evidence"] = self._without_evidence(predicted)
        methods = {MODEL: predicted} | ({ALONE: alone} if blend else {})
        methods |= baseline_predictions
        tallies = {name: metrics.tally(truth, one[test]) for name, one in methods.items()}
        by_node = self.problem.by_node(predictions.names, predictions.confidence)
        sure = test[self.problem.has_evidence[test]]
        questions = by_node.take(test)[["id", "label"]].assign(of=str(self.labels.classes))
        tables = {
            "predictions": by_node,
            "tally": tally_table(row_hashes(questions), tallies[MODEL]),
            "calibration": calibration.as_table(),
            "reliability": reliability(
                predictions.confidence[sure], self.labels.truth[sure, predictions.top[sure]]
            ),
            **self._by_class(truth, predicted[test]),
        }
        summary |= compare(tallies, metrics.macro_f1)
        arrays = {}
        if blend:
            tables["blend"] = blend.as_table()
            arrays["linear"] = blend.as_array()
        return Report(summary, tables, predictions, predict, arrays)

    @cached_property
    def members(self) -> Members:
        problem = self.problem
        train = self.split["train"]
        return Members(
            problem.features, problem.similarities, self.labels, train, self._regressions
        )

    def predict(
        self,
        model: HAEGNN,
        graph: Graph,
        blend: Blend | None = None,
        calibration: Calibration | None = None,
    ) -> Predictions:
        scores = self._blended(self._logits(model, graph), graph, blend)
        return self._predictions(scores, calibration)

    def _predictions(
        self, scores: np.ndarray, calibration: Calibration | None = None
    ) -> Predictions:
        raw = self._probabilities(scores)
        nodes = self.split["validation"]
        predicted = metrics.predict_classes(raw, self._threshold(raw[nodes]))
        return Predictions(
            classes=self.labels.classes,
            confidences=calibration.probabilities(scores) if calibration else raw,
            predicted=predicted,
            top=scores.argmax(axis=1),
            validation_score=self._scores(predicted, "validation")["macro_f1"],
            class_f1=metrics.f1_by_class(self._truth_of("validation"), predicted[nodes]),
        )

    def _logits(self, model: HAEGNN, graph: Graph) -> np.ndarray:
        return np.asarray(model(graph).cpu().numpy())

    def _blended(self, logits: np.ndarray, graph: Graph, blend: Blend | None) -> np.ndarray:
        similarities = [self.problem.similarities[place] for place in graph.kept] if blend else []
        return blend.scores(logits, self.problem.features, similarities) if blend else logits

    def _model_scores(
        self, predicted: np.ndarray, embeddings: np.ndarray, part: str
    ) -> dict[str, Any]:
        scores = NO_SCORES | self._scores(predicted, part)
        if self.is_multilabel:
            return scores
        nodes = self.split[part]
        return scores | metrics.clustering_scores(embeddings[nodes], self._truth_of(part))

    def _without_evidence(self, predicted: np.ndarray) -> dict[str, Any] | None:
        test = self.split["test"]
        rest = test[self.problem.has_evidence[test]]
        if len(rest) == len(test):
            return None
        scores = metrics.f1_scores(self.labels.truth[rest], predicted[rest])
        return {"tested": len(test) - len(rest), "test_of_the_rest": scores}

    def _by_class(self, truth: np.ndarray, predicted: np.ndarray) -> dict[str, pd.DataFrame]:
        classes = self.labels.classes
        true_positives = (truth & predicted).sum(axis=0)
        scores = {
            "class": classes,
            "tested": truth.sum(axis=0),
            "precision": true_positives / np.maximum(predicted.sum(axis=0), 1),
            "recall": true_positives / np.maximum(truth.sum(axis=0), 1),
            "f1": metrics.f1_by_class(truth, predicted),
        }
        rows, columns = (sparse.csr_array(one).astype(np.int64) for one in (truth, predicted))
        confusion = pd.DataFrame((rows.T @ columns).toarray(), columns=classes)
        return {"classes": pd.DataFrame(scores), "confusion": confusion}

    @cached_property
    def _regressions(self) -> dict[str, Linear]:
        return baselines.logistic_regressions(
            self.problem.features, self.labels, self.split["train"]
        )

    @cached_property
    def _best_regression(self) -> tuple[str, np.ndarray]:
        features = self.problem.features
        nodes = self.split["validation"]
        return baselines.best_on_validation(self._regressions, features, self.labels, nodes)

    @property
    def _best_voting(self) -> Similarity:
        return self.problem.similarities[int(np.argmax(np.array(self.votes)))]

    @cached_property
    def _baseline_predictions(self) -> dict[str, np.ndarray]:
        train = self.split["train"]
        return {
            "largest_class": baselines.largest_class(self.labels, train),
            "logistic_regression": self._best_regression[1],
            "vote": baselines.vote(self._best_voting, self.labels, train),
        }

    def _loss(self, logits: Tensor, part: str) -> Tensor:
        if self.is_multilabel:
            # Summed over the classes, or the weight penalty would outweigh it where they are many.
            truth = self.truth[part]
            weights = self.class_weights
            return (
                F.binary_cross_entropy_with_logits(logits, truth, pos_weight=weights) * self.outputs
            )
        return F.cross_entropy(logits, self.truth[part], self.class_weights)

    def _probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(expit(logits) if self.is_multilabel else softmax(logits, axis=1))

    def _threshold(self, validation_probabilities: np.ndarray) -> float | None:
        if not self.is_multilabel:
            return None
        return metrics.best_threshold(validation_probabilities, self._truth_of("validation"))

    def _scores(self, predicted: np.ndarray, part: str) -> dict[str, float]:
        return metrics.f1_scores(self._truth_of(part), predicted[self.split[part]])

    def _truth_of(self, part: str) -> np.ndarray:
        return np.asarray(self.labels.truth[self.split[part]])
