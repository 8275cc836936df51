"""The search box's matching on a million generated names: python -m benchmarks.search"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from core.views.controls import pick
from core.views.search import called, described, search

from .harness import Targets

ROWS = 1_000_000
WANTED = "Amélie Poulain"
TYPED = ["a", "b", "ba", "balo", "ka mi ro", "POULAIN amelie", "999999", "nothing like it"]
REPEATS = 5


def generated_nodes() -> pd.DataFrame:
    """Names of four words, about one in ten with an accent. The last row is the wanted one."""
    rng = np.random.default_rng(0)
    syllables = [first + second for first in "bcdfghjklmnprstvwz" for second in "aeiou"] + ["lé"]
    words = ["".join(rng.choice(syllables, rng.integers(2, 5))).title() for _ in range(20_000)]
    parts = [pd.Series(pd.array(words).take(rng.integers(0, len(words), ROWS))) for _ in range(4)]
    names = parts[0] + " " + parts[1] + " " + parts[2] + " " + parts[3]
    names.iloc[-1] = WANTED
    ids = pd.Series(np.arange(ROWS)).astype("str")
    return pd.DataFrame({"id": ids, "name": names.astype("str")})


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def usual_seconds(work: Callable[[], object]) -> float:
    return statistics.median(seconds(work) for _ in range(REPEATS))


def answer(table: pd.DataFrame, typed: str) -> None:
    described(table, search(table, typed).rows)


def draw_box(table: pd.DataFrame) -> None:
    """What every click costs a screen that has the box."""
    chosen = pick({"node": str(ROWS - 1)}, "node", "Node", table)
    called(table, chosen.place)
    answer(table, "")


def main() -> None:
    targets = Targets()
    nodes = generated_nodes()
    degrees = np.random.default_rng(0).zipf(2, ROWS)
    weighed = nodes.assign(detail="author · " + nodes["id"], weight=degrees)
    targets.at_most("the first search, seconds", seconds(partial(answer, nodes, "balo")), 2)
    for kind, table in {"names": nodes, "with types and weights": weighed}.items():
        is_found = search(table, "POULAIN amelie").rows == [ROWS - 1]
        targets.at_least(f"{kind}: the last row is found", is_found, 1)
        targets.at_most(f"{kind}: a box, seconds", usual_seconds(partial(draw_box, table)), 0.05)
        for typed in TYPED:
            took = usual_seconds(partial(answer, table, typed))
            # A single letter is in most names, and all of those have to be ranked.
            targets.at_most(f"{kind}: '{typed}', seconds", took, 0.2 if typed[1:] else 0.3)
    targets.finish()


if __name__ == "__main__":
    main()
