"""Fitting the interactions on validation, and scoring with them."""

from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ....learning.loop import descend
from ..problem import Cases, NextItemProblem
from ..ranking.blocks import Block, seen_items, tiled
from ..ranking.first_places import best_of_contenders
from ..ranking.top import Top
from ..scorers import Factored, Reranked
from .blend import Blend
from .fitting import blended
from .interactions import Interactions
from .shortlist import SHORTLIST, Reranker, Shortlist
from .signals import Term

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

    def rescored(asked: Cases, users: Tensor, top: Top) -> Top:
        shortlist = reranker.shortlist(problem.sequences(asked), users, top.items, top.is_filled)
        scores = shortlist.sums + reranker.gains(shortlist)
        return Top.ordered(top.items, np.where(top.is_filled, scores, -np.inf))

    def of_all_items(asked: Cases) -> np.ndarray:
        users = model.users(asked)
        scores = replace(summed, users=lambda _: users)(asked)
        seen = seen_items(asked, problem)
        reranker.add_gains(scores, reranker.among(scores, seen, problem.sequences(asked), users))
        return scores

    return Reranked(summed, SHORTLIST, rescored, of_all_items)


def with_interactions(model: Factored, blend: Blend, problem: NextItemProblem) -> Blend:
    """The same blend, unless interactions make the targets of unseen users likelier."""
    cases = problem.cases("blending")
    if len(np.unique(cases.users)) < FEWEST_USERS:
        return blend
    terms, values, sums, hits = _with_a_target(model, blend, cases, problem)
    if len(hits) < FEWEST_USERS:
        return blend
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
    return replace(blend, interactions=Interactions(terms, weights, biases, outputs))


class _Network(nn.Module):
    def __init__(self, terms: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(terms, UNITS)
        self.outputs = nn.Parameter(0.01 * torch.randn(UNITS))

    def forward(self, values: Tensor) -> Tensor:
        layers = self.hidden.weight, self.hidden.bias, self.outputs
        outputs: Tensor = _Layers.apply(values, *layers)  # type: ignore[no-untyped-call]
        return outputs


class _Layers(torch.autograd.Function):
    """Autograd would go through the hidden layer twice as often, which is most of the time.

    Every product is by user, so that each core keeps to its own part of that layer.
    """

    @staticmethod
    def forward(
        context: Any, values: Tensor, weights: Tensor, biases: Tensor, outputs: Tensor
    ) -> Tensor:
        inputs = nn.functional.pad(values, (0, 1), value=1.0)
        with_biases = torch.column_stack([weights, biases])
        hidden = inputs.bmm(with_biases.T.expand(len(inputs), -1, -1)).relu_()
        context.saved = inputs, with_biases, hidden, outputs
        return outputs.expand(len(inputs), 1, -1).bmm(hidden.mT).squeeze(1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor, Tensor]:
        inputs, with_biases, hidden, outputs = context.saved
        # For each unit, the sum of the inputs on which it was active, weighted by the gradient.
        sums = (inputs * gradient[..., None]).mT.bmm(hidden.sign_()).sum(dim=0).T
        of_units = sums * outputs[:, None]
        return None, of_units[:, :-1], of_units[:, -1], (sums * with_biases).sum(dim=1)


def _trained(values: Tensor, sums: Tensor, hits: Tensor) -> _Network | None:
    """None if it does worse than the weighted sum on the users that it was not fitted to."""

    def loss(users: Tensor, network: _Network | None) -> Tensor:
        scores = sums.index_select(0, users)
        if network:
            scores = scores + network(values.index_select(0, users))
        theirs = hits.index_select(0, users)
        return -(scores.log_softmax(dim=1).clamp(min=-1e4) * theirs).sum() / theirs.sum()

    with torch.random.fork_rng([]), torch.enable_grad():
        torch.default_generator.manual_seed(0)
        checked, fitted = torch.randperm(len(hits)).tensor_split([int(CHECKED_SHARE * len(hits))])
        network = _Network(values.shape[2])
        epochs = (fitted[torch.randperm(len(fitted))] for _ in range(EPOCHS))
        batches = [users for order in epochs for users in order.split(BATCH)]
        losses = (loss(users, network) for users in batches)
        descend(network, losses, len(batches), LEARNING_RATE, WEIGHT_DECAY)
    with torch.no_grad():
        return network if loss(checked, network) < loss(checked, None) else None


def _with_a_target(
    model: Factored, blend: Blend, cases: Cases, problem: NextItemProblem
) -> tuple[list[Term], np.ndarray, np.ndarray, np.ndarray]:
    """Terms, values, sums and hits of the shortlists with a target: only they teach an order."""
    summed = blended(model, blend, problem)
    reranker = Reranker(blend, model.items)

    def of_block(block: Block) -> tuple[Shortlist, np.ndarray]:
        block, users, top = best_of_contenders(block, summed, SHORTLIST)
        sequences = problem.sequences(block.asked)
        return reranker.shortlist(sequences, users, top.items, top.is_filled), block.hits(top)

    values = []
    sums = []
    all_hits: list[np.ndarray] = []
    _ = blend.counts.soon_before  # once, and not by every core
    with closing(tiled(of_block, cases, problem, summed)) as blocks:
        for shortlist, hits in blocks:
            kept = np.flatnonzero(hits.any(axis=1))[: MOST_USERS - sum(map(len, all_hits))]
            values.append(shortlist.values[kept])
            sums.append(shortlist.sums[kept])
            all_hits.append(hits[kept])
            if sum(map(len, all_hits)) == MOST_USERS:
                break
    return shortlist.terms, np.concatenate(values), np.concatenate(sums), np.concatenate(all_hits)
