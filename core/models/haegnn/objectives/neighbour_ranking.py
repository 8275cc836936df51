"""What HAEGNN learns without labels: to tell neighbours from others."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from ....analysis.intervals import compare, mean_score, row_hashes, tally_table
from ....analysis.results import MODEL
from ....learning.trainable import Validation
from ....tasks.classification import metrics
from ....tasks.classification.predictions import Predictions
from ....tasks.embedding.groups import Groups, find_groups
from ....tasks.embedding.pairs import PairSampler
from ..network import HAEGNN, Graph
from ..problem import GraphProblem
from .report import NO_SCORES, Report

TEMPERATURE = 0.2


class NeighbourRanking:
    """`auc` is how often a held-out neighbour lies closer to a node than a random node does."""

    metric = "auc"

    def __init__(self, problem: GraphProblem, device: torch.device) -> None:
        self.problem = problem
        self.device = device
        self.outputs = problem.settings.dim
        self.sampler = PairSampler(problem.similarities)
        self.votes: list[float | None] = [None] * len(problem.similarities)

    def loss(self, model: HAEGNN, graph: Graph, rng: np.random.Generator) -> Tensor:
        rows = self.sampler.draw(rng)
        losses = F.softplus(-self._margins(model(graph), rows) / TEMPERATURE)
        return losses.sum() / max(len(rows), 1)

    def validate(self, model: HAEGNN, graph: Graph) -> Validation:
        embeddings = model.layer_outputs(graph)[-1]
        margins = self._margins(embeddings, self.problem.split["validation"]).cpu().numpy()
        return Validation(float(_wins(margins).mean()), float(margins.mean()))

    def baselines(self) -> dict[str, float]:
        return {"features": float(self._feature_wins("validation").mean())}

    def report(self, model: HAEGNN, graph: Graph, embeddings: np.ndarray) -> Report:
        problem = self.problem
        summary, tally = self._evaluate(torch.from_numpy(embeddings).to(self.device))
        unit_embeddings = F.normalize(torch.from_numpy(embeddings)).numpy()
        groups = find_groups(problem.network, problem.target, unit_embeddings)
        predict = partial(self.predict, model, groups)
        questions = pd.DataFrame(problem.nodes["id"].to_numpy()[problem.split["test"]])
        found = predict(graph)
        tables = {
            "predictions": problem.by_node(found.names, found.confidence),
            "centres": pd.DataFrame(groups.centres.numpy()).rename(columns=str),
            "groups": groups.table,
            "tally": tally_table(row_hashes(questions), tally),
        }
        return Report(summary, tables, found, predict)

    def _evaluate(self, embeddings: Tensor) -> tuple[dict[str, Any], np.ndarray]:
        """The scores with their intervals, and the model's tally of the test pairs."""
        wins = {
            part: _wins(self._margins(embeddings, rows).cpu().numpy())
            for part, rows in self.problem.split.items()
        }
        baseline_wins = self._feature_wins("test")
        summary: dict[str, Any] = {part: _auc_scores(one) for part, one in wins.items()}
        summary["baselines"] = {"features": _auc_scores(baseline_wins)}
        summary |= {"scored": "embeddings", "alone": summary["test"]}
        methods = {MODEL: wins["test"], "features": baseline_wins}
        tallies = {name: np.column_stack([one, np.ones_like(one)]) for name, one in methods.items()}
        return summary | compare(tallies, mean_score), tallies[MODEL]

    def predict(self, model: HAEGNN, groups: Groups, graph: Graph) -> Predictions:
        unit_embeddings = F.normalize(model.layer_outputs(graph)[-1].cpu())
        cosines = (unit_embeddings @ groups.centres.T).numpy()
        return Predictions(
            classes=list(groups.table["group"]),
            confidences=cosines,
            predicted=metrics.predict_classes(cosines),
            top=cosines.argmax(axis=1),
            validation_score=self.validate(model, graph).score,
            class_f1=np.full(len(groups.table), np.nan),
        )

    def _margins(self, outputs: Tensor, rows: np.ndarray) -> Tensor:
        """How much higher each node's cosine is to its neighbour than to its negative."""
        unit = F.normalize(outputs, dim=1)
        places = torch.from_numpy(np.ascontiguousarray(rows.T, np.int64)).to(self.device)
        node, neighbour, negative = (unit.index_select(0, column) for column in places)
        return (node * (neighbour - negative)).sum(dim=1)

    def _feature_wins(self, part: str) -> np.ndarray:
        features = self.problem.features
        nodes, neighbours, negatives = self.problem.split[part].T
        lengths = np.maximum(np.sqrt(features.power(2).sum(axis=1)), 1e-12)

        def closeness(others: np.ndarray) -> np.ndarray:
            """The cosine times the node's own length, which does not change who is closer."""
            products = features[nodes].multiply(features[others]).sum(axis=1)
            return np.asarray(products / lengths[others])

        return _wins(closeness(neighbours) - closeness(negatives))


def _wins(margins: np.ndarray) -> np.ndarray:
    """1 where the neighbour is closer than the negative, 0 where it is further, 0.5 for a tie."""
    return np.asarray((np.sign(margins).astype(np.float64) + 1) / 2)


def _auc_scores(wins: np.ndarray) -> dict[str, Any]:
    return NO_SCORES | {"auc": float(wins.mean())}
