"""Scores of predicted classes. Truth and predictions are boolean (nodes, classes) matrices."""

import numpy as np
from scipy.special import expit

from ...learning.stages import tracked

CLUSTERING_SEEDS = 10
MANY_CLASSES = 100
MOST_CLUSTERED = 20_000
# A network's results name all of these, with null for those that do not apply.
NO_SCORES: dict[str, float | None] = dict.fromkeys(("macro_f1", "micro_f1", "nmi", "ari"))


def tally(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """For each node and class: F1's numerator 2 TP, then its denominator 2 TP + FP + FN."""
    hits = (truth & predicted).view(np.int8)  # with many classes, wider numbers take gigabytes
    return np.hstack([hits + hits, truth.astype(np.int8) + predicted])


def macro_f1(sums: np.ndarray) -> np.ndarray:
    """From the column sums of a tally. A class that never occurs on either side is left out."""
    numerators, denominators = np.split(sums, 2, axis=-1)
    class_f1 = numerators / np.maximum(denominators, 1)
    classes_present = (denominators > 0).sum(-1)
    return np.asarray(class_f1.sum(-1) / np.maximum(classes_present, 1))


def f1_by_class(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    numerators, denominators = np.split(tally(truth, predicted).sum(axis=0), 2)
    return np.asarray(numerators / np.maximum(denominators, 1))


def f1_scores(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    sums = tally(truth, predicted).sum(axis=0)
    numerators, denominators = np.split(sums, 2)
    # No answer counts as a wrong one, or leaving hard nodes out would raise the score.
    unanswered = int((~predicted.any(axis=1)).sum())
    return {
        "macro_f1": float(macro_f1(sums)),
        "micro_f1": float(numerators.sum() / max(denominators.sum() + unanswered, 1)),
    }


def predict_classes(scores: np.ndarray, threshold: float | None = None) -> np.ndarray:
    """Each node's top class, and with a threshold every other class that reaches it."""
    top = np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]
    return np.asarray(top if threshold is None else top | (scores >= threshold))


def best_threshold(probabilities: np.ndarray, truth: np.ndarray) -> float:
    def score(threshold: float) -> float:
        return f1_scores(truth, predict_classes(probabilities, threshold))["macro_f1"]

    return float(max(np.linspace(0.1, 0.9, 17), key=score))


def decide(
    logits: np.ndarray, truth: np.ndarray, several: bool, rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """With `several` labels a node, the threshold is chosen on these rows, whose truth is given."""
    if not several:
        return predict_classes(logits)
    probabilities = expit(logits)
    return predict_classes(probabilities, best_threshold(probabilities[rows], truth))


def clustering_scores(embeddings: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """How well k-means on the embeddings finds the classes, as the mean over seeds."""
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    rows = np.random.default_rng(0).permutation(len(truth))[:MOST_CLUSTERED]
    classes = truth[rows].argmax(axis=1)
    groups = len(np.unique(classes))
    seeds = range(CLUSTERING_SEEDS if groups <= MANY_CLASSES else 1)  # many groups average out
    found = [k_means(embeddings[rows], groups, seed) for seed in tracked(seeds)]
    return {
        "nmi": float(np.mean([normalized_mutual_info_score(classes, groups) for groups in found])),
        "ari": float(np.mean([adjusted_rand_score(classes, groups) for groups in found])),
    }


def k_means(embeddings: np.ndarray, groups: int, seed: int) -> np.ndarray:
    import warnings

    from sklearn.cluster import KMeans

    with warnings.catch_warnings(action="ignore"):  # fewer distinct points than groups is fine
        return np.asarray(KMeans(groups, n_init=1, random_state=seed).fit_predict(embeddings))
