"""What a test of embeddings without labels reports."""

from typing import Literal

from ...analysis.results import MODEL
from ...wording import times_in_100
from ..classification.results import GraphResults


class EmbeddingResults(GraphResults):
    methods = frozenset({"features"})
    metrics = "auc"
    metric: Literal["auc"]
    scored: Literal["embeddings", "projection"] = "projection"  # the latter in the first runs

    @property
    def score_in_words(self) -> str:
        return (
            "Shown a real neighbour that it has not seen and a random node, the model picks the "
            f"neighbour {times_in_100(self.test[self.plain_metric])}."
        )

    @property
    def hidden_cases(self) -> str:
        return "pairs of neighbours"

    @property
    def is_like_a_coin(self) -> bool:
        return self.intervals[MODEL][0] <= 0.5
