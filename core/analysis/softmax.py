"""A few weights that make the right choices likeliest: a conditional logit, by Newton's method."""

import numpy as np
from scipy.special import log_softmax

MOST_STEPS = 30
CONVERGED = 1e-3


def fit_softmax(
    values: np.ndarray,
    offsets: np.ndarray,
    hits: np.ndarray,
    start: np.ndarray,
    centre: np.ndarray,
    strength: float,
) -> np.ndarray:
    """Scores are `values @ weights + offsets`, with values of (cases, choices, terms).

    `hits` says how much each choice counts as right. The weights are pulled towards `centre`.
    """
    terms = len(start)
    totals = hits.sum(axis=1, keepdims=True)
    is_hit = hits > 0
    flat = np.ascontiguousarray(values).reshape(-1, terms)
    observed = hits[is_hit].astype(np.float64) @ values[is_hit]

    def loss_at(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (flat @ weights.astype(flat.dtype)).reshape(hits.shape) + offsets
        logs = log_softmax(scores, axis=1)
        penalty = strength / 2 * ((weights - centre) ** 2).sum()
        return float(penalty - hits[is_hit].astype(np.float64) @ logs[is_hit]), np.exp(logs)

    if not len(values):
        return centre.copy()
    weights = start.astype(np.float64)
    loss, probabilities = loss_at(weights)
    for _ in range(MOST_STEPS):
        means = (probabilities[:, None, :] @ values)[:, 0].astype(np.float64)
        gradient = totals[:, 0] @ means - observed + strength * (weights - centre)
        spread = (flat * (probabilities * totals).reshape(-1, 1)).T @ flat
        # Rounding can leave the difference of these two a little below 0.
        sizes, axes = np.linalg.eigh(spread - (means * totals).T @ means)
        step = axes @ (axes.T @ gradient / (sizes.clip(0) + strength))
        # Halve the step until it lowers the loss.
        while step @ gradient > CONVERGED:
            tried_loss, tried_probabilities = loss_at(weights - step)
            if tried_loss < loss:
                break
            step /= 2
        if not step @ gradient > CONVERGED:
            break
        weights = weights - step
        loss = tried_loss
        probabilities = tried_probabilities
    return weights
