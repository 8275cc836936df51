"""What goes with an item: the Regency cake stand, and lists against the month's baskets."""

import time

import numpy as np
import pandas as pd

from core.data.histories.catalogue import Catalogue
from core.runs.load import stored_problem
from core.tasks.next_item.related.relations import Relations
from core.tasks.next_item.related.trial import Case, trial

from ..harness import Targets
from .months import Month

CAKE_STAND = "22423"
TEACUPS = {"22697", "22698", "22699"}
BESTSELLERS = 10


def measure(month: Month, targets: Targets) -> None:
    lists = month.run.related(CAKE_STAND)
    first = lists[lists["relation"] == "together"].head(len(TEACUPS))
    targets.at_least("teacups in the cake stand's first three", first["id"].isin(TEACUPS).sum(), 3)
    bestsellers = {CAKE_STAND, *month.before["item"].value_counts().index[:BESTSELLERS]}
    is_unwanted = lists["id"].isin(bestsellers)
    targets.at_most("itself or a top-ten bestseller in its lists", is_unwanted.sum(), 0)

    histories = stored_problem(month.run).data
    started = time.process_time()
    relations = Relations(Catalogue.of(histories))
    relations.lists(int(histories.find_items([CAKE_STAND])[0]), 10)
    targets.at_most("CPU seconds for the three lists", time.process_time() - started, 1)

    result = trial(relations, "together", baskets(month, pd.Index(histories.items["id"])))
    for method, hits in result.hits.items():
        print(
            f"       {method}: holds another item of {hits.mean():.3f} of {len(hits):,} baskets; "
            f"{result.bestsellers[method]:.2f} of the entries are bestsellers"
        )


def baskets(month: Month, ids: pd.Index) -> list[Case]:
    """One known item of each of the month's baskets, and the others."""
    rng = np.random.default_rng(0)
    rows = month.during.assign(item=ids.get_indexer(pd.Index(month.during["item"])))
    cases = []
    for _, items in rows[rows["item"] >= 0].groupby("basket")["item"]:
        given, *others = rng.permutation(items.unique())
        if others:
            cases.append((int(given), np.array(others)))
    return cases
