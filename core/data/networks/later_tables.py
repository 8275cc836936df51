"""Later files as tables of a network, each with the entry that reads it as the first were read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ...recipes.data import ROW, GraphData, GraphTable, LaterOptions
from ...recipes.networks import follows_direction
from ...recipes.recipe import NetworkRecipe, Origin
from ...tables import rules
from ...tables.later.letter_case import LetterCase
from ...tables.later.lists import separators_in
from ...tables.later.matching import match_files
from ...tables.later.readings import Reading, Slot, with_readings
from ...tables.later.repeats import are_events, repeated_rows
from ...tables.notes import Notes
from ...tables.table import Table
from .directions import Direction
from .facts import Source
from .namesakes import Namesakes
from .naming.rows import columns_asked_of, linked_values, with_names
from .network import Network
from .prepare import slot_of
from .weights import LaterWeights


@dataclass(frozen=True)
class LaterTables:
    sources: list[Source]
    weights: dict[tuple[int, str], LaterWeights]  # by the entry's place and the table's name
    readings: list[Reading | None]
    files: list[str]
    direction: Direction
    linked_values: pd.DataFrame


def later_slots(stored: Network, recipe: NetworkRecipe) -> list[Slot]:
    entries = recipe.data.tables
    slots = [
        replace(slot_of(entry), known=_known_values(stored, entry), dispensable=_dispensable(entry))
        for entry in entries
    ]
    return with_readings(slots, stored.readings)


def _dispensable(entry: GraphTable) -> list[str]:
    """The weights, unless their column has another use, or helps to tell rows apart."""
    if not entry.weight or ROW in entry.nodes:
        return []
    without = slot_of(entry.model_copy(update={"weight": None}))
    is_used = entry.weight in (*without.needed, *without.optional, *entry.derive)
    return [] if is_used else [entry.weight]


def read_later_tables(
    stored: Network,
    recipe: NetworkRecipe,
    origin: Origin,
    names: Sequence[str],
    options: LaterOptions,
    notes: Notes,
) -> LaterTables:
    data = recipe.data
    options = options.after(data.later)
    matched = match_files(later_slots(stored, recipe), origin, names, options, notes)
    slots = list(matched.slots)
    places = {place for place, _ in matched.tables}
    case = LetterCase(options.case)
    namesakes = {place: Namesakes(stored, data.tables[place], data, case) for place in places}
    is_directed = (
        follows_direction(recipe.settings) if options.directed is None else options.directed
    )
    linked = _linked_values(stored, data, matched.tables)
    sources: list[Source] = []
    weights = {}
    for place, table in matched.tables:
        entry = data.tables[place]
        if entry.weight in slots[place].dispensable and not table.has(str(entry.weight)):
            notes.add(
                f"{table.name} has no '{entry.weight}'. A new link has the weight 1, and an "
                "earlier one keeps its weight."
            )
            entry = entry.model_copy(update={"weight": None})
        known_ids = _known_ids(stored, entry, data)
        with notes.about_table("data", "tables", place):
            if entry.weight:
                as_stored = _comparable(table, entry, known_ids, case)
                ends = None if is_directed else _ends_of_one_type(entry, table)
                repeated, reading = repeated_rows(as_stored, slots[place], options, ends, notes)
                weights[place, table.name] = LaterWeights(
                    table=table.name,
                    column=entry.weight,
                    stated=options.weights,
                    repeats=repeated,
                    are_events=are_events(table, slots[place]),
                )
                slots[place] = replace(slots[place], reading=reading)
            table = rules.with_new_columns(table, entry, notes)
            entry = _with_own_separators(entry, table, slots[place], notes)
            entry, table = _in_stored_case(entry, table, known_ids, case)
            table = with_names(entry, table, data, linked)
            entry, table = namesakes[place].told_apart(entry, table, notes)
        sources += _by_label(Source(place, entry, table))
    notes.extend(case.notes)
    readings = [slot.reading for slot in slots]
    direction = Direction(is_directed, is_stated=options.directed is not None)
    return LaterTables(sources, weights, readings, matched.files, direction, linked)


def _linked_values(
    stored: Network, data: GraphData, tables: Sequence[tuple[int, Table]]
) -> pd.DataFrame:
    """A later result is named after its race, whether that is stored or comes with it."""
    given = [(data.tables[place], table) for place, table in tables]
    asked = [
        (entry, rules.with_new_columns(table, entry, Notes()))
        for entry, table in given
        if columns_asked_of(entry, data)
    ]
    return linked_values(asked, data, stored.linked_values)


def _ends_of_one_type(entry: GraphTable, table: Table) -> tuple[str, str] | None:
    is_pair = len(entry.nodes) == 2 and len(set(entry.nodes.values())) == 1
    if not is_pair or not all(map(table.has, entry.nodes)):
        return None
    source, target = map(table.find, entry.nodes)
    return source, target


def _with_own_separators(entry: GraphTable, table: Table, slot: Slot, notes: Notes) -> GraphTable:
    separators = separators_in(table, entry.separators, slot.known, notes)
    for ids, named in entry.names.items():
        if ids in separators and separators[ids] != entry.separators.get(ids):
            separators[table.find(named)] = separators[ids]  # they pair up by position
    return entry.model_copy(update={"separators": separators})


def _known_ids(stored: Network, entry: GraphTable, data: GraphData) -> dict[str, pd.Series]:
    """By column of nodes, the stored ids that it could hold, unless its type ignores case."""
    folded = {kind for kind, options in data.types.items() if options.fold_case}
    known = {}
    for column, stated in entry.nodes.items():
        kinds = [kind for kind in stored.nodes if kind == stated or stated.startswith("@")]
        ids = [stored.nodes[kind]["id"] for kind in kinds if kind not in folded]
        if ids and column != ROW:
            known[column] = pd.concat(ids, ignore_index=True)
    return known


def _in_stored_case(
    entry: GraphTable, table: Table, known_ids: Mapping[str, pd.Series], case: LetterCase
) -> tuple[GraphTable, Table]:
    separators = dict(entry.separators)
    for name, ids in known_ids.items():
        column = table.find(name)
        if column in separators:
            table, separators[column] = case.lists_as_known(table, column, separators[column], ids)
        else:
            table = case.as_known(table, {column: ids})
    return entry.model_copy(update={"separators": separators}), table


def _comparable(
    table: Table, entry: GraphTable, known_ids: Mapping[str, pd.Series], case: LetterCase
) -> Table:
    """The table as it was read, with the stored case, so that a repeated row is recognised."""
    plain = [name for name in known_ids if table.has(name) and name not in entry.separators]
    return LetterCase(case.stated).as_known(table, {name: known_ids[name] for name in plain})


def _known_values(stored: Network, entry: GraphTable) -> dict[str, pd.Series]:
    """By column, the stored ids, labels or categories that it could hold."""
    subject = entry.subject or next(iter(entry.nodes))
    known = {
        column: stored.nodes[kind]["id"]
        for column, kind in entry.nodes.items()
        if kind in stored.nodes and (column != subject or column in entry.separators)
    }
    kind = entry.nodes.get(subject, "@")
    labels = [
        table["label"] for name, table in stored.labels.items() if kind == name or "@" in kind
    ]
    if entry.label and labels:
        known[entry.label] = pd.concat(labels).drop_duplicates()
    for column in stored.columns:
        if column.encoding.method == "categories" and column.encoding.column in entry.separators:
            known.setdefault(column.encoding.column, column.values["value"].drop_duplicates())
    return known


def _by_label(source: Source) -> Iterator[Source]:
    """Split a table into its labelled and its unlabelled rows.

    The rules that pick labels are not applied to the rows that have none yet.
    """
    entry = source.entry
    table = source.table
    if not entry.label:
        yield source
        return
    is_labelled = table[entry.label] != ""
    if is_labelled.any():
        yield replace(source, table=table.with_cells(table.cells[is_labelled]))
    if not is_labelled.all():
        about_labels = {entry.label, *slot_of(entry).optional}
        where = [rule for rule in entry.where if rule[0] not in about_labels]
        unlabelled = table.with_cells(table.cells[~is_labelled])
        yield Source(source.place, entry.model_copy(update={"where": where}), unlabelled)
