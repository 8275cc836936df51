"""The simple methods that each list is tested beside, in addition to the run's own."""

import numpy as np

from ..problem import Cases, NextItemProblem
from ..scorers import Scorer
from .evidence import Evidence
from .kinds import ListKind

LATELY = 10  # the days in which a count halves


def list_baselines(
    kind: ListKind, evidence: Evidence, problem: NextItemProblem
) -> dict[str, Scorer]:
    def popular_lately(asked: Cases) -> np.ndarray:
        now = problem.sequences(asked).now
        counts = problem.training_counts if now is None else evidence.trends.fading(now, LATELY)
        return np.broadcast_to(counts, (len(asked), counts.shape[-1])).astype(np.float32)

    def similar_users(asked: Cases) -> np.ndarray:
        tastes = evidence.tastes.scores(problem.sequences(asked))
        return np.asarray(tastes * np.sqrt(popular_lately(asked)))

    def faded_counts(asked: Cases) -> np.ndarray:
        return np.asarray(evidence.faded_counts(problem.sequences(asked)).toarray())

    methods = [similar_users] if kind == "new" else []
    if problem.histories.has_dates:
        methods.append(popular_lately if kind == "new" else faded_counts)
    return {method.__name__: method for method in methods}
