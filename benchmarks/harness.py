"""What the benchmarks share: a fresh process for each measurement, and targets that can fail."""

import multiprocessing
import os
import platform
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from core.recipes.recipe import Recipe, with_overrides
from core.runs.api import new_run
from core.runs.train import claim_run, train_run


@dataclass(frozen=True)
class Measured:
    value: Any
    seconds: float
    gigabytes: float  # the process's peak, libraries included


def measured(work: Callable[..., Any], *arguments: Any) -> Measured:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, work, *arguments).result()


def results_of(recipe: Recipe, *settings: str) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        run = new_run(with_overrides(recipe, settings), Path(folder, "run"), "cpu")
        with claim_run(run):
            train_run(run, "cpu", own_process=True)  # as the app and the command line do
        epoch = statistics.median(epoch["seconds"] for epoch in run.progress().epochs)
        training = sum(epoch["seconds"] for epoch in run.progress().epochs)
        return run.results | {"median_epoch": epoch, "training_seconds": training}


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


class Targets:
    def __init__(self) -> None:
        self.missed = 0
        print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores")

    def at_most(self, name: str, value: float, limit: float) -> None:
        self._report(name, value, f"at most {limit:.4g}", value <= limit)

    def at_least(self, name: str, value: float, limit: float) -> None:
        self._report(name, value, f"at least {limit:.4g}", value >= limit)

    def finish(self) -> None:
        sys.exit(1 if self.missed else 0)

    def _report(self, name: str, value: float, target: str, met: bool) -> None:
        self.missed += not met
        print(f"{'ok    ' if met else 'MISSED'} {name}: {value:.4g} ({target})", flush=True)


def _measure(work: Callable[..., Any], *arguments: Any) -> Measured:
    started = time.perf_counter()
    value = work(*arguments)
    return Measured(value, time.perf_counter() - started, peak_gigabytes())
