"""The one training loop: steps, validation, early stopping and checkpoints."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from ..recipes.settings import Settings
from .checkpoint import Checkpoint, Weights
from .optimiser import Adam
from .stages import stage
from .trainable import Trainable

SECONDS_BETWEEN_CHECKPOINTS = 5.0
# A large model is saved less often, so that saving takes no more than this share of the time.
SHARE_OF_CHECKPOINTS = 0.01


@dataclass(frozen=True)
class Hooks:
    report: Callable[[dict[str, Any]], None] = lambda epoch: None
    save: Callable[[Checkpoint], None] = lambda checkpoint: None
    should_stop: Callable[[], bool] = lambda: False


@dataclass(frozen=True)
class Fit:
    epochs: int
    best_epoch: int
    stopped: bool


def fit(task: Trainable, settings: Settings, hooks: Hooks, state: Checkpoint | None = None) -> Fit:
    """Train, and leave the task's module in evaluation mode with its best weights."""
    module = task.module
    state = state or Checkpoint()
    optimiser = Adam.of(task, settings, state.optimiser)
    if state.epoch:
        _restore(module, state)
    elif task.averaging:
        state.averaged = _copy(module.state_dict())
    state.best = state.best or _copy(module.state_dict())
    due_at = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS
    stopped = False
    while state.epoch < settings.epochs and state.epoch - state.best_epoch < settings.patience:
        started = time.perf_counter()
        loss = _train_epoch(task, optimiser, state, settings.seed, hooks.should_stop)
        if loss is None:
            stopped = True
            break
        seconds = time.perf_counter() - started
        state.epoch += 1
        record = {"epoch": state.epoch, "loss": loss, "seconds": seconds}
        with stage("validation"):
            record |= _validate(task, state)
        hooks.report(record | {"elapsed": time.perf_counter() - started})
        is_due = time.monotonic() > due_at
        ends_at_its_best = state.best_epoch == settings.epochs  # a longer run can go on from here
        if is_due or ends_at_its_best or hooks.should_stop():
            state.weights = module.state_dict()
            state.optimiser = optimiser.state
            due_at = _save(state, hooks)
    module.load_state_dict(state.best)
    module.eval()
    return Fit(state.epoch, state.best_epoch, stopped)


def refit(task: Trainable, settings: Settings, epochs: int, hooks: Hooks) -> bool:
    """Train for so many epochs, with nothing to validate on. False if asked to stop."""
    module = task.module
    optimiser = Adam.of(task, settings)
    state = Checkpoint(averaged=_copy(module.state_dict()) if task.averaging else {})
    while state.epoch < epochs:
        if _train_epoch(task, optimiser, state, settings.seed, hooks.should_stop) is None:
            return False
        state.epoch += 1
        hooks.report({"refitted": state.epoch, "of": epochs})
    module.load_state_dict(state.averaged or module.state_dict())
    module.eval()
    return True


def _save(state: Checkpoint, hooks: Hooks) -> float:
    """When the next checkpoint is due."""
    started = time.monotonic()
    hooks.save(state)
    ended = time.monotonic()
    return ended + max(SECONDS_BETWEEN_CHECKPOINTS, (ended - started) / SHARE_OF_CHECKPOINTS)


def _restore(module: torch.nn.Module, state: Checkpoint) -> None:
    module.load_state_dict(state.weights)
    device = next(module.parameters()).device
    state.averaged = {key: value.to(device) for key, value in state.averaged.items()}


def _train_epoch(
    task: Trainable,
    optimiser: Adam,
    state: Checkpoint,
    seed: int,
    should_stop: Callable[[], bool],
) -> float | None:
    """The mean loss, or None if asked to stop."""
    # Seeding each epoch by itself is what lets a resumed run equal an unbroken one.
    rng = np.random.default_rng([seed, state.epoch])
    dropout_seed = int(rng.integers(2**62))
    torch.default_generator.manual_seed(dropout_seed)
    if next(task.module.parameters()).device.type in ("cuda", "mps"):
        torch.manual_seed(dropout_seed)
    task.module.train()
    weights = task.module.state_dict()
    losses = []
    for loss in task.losses(rng):
        if should_stop():
            return None
        loss.backward()
        optimiser.step()
        losses.append(loss.detach())
        state.steps += 1
        _update_average(state, weights, task.averaging)
    mean = float(torch.stack(losses).mean())
    if not math.isfinite(mean):
        what = f"The loss became {mean} in epoch {state.epoch + 1}."
        raise InputError("Training", what, "Lower learning_rate, and start again.")
    return mean


def _update_average(state: Checkpoint, weights: Weights, averaging: float) -> None:
    # A short memory at first, so that the random start does not linger in the average.
    decay = min(averaging, state.steps / (state.steps + 9))
    averages = list(state.averaged.values())
    if averages:
        torch._foreach_lerp_(averages, [weights[key] for key in state.averaged], 1 - decay)


def _validate(task: Trainable, state: Checkpoint) -> dict[str, Any]:
    """Score the averaged weights, if there are any, and remember the best so far."""
    module = task.module.eval()
    trained = _copy(module.state_dict()) if state.averaged else None
    if trained:
        module.load_state_dict(state.averaged)
    with torch.no_grad():
        validation = task.validate()
    scores = (validation.score, validation.tie_break)
    if scores > state.best_scores:
        state.best_scores = scores
        state.best_epoch = state.epoch
        state.best = _copy(module.state_dict())
    if trained:
        module.load_state_dict(trained)
    return {"score": validation.score, "best_epoch": state.best_epoch} | validation.details


def _copy(weights: Weights) -> Weights:
    return {key: value.detach().clone() for key, value in weights.items()}


def descend(
    module: nn.Module, losses: Iterable[Tensor], steps: int, rate: float, decay: float
) -> None:
    """Fit a small module that needs no validation or checkpoint. The rate falls to 0."""
    optimiser = Adam(module, rate, decay, decouples_decay=True)
    for step, loss in enumerate(losses):
        optimiser.rate = rate * (1 - step / steps)
        loss.backward()
        optimiser.step()
