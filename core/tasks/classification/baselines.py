"""What can be had without the model: the largest class, the features alone, a neighbours' vote."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...data.networks.labels import Labels
from ...data.networks.similarity.semsim import Similarity
from ...learning.stages import tracked
from .metrics import decide, f1_scores, macro_f1, predict_classes

MOST_VOTED = 2000
MOST_VOTE_PRODUCTS = 20_000_000
FEWEST_VOTERS = 400
PERMUTATIONS = 200
CERTAIN = 10.0  # the logit of a class that every training node has, or none
SMOOTHING = 0.1
INVERSE_PENALTIES = (1.0, 10.0, 100.0)
FOLDS = 4


def largest_class(labels: Labels, train: np.ndarray) -> np.ndarray:
    sizes = labels.truth[train].sum(axis=0, keepdims=True)
    return np.repeat(predict_classes(sizes), len(labels.truth), axis=0)


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray  # (features, classes)
    constants: np.ndarray

    def scores(self, features: sparse.csr_array) -> np.ndarray:
        return np.asarray(features @ self.weights + self.constants)


def logistic_regressions(
    features: sparse.csr_array, labels: Labels, train: np.ndarray
) -> dict[str, Linear]:
    """One for each penalty."""
    with quietly_on_one_thread():
        return {
            f"C = {c:g}": _fitted(features[train], labels, train, c)
            for c in tracked(INVERSE_PENALTIES)
        }


def cross_validated(features: sparse.csr_array, labels: Labels, nodes: np.ndarray) -> float:
    """The Macro-F1 of a logistic regression, with each fold of the nodes held out in turn."""
    predicted = []
    with quietly_on_one_thread():
        for fold in np.array_split(nodes, FOLDS):
            others = np.setdiff1d(nodes, fold)
            linear = _fitted(features[others], labels, others, INVERSE_PENALTIES[1])
            predicted.append(predict_classes(linear.scores(features[fold])))
    return f1_scores(labels.truth[nodes], np.concatenate(predicted))["macro_f1"]


def best_on_validation(
    linears: dict[str, Linear], features: sparse.csr_array, labels: Labels, validation: np.ndarray
) -> tuple[str, np.ndarray]:
    """The name of the linear model that validates best, and its predictions for all nodes."""
    truth = labels.truth[validation]

    def predictions(name: str, nodes: np.ndarray | slice, rows: np.ndarray | slice) -> np.ndarray:
        return decide(linears[name].scores(features[nodes]), truth, labels.is_multilabel, rows)

    everyone = slice(None)
    best = max(
        linears, key=lambda n: f1_scores(truth, predictions(n, validation, everyone))["macro_f1"]
    )
    return best, predictions(best, everyone, validation)


def naive_bayes(features: sparse.csr_array, labels: Labels, train: np.ndarray) -> Linear:
    """How much commoner a feature is in a class than outside it. Signed numbers are left out."""
    is_count = np.bincount(features.indices[features.data < 0], minlength=features.shape[1]) == 0
    counts = features[train] * is_count
    truth = labels.truth[train]
    inside = counts.T @ truth.astype(np.float32)
    outside = counts.sum(axis=0)[:, None] - inside
    inside, outside = (
        np.log((n + SMOOTHING) / (n + SMOOTHING).sum(axis=0)) for n in (inside, outside)
    )
    weights = (inside - outside) * is_count[:, None]
    return Linear(weights.astype(np.float32), np.zeros(truth.shape[1], np.float32))


@contextmanager
def quietly_on_one_thread() -> Iterator[None]:
    """BLAS threads only wait for one another on vectors this short."""
    from threadpoolctl import threadpool_limits

    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        yield


def _fitted(
    features: sparse.csr_array, labels: Labels, train: np.ndarray, inverse_penalty: float
) -> Linear:
    from sklearn.linear_model import LogisticRegression

    truth = labels.truth[train]
    model = LogisticRegression(C=inverse_penalty, class_weight="balanced", max_iter=100)
    weights = np.zeros((features.shape[1], truth.shape[1]), np.float32)
    constants = np.where(truth.any(axis=0), CERTAIN, -CERTAIN).astype(np.float32)
    if labels.is_multilabel:
        for column in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
            model.fit(features, truth[:, column])
            weights[:, column] = model.coef_[0]
            constants[column] = model.intercept_[0]
    elif truth.any(axis=0).sum() > 1:
        model.fit(features, truth.argmax(axis=1))
        # With two classes, scikit-learn gives only the second one's lead.
        halves = np.array([-0.5, 0.5]) if len(model.classes_) == 2 else 1.0
        weights[:, model.classes_] = model.coef_.T * halves
        constants[model.classes_] = model.intercept_ * halves
    return Linear(weights, constants)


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
        actual = self.truth.sum(axis=0)
        predicted = _winners(self.votes).sum(axis=0)
        sums = np.concatenate([2 * actual * predicted / len(self.truth), actual + predicted])
        return float(macro_f1(sums))

    def scores_by_chance(self) -> np.ndarray:
        """The scores of the same answers, in each of some random permutations over the nodes."""
        winners = _winners(self.votes)
        rng = np.random.default_rng(0)
        sizes = self.truth.sum(axis=0) + winners.sum(axis=0)
        hits = ((self.truth & rng.permutation(winners)).sum(axis=0) for _ in range(PERMUTATIONS))
        return np.array([macro_f1(np.concatenate([2 * right, sizes])) for right in hits])


def leave_one_out_vote(
    similarity: Similarity, labels: Labels, train: np.ndarray
) -> LeaveOneOutVote:
    """Each training node's vote from the others. If that would be slow, a random sample votes."""
    shuffled = np.random.default_rng(0).permutation(train)
    nodes = np.sort(shuffled[:MOST_VOTED])
    counts = similarity.counts
    # A voter costs one product for each node that it meets at each of its middle nodes.
    nodes_by_middle = counts.left[nodes].count_nonzero(axis=0)
    work = np.cumsum(counts.right[shuffled].sign() @ nodes_by_middle)
    affordable = int(work.searchsorted(MOST_VOTE_PRODUCTS, "right"))
    voters = shuffled[: max(affordable, FEWEST_VOTERS)]
    alike = similarity.among(nodes, voters)
    if similarity.moments is not None:  # a test node never knows a label of its own moment either
        own = np.repeat(similarity.moments[nodes], np.diff(alike.indptr))
        alike.data[similarity.moments[alike.indices] >= own] = 0
    votes = alike @ vote_weights(labels, voters)
    return LeaveOneOutVote(labels.truth[nodes], votes, int(work[len(voters) - 1]))


def vote_score(similarity: Similarity, labels: Labels, train: np.ndarray) -> float:
    """Macro-F1 of giving each training node the class of the other training nodes like it."""
    return leave_one_out_vote(similarity, labels, train).score


def vote(similarity: Similarity, labels: Labels, train: np.ndarray) -> np.ndarray:
    """Predictions for the nodes outside training, whose own labels cast no vote."""
    return _winners(similarity.operator @ vote_weights(labels, train))


def vote_weights(labels: Labels, train: np.ndarray) -> np.ndarray:
    """Each class has one vote in all, so that a large class does not win by its size."""
    weights = np.zeros(labels.truth.shape, np.float32)
    truth = labels.truth[train]
    weights[train] = truth / np.maximum(truth.sum(axis=0, dtype=np.float32), 1)
    return weights


def _winners(votes: np.ndarray) -> np.ndarray:
    return np.asarray(predict_classes(votes) & (votes > 0))
