"""Testing embeddings without labels.

`auc` is how often a held-out neighbour lies closer to a node than a random node does.
"""

from collections.abc import Mapping
from typing import Protocol, TypeAlias

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

from ...analysis.evaluation import Evaluation, Scored, compare_methods
from ...analysis.results import MODEL
from ...data.networks.network import Network
from ..classification.metrics import NO_SCORES
from ..classification.task import NodeProblem
from .groups import find_groups

METRIC = "auc"
# A vector for each node. A pair's score is the cosine of its two vectors.
Scorer: TypeAlias = Tensor | sparse.csr_array


class EmbeddingProblem(NodeProblem, Protocol):
    @property
    def network(self) -> Network: ...

    @property
    def target(self) -> str: ...


def evaluate(problem: EmbeddingProblem, scorers: Mapping[str, Scorer]) -> Evaluation:
    """`scorers` has MODEL, whose embeddings are also clustered. The features are the baseline."""
    embeddings = scorers[MODEL]
    assert isinstance(embeddings, Tensor)
    test = problem.split["test"]
    methods = {**scorers, "features": problem.features}
    ids = problem.network.nodes[problem.target]["id"].to_numpy()
    evaluation = compare_methods(
        test={name: _scored(vectors, test) for name, vectors in methods.items()},
        validation=_scored(embeddings, problem.split["validation"]),
        questions=pd.DataFrame(ids[test]),
    )
    groups = find_groups(problem.network, problem.target, F.normalize(embeddings.cpu()).numpy())
    found = groups.assign(embeddings, evaluation.summary["validation"][METRIC])
    return evaluation.extended(
        {"scored": "embeddings", "alone": evaluation.summary["test"]},
        {"predictions": problem.by_node(found.names, found.confidence), **groups.as_tables()},
    )


def validate_baselines(problem: EmbeddingProblem) -> dict[str, float]:
    found = margins(problem.features, problem.split["validation"])
    return {"features": float(wins(found).mean())}


def margins(vectors: Scorer, rows: np.ndarray) -> np.ndarray:
    """Positive where a row's node is closer to its neighbour than to its negative."""
    if isinstance(vectors, Tensor):
        return cosine_margins(vectors, rows).cpu().numpy()
    nodes, neighbours, negatives = rows.T
    lengths = np.maximum(np.sqrt(vectors.power(2).sum(axis=1)), 1e-12)

    def closeness(others: np.ndarray) -> np.ndarray:
        """The cosine times the node's own length, which does not change who is closer."""
        products = vectors[nodes].multiply(vectors[others]).sum(axis=1)
        return np.asarray(products / lengths[others])

    return np.asarray(closeness(neighbours) - closeness(negatives))


def cosine_margins(embeddings: Tensor, rows: np.ndarray) -> Tensor:
    """How much higher each node's cosine is to its neighbour than to its negative."""
    unit = F.normalize(embeddings, dim=1)
    places = torch.from_numpy(np.ascontiguousarray(rows.T, np.int64)).to(embeddings.device)
    node, neighbour, negative = (unit.index_select(0, column) for column in places)
    return (node * (neighbour - negative)).sum(dim=1)


def wins(margins: np.ndarray) -> np.ndarray:
    """1 where the neighbour is closer than the negative, 0 where it is further, 0.5 for a tie."""
    return np.asarray((np.sign(margins).astype(np.float64) + 1) / 2)


def _scored(vectors: Scorer, rows: np.ndarray) -> Scored:
    scored = Scored.from_cases({METRIC: wins(margins(vectors, rows))}, METRIC)
    return Scored({**NO_SCORES, **scored.metrics}, scored.tally)
