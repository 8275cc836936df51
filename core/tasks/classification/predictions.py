"""From class scores to an answer for every node."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from ...data.networks.labels import Labels
from ...data.networks.similarity.semsim import Similarity
from . import metrics
from .calibration import Calibration
from .task import NodeProblem


class LabelledProblem(NodeProblem, Protocol):
    @property
    def labels(self) -> Labels: ...

    @property
    def similarities(self) -> Sequence[Similarity]:
        """Along which the neighbours vote."""

    @property
    def has_evidence(self) -> np.ndarray:
        """Which nodes have a feature or a neighbour."""

    @property
    def feature_sources(self) -> Sequence[slice]:
        """The features' columns, by where they come from."""

    def known_at(self, part: str) -> np.ndarray:
        """The nodes that are there at the end of a part of the split."""


@dataclass(frozen=True)
class Predictions:
    classes: list[str]  # without labels, the groups that were found
    # (nodes, classes): probabilities, or without labels the cosine to each group's centre.
    confidences: np.ndarray
    predicted: np.ndarray  # (nodes, classes), boolean
    top: np.ndarray  # each node's class with the highest score
    validation_score: float
    class_f1: np.ndarray  # on validation; NaN without labels

    @property
    def names(self) -> list[str]:
        return Labels(self.classes, self.predicted).names_of(self.predicted)

    @property
    def confidence(self) -> np.ndarray:
        return np.asarray(self.confidences[np.arange(len(self.top)), self.top])

    def compared_with(self, whole: "Predictions") -> pd.DataFrame:
        """Each node's prediction, and the confidence lost in what the whole model predicts."""
        lost = whole.confidence - self.confidences[np.arange(len(self.top)), whole.top]
        lost = lost.round(4) + 0  # adding 0 turns -0.0 into 0.0
        return pd.DataFrame({"prediction": self.names, "confidence lost": lost})


def classify(
    problem: LabelledProblem, logits: np.ndarray, calibration: Calibration | None = None
) -> Predictions:
    """From the logits of all nodes. A calibration changes the confidences, but no answer."""
    labels = problem.labels
    nodes = problem.split["validation"]
    truth = labels.truth[nodes]
    raw = probabilities(problem, logits)
    predicted = metrics.predict_classes(raw, threshold(problem, raw[nodes]))
    return Predictions(
        classes=labels.classes,
        confidences=calibration.probabilities(logits) if calibration else raw,
        predicted=predicted,
        top=logits.argmax(axis=1),
        validation_score=metrics.f1_scores(truth, predicted[nodes])["macro_f1"],
        class_f1=metrics.f1_by_class(truth, predicted[nodes]),
    )


def probabilities(problem: LabelledProblem, logits: np.ndarray) -> np.ndarray:
    return np.asarray(expit(logits) if problem.labels.is_multilabel else softmax(logits, axis=1))


def threshold(problem: LabelledProblem, validation_probabilities: np.ndarray) -> float | None:
    """The probability from which a further label is given. None with one label a node."""
    if not problem.labels.is_multilabel:
        return None
    truth = problem.labels.truth[problem.split["validation"]]
    return metrics.best_threshold(validation_probabilities, truth)
