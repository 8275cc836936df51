"""Adam by torch's functional form. torch.optim.Adam imports the compiler, which takes seconds."""

from typing import Self

import torch
from torch.optim.adam import adam

from ..recipes.settings import Settings
from .checkpoint import Weights
from .trainable import Trainable

BETAS = (0.9, 0.98)
EPSILON = 1e-8


class Adam:
    def __init__(
        self,
        module: torch.nn.Module,
        rate: float,
        decay: float,
        decouples_decay: bool,
        stored: Weights | None = None,
    ) -> None:
        """`stored` is the `state` of an earlier one, to go on from."""
        self.rate = rate
        self.decay = decay
        self.decouples_decay = decouples_decay
        # Matrices come first, and only they decay. A checkpoint numbers them in this order.
        self.parameters = sorted(module.parameters(), key=lambda one: one.ndim <= 1)
        self.is_fused = self.parameters[0].device.type in ("cpu", "cuda")
        self.state: Weights = {}
        for number, parameter in enumerate(self.parameters):
            fresh = {
                "step": torch.zeros((), device=parameter.device if self.is_fused else "cpu"),
                "exp_avg": torch.zeros_like(parameter),
                "exp_avg_sq": torch.zeros_like(parameter),
            }
            for name, value in fresh.items():
                key = f"{number}.{name}"
                self.state[key] = value
                if stored and key in stored:
                    value.copy_(stored[key])

    @classmethod
    def of(cls, task: Trainable, settings: Settings, stored: Weights | None = None) -> Self:
        rates = settings.learning_rate, settings.weight_decay
        return cls(task.module, *rates, task.decouples_decay, stored)

    @torch.no_grad()
    def step(self) -> None:
        """Follow the gradients, and clear them."""
        for decays in (True, False):
            gradients = {
                number: parameter.grad
                for number, parameter in enumerate(self.parameters)
                if parameter.grad is not None and (parameter.ndim > 1) == decays
            }
            means, squares, steps = (
                [self.state[f"{number}.{name}"] for number in gradients]
                for name in ("exp_avg", "exp_avg_sq", "step")
            )
            adam(
                params=[self.parameters[number] for number in gradients],
                grads=list(gradients.values()),
                exp_avgs=means,
                exp_avg_sqs=squares,
                max_exp_avg_sqs=[],
                state_steps=steps,
                fused=self.is_fused,
                decoupled_weight_decay=self.decouples_decay,
                amsgrad=False,
                beta1=BETAS[0],
                beta2=BETAS[1],
                lr=self.rate,
                weight_decay=self.decay * decays,
                eps=EPSILON,
                maximize=False,
            )
        for parameter in self.parameters:
            parameter.grad = None
