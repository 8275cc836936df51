"""Finding the keys of 30 tables: `python -m benchmarks.keys [ROWS]`."""

import sys
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.tables.keys import find_keys
from core.tables.table import Table

from .harness import Targets, measured, peak_gigabytes

ROWS = 5_000_000
SECONDS = 15
THINGS = ["customer", "product", "store", "supplier", "employee"]
THINGS += ["campaign", "carrier", "warehouse", "coupon", "device"]
EVENTS = ["sale", "refund", "delivery", "visit", "repair"]
LOGS = [f"{side}_{event}" for event in EVENTS for side in ("north", "east", "south", "west")]
Link = tuple[str, str, str]


def as_text(numbers: np.ndarray, prefix: str = "") -> pd.Series:
    digits = pc.cast(pa.array(numbers), pa.string())
    return pd.Series(pc.binary_join_element_wise(prefix, digits, ""), dtype="str")


def database(rows: int) -> tuple[list[Table], set[Link]]:
    """Ten lists with a fifth of the rows, and twenty logs that each refer to three of them.

    Half of the lists have counters as keys, which all match each other, and half have texts. Half
    of the logs have a pair as their key.
    """
    rng = np.random.default_rng(0)
    listed = rows // 5 // len(THINGS)
    logged = rows * 4 // 5 // len(LOGS)
    prefixes = {thing: thing[:3].upper() * (place % 2) for place, thing in enumerate(THINGS)}
    tables = []
    links = set()
    for thing, prefix in prefixes.items():
        ids = np.arange(1, listed + 1)
        columns = {
            "id": as_text(ids, prefix),
            "name": as_text(ids, f"The {thing} "),
            "region": as_text(rng.integers(40, size=listed), "Region "),
            "size": as_text(rng.integers(1, 500, listed)),
        }
        tables.append(Table(f"{thing}s.csv", pd.DataFrame(columns)))
    for place, log in enumerate(LOGS):
        ids = np.arange(logged)
        columns = {"id": as_text(ids + 1)}
        if place % 2:
            columns = {f"{log}_batch_id": as_text(ids // 4 + 1), "line": as_text(ids % 4 + 1)}
        for thing in map(str, rng.choice(THINGS, 3, replace=False)):
            columns[f"{thing}_id"] = as_text(rng.integers(listed, size=logged) + 1, prefixes[thing])
            links.add((f"{log}.csv", f"{thing}_id", f"{thing}s.csv"))
        columns["quantity"] = as_text(rng.integers(1, 20, logged))
        columns["price"] = as_text(rng.integers(100, 9999, logged) / 100)
        columns["seconds"] = as_text(rng.integers(1, listed // 2, logged))
        tables.append(Table(f"{log}.csv", pd.DataFrame(columns)))
    return tables, links


def search(rows: int) -> tuple[float, float, int]:
    """The seconds, the gigabytes beyond the libraries' (tables included), and the mistakes."""
    libraries = peak_gigabytes()
    tables, links = database(rows)
    started = time.perf_counter()
    schema = find_keys(tables)
    seconds = time.perf_counter() - started
    found = {(one.table, one.columns[0], one.target) for one in schema.references}
    keyless = sum(not key for key in schema.keys.values())
    return seconds, peak_gigabytes() - libraries, len(found ^ links) + keyless


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else ROWS
    targets = Targets()
    seconds, gigabytes, mistakes = measured(search, rows).value
    few_seconds, few_gigabytes, _ = measured(search, rows // 10).value
    print(f"{rows:,} rows: {seconds:.2f} s, {gigabytes:.2f} GB")
    print(f"{rows // 10:,} rows: {few_seconds:.2f} s, {few_gigabytes:.2f} GB")
    targets.at_most("keys and references that are missing or false", mistakes, 0)
    targets.at_most("seconds", seconds, SECONDS)
    targets.at_most("ten times the rows, time", seconds / few_seconds, 10)
    targets.at_most("ten times the rows, memory", gigabytes / few_gigabytes, 10)
    targets.finish()


if __name__ == "__main__":
    main()
