"""Whom to tell about a product: python -m benchmarks.shop.audience, for the speed alone."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from core.analysis.calibration import reliability
from core.data.histories.histories import Histories
from core.preparation import prepare
from core.tables.notes import Notes
from core.tasks.next_item.audience.audiences import Audiences
from core.tasks.next_item.audience.horizon import DAY

from .. import generated
from ..harness import Targets
from .months import Month

TOLD = 100
FEWEST_NEW_BUYERS = 10  # of a product, in the month
POPULAR = 300
USERS = 400_000


def measure(month: Month, targets: Targets) -> None:
    run = month.run
    had = pd.crosstab(month.before["user"], month.before["item"]) > 0
    bought = pd.crosstab(month.during["user"], month.during["item"]) > 0
    bought = bought.reindex_like(had).fillna(False).astype(bool)
    is_first = bought & ~had
    products = had.columns[is_first.sum() >= FEWEST_NEW_BUYERS]
    busiest = had.sum(axis=1).sort_values(ascending=False, kind="stable").index

    def precisions(product: str) -> dict[str, float]:
        chosen = {
            "audience": run.audience(product, TOLD, new_only=True)["user"],
            "busiest": busiest[~had[product][busiest]][:TOLD],
            "chance": had.index[~had[product]],
        }
        return {name: is_first[product].loc[list(users)].mean() for name, users in chosen.items()}

    means = pd.DataFrame(map(precisions, products)).mean()
    print(f"{month.name}, {len(products)} products:", means.round(4).to_dict())
    targets.at_least("Precision of an audience", means["audience"], 1.2 * means["busiest"])

    # Those products were chosen by their outcome, so the chances are judged on others.
    rows = []
    for product in month.before["item"].value_counts().index[:POPULAR]:
        table = run.audience(product, len(had))
        rows.append(table.assign(hit=bought[product][table["user"]].to_numpy()))
    everyone = pd.concat(rows)
    print(reliability(everyone["chance"].to_numpy(), everyone["hit"].to_numpy()).round(4))
    ratio = everyone["chance"].sum() / everyone["hit"].sum()
    targets.at_most("Gap between the chances' sum and the buyers", abs(ratio - 1), 0.25)


def measure_speed(targets: Targets) -> None:
    """No model is trained, since an audience needs none."""
    with TemporaryDirectory() as folder:
        plain = prepare(generated.histories(Path(folder), USERS, 50_000, 10)).data
    assert isinstance(plain, Histories)
    users = plain.events["user"].to_numpy()
    days = np.sort(users + np.random.default_rng(0).random(len(users))) % 1 * 365
    dated = replace(plain, events=plain.events.assign(time=days * DAY))
    for name, histories in (("without dates", plain), ("with dates", dated)):
        audiences = Audiences(histories, allows_repeats=True)
        print(f"{len(histories.users):,} users and {len(histories.events):,} events, {name}")
        for which, item in (("The first audience, with its fitting", "7"), ("The next", "70")):
            seconds = _cpu_seconds(partial(audiences.audience, item, 1000, False, Notes()))
            targets.at_most(f"{which}, CPU seconds", seconds, 2)
        print(f"Its test: {_cpu_seconds(partial(audiences.worth, None, None, False)):.2f} s")


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


if __name__ == "__main__":
    speed = Targets()
    measure_speed(speed)
    speed.finish()
