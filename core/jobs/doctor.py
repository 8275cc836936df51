"""What is installed, and whether the device computes what the CPU does."""

import os
import platform
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np
import torch

from ..learning.devices import device_advice, device_name, pick_device
from ..recipes.recipe import with_overrides
from ..runs.load import Problem, define_problem, make_task, prepare
from ..tables.notes import Notes
from ..workspace.samples import SAMPLES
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
# A GPU draws its own dropout masks, and bfloat16 is not meant to be exact.
CHECKS = {
    "SASRec": (SAMPLES[0], ["dropout=0", "mixed_precision=false"]),
    "HAEGNN": (SAMPLES[2], ["dropout=0", "gates=false"]),
}
TOLERANCE = 1e-3


def examine(wanted: str) -> dict[str, Any]:
    device, folder = pick_device(wanted), workspace("runs")
    models = {}
    for name, (sample, settings) in CHECKS.items():
        problem = define_problem(prepare(with_overrides(sample.recipe, settings)), Notes())
        here, there = (_first_step(problem, one) for one in (torch.device("cpu"), device))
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


def _first_step(problem: Problem, device: torch.device) -> tuple[np.ndarray, np.ndarray]:
    task = make_task(problem, device)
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
