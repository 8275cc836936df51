"""The link types of HGB's files, which take the tables of nodes and of links together."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ..exports.recognition import Recognised, recognise
from ..table import Table

Entry = dict[str, Any]
NODES = "a table of nodes in HGB's format"
LINKS = "a table of links in HGB's format"


def by_link_type(entry: Entry, table: Table, tables: Iterable[Table]) -> list[Entry]:
    """A table's entry or, for HGB's links, the entries that keep their types apart.

    Links are named after their two types of node. Where that would merge link types, each gets
    an entry of its own, with its number in its name.
    """
    links = _as_export(table, LINKS)
    typed = links["type"] if links else None
    if not links or not typed:
        return [entry]
    type_of = _node_types(tables)
    ends = {
        str(number): rows[[links["source"], links["target"]]].set_axis(["from", "to"], axis=1)
        for number, rows in table.cells.groupby(typed, sort=False)
    }
    pairs = {
        number: [f"type {type_of.get(node, '')}" for node in ends[number].iloc[0]]
        for number in _without_reversed(ends)
    }
    sharing = Counter(frozenset(pair) for pair in pairs.values())
    alone = [number for number, pair in pairs.items() if sharing[frozenset(pair)] == 1]
    # Between two types, a link and its reverse merge by themselves.
    has_loops = any(source == target for source, target in pairs.values())
    if type_of.empty or (len(alone) == len(pairs) and not has_loops) or len(ends) == 1:
        return [entry]

    def only(numbers: list[str]) -> Entry:
        if len(numbers) == len(ends):
            return entry
        return entry | {"where": [[typed, "in", numbers]], "expect_dropped": [typed]}

    named = [
        only([number]) | {"relation": f"{'_'.join(pair)} link {number}"}
        for number, pair in pairs.items()
        if number not in alone
    ]
    return [only(alone), *named] if alone else named


def _as_export(table: Table, name: str) -> Recognised | None:
    return next((found for found in recognise(table) if found.export.name == name), None)


def _node_types(tables: Iterable[Table]) -> pd.Series:
    """By id."""
    for table in tables:
        nodes = _as_export(table, NODES)
        if nodes:
            rows = table.cells.drop_duplicates(str(nodes["id"]))
            return rows.set_index(str(nodes["id"]))[str(nodes["type"])]
    return pd.Series(dtype="str")


def _without_reversed(ends: dict[str, pd.DataFrame]) -> list[str]:
    """The link types, less those that only repeat an earlier one from its other end."""
    kept = []
    awaited: list[tuple[int, int]] = []
    for number in sorted(ends, key=lambda number: (len(number), number)):
        links = ends[number].drop_duplicates()
        own = _fingerprint(links)
        if own in awaited:
            awaited.remove(own)
        else:
            kept.append(number)
            awaited.append(_fingerprint(links[["to", "from"]]))
    return kept


def _fingerprint(links: pd.DataFrame) -> tuple[int, int]:
    """A digest that is equal for the same links in any order."""
    digests = pd.util.hash_pandas_object(links, index=False).to_numpy()
    return len(digests), int(digests.sum())
