"""Where a run's time and memory go: `python -m benchmarks.runs DATA [--before CHECKOUT]`.

CHECKOUT is a copy of an earlier release, whose epochs are timed in turn with this one's.
`python -m benchmarks.runs --only stages` needs no DATA, and times each stage of two runs.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomli_w

from core.errors import InputError
from core.learning.stages import STAGES, learning_share
from core.preparation import define_problem, prepare
from core.recipes.recipe import load_recipe
from core.tables.notes import Notes

from . import generated
from .graphs import public_recipe
from .harness import Targets, measured, results_of
from .sequences import SETS

ROOT = Path(__file__).parents[1]
# Each with the most seconds that may go to all else, for each second of training.
STAGED = {
    "100,000 items, five epochs": (("histories", (30_000, 100_000, 12), "epochs=5"), 0.55),
    "20,000 nodes, eight epochs": (("network", (20_000,)), 8.7),
}
NEED_DATA = {"epochs", "retail", "explosion"}


def on_generated(maker: str, sizes: tuple[int, ...], *settings: str) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        return results_of(getattr(generated, maker)(Path(folder), *sizes), *settings)


def share(name: str, results: dict[str, Any], least: float, targets: Targets) -> None:
    print(f"{name}: {results['epochs']} epochs, {results['seconds']:.0f} s, {results['test']}")
    part = results["training_seconds"] / results["seconds"]
    targets.at_least(f"{name}, the share of the time that is training", part, least)


def by_stage(cpu_time: bool, *case: Any) -> dict[str, Any]:
    if cpu_time:  # this is a process of its own
        time.perf_counter = time.process_time
    return on_generated(*case)


def stages(cpu_time: bool, targets: Targets) -> None:
    for name, (case, most) in STAGED.items():
        results = measured(by_stage, cpu_time, *case).value
        whole = results["seconds"]
        print(f"{name}: {results['metric']} {results['test'][results['metric']]:.6f}")
        for stage, seconds in results["stages"].items():
            print(f"  {STAGES[stage]:<36}{seconds:7.1f} s {seconds / whole:5.0%}")
        rest = 1 - learning_share(results["stages"])
        print(f"  {'Not training':<36}{rest * whole:7.1f} s {rest:5.0%}")
        targets.at_most("seconds of all else, for each of training", rest / (1 - rest), most)


def retail(data: Path, targets: Targets) -> None:
    recipe = load_recipe(ROOT / "benchmarks" / "recipes" / "retail.toml").located(data)
    share("Online Retail", measured(results_of, recipe).value, 0.7, targets)


def catalogue(targets: Targets) -> None:
    run = measured(on_generated, "histories", (30_000, 100_000, 12))
    share("30,000 users and 100,000 items", run.value, 0.5, targets)


def networks(targets: Targets) -> None:
    small, large = (measured(on_generated, "network", (size,)) for size in (20_000, 200_000))
    for run in (small, large):
        print(
            f"{run.value['median_epoch']:.2f} s an epoch, {run.value['seconds']:.0f} s, "
            f"{run.gigabytes:.2f} GB"
        )
    targets.at_most(
        "a run on ten times the nodes, times as long",
        large.value["seconds"] / small.value["seconds"],
        12,
    )


def classes(targets: Targets) -> None:
    run = measured(on_generated, "network", (20_000, True, 500))
    targets.at_most(f"20,000 nodes of 500 classes in {run.seconds:.0f} s, GB", run.gigabytes, 1.4)


def million(targets: Targets) -> None:
    run = measured(on_generated, "network", (1_000_000,), "epochs=2")
    targets.at_most(f"a million targets in {run.seconds:.0f} s, GB", run.gigabytes, 8)


def is_refused(data: Path) -> bool:
    prepared = prepare(public_recipe(data, "DBLP")).with_settings({"structures": ["APTPTPTPA"]})
    try:
        define_problem(prepared, Notes())
    except InputError:
        return True
    return False


def explosion(data: Path, targets: Targets) -> None:
    run = measured(is_refused, data)
    targets.at_least("APTPTPTPA on DBLP is refused", run.value, 1)
    targets.at_most("until then, GB", run.gigabytes, 1)


def epoch_seconds(checkout: Path, data: Path) -> float:
    with TemporaryDirectory() as folder:
        events = SETS["Beauty"] | {"events": str(data / "Beauty.txt")}
        recipe = Path(folder, "r.toml")
        recipe.write_text(tomli_w.dumps({"model": "sasrec", "data": events}))
        # The blend is no part of an epoch, and an older checkout lacks the setting.
        blend = ["--set", "blend=false"] if checkout == ROOT else []
        words = ["train", str(recipe), "--set", "epochs=4", *blend, "--device", "cpu", "--json"]
        command = [sys.executable, "-m", "core", *words]
        home = {"PATHLENS_HOME": folder}
        said = subprocess.check_output(
            command, cwd=checkout, env=os.environ | home, stderr=subprocess.DEVNULL
        )
    return float(json.loads(said)["seconds_per_epoch"])


def epochs(data: Path, before: Path | None, targets: Targets) -> None:
    if before is None:
        print("An epoch is not compared with an earlier release: give --before.")
        return
    rounds = [[epoch_seconds(one, data) for one in (before, ROOT)] for _ in range(2)]
    then, now = map(min, zip(*rounds, strict=True))
    print(f"A default epoch on Beauty: {now:.2f} s, against {then:.2f} s")
    targets.at_least("times faster than before", then / now, 1.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=lambda text: Path(text).absolute())
    parser.add_argument("--before", type=Path)
    parser.add_argument("--only", action="append")
    parser.add_argument("--cpu-time", action="store_true", help="for stages, on a busy machine")
    arguments = parser.parse_args()
    if arguments.data is None and NEED_DATA & set(arguments.only or NEED_DATA):
        parser.error(f"DATA is needed for {', '.join(sorted(NEED_DATA))}.")
    targets = Targets()
    parts = {
        "epochs": lambda: epochs(arguments.data, arguments.before, targets),
        "stages": lambda: stages(arguments.cpu_time, targets),
        "retail": lambda: retail(arguments.data, targets),
        "catalogue": lambda: catalogue(targets),
        "networks": lambda: networks(targets),
        "classes": lambda: classes(targets),
        "million": lambda: million(targets),
        "explosion": lambda: explosion(arguments.data, targets),
    }
    for name in arguments.only or parts:
        parts[name]()
    targets.finish()


if __name__ == "__main__":
    main()
