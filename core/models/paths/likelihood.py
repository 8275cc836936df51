"""Maximum-likelihood weights for some examples, by L-BFGS: for trying many sets of structures."""

import numpy as np
from scipy import optimize
from scipy.special import log_softmax

from .examples import Examples

RIDGE = 0.5


def log_likelihoods(examples: Examples, weights: np.ndarray) -> np.ndarray:
    """The log probability that the softmax gives each link's own target."""
    return _log_shares(examples, weights)[:, 0]


def likeliest_weights(examples: Examples, start: np.ndarray | None = None) -> np.ndarray:
    values = examples.values

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = _log_shares(examples, weights)
        slopes = np.tensordot(np.exp(logs), values, 2) - values[:, 0].sum(axis=0)
        penalty = RIDGE * weights @ weights
        return float(penalty - logs[:, 0].sum(dtype=float)), slopes + 2 * RIDGE * weights

    first = np.zeros(values.shape[2]) if start is None else start
    options = {"ftol": 1e-5, "maxiter": 50}
    bounds = optimize.Bounds(examples.lowest, np.inf)
    found = optimize.minimize(
        loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    return np.asarray(found.x)


def promise(examples: Examples, chosen: list[int], weights: np.ndarray) -> np.ndarray:
    """About how much likelier each further structure would make the links: Rao's score test.

    It is 0 for one that would get a negative weight.
    """
    values = examples.values
    used = [*chosen, examples.values.shape[2] - 1]
    shares = np.exp(_log_shares(examples.with_terms(chosen), weights))
    expected = np.einsum("lr,lrt->lt", shares, values)
    flat = values.reshape(-1, values.shape[2])
    weighted = flat * shares.reshape(-1, 1)
    slopes = (values[:, 0] - expected).sum(axis=0)
    variances = np.einsum("nt,nt->t", weighted, flat) - (expected**2).sum(axis=0)
    shared = weighted[:, used].T @ flat - expected[:, used].T @ expected
    solved = np.linalg.solve(shared[:, used] + 2 * RIDGE * np.eye(len(used)), shared)
    own = (variances - (shared * solved).sum(axis=0)).clip(0) + 2 * RIDGE
    return np.asarray(slopes.clip(0) ** 2 / (2 * own))[:-1]


def _log_shares(examples: Examples, weights: np.ndarray) -> np.ndarray:
    scores = examples.values @ weights.astype(np.float32) + examples.log_standing
    return np.asarray(log_softmax(scores, axis=1))
