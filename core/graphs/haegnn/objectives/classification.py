"""What HAEGNN learns with labels: to tell classes apart."""

from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from scipy.special import expit, softmax
from torch import Tensor

from ....analysis.intervals import compare, row_hashes, tally_table
from ....analysis.results import ALONE, MODEL
from ....learning.products import as_tensor
from ....learning.task import Validation
from ...blend.blend import MODEL_TERM, Blend, Term, votes_among
from ...blend.fitting import Judged, fit_weighting, what_each_adds
from ...evaluation import baselines, metrics
from ...evaluation.baselines import LeaveOneOutVote, Linear
from ...evaluation.predictions import Predictions
from ...similarity.semsim import Similarity
from ..model import HAEGNN, Graph
from ..problem import GraphProblem
from .report import NO_SCORES, Report


class Classification:
    metric = "macro_f1"

    def __init__(self, problem: GraphProblem, device: torch.device) -> None:
        self.problem, self.labels, self.split = problem, problem.labels, problem.split
        self.outputs, self.is_multilabel = len(self.labels.classes), self.labels.is_multilabel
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
        train, similarities = self.split["train"], self.problem.similarities
        return [baselines.leave_one_out_vote(one, self.labels, train) for one in similarities]

    @property
    def votes(self) -> list[float | None]:
        return [vote.score for vote in self.leave_one_out_votes]

    def validation_tally(self, model: HAEGNN, graph: Graph) -> np.ndarray:
        predicted = self.predict(model, graph).predicted[self.split["validation"]]
        return metrics.tally(self._truth_of("validation"), predicted)

    def report(self, model: HAEGNN, graph: Graph, embeddings: np.ndarray) -> Report:
        alone, blend, adds = self.predict(model, graph), None, list[dict[str, Any]]()
        if self.problem.settings.blend:
            blend, adds = self._blend(model(graph).cpu().numpy())
        predictions = self.predict(model, graph, blend) if blend else alone
        predicted, baseline_predictions = predictions.predicted, self._baseline_predictions
        test, truth = self.split["test"], self._truth_of("test")
        summary: dict[str, Any] = {
            "threshold": self._threshold(predictions.confidences[self.split["validation"]]),
            "validation": self._model_scores(predicted, embeddings, "validation"),
            "test": self._model_scores(predicted, embeddings, "test"),
            "alone": self._scores(alone.predicted, "test"),
            "blend": adds,
            "baselines": {
                name: NO_SCORES | self._scores(one, "test")
                for name, one in baseline_predictions.items()
            },
        }
        summary["without_evidence"] = self._without_evidence(predicted)
        methods = {MODEL: predicted} | ({ALONE: alone.predicted} if blend else {})
        methods |= baseline_predictions
        tallies = {name: metrics.tally(truth, one[test]) for name, one in methods.items()}
        by_node = self._by_node(predictions)
        questions = by_node.take(test)[["id", "label"]].assign(of=str(self.labels.classes))
        tables = {
            "predictions": by_node,
            "tally": tally_table(row_hashes(questions), tallies[MODEL]),
            **self._by_class(truth, predicted[test]),
        }
        summary |= compare(tallies, metrics.macro_f1)
        arrays = {}
        if blend:
            tables["blend"], arrays["linear"] = blend.as_table(), blend.as_array()
        return Report(summary, tables, partial(self.predict, model, blend=blend), arrays)

    def _blend(self, logits: np.ndarray) -> tuple[Blend, list[dict[str, Any]]]:
        """With what each of its parts adds."""
        problem, train = self.problem, self.split["train"]
        linears: dict[Term, Linear] = {("features", n): one for n, one in self._regressions.items()}
        linears["features", "naive Bayes"] = baselines.naive_bayes(
            problem.features, self.labels, train
        )
        terms = chain(
            [(MODEL_TERM, logits)],
            ((term, one.scores(problem.features)) for term, one in linears.items()),
            (
                (v.term, v.shares())
                for v in votes_among(problem.similarities, logits, self.labels, train)
            ),
        )
        kept: dict[str, dict[Term, np.ndarray]] = {"validation": {}, "test": {}}
        for term, values in terms:
            for part, found in kept.items():
                found[term] = values[self.split[part]]
        validation, test = (
            Judged(found, self._truth_of(part), self.is_multilabel) for part, found in kept.items()
        )
        rivals: list[Term] = [
            ("features", self._best_regression[0]),
            ("vote", self._best_voting.text),
        ]
        weighting = fit_weighting(validation, list(validation.terms), rivals)
        weights = dict.fromkeys(validation.terms, 0.0) | weighting.weights
        blend = Blend(weights, weighting.merged(linears), self.labels, train)
        return blend, what_each_adds(validation, test, weighting, rivals)

    def predict(self, model: HAEGNN, graph: Graph, blend: Blend | None = None) -> Predictions:
        scores, nodes = model(graph).cpu().numpy(), self.split["validation"]
        if blend:
            similarities = [self.problem.similarities[place] for place in graph.kept]
            scores = blend.scores(scores, self.problem.features, similarities)
        probabilities = self._probabilities(scores)
        predicted = metrics.predict_classes(probabilities, self._threshold(probabilities[nodes]))
        return Predictions(
            classes=self.labels.classes,
            confidences=probabilities,
            predicted=predicted,
            validation_score=self._scores(predicted, "validation")["macro_f1"],
            class_f1=metrics.f1_by_class(self._truth_of("validation"), predicted[nodes]),
        )

    def _model_scores(
        self, predicted: np.ndarray, embeddings: np.ndarray, part: str
    ) -> dict[str, Any]:
        scores = NO_SCORES | self._scores(predicted, part)
        if self.is_multilabel:
            return scores
        nodes = self.split[part]
        return scores | metrics.clustering_scores(embeddings[nodes], self._truth_of(part))

    def _by_node(self, predictions: Predictions) -> pd.DataFrame:
        parts = np.full(len(self.problem.nodes), "unlabelled", dtype=object)
        for part, nodes in self.split.items():
            parts[nodes] = part
        return self.problem.nodes.assign(
            label=self.labels.names_of(self.labels.truth),
            prediction=predictions.names,
            confidence=predictions.confidences.max(axis=1),
            part=parts,
            evidence=self.problem.has_evidence,
        )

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
        confusion = pd.DataFrame(truth.T.astype(np.int64) @ predicted, columns=classes)
        return {"classes": pd.DataFrame(scores), "confusion": confusion}

    @cached_property
    def _regressions(self) -> dict[str, Linear]:
        return baselines.logistic_regressions(
            self.problem.features, self.labels, self.split["train"]
        )

    @cached_property
    def _best_regression(self) -> tuple[str, np.ndarray]:
        features, nodes = self.problem.features, self.split["validation"]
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
            truth, weights = self.truth[part], self.class_weights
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
