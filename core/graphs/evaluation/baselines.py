"""What can be had without the model: the largest class, the features alone, a neighbours' vote."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..data.labels import Labels
from ..similarity.semsim import Similarity
from .metrics import best_threshold, f1_scores, macro_f1, predict_classes

MOST_VOTED = 2000
MOST_VOTE_PRODUCTS, FEWEST_VOTERS = 20_000_000, 400
PERMUTATIONS = 200
INVERSE_PENALTIES = (1.0, 10.0, 100.0)


def largest_class(labels: Labels, train: np.ndarray) -> np.ndarray:
    sizes = labels.truth[train].sum(axis=0, keepdims=True)
    return np.repeat(predict_classes(sizes), len(labels.truth), axis=0)


def logistic_regression(
    features: sparse.csr_array, labels: Labels, train: np.ndarray, validation: np.ndarray
) -> np.ndarray:
    """Predictions for all nodes. Its penalty is chosen on validation, as the model's epoch is."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from threadpoolctl import threadpool_limits

    truth, is_multilabel = labels.truth, labels.is_multilabel
    if truth[train].any(axis=0).sum() < 2:
        return largest_class(labels, train)

    def predictions(inverse_penalty: float) -> np.ndarray:
        model = LogisticRegression(C=inverse_penalty, class_weight="balanced", max_iter=100)
        if is_multilabel:
            fitted = OneVsRestClassifier(model).fit(features[train], truth[train])
            probabilities = fitted.predict_proba(features)
            threshold = best_threshold(probabilities[validation], truth[validation])
            return predict_classes(probabilities, threshold)
        chosen = model.fit(features[train], truth[train].argmax(axis=1)).predict(features)
        return np.asarray(np.arange(truth.shape[1]) == chosen[:, None])

    # BLAS threads only wait for one another on vectors this short.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        tried = [predictions(inverse_penalty) for inverse_penalty in INVERSE_PENALTIES]
    return max(tried, key=lambda one: f1_scores(truth[validation], one[validation])["macro_f1"])


@dataclass(frozen=True)
class LeaveOneOutVote:
    """How the other training nodes vote on some training nodes."""

    truth: np.ndarray  # (nodes, classes)
    votes: np.ndarray  # (nodes, classes)
    products: int  # the work that it took

    @property
    def score(self) -> float:
        return f1_scores(self.truth, _winners(self.votes))["macro_f1"]

    @property
    def chance_score(self) -> float:
        """The score of the same answers given to nodes at random."""
        actual, predicted = self.truth.sum(axis=0), _winners(self.votes).sum(axis=0)
        sums = np.concatenate([2 * actual * predicted / len(self.truth), actual + predicted])
        return float(macro_f1(sums))

    def scores_by_chance(self) -> np.ndarray:
        """The same, for each of some random ways to give them."""
        winners, rng = _winners(self.votes), np.random.default_rng(0)
        sizes = self.truth.sum(axis=0) + winners.sum(axis=0)
        hits = ((self.truth & rng.permutation(winners)).sum(axis=0) for _ in range(PERMUTATIONS))
        return np.array([macro_f1(np.concatenate([2 * right, sizes])) for right in hits])


def leave_one_out_vote(
    similarity: Similarity, labels: Labels, train: np.ndarray
) -> LeaveOneOutVote:
    """Where neighbours are so many that asking all would be slow, a random part of them votes."""
    shuffled = np.random.default_rng(0).permutation(train)
    nodes, counts = np.sort(shuffled[:MOST_VOTED]), similarity.counts
    # A voter costs one product for each node that it meets at each of its middle nodes.
    nodes_by_middle = counts.left[nodes].count_nonzero(axis=0)
    work = np.cumsum(counts.right[shuffled].sign() @ nodes_by_middle)
    affordable = int(work.searchsorted(MOST_VOTE_PRODUCTS, "right"))
    voters = shuffled[: max(affordable, FEWEST_VOTERS)]
    votes = similarity.among(nodes, voters) @ _vote_weights(labels, voters)
    return LeaveOneOutVote(labels.truth[nodes], votes, int(work[len(voters) - 1]))


def vote_score(similarity: Similarity, labels: Labels, train: np.ndarray) -> float:
    """Macro-F1 of giving each training node the class of the other training nodes like it."""
    return leave_one_out_vote(similarity, labels, train).score


def vote(similarity: Similarity, labels: Labels, train: np.ndarray) -> np.ndarray:
    """Predictions for the nodes outside training, whose own labels cast no vote."""
    return _winners(similarity.operator @ _vote_weights(labels, train))


def _vote_weights(labels: Labels, train: np.ndarray) -> np.ndarray:
    """Each class has one vote in all, so that a large class does not win by its size."""
    weights = np.zeros(labels.truth.shape)
    weights[train] = labels.truth[train] / np.maximum(labels.truth[train].sum(axis=0), 1)
    return weights


def _winners(votes: np.ndarray) -> np.ndarray:
    return np.asarray(predict_classes(votes) & (votes > 0))
