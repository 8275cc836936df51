"""What a model says about every node, to compare with what it says without a structure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.networks.labels import Labels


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
