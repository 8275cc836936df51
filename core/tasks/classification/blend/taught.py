"""Linear models of the features that also learn from the model's guesses for unlabelled nodes.

A word that no training node has then still gets a weight. Each source of features has a model of
its own, so that a few telling columns are not drowned by thousands of words.
"""

import numpy as np
from scipy import sparse

from ....analysis.projection import sampled_rows
from ..baselines import Linear, quietly_on_one_thread
from ..predictions import LabelledProblem, probabilities

PENALTY = 5.0
MOST_STEPS = 20
MOST_NODES = 10_000


def taught_regressions(problem: LabelledProblem, logits: np.ndarray) -> list[Linear]:
    """One for each source. In a split by time, no node after the training period takes part."""
    train = problem.split["train"]
    known = problem.known_at("train")
    nodes = known[sampled_rows(len(known), MOST_NODES)]
    is_labelled = np.isin(nodes, train)
    answers = probabilities(problem, logits[nodes])
    answers[is_labelled] = problem.labels.truth[nodes[is_labelled]]
    features = problem.features[nodes]
    with quietly_on_one_thread():
        return [_ridge(features, columns, answers) for columns in problem.feature_sources]


def _ridge(features: sparse.csr_array, columns: slice, answers: np.ndarray) -> Linear:
    """Its scores are 0 on average."""
    from sklearn.linear_model import Ridge

    model = Ridge(PENALTY, solver="sparse_cg", max_iter=MOST_STEPS)
    model.fit(features[:, columns], answers - answers.mean(axis=0))
    weights = np.zeros((features.shape[1], answers.shape[1]), np.float32)
    weights[columns] = model.coef_.reshape(answers.shape[1], -1).T
    return Linear(weights, np.atleast_1d(model.intercept_).astype(np.float32))
