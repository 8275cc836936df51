"""Linear models of the features that also learn from the model's guesses for unlabelled nodes.

A word that no training node has then still gets a weight. Each source of features has a model of
its own, so that a few telling columns are not drowned by thousands of words.
"""

import numpy as np
from scipy import sparse

from ....analysis.projection import sampled_rows
from ..baselines import Linear, quietly_on_one_thread
from ..predictions import LabelledProblem, probabilities
from .blend import TAUGHT

PENALTY = 5.0
MOST_STEPS = 20
MOST_NODES = 10_000
TOPICS = 64
PENALTY_ON_TOPICS = 1.0


def taught_regressions(problem: LabelledProblem, logits: np.ndarray) -> dict[str, Linear]:
    """By their names. In a split by time, no node after the training period takes part."""
    train = problem.split["train"]
    known = problem.known_at("train")
    nodes = known[sampled_rows(len(known), MOST_NODES)]
    is_labelled = np.isin(nodes, train)
    answers = probabilities(problem, logits[nodes])
    answers[is_labelled] = problem.labels.truth[nodes[is_labelled]]
    answers -= answers.mean(axis=0)
    features = problem.features[nodes]
    found = {}
    with quietly_on_one_thread():
        for number, columns in enumerate(problem.feature_sources, 1):
            source = features[:, columns]
            fitted = {f"{TAUGHT} {number}": _on_columns(source, answers)}
            if min(source.shape) > 2 * TOPICS:
                fitted[f"{TAUGHT} {number}, topics"] = _on_topics(source, answers)
            for name, linear in fitted.items():
                found[name] = _among_all(linear, columns, features.shape[1])
    return found


def _on_columns(source: sparse.csr_array, answers: np.ndarray) -> Linear:
    from sklearn.linear_model import Ridge

    model = Ridge(PENALTY, solver="sparse_cg", max_iter=MOST_STEPS).fit(source, answers)
    return Linear(model.coef_.reshape(answers.shape[1], -1).T, np.atleast_1d(model.intercept_))


def _on_topics(source: sparse.csr_array, answers: np.ndarray) -> Linear:
    """Along the strongest directions only, it cannot learn a node's own wrong guess by heart."""
    from sklearn.linear_model import Ridge
    from sklearn.utils.extmath import randomized_svd

    _, _, topics = randomized_svd(source, TOPICS, n_iter=3, random_state=0)
    model = Ridge(PENALTY_ON_TOPICS).fit(source @ topics.T, answers)
    weights = topics.T @ model.coef_.reshape(answers.shape[1], -1).T
    return Linear(weights, np.atleast_1d(model.intercept_))


def _among_all(linear: Linear, columns: slice, width: int) -> Linear:
    """The same model, which gives the other sources' columns no weight."""
    weights = np.zeros((width, linear.weights.shape[1]), np.float32)
    weights[columns] = linear.weights
    return Linear(weights, linear.constants.astype(np.float32))
