"""What a model says about every node, to compare with what it says without a structure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .labels import Labels


@dataclass(frozen=True)
class Beliefs:
    classes: list[str]  # without labels, the groups that were found
    chances: np.ndarray  # (nodes, classes); without labels, the cosine to each group's centre
    marks: np.ndarray  # (nodes, classes), the predictions
    score: float  # on validation
    class_scores: np.ndarray  # validation F1; NaN without labels

    @property
    def predictions(self) -> list[str]:
        return Labels(self.classes, self.marks).spelled(self.marks)

    def against(self, whole: "Beliefs") -> pd.DataFrame:
        """Each node's prediction, and the confidence lost in what the whole model predicts."""
        first = np.arange(len(self.marks)), whole.chances.argmax(axis=1)
        lost = whole.chances[first] - self.chances[first]
        return pd.DataFrame({"prediction": self.predictions, "confidence lost": lost.round(4) + 0})
