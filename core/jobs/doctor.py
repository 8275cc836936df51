"""What is installed, and whether the device computes what the CPU does."""

import os
import platform
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np
import torch

from ..learning.devices import device_advice, device_name, has_bfloat16, pick_device
from ..learning.optimiser import Adam
from ..learning.trainable import Trainable
from ..models.model import Problem
from ..models.registry import MODELS
from ..preparation import define_problem, prepare
from ..recipes.recipe import Recipe, load_recipe, with_model, with_overrides
from ..tables.notes import Notes
from ..workspace import samples
from ..workspace.storage import workspace

PACKAGES = [
    "pathlens",
    "torch",
    "streamlit",
    "numpy",
    "scipy",
    "pandas",
    "plotly",
    "umap-learn",
    "distributed",
    "sentence-transformers",
]
# In float32, and in bfloat16. Adam's first step is a gradient's sign, which rounding can turn.
TOLERANCES = {
    "loss": (1e-3, 0.02),
    "gradient": (1e-3, 0.1),
    "step": (0.1, 0.7),
    "validation": (0.02, 0.05),
}


def examine(wanted: str) -> dict[str, Any]:
    device = pick_device(wanted)
    folder = workspace("runs")
    models = {}
    for model in (model for model in MODELS.values() if model.device_check):
        sample, *settings = model.device_check
        recipe = with_model(load_recipe(samples.FOLDER / sample), model.key)
        recipe = with_overrides(recipe, settings)
        models[model.name] = compared_with_the_cpu(recipe, device)
        for name, changes in model.device_variants.items():
            if "mixed_precision=true" not in changes or has_bfloat16(device):
                varied = with_overrides(recipe, changes)
                models[f"{model.name}, {name}"] = compared_with_the_cpu(varied, device)
    return {
        "system": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "versions": {package: _version(package) for package in PACKAGES},
        "workspace": str(folder.parent),
        "workspace_is_writable": os.access(folder, os.W_OK),
        "device": f"{device} ({device_name(device)})",
        "advice": device_advice(device),
        "models": models,
        "ok": all(model["ok"] for model in models.values()),
    }


def compared_with_the_cpu(recipe: Recipe, device: torch.device) -> dict[str, Any]:
    """The first loss and gradients, the weights after an optimiser's step, and a validation."""
    prepared = prepare(recipe)
    problem = define_problem(prepared, Notes())
    devices = dict.fromkeys((torch.device("cpu"), device))
    found = [_first_step(prepared.model.make_trainable(problem, one), problem) for one in devices]
    here = found[0]
    there = found[-1]
    errors = {
        f"{name}_error": float(np.linalg.norm(there[name] - own) / (np.linalg.norm(own) or 1))
        for name, own in here.items()
    }
    is_rounded = getattr(problem.settings, "mixed_precision", False) and has_bfloat16(device)
    limits = [TOLERANCES[name][bool(is_rounded)] for name in here]
    is_ok = all(error < limit for error, limit in zip(errors.values(), limits, strict=True))
    return {"loss": float(there["loss"][0]), "ok": is_ok} | errors


def _first_step(task: Trainable, problem: Problem) -> dict[str, np.ndarray]:
    def flat(tensors: Iterable[torch.Tensor | None]) -> np.ndarray:
        return np.concatenate(
            [one.detach().cpu().numpy().ravel() for one in tensors if one is not None]
        )

    weights = list(task.module.parameters())
    optimiser = Adam.of(task, problem.settings)
    before = flat(weights)
    loss = next(task.losses(np.random.default_rng(0)))
    loss.backward()
    gradients = flat(one.grad for one in weights)
    optimiser.step()
    task.module.eval()
    with torch.no_grad():
        score = task.validate().score
    found = {"loss": flat([loss.float()]), "gradient": gradients, "step": flat(weights) - before}
    return found | {"validation": np.array([1 + score])}  # so that its error is an absolute one


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None
