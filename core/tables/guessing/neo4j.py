"""Whether an id space in Neo4j's import files stands for one type of node, or for several."""

import re
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from ..exports.recognition import recognise
from ..table import Table

SHARED = "id space that several types share"


def id_space(column: str) -> str | None:
    """Of a column such as `:START_ID(Person)` or `id:ID(Movie){id-type:long}`."""
    found = re.search(r"ID\(([^)]+)\) ?(\{.*\})?$", column)
    return found[1].lower() if found else None


def label_in_header(column: str) -> str | None:
    """The label in a column's name such as `id:ID{label:Movie}`."""
    found = re.search(r"""ID.*\{.*\blabel: ?['"]?([^,}'"]+)""", column)
    return found[1].lower() if found else None


def type_in_header(table: Table, column: str) -> str | None:
    """The type of node that a column's id space names; None if several types share that space."""
    space = id_space(column)
    return None if f"{SHARED}: {space}" in table.conventions else space


def first_labels(labels: pd.Series) -> pd.Series:
    """Of several labels, as in ':Person:Actor', the first is the type."""
    return labels.str.lstrip(":").str.replace(r"[:;].*", "", regex=True).str.lower()


def mark_shared_id_spaces(tables: Sequence[Table]) -> None:
    """Record in every table which id spaces hold several types; one table cannot show that.

    A link then finds the type of each end by its id, so that id must be in no other space.
    """
    types: dict[str | None, set[str]] = defaultdict(set)
    ids: dict[str | None, set[str]] = defaultdict(set)
    listings = [
        (table, str(found["id"]), found["type"])
        for table in tables
        for found in recognise(table)
        if found.export.holds == "nodes" and found["id"]
    ]
    if not any(id_space(key) for _, key, _ in listings):
        return
    for table, key, labels in listings:
        space = id_space(key)
        ids[space].update(table[key])
        if labels:
            types[space].update(first_labels(table[labels]).unique())
        else:  # files of one type have the same columns
            types[space].add(label_in_header(key) or " ".join(sorted(table.columns)))
    for space in filter(None, types):
        is_apart = all(ids[space].isdisjoint(ids[other]) for other in ids if other != space)
        if len(types[space] - {""}) > 1 and is_apart:
            for table in tables:
                table.conventions[f"{SHARED}: {space}"] = "yes"
