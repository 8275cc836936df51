"""Fitting the interactions on validation, and scoring with them."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from ....analysis.intervals import gains, mean_score
from ....learning.loop import descend
from ..evaluation import tally_of
from ..problem import Cases, NextItemProblem
from ..ranking.ranks import blocks_of, seen_items
from ..ranking.tiles import Tiles, users_at_once
from ..scorers import Factored, Reranked
from .blend import Blend
from .fitting import MOST_TESTED, blended
from .interactions import Interactions
from .shortlist import SHORTLIST, TOGETHER, Reranker, Shortlist

# Of users with a target on their shortlist. With fewer, the weighted sum stays as it is.
FEWEST_USERS = 2000
MOST_USERS = 10_000
CHECKED_SHARE = 0.1
UNITS = 64
EPOCHS = 16
BATCH = 128
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.3


def scorer_with(model: Factored, blend: Blend, problem: NextItemProblem) -> Factored | Reranked:
    """The blend as a scorer, with its interactions if it has any."""
    summed = blended(model, blend, problem)
    if blend.interactions is None:
        return summed
    reranker = Reranker(blend, model.items)

    def shortlisted(asked: Cases, seen: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        sequences = problem.sequences(asked)
        counted = blend.counted(sequences)
        users = model.users(asked)
        added = blend.personal(sequences, counted)
        items, is_allowed, _ = Tiles.of(summed, users, seen, added).best(SHORTLIST)
        shortlist = reranker.shortlist(sequences, users, items, is_allowed, counted)
        return items, np.where(is_allowed, shortlist.sums + reranker.gains(shortlist), -np.inf)

    def of_all_items(asked: Cases) -> np.ndarray:
        users = model.users(asked)
        scores = replace(summed, users=lambda _: users)(asked)
        seen = seen_items(asked, problem)
        reranker.add_gains(scores, reranker.among(scores, seen, problem.sequences(asked), users))
        return scores

    return Reranked(summed, SHORTLIST, shortlisted, of_all_items)


def with_interactions(model: Factored, blend: Blend, problem: NextItemProblem) -> Blend:
    """The same blend, unless interactions make the targets of unseen users likelier."""
    cases = problem.cases("blending")
    if len(np.unique(cases.users)) < FEWEST_USERS:
        return blend
    shortlists, hits = _with_a_target(model, blend, cases, problem)
    if len(hits) < FEWEST_USERS:
        return blend
    values = np.concatenate([one.values for one in shortlists])
    sums = np.concatenate([one.sums for one in shortlists])
    sample = values[:: len(values) // 500].reshape(-1, values.shape[2])
    means = sample.mean(axis=0)
    scales = np.where(sample.std(axis=0) > 1e-4, sample.std(axis=0), np.inf).astype(np.float32)
    values -= means
    values /= scales
    network = _trained(*map(torch.from_numpy, (values, sums, hits)))
    if network is None:
        return blend
    weights = network.hidden.weight.detach().numpy().T / scales[:, None]
    biases = network.hidden.bias.detach().numpy() - means @ weights
    outputs = network.outputs.detach().numpy()
    return replace(blend, interactions=Interactions(shortlists[0].terms, weights, biases, outputs))


def what_interactions_add(scorer: Reranked, problem: NextItemProblem) -> list[dict[str, Any]]:
    cases = problem.cases("test").of_some_users(MOST_TESTED)
    without: dict[str, np.ndarray] = {TOGETHER: tally_of(scorer.factored, cases, problem)}
    return gains(tally_of(scorer, cases, problem), without, mean_score)


class _Network(nn.Module):
    def __init__(self, terms: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(terms, UNITS)
        self.outputs = nn.Parameter(0.01 * torch.randn(UNITS))

    def forward(self, values: Tensor) -> Tensor:
        outputs: Tensor = self.hidden(values).relu_() @ self.outputs
        return outputs


def _trained(values: Tensor, sums: Tensor, hits: Tensor) -> _Network | None:
    """None if it does worse than the weighted sum on the users that it was not fitted to."""

    def loss(scores: Tensor, users: Tensor) -> Tensor:
        return -(scores.log_softmax(dim=1).clamp(min=-1e4) * hits[users]).sum() / hits[users].sum()

    with torch.random.fork_rng([]), torch.enable_grad():
        torch.default_generator.manual_seed(0)
        checked, fitted = torch.randperm(len(hits)).tensor_split([int(CHECKED_SHARE * len(hits))])
        network = _Network(values.shape[2])
        epochs = (fitted[torch.randperm(len(fitted))] for _ in range(EPOCHS))
        batches = [users for order in epochs for users in order.split(BATCH)]
        losses = (loss(sums[users] + network(values[users]), users) for users in batches)
        descend(network, losses, len(batches), LEARNING_RATE, WEIGHT_DECAY)
    with torch.no_grad():
        with_them = loss(sums[checked] + network(values[checked]), checked)
        return network if with_them < loss(sums[checked], checked) else None


def _with_a_target(
    model: Factored, blend: Blend, cases: Cases, problem: NextItemProblem
) -> tuple[list[Shortlist], np.ndarray]:
    """The shortlists that hold a target, which alone say anything of the order; and which is."""
    summed = blended(model, blend, problem)
    reranker = Reranker(blend, model.items)
    shortlists = []
    all_hits = [np.zeros((0, min(SHORTLIST, len(model.items))), np.float32)]
    height = users_at_once(summed, keeps_scores=True)
    for asked, rows, targets in blocks_of(cases, len(model.items), height):
        users = model.users(asked)
        tiles = Tiles.of(summed, users, seen_items(asked, problem), summed.added(asked))
        items, is_allowed, _ = tiles.best(SHORTLIST)
        hits = np.zeros(items.shape, np.float32)
        np.add.at(hits, rows, (items[rows] == targets[:, None]) & is_allowed[rows])
        kept = np.flatnonzero(hits.any(axis=1))
        if len(kept):
            theirs = problem.sequences(asked[kept]), users.cpu()[kept]
            shortlists.append(reranker.shortlist(*theirs, items[kept], is_allowed[kept]))
            all_hits.append(hits[kept])
        if sum(map(len, all_hits)) >= MOST_USERS:
            break
    return shortlists, np.concatenate(all_hits)
