"""From a recipe's files to a network."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from ...errors import InputError, offer
from ...fixes import Fix
from ...recipes.data import GraphData, GraphTable, TypeOptions, each_file
from ...recipes.networks import NodeSettings
from ...recipes.recipe import NetworkRecipe, Origin
from ...tables import effects, rules
from ...tables.formats.arrays import read_array
from ...tables.formats.records import LIST_SEPARATOR, as_text
from ...tables.guessing.graph import guess_tables
from ...tables.ids import is_among
from ...tables.later.readings import Reading, Slot
from ...tables.notes import Notes
from ...tables.remembering import read_once
from ...tables.table import Table
from ...tables.traits import aligned
from ...wording import counted, quoted
from . import pitfalls
from .columns import Block, blocks_of, by_type, fit_column, given_values
from .facts import Facts, Source, gather
from .naming.classes import about_merged, check_label_types, class_names, with_label_type
from .naming.rows import columns_asked_of, linked_values, own_columns, with_names
from .network import Network, Relation, assign_letters
from .pruning import prune
from .time.reading import with_dates
from .weights import may_be_added

AnyRecipe = TypeVar("AnyRecipe", bound=NetworkRecipe)


class UnknownType(InputError):
    """A recipe has options for a type of node that none of its tables holds."""

    def __init__(self, kind: str, known: list[str]) -> None:
        super().__init__("data.types", f"No table has '{kind}'.", offer(kind, known))
        self.known = known


def prepare_network(recipe: AnyRecipe, notes: Notes) -> tuple[Network, AnyRecipe]:
    """The network, and the recipe with every guess about the files written out."""
    tables, readings = _read_tables(recipe, notes)
    data = recipe.data.model_copy(update={"tables": [entry for entry, _ in tables]})
    linked = linked_values(tables, data, None)
    named = [(entry, with_names(entry, table, data, linked)) for entry, table in tables]
    facts = gather([Source(place, *pair) for place, pair in enumerate(named)], data, notes)
    if not facts.mentions:
        raise InputError(tables[0][1].name, "No row names a node.", "Check `nodes`.")
    unknown = [kind for kind in data.types if kind not in facts.mentions]
    if unknown:
        raise UnknownType(unknown[0], list(facts.mentions))
    pitfalls.check_matches(facts, notes)
    ids = {kind: ids_of(kind, facts, data, notes) for kind in facts.mentions}
    ids, relations, too_common = prune(ids, relations_of(facts, ids, notes), data.types, notes)
    fitted = [
        fit_column(key, one, len(ids[key[0]]), notes) for key, one in given_values(facts, ids)
    ]
    columns = blocks_of(fitted, ids)
    labels = {kind: labels_of(kind, pieces, ids[kind]) for kind, pieces in facts.labels.items()}
    for kind, options in data.types.items():
        if options.features:
            matrix = _rows(recipe.origin, options.features, ids[kind], notes)
            names = [f"column {n + 1} of {options.features}" for n in range(matrix.shape[1])]
            columns[kind, options.features] = Block(matrix, names)
        if options.labels:
            labels[kind] = _array_labels(recipe.origin, options.labels, ids[kind], notes)
    features, feature_names = by_type(columns)
    chosen = {kind: options.letter for kind, options in data.types.items() if options.letter}
    network = Network(
        {kind: named_nodes(ids[kind], facts.names.get(kind, [])) for kind in ids},
        assign_letters(list(ids), chosen),
        relations,
        {kind: table for kind, table in labels.items() if len(table)},
        features,
        {kind: aligned(pieces, ids[kind]) for kind, pieces in facts.traits.items()},
        feature_names,
        readings,
        fitted,
        too_common,
        linked_values=linked,
        removals=facts.removals,
    )
    check_label_types(network, data, notes)
    pitfalls.ask_about_references(tables, network, notes)
    pitfalls.check_twins(network, data, notes)
    if isinstance(recipe.settings, NodeSettings):
        split = recipe.settings.split
        network = with_dates(network, facts, data, recipe.settings.target, split, notes)
        if not network.dates:  # a split by time has its own check, in which only the past votes
            matrices = {key: block.matrix for key, block in columns.items()}
            pitfalls.check_leaks(network, matrices, data, recipe.settings.target, notes)
        pitfalls.check_isolated(network, recipe.settings.target, notes)
        pitfalls.check_links(network, tables, recipe.settings.target, notes)
    if not data.later:  # else these counts would be outdated at once
        _note_contents(network, data, notes)
    return network, recipe.model_copy(update={"data": data})


def _note_contents(network: Network, data: GraphData, notes: Notes) -> None:
    for kind, nodes in network.nodes.items():
        notes.add(f"Found {counted(len(nodes), kind)}: {effects.examples(nodes['name'])}")
    for kind, labels in network.labels.items():
        names = class_names(network, kind, data)
        for sentence in about_merged(labels["label"].unique(), names):
            notes.add(sentence)
        classes = labels["label"].replace(names).value_counts().index
        notes.add(
            f"The labels of {counted(labels['node'].nunique(), kind)} have "
            f"{counted(len(classes), 'value')}: {effects.examples(classes)}"
        )


def slot_of(entry: GraphTable) -> Slot:
    """Labels and names may be missing from a later file, and so may what only picks labels."""
    kinds = [*entry.nodes.values(), entry.relation or "", *entry.relations.values()]
    needed = [*entry.nodes, *(kind[1:] for kind in kinds if kind.startswith("@")), entry.weight]
    needed += [*entry.features, *entry.words]
    telling = [entry.label, *own_columns(entry), *entry.names.values()]
    optional = [*telling, *entry.separators]
    file = each_file(entry.file)[0]
    about_labels = Slot.of(file, entry.read, entry.derive, [entry.label]).needed
    needed += [rule[0] for rule in entry.where if rule[0] not in (entry.label, *about_labels)]
    slot = Slot.of(file, entry.read, entry.derive, needed, optional)
    describing = Slot.of(file, entry.read, entry.derive, telling)
    adds_up = bool(entry.weight and may_be_added(entry.weight))
    return replace(slot, describing=describing.needed, adds_up=adds_up)


def _columns_used(entry: GraphTable) -> list[str | None]:
    stated = *entry.nodes.values(), entry.relation or "", *entry.relations.values()
    kinds = (kind[1:] for kind in stated if kind[:1] == "@")
    described = entry.weight, entry.label, *entry.names.values(), *entry.features
    return [*entry.nodes, *kinds, *entry.words, *own_columns(entry), *described]


def _read_tables(
    recipe: NetworkRecipe, notes: Notes
) -> tuple[list[tuple[GraphTable, Table]], list[Reading | None]]:
    entries = list(recipe.data.tables)
    read = []
    tables = []
    by_file: dict[str, Table] = {}  # a file with several types is read once
    for place, entry in enumerate(entries):
        with notes.about_table("data", "tables", place):
            key = f"{entry.file} {entry.read}"
            if key not in by_file:
                by_file[key] = read_once(recipe.origin, entry.file, entry.read, notes)
            read.append(by_file[key])
            tables.append(rules.with_new_columns(read[-1], entry, notes))
    if not all(entry.nodes for entry in entries):
        guesses = guess_tables(tables)
        for place, (entry, guess) in enumerate(zip(entries, guesses, strict=True)):
            if not entry.nodes:
                given = entry.model_dump(by_alias=True, exclude_unset=True, exclude={"nodes"})
                entries[place] = GraphTable.model_validate(guess | given)
                notes.add(f"{tables[place].name}: {quoted(guess['nodes'])} were taken as nodes.")
    for place, entry in enumerate(entries):
        if len(entry.nodes) > 1 and not entry.subject:
            subject = next(iter(entry.nodes))
            entries[place] = entry.model_copy(update={"subject": subject})
            notes.add(f"{tables[place].name}: '{subject}' was taken as the subject.")
        with notes.about_table("data", "tables", place):
            used = [*_columns_used(entry), *columns_asked_of(entry, recipe.data)]
            effects.check_options(tables[place], entry, used, notes)
    pairs = list(zip(entries, tables, strict=True))
    entries = [with_label_type(entry, table, pairs, notes) for entry, table in pairs]
    readings = [slot_of(entry).first_reading(one) for entry, one in zip(entries, read, strict=True)]
    return list(zip(entries, tables, strict=True)), [*readings]


def ids_of(kind: str, facts: Facts, data: GraphData, notes: Notes) -> pd.Index:
    options = data.types.get(kind, TypeOptions())
    ids: pd.Index = pd.Index(pd.concat([piece for _, piece in facts.mentions[kind]]).unique())
    if options.listed_only:
        if kind not in facts.listed:
            what = f"listed_only needs a table that describes each {kind}."
            raise InputError(f"data.types.{kind}", what, "Add one, or turn it off.")
        listed = is_among(ids, pd.concat([piece for _, piece in facts.listed[kind]]))
        unlisted = int((~listed).sum())
        if unlisted:
            notes.add(f"listed_only dropped {counted(unlisted, kind)} that no node table lists.")
        ids = ids[listed]
    return ids


def relations_of(facts: Facts, ids: dict[str, pd.Index], notes: Notes) -> list[Relation]:
    return [
        relation_of(key, pd.concat([rows for _, rows in pieces]), ids, notes)
        for key, pieces in facts.links.items()
    ]


def relation_of(
    key: tuple[str, str, str], links: pd.DataFrame, ids: dict[str, pd.Index], notes: Notes
) -> Relation:
    name, source, target = key
    name = name or f"{source}_{target}"
    rows = ids[source].get_indexer(pd.Index(links["source"]))
    columns = ids[target].get_indexer(pd.Index(links["target"]))
    weights = links["weight"].to_numpy()
    known = (rows >= 0) & (columns >= 0)
    plain = np.isnan(weights)
    shape = (len(ids[source]), len(ids[target]))
    unweighted, weighted = (
        sparse.csr_array((np.nan_to_num(weights[at], nan=1.0), (rows[at], columns[at])), shape)
        for at in (known & plain, known & ~plain)
    )
    matrix = sparse.csr_array(unweighted.sign() + weighted)
    matrix.eliminate_zeros()
    lost = int((~known).sum())
    if lost:
        notes.add(f"{name}: dropped {counted(lost, 'link')} to nodes that are not listed.")
    weightless = int((known & (weights == 0)).sum())
    if weightless:
        notes.add(f"{name}: dropped {counted(weightless, 'link')} of weight 0.")
    repeated = int(known.sum()) - weightless - matrix.nnz
    if repeated:
        how = "counted once" if plain.all() else "added to the weights"
        notes.add(f"{name}: {counted(repeated, 'repeated link')} {how}.")
    return Relation(name, source, target, matrix)


def named_nodes(ids: pd.Index, pieces: list[pd.DataFrame]) -> pd.DataFrame:
    nodes = pd.DataFrame({"id": ids, "name": ids}, dtype="str")
    if pieces:
        names = pd.concat(pieces).drop_duplicates("id").set_index("id")["value"]
        nodes["name"] = nodes["id"].map(names).fillna(nodes["id"]).astype("str")
    return nodes


def labels_of(kind: str, pieces: list[pd.DataFrame], ids: pd.Index) -> pd.DataFrame:
    given = pd.concat(pieces, ignore_index=True).drop_duplicates(["id", "value"])
    single = given[~given["several"]]
    again = single[single["id"].duplicated()]
    if again.size:
        second = again.iloc[0]
        values = quoted(single["value"][single["id"] == second["id"]])
        path = "data", "tables", int(second["place"]), "separators", second["column"]
        raise InputError(
            f"{second['table']}, row {second['row']}",
            f"The {kind} '{second['id']}' has different labels: {values}.",
            "Keep one, or give the column a separator if several are meant.",
        ).offering(Fix.of("Keep all of its labels", *path, value=LIST_SEPARATOR))
    nodes = ids.get_indexer(pd.Index(given["id"]))
    return pd.DataFrame({"node": nodes, "label": given["value"].array})[nodes >= 0]


def _row_numbers(ids: pd.Index, rows: int, name: str, notes: Notes) -> np.ndarray:
    """Each node's row in an array whose row i is id "i", or -1."""
    numbers = pd.RangeIndex(rows).astype("str").get_indexer(ids)
    absent = ids[numbers < 0]
    if absent.size:
        what = f"Its rows stand for the ids 0 to {rows - 1}, which leaves out '{absent[0]}'"
        if len(absent) == len(ids):
            raise InputError(name, f"{what} and all the others.", "Number the nodes from 0.")
        notes.warn(f"{name}: {what} ({counted(len(absent), 'node')} in all).")
    unused = rows - int((numbers >= 0).sum())
    if unused:
        notes.add(f"{name}: left out {counted(unused, 'row')} that no node has as its id.")
    return numbers


def _rows(origin: Origin, name: str, ids: pd.Index, notes: Notes) -> sparse.csr_array:
    array = read_array(origin, name)
    if array.dtype.kind not in "biuf":
        raise InputError(name, "Features must be numbers.", "Save a numeric array.")
    matrix = sparse.csr_array(array.reshape(array.shape[0], -1).astype(np.float32))
    blank = int((~np.isfinite(matrix.data)).sum())
    if blank:
        matrix.data[~np.isfinite(matrix.data)] = 0
        notes.add(f"{name}: {counted(blank, 'value')} that are not finite became 0.")
    numbers = _row_numbers(ids, matrix.shape[0], name, notes)
    return sparse.csr_array(matrix[numbers] * (numbers >= 0)[:, None])


def _array_labels(origin: Origin, name: str, ids: pd.Index, notes: Notes) -> pd.DataFrame:
    array = read_array(origin, name)
    numbers = _row_numbers(ids, array.shape[0], name, notes)
    nodes = np.flatnonzero(numbers >= 0)
    if array.ndim == 2 and array.shape[1] > 1:  # a column for each class
        rows, classes = array[numbers[nodes]].nonzero()
        return pd.DataFrame({"node": nodes[rows], "label": pd.array(classes.astype(str), "str")})
    values = (array if isinstance(array, np.ndarray) else array.toarray()).ravel()[numbers[nodes]]
    labels = pd.DataFrame({"node": nodes, "label": [as_text(value) for value in values.tolist()]})
    unlabelled = labels["label"].isin(["", "-1"])
    if unlabelled.any():
        notes.add(f"{name}: -1 or NaN left {counted(int(unlabelled.sum()), 'node')} unlabelled.")
    return labels[~unlabelled]
