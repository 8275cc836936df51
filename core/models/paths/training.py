"""Training the weights, by a softmax over each source's unlinked targets."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ...learning.products import as_tensor
from ...learning.stages import stage
from ...learning.trainable import Outcome, Validation
from ...tasks.links.task import MISSING_LINKS
from .examples import Examples, training_examples, validation_examples
from .likelihood import likeliest_weights, log_likelihoods
from .problem import PathProblem
from .scoring import Terms, scorers_of
from .verdicts import judge_structures

MOST_EXAMPLES = 6000
MOST_VALIDATED = 2000
STEPS = 20
SMALLEST_BATCH = 64
BARRED = -1e4


class PathWeights(nn.Module):
    def __init__(self, terms: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(terms, 1))

    def forward(self, values: Tensor) -> Tensor:
        return (values @ self.weights)[..., 0]


class PathTraining:
    metric = MISSING_LINKS.metric
    averaging = 0.0
    decouples_decay = False
    fills_memory = False

    def __init__(self, problem: PathProblem, device: torch.device) -> None:
        self.problem = problem
        self.device = device
        self.terms = Terms.fitted(problem.structures, problem.counter)
        seed = problem.settings.seed
        self.training = training_examples(self.terms, problem.counter, MOST_EXAMPLES, seed)
        self.values = torch.from_numpy(self.training.values).to(device)
        self.offsets = torch.from_numpy(self.training.log_standing.clip(BARRED)).to(device)
        self.lowest = as_tensor(self.training.lowest[:, None], device)
        self.highest = as_tensor(_highest_weights(self.training)[:, None], device)
        self.module = PathWeights(len(problem.structures) + 1).to(device)

    @cached_property
    def validation(self) -> Examples:
        seed = self.problem.settings.seed
        return validation_examples(self.terms, self.problem.counter, MOST_VALIDATED, seed)

    @property
    def weights(self) -> np.ndarray:
        return self.module.weights.detach().cpu().numpy()[:, 0].copy()

    def losses(self, rng: np.random.Generator) -> Iterator[Tensor]:
        order = torch.from_numpy(rng.permutation(len(self.values))).to(self.device)
        for batch in order.split(max(len(order) // STEPS, SMALLEST_BATCH)):
            scores = self.module(self.values[batch]) + self.offsets[batch]
            yield -scores.log_softmax(dim=1)[:, 0].mean()
            # The optimiser has stepped by now.
            self.module.weights.data.clamp_(self.lowest, self.highest)

    def validate(self) -> Validation:
        weights = self.weights
        examples = self.validation
        # Term by term, so that equal terms give exactly equal scores.
        scores = (examples.values * weights).sum(axis=2)
        likelihood = float(log_likelihoods(examples, weights).mean())
        score = examples.mrr(scores)
        return Validation(score, likelihood, {"weights": weights[:-1].tolist()})

    def baselines(self) -> dict[str, float]:
        best = self.training.best_structure()
        return {
            "best_structure": self.validation.mrr_of(best),
            "degree": self.validation.mrr_of(-1),
        }

    def embeddings(self) -> np.ndarray:
        return np.zeros((0, 0), np.float32)

    def outcome(self) -> Outcome:
        problem = self.problem
        weights = self.weights
        best = self.training.best_structure()
        scorers = scorers_of(self.terms, weights, best, problem.counter)
        evaluation = MISSING_LINKS.evaluate(problem, scorers)
        with stage("verdicts"):
            structures = judge_structures(problem, weights, self.training, self.validation)
        summary = {
            "structures": structures,
            "degree_weight": float(weights[-1]),
            "best_structure": problem.settings.structures[best],
        }
        arrays = self.answering_arrays(self)
        return Outcome(*evaluation.extended(summary), self.embeddings(), arrays)

    def on_everything(self) -> Self:
        return type(self)(self.problem.on_everything(), self.device)

    def answering_arrays(self, tested: Self) -> dict[str, np.ndarray]:
        return {"means": self.terms.means}


def _highest_weights(training: Examples) -> np.ndarray:
    """Upper bounds that hold a weight at its lower bound, if it is likeliest there.

    Noisy batches would lift it a little, and however small, it would order the tied targets.
    """
    is_at_its_bound = likeliest_weights(training) <= training.lowest
    return np.where(is_at_its_bound, training.lowest, np.inf)
