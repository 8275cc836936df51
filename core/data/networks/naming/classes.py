"""What the values of a label are called. Values with one name are one class."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ....fixes import Fix
from ....recipes.data import ROW, GraphData, GraphTable
from ....tables import rules
from ....tables.ids import as_ids, is_among
from ....tables.notes import Notes
from ....tables.table import Table
from ....tables.vocabulary import ID, words_of
from ....wording import first_quoted, plural, quoted
from ..network import Network
from .rows import Tables

FEWEST_MATCHING = 0.9


def class_names(network: Network, kind: str, data: GraphData) -> dict[str, str]:
    """By label of this type, its name: the recipe's, or else that of the node it refers to."""
    return names_from_tables(network, kind, data) | data.class_names


def names_from_tables(network: Network, kind: str, data: GraphData) -> dict[str, str]:
    """Namesakes get their ids, since they must not become one class."""
    names: dict[str, str] = {}
    for entry in data.tables:
        own = entry.nodes.get(entry.subject_column, "@")
        has_these = kind in network.labels and (own == kind or own.startswith("@"))
        if has_these and entry.label and entry.label_type in network.nodes:
            ids = network.nodes[entry.label_type]["id"]
            nodes = is_among(ids, network.labels[kind]["label"]).nonzero()[0]
            shown = network.shown_names(entry.label_type, nodes)
            names |= dict(zip(ids.take(nodes), shown, strict=True))
    return names


def with_label_type(entry: GraphTable, table: Table, tables: Tables, notes: Notes) -> GraphTable:
    """Find out whether a label is the key of a table that has names."""
    if not entry.label or entry.label_type is not None or entry.label.isdecimal():
        return entry
    lists = {c: mark for c, mark in entry.separators.items() if c == entry.label}
    for other, listing in tables:
        kind = other.nodes.get(other.subject_column, "@")
        if other is entry or not other.name or not _is_key_of(entry, other, kind):
            continue
        labels = as_ids(rules.explode(table, lists)[entry.label]).drop_duplicates()
        found = is_among(labels[labels != ""], as_ids(listing[other.subject_column]))
        if found.size and found.mean() >= FEWEST_MATCHING:
            notes.add(f"{table.name}: the values of '{entry.label}' are named by {listing.name}.")
            return entry.model_copy(update={"label_type": kind})
    return entry


def _is_key_of(entry: GraphTable, other: GraphTable, kind: str) -> bool:
    """By its name, since small numbers are among the ids of any table."""
    if kind.startswith("@") or other.subject_column == ROW:
        return False
    label = str(entry.label)
    words = [word for word in words_of(label) if word not in ID]
    is_called_so = words == list(words_of(kind)) or label.lower() == other.subject_column.lower()
    return is_called_so or entry.nodes.get(label) == kind


def check_label_types(network: Network, data: GraphData, notes: Notes) -> None:
    for place, entry in enumerate(data.tables):
        if entry.label and entry.label_type and entry.label_type not in network.nodes:
            notes.warn(
                f"No table has the {plural(entry.label_type)}, so the values of '{entry.label}' "
                "have no names.",
                Fix.of("Do without them", "data", "tables", place, "label_type", value=None),
            )


def about_merged(labels: Iterable[str], names: Mapping[str, str]) -> list[str]:
    """A sentence for each class that has several of these labels."""
    by_name = defaultdict(list)
    for label in sorted(labels):
        by_name[names.get(label, label)].append(label)
    return [
        f"The labels {first_quoted(own, 5)} have one name, {quoted([name])}, and so are one class."
        for name, own in by_name.items()
        if len(own) > 1
    ]
