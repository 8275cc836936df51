"""Reading and preparing events, against pandas.read_csv: `python -m benchmarks.reading`."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from core.preparation import prepare
from core.recipes.recipe import check_recipe

from .harness import Targets, measured

EVENTS = 10_000_000
REPEATS = 3


def write_events(path: Path, events: int, as_text: bool) -> None:
    """Unsorted rows, 20 events a user, and 100 an item with a long tail."""
    rng = np.random.default_rng(0)
    seconds = rng.integers(1_400_000_000, 1_700_000_000, events)
    table = {
        "user": rng.integers(events // 20, size=events),
        "item": (events // 100 * rng.random(events) ** 3).astype(np.int64),
        "rating": rng.integers(1, 6, events),
        "timestamp": seconds,
    }
    rows = pd.DataFrame(table)
    if as_text:
        rows["user"] = "U" + rows["user"].astype("str")
        rows["item"] = "SKU-" + rows["item"].astype("str")
        rows["timestamp"] = seconds.astype("datetime64[s]")
    rows.to_csv(path, index=False)


def with_pandas(path: Path) -> int:
    return len(pd.read_csv(path, dtype=str, keep_default_na=False))


def with_pathlens(path: Path) -> int:
    """The format and the roles are guessed; the events end up numbered and in order."""
    recipe = check_recipe({"model": "sasrec", "data": {"events": str(path)}})
    return int(prepare(recipe).summary()["events"])


def with_command(path: Path) -> int:
    """The same through `inspect`, as a user waits for it: with Python's start and the imports."""
    command = [sys.executable, "-m", "core", "inspect", str(path), "--json"]
    return int(json.loads(subprocess.check_output(command))["events"])


def main() -> None:
    targets = Targets()
    for style, as_text in (("Numeric ids, seconds", False), ("Text ids, ISO times", True)):
        with TemporaryDirectory() as folder:
            small = Path(folder, "small.csv")
            large = Path(folder, "large.csv")
            measured(write_events, small, EVENTS // 10, as_text)
            measured(write_events, large, EVENTS, as_text)
            jobs = list(product((with_pandas, with_pathlens, with_command), (large, small)))
            rounds = [[measured(*job) for job in jobs] for _ in range(REPEATS)]
        assert [one.value for one in rounds[0]] == [EVENTS, EVENTS // 10] * 3
        # The fastest round: noise, such as a virtual machine fetching fresh memory, only adds.
        seconds = np.min([[one.seconds for one in row] for row in rounds], axis=0)
        pandas, ours, command = seconds.reshape(3, 2)
        print(f"{style}; seconds for all rows, and for a tenth of them")
        for name, (whole, tenth) in (
            ("pandas", pandas),
            ("in process", ours),
            ("inspect", command),
        ):
            print(f"  {name}: {whole:.2f}, {tenth:.2f}")
        targets.at_most("time against pandas", ours[0] / pandas[0], 3)
        targets.at_most("peak memory, GB", max(row[2].gigabytes for row in rounds), 3)
        targets.at_most("ten times the rows, inspect", command[0] / command[1], 12)
        targets.at_most("ten times the rows, in process", ours[0] / ours[1], 12)
    targets.finish()


if __name__ == "__main__":
    main()
