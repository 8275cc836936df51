"""What is installed, and whether the device computes what the CPU does."""

import os
import platform
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np
import torch

from ..learning.devices import device_advice, device_name, pick_device
from ..learning.task import Task
from ..models import MODELS
from ..preparation import define_problem, prepare
from ..recipes.recipe import load_recipe, with_overrides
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
]
TOLERANCE = 1e-3


def examine(wanted: str) -> dict[str, Any]:
    device, folder = pick_device(wanted), workspace("runs")
    models = {}
    for model in (model for model in MODELS.values() if model.device_check):
        name, (sample, *settings) = model.name, model.device_check
        recipe = with_overrides(load_recipe(samples.FOLDER / sample), settings)
        problem = define_problem(prepare(recipe), Notes())
        tasks = (model.parts.make_task(problem, one) for one in (torch.device("cpu"), device))
        here, there = map(_first_step, tasks)
        errors = [
            float(np.linalg.norm(b - a) / np.linalg.norm(a))
            for a, b in zip(here, there, strict=True)
        ]
        models[name] = {
            "loss": float(there[0][0]),
            "ok": all(error < TOLERANCE for error in errors),
        }
        models[name] |= {"loss_error": errors[0], "gradient_error": errors[1]}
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


def _first_step(task: Task) -> tuple[np.ndarray, np.ndarray]:
    loss = next(task.losses(np.random.default_rng(0)))
    gradients = torch.autograd.grad(loss, list(task.module.parameters()))
    return loss.detach().cpu().numpy().reshape(1), np.concatenate(
        [g.cpu().numpy().ravel() for g in gradients]
    )


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None
