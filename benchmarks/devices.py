"""Every model on a device, against the CPU, with timings: `python -m benchmarks.devices [DEVICE]`.

It needs only the core's packages, and makes its own data. It takes under five minutes.
"""

import argparse
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from core.jobs.doctor import examine
from core.learning.devices import pick_device
from core.recipes.recipe import Recipe, load_recipe, with_overrides
from core.runs.api import new_run
from core.runs.train import claim_run, train_run
from core.workspace.samples import FOLDER, SAMPLES

from .generated import histories, network
from .harness import Targets

BEAUTY = 22_363, 12_101, 9  # users, items, and events a user
# On an H100. On any other device they are printed, and decide nothing.
AIMS_SECONDS = {"sample": 3, "Beauty's size": 20}
MOST_SECONDS = 35


def timed(name: str, recipe: Recipe, device: str, folder: Path) -> float | None:
    """The seconds of training with validation, or None if it was stopped for time."""
    run = new_run(recipe, folder / f"run-{time.monotonic_ns()}", device)
    started = time.monotonic()

    def stop_in_time(record: object) -> None:
        if time.monotonic() - started > MOST_SECONDS / (3 if device == "cpu" else 1):
            run.stop()

    with claim_run(run):
        train_run(run, device, stop_in_time, own_process=True)
    epochs = run.progress().epochs
    results = run.evaluation
    seconds = float(sum(epoch["elapsed"] for epoch in epochs))
    usual = statistics.median(epoch["seconds"] for epoch in epochs)
    stopped = " (stopped)" if results.stopped else ""
    print(
        f"{name}: {len(epochs)} epochs in {seconds:.1f} s{stopped}; the "
        f"first {epochs[0]['seconds']:.3f} s, a usual one {usual:.3f} s; {results.seconds:.1f} s "
        f"with the test; {results.metric} {results.test[results.metric]:.4f}",
        flush=True,
    )
    return None if results.stopped else seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", nargs="?", default="auto")
    device = str(pick_device(parser.parse_args().device))
    targets = Targets()
    found = examine(device)
    print(f"{found['device']}, torch {found['versions']['torch']}. {found['advice'] or ''}")
    for name, checked in found["models"].items():
        print(f"{name}:", ", ".join(f"{key} {value:.2g}" for key, value in checked.items()))
        targets.at_least(f"{name} agrees with the CPU", checked["ok"], 1)
    with TemporaryDirectory() as name:
        folder = Path(name)
        recipes = {one.path: ("sample", load_recipe(FOLDER / one.path)) for one in SAMPLES}
        recipes["Beauty's size"] = "Beauty's size", histories(folder, *BEAUTY)
        recipes["20,000 nodes"] = "", with_overrides(network(folder, 20_000), ["epochs=20"])
        for title, (kind, recipe) in recipes.items():
            seconds = timed(title, recipe, device, folder)
            if kind and "H100" in found["device"]:
                targets.at_most(f"{title}, seconds", seconds or MOST_SECONDS, AIMS_SECONDS[kind])
    targets.finish()


if __name__ == "__main__":
    main()
