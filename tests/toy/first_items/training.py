"""The model, for the training loop."""

from collections.abc import Iterator

import numpy as np
import torch

from core.analysis.results import MODEL
from core.learning.trainable import Outcome, Validation

from ..staying.problem import TRAIN, VALIDATION, StayingProblem
from ..staying.task import STAYING, scored


class FirstItemsTraining:
    metric = STAYING.metric
    averaging = 0.0
    decouples_decay = True
    fills_memory = False

    def __init__(self, problem: StayingProblem) -> None:
        self.problem = problem
        self.module = torch.nn.Embedding(len(problem.data.known_items), 1)
        torch.nn.init.zeros_(self.module.weight)

    def logits(self, users: np.ndarray) -> torch.Tensor:
        return self.module.weight[torch.tensor(self.problem.first_items[users]), 0].sum(dim=1)

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self.logits(users).detach().numpy()

    def losses(self, rng: np.random.Generator) -> Iterator[torch.Tensor]:
        users = self.problem.users(TRAIN)
        stays = torch.tensor(self.problem.stays[users]).float()
        yield torch.nn.functional.binary_cross_entropy_with_logits(self.logits(users), stays)

    def validate(self) -> Validation:
        found = scored(self.problem, self.scores, self.problem.users(VALIDATION))
        return Validation(found.metrics[self.metric] or 0.0)

    def baselines(self) -> dict[str, float]:
        return {}

    def embeddings(self) -> np.ndarray:
        return np.zeros((0, 1), np.float32)

    def outcome(self) -> Outcome:
        summary, tables = STAYING.evaluate(self.problem, {MODEL: self.scores})
        return Outcome(summary, tables, self.embeddings(), {})
