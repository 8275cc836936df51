"""Testing scorers of classes beside the baselines: the figures and tables that a run stores."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ...analysis.evaluation import Evaluation, Scored, compare_methods
from ...analysis.results import ALONE, MODEL
from ...data.networks.similarity.semsim import Similarity
from ...learning.stages import tracked
from . import baselines, metrics
from .baselines import LeaveOneOutVote, Linear
from .calibration import Calibration, reliability
from .predictions import LabelledProblem, classify, probabilities, threshold
from .results import ClassificationResults

METRIC = "macro_f1"
MOST_CROSS_VALIDATED = 2000


@dataclass(frozen=True)
class Scorer:
    # (nodes, classes): logits, or booleans from a baseline that picks its classes itself.
    scores: np.ndarray
    embeddings: np.ndarray | None = None  # the model's, which are clustered for NMI and ARI


@dataclass(frozen=True)
class Baselines:
    """Fitted to the training nodes on first use, and kept: the blend is made of them too."""

    problem: LabelledProblem

    @cached_property
    def scorers(self) -> dict[str, Scorer]:
        labels = self.problem.labels
        train = self.problem.split["train"]
        return {
            "largest_class": Scorer(baselines.largest_class(labels, train)),
            "logistic_regression": Scorer(self.best_regression[1]),
            "vote": Scorer(baselines.vote(self.best_similarity, labels, train)),
        }

    def validate(self) -> dict[str, float]:
        nodes = self.problem.split["validation"]
        truth = self.problem.labels.truth[nodes]
        return {
            name: metrics.f1_scores(truth, scorer.scores[nodes])[METRIC]
            for name, scorer in self.scorers.items()
        }

    @property
    def beat_chance(self) -> bool:
        """Whether a vote or the features clearly tell the classes, within the training nodes."""
        problem = self.problem
        labels = problem.labels

        def is_clear(score: float, cases: int) -> bool:
            chance = 1 / len(labels.classes)
            return bool(score > chance + 3 * (chance * (1 - chance) / max(cases, 1)) ** 0.5)

        if labels.is_multilabel or any(is_clear(one.score, len(one.truth)) for one in self.votes):
            return True
        train = np.random.default_rng(0).permutation(problem.split["train"])[:MOST_CROSS_VALIDATED]
        return is_clear(baselines.cross_validated(problem.features, labels, train), len(train))

    @cached_property
    def regressions(self) -> dict[str, Linear]:
        problem = self.problem
        train = problem.split["train"]
        return baselines.logistic_regressions(problem.features, problem.labels, train)

    @cached_property
    def best_regression(self) -> tuple[str, np.ndarray]:
        """Its name, and its predictions for all nodes."""
        problem = self.problem
        nodes = problem.split["validation"]
        return baselines.best_on_validation(
            self.regressions, problem.features, problem.labels, nodes
        )

    @cached_property
    def votes(self) -> list[LeaveOneOutVote]:
        """One for each structure."""
        problem = self.problem
        train = problem.split["train"]
        return [
            baselines.leave_one_out_vote(similarity, problem.labels, train)
            for similarity in problem.similarities
        ]

    @property
    def best_similarity(self) -> Similarity:
        best = np.argmax([vote.score for vote in self.votes])
        return self.problem.similarities[int(best)]


def evaluate(problem: LabelledProblem, scorers: Mapping[str, Scorer]) -> Evaluation:
    """`scorers` has MODEL, and ALONE if that is a blend. Baselines that it lacks are fitted."""
    if not ClassificationResults.methods <= scorers.keys():
        scorers = {**scorers, **Baselines(problem).scorers}
    labels = problem.labels
    validation = problem.split["validation"]
    test = problem.split["test"]
    model = scorers[MODEL]
    validated = model.scores[validation]
    calibration = Calibration.fit(validated, labels.truth[validation], labels.is_multilabel)
    found = classify(problem, model.scores, calibration)
    predicted = {
        name: found.predicted if name == MODEL else _predicted(problem, scorer)
        for name, scorer in scorers.items()
    }
    by_node = problem.by_node(found.names, found.confidence)
    passes = [(validation, MODEL), *((test, name) for name in scorers)]
    on_validation, *tested = (
        _scored(problem, nodes, predicted[name], scorers[name]) for nodes, name in tracked(passes)
    )
    evaluation = compare_methods(
        test=dict(zip(scorers, tested, strict=True)),
        validation=on_validation,
        questions=questions(by_node.take(test), labels.classes),
        score=metrics.macro_f1,
    )
    alone = predicted.get(ALONE, found.predicted)
    summary = {
        "alone": metrics.f1_scores(labels.truth[test], alone[test]),
        "threshold": threshold(problem, probabilities(problem, validated)),
        "without_evidence": _without_evidence(problem, found.predicted),
    }
    sure = test[problem.has_evidence[test]]
    tables = {
        "predictions": by_node,
        "calibration": calibration.as_table(),
        "reliability": reliability(found.confidence[sure], labels.truth[sure, found.top[sure]]),
        **_by_class(labels.classes, labels.truth[test], found.predicted[test]),
    }
    return evaluation.extended(summary, tables)


def questions(tested: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    return tested[["id", "label"]].assign(of=str(classes))


def _predicted(problem: LabelledProblem, scorer: Scorer) -> np.ndarray:
    if scorer.scores.dtype == bool:
        return scorer.scores
    return classify(problem, scorer.scores).predicted


def _scored(
    problem: LabelledProblem, nodes: np.ndarray, predicted: np.ndarray, scorer: Scorer
) -> Scored:
    truth = problem.labels.truth[nodes]
    scores = metrics.NO_SCORES | metrics.f1_scores(truth, predicted[nodes])
    if scorer.embeddings is not None and not problem.labels.is_multilabel:
        scores |= metrics.clustering_scores(scorer.embeddings[nodes], truth)
    return Scored(scores, metrics.tally(truth, predicted[nodes]))


def _without_evidence(problem: LabelledProblem, predicted: np.ndarray) -> dict[str, Any] | None:
    test = problem.split["test"]
    rest = test[problem.has_evidence[test]]
    if len(rest) == len(test):
        return None
    scores = metrics.f1_scores(problem.labels.truth[rest], predicted[rest])
    return {"tested": len(test) - len(rest), "test_of_the_rest": scores}


def _by_class(
    classes: list[str], truth: np.ndarray, predicted: np.ndarray
) -> dict[str, pd.DataFrame]:
    true_positives = (truth & predicted).sum(axis=0)
    scores = {
        "class": classes,
        "tested": truth.sum(axis=0),
        "precision": true_positives / np.maximum(predicted.sum(axis=0), 1),
        "recall": true_positives / np.maximum(truth.sum(axis=0), 1),
        "f1": metrics.f1_by_class(truth, predicted),
    }
    rows = sparse.csr_array(truth).astype(np.int64)
    columns = sparse.csr_array(predicted).astype(np.int64)
    confusion = pd.DataFrame((rows.T @ columns).toarray(), columns=classes)
    return {"classes": pd.DataFrame(scores), "confusion": confusion}
