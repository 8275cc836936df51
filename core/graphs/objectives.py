"""What HAEGNN learns: to tell classes apart or, without labels, neighbours from others."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from ..analysis.intervals import MODEL, compare, mean_score, row_hashes, tally_table
from ..learning.task import Validation
from . import baselines, metrics
from .groups import describe_groups
from .haegnn import HAEGNN, Graph
from .pairs import PairSampler
from .predictions import Predictions
from .problem import GraphProblem
from .products import as_tensor

Report = tuple[dict[str, Any], dict[str, pd.DataFrame]]
NO_SCORES = dict.fromkeys(("macro_f1", "micro_f1", "nmi", "ari"))
GROUPS = 8
TEMPERATURE = 0.2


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
        self.class_weights = sizes.mean() / sizes if problem.settings.balance else None

    def loss(self, model: HAEGNN, graph: Graph, rng: np.random.Generator) -> Tensor:
        return self._loss(model(graph, self.nodes["train"]), "train")

    def validate(self, model: HAEGNN, graph: Graph) -> Validation:
        scores = model(graph, self.nodes["validation"])
        truth, probabilities = (
            self.labels.truth[self.split["validation"]],
            self._probabilities(scores),
        )
        predicted = metrics.predict_classes(probabilities, self._threshold(probabilities))
        score = metrics.f1_scores(truth, predicted)["macro_f1"]
        return Validation(score, -float(self._loss(scores, "validation")))

    def predict(self, model: HAEGNN, graph: Graph) -> Predictions:
        probabilities, nodes = self._probabilities(model(graph)), self.split["validation"]
        predicted = metrics.predict_classes(probabilities, self._threshold(probabilities[nodes]))
        hits, calls = np.split(
            metrics.tally(self.labels.truth[nodes], predicted[nodes]).sum(axis=0), 2
        )
        score = self._scores(predicted, "validation")["macro_f1"]
        return Predictions(
            self.labels.classes, probabilities, predicted, score, hits / np.maximum(calls, 1)
        )

    def baselines(self) -> dict[str, float]:
        return {
            name: self._scores(one, "validation")["macro_f1"]
            for name, one in self._baseline_predictions.items()
        }

    @cached_property
    def votes(self) -> list[float | None]:
        train = self.split["train"]
        return [baselines.vote_score(s, self.labels, train) for s in self.problem.similarities]

    def report(self, model: HAEGNN, graph: Graph, embeddings: np.ndarray) -> Report:
        labels, test = self.labels, self.split["test"]
        probabilities = self._probabilities(model(graph))
        threshold = self._threshold(probabilities[self.split["validation"]])
        predicted = metrics.predict_classes(probabilities, threshold)
        summary: dict[str, Any] = {"threshold": threshold}
        for part in ("validation", "test"):
            summary[part] = NO_SCORES | self._scores(predicted, part)
            if not self.is_multilabel:
                nodes = self.split[part]
                summary[part] |= metrics.clustering_scores(embeddings[nodes], labels.truth[nodes])
        summary["baselines"] = {
            n: NO_SCORES | self._scores(p, "test") for n, p in self._baseline_predictions.items()
        }
        methods = {MODEL: predicted} | self._baseline_predictions
        tallies = {n: metrics.tally(labels.truth[test], p[test]) for n, p in methods.items()}
        parts = np.full(len(predicted), "unlabelled", dtype=object)
        for part, nodes in self.split.items():
            parts[nodes] = part
        predictions = self.problem.nodes.assign(
            label=labels.names_of(labels.truth),
            prediction=labels.names_of(predicted),
            confidence=probabilities.max(axis=1),
            part=parts,
        )
        case_hashes = row_hashes(
            predictions.take(test)[["id", "label"]].assign(of=str(labels.classes))
        )
        tables = {"predictions": predictions, "tally": tally_table(case_hashes, tallies[MODEL])}
        tables |= self._by_class(labels.truth[test], predicted[test])
        return summary | compare(tallies, metrics.macro_f1), tables

    def _by_class(self, truth: np.ndarray, predicted: np.ndarray) -> dict[str, pd.DataFrame]:
        classes = self.labels.classes
        hits, actual, predicted_sizes = ((truth & predicted).sum(0), truth.sum(0), predicted.sum(0))
        scores = {
            "class": classes,
            "tested": actual,
            "precision": hits / np.maximum(predicted_sizes, 1),
            "recall": hits / np.maximum(actual, 1),
            "f1": 2 * hits / np.maximum(actual + predicted_sizes, 1),
        }
        confusion = pd.DataFrame(truth.T.astype(np.int64) @ predicted, columns=classes)
        return {"classes": pd.DataFrame(scores), "confusion": confusion}

    @cached_property
    def _baseline_predictions(self) -> dict[str, np.ndarray]:
        problem, train = self.problem, self.split["train"]
        best = problem.similarities[int(np.argmax(np.array(self.votes)))]
        return {
            "largest_class": baselines.largest_class(self.labels, train),
            "logistic_regression": baselines.logistic_regression(
                problem.features, self.labels, train, self.split["validation"]
            ),
            "vote": baselines.vote(best, self.labels, train),
        }

    def _loss(self, scores: Tensor, part: str) -> Tensor:
        if self.is_multilabel:
            # Summed over the classes, or the weight penalty would outweigh it where they are many.
            return F.binary_cross_entropy_with_logits(scores, self.truth[part]) * self.outputs
        return F.cross_entropy(scores, self.truth[part], self.class_weights)

    def _probabilities(self, scores: Tensor) -> np.ndarray:
        return (scores.sigmoid() if self.is_multilabel else scores.softmax(dim=1)).cpu().numpy()

    def _threshold(self, validation_probabilities: np.ndarray) -> float | None:
        truth = self.labels.truth[self.split["validation"]]
        return (
            metrics.best_threshold(validation_probabilities, truth) if self.is_multilabel else None
        )

    def _scores(self, predicted: np.ndarray, part: str) -> dict[str, float]:
        return metrics.f1_scores(self.labels.truth[self.split[part]], predicted[self.split[part]])


class NeighbourRanking:
    """`auc` is how often a held-out neighbour lies closer to a node than a random node does."""

    metric = "auc"

    def __init__(self, problem: GraphProblem, device: torch.device) -> None:
        self.problem, self.device, self.outputs = problem, device, problem.settings.dim
        self.sampler = PairSampler(problem.similarities)
        self.votes: list[float | None] = [None] * len(problem.similarities)

    def loss(self, model: HAEGNN, graph: Graph, rng: np.random.Generator) -> Tensor:
        rows = self.sampler.draw(rng)
        losses = F.softplus(-self._margins(model(graph), rows) / TEMPERATURE)
        return losses.sum() / max(len(rows), 1)

    def validate(self, model: HAEGNN, graph: Graph) -> Validation:
        margins = self._margins(model(graph), self.problem.split["validation"]).cpu().numpy()
        return Validation(float(_wins(margins).mean()), float(margins.mean()))

    def baselines(self) -> dict[str, float]:
        return {"features": float(self._by_features("validation").mean())}

    def report(self, model: HAEGNN, graph: Graph, embeddings: np.ndarray) -> Report:
        outputs = model(graph)
        wins = {
            part: _wins(self._margins(outputs, rows).cpu().numpy())
            for part, rows in self.problem.split.items()
        }
        methods = {MODEL: wins["test"], "features": self._by_features("test")}
        summary: dict[str, Any] = {p: NO_SCORES | {"auc": float(w.mean())} for p, w in wins.items()}
        summary["baselines"] = {"features": NO_SCORES | {"auc": float(methods["features"].mean())}}
        tallies = {name: np.column_stack([w, np.ones_like(w)]) for name, w in methods.items()}
        unit = F.normalize(torch.from_numpy(embeddings)).numpy()
        found = metrics.k_means(unit, min(GROUPS, len(unit) // 2), seed=0)
        members = [found == group for group in np.argsort(-np.bincount(found))[: len(set(found))]]
        self.centres = F.normalize(torch.from_numpy(np.stack([unit[m].mean(0) for m in members])))
        predicted = metrics.predict_classes(unit @ self.centres.numpy().T)
        groups = describe_groups(self.problem.network, self.problem.target, predicted)
        self.groups = list(groups["group"])
        predictions = self.problem.nodes.assign(prediction=self.predict(model, graph).names)
        case_hashes = row_hashes(
            pd.DataFrame(self.problem.nodes["id"].to_numpy()[self.problem.split["test"]])
        )
        tables = {"predictions": predictions, "groups": groups}
        tables["tally"] = tally_table(case_hashes, tallies[MODEL])
        return summary | compare(tallies, mean_score), tables

    def predict(self, model: HAEGNN, graph: Graph) -> Predictions:
        """About the groups that `report` has found."""
        cosines = (F.normalize(model.layer_outputs(graph)[-1].cpu()) @ self.centres.T).numpy()
        score, unknown = self.validate(model, graph).score, np.full(len(self.groups), np.nan)
        return Predictions(self.groups, cosines, metrics.predict_classes(cosines), score, unknown)

    def _margins(self, outputs: Tensor, rows: np.ndarray) -> Tensor:
        unit = F.normalize(outputs, dim=1)
        places = torch.from_numpy(np.ascontiguousarray(rows.T, np.int64)).to(self.device)
        node, neighbour, negative = (unit.index_select(0, column) for column in places)
        return (node * (neighbour - negative)).sum(dim=1)

    def _by_features(self, part: str) -> np.ndarray:
        features, rows = self.problem.features, self.problem.split[part]
        lengths = np.maximum(np.sqrt(features.power(2).sum(axis=1)), 1e-12)
        near, far = (
            features[rows[:, 0]].multiply(features[others]).sum(axis=1) / lengths[others]
            for others in (rows[:, 1], rows[:, 2])
        )
        return _wins(near - far)


def _wins(margins: np.ndarray) -> np.ndarray:
    return np.asarray((np.sign(margins).astype(np.float64) + 1) / 2)
