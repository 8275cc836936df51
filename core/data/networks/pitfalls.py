"""Warnings about graphs on which a score would mislead."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np
import pandas as pd
from scipy import sparse

from ...fixes import Edit, Fix
from ...recipes.data import GraphData, GraphTable
from ...tables.guessing.columns import MOST_CLASSES, describe_columns
from ...tables.guessing.sheets import relation_name, type_name
from ...tables.ids import is_among
from ...tables.notes import Notes
from ...tables.table import Table
from ...wording import counted, listed, plural, quoted
from .facts import Facts
from .labels import find_target
from .network import Network

NOTABLE_SHARE = 0.01
GUESSES = "so the model has nothing to go on. Such answers are guesses, and are marked."
LEAK_THRESHOLD = 0.97
FEWEST_LABELS = 20
MANY_UNLINKED = 0.2
MOST_OFFERED = 6


def check_matches(facts: Facts, notes: Notes) -> None:
    """Say how well each table's ids match those that the other tables have for the same type."""
    kinds_in = Counter(t for pieces in facts.mentions.values() for t in {t for t, _ in pieces})
    # Two bibliographies each have their own papers and authors, and need not share any.
    whole = {t for pieces in facts.listed.values() for t, _ in pieces if kinds_in[t] > 1}
    kinds_of = {t: {k for k, ps in facts.mentions.items() if t in dict(ps)} for t in whole}
    for kind, pieces in facts.mentions.items():
        by_table = {
            table: pd.concat([ids for name, ids in pieces if name == table]).drop_duplicates()
            for table, _ in pieces
        }
        if len(by_table) < 2:
            continue
        everywhere = pd.concat(by_table.values())
        shared = everywhere[everywhere.duplicated()]
        # Each table may well have other groups, such as awards, if no table lists them.
        rows = sum(len(ids) for _, ids in pieces)
        are_groups = kind not in facts.listed and len(everywhere) <= min(MOST_CLASSES, rows / 10)
        for table, ids in by_table.items():
            alone = ids[~is_among(ids, shared)]
            if alone.empty:
                continue
            matched = len(ids) - len(alone)
            elsewhere = everywhere.nunique() - len(alone)
            message = f"{table}: {matched:,} of its {counted(len(ids), kind)} are in another table"
            are_alike = (
                set(by_table) <= whole
                and len(set.intersection(*(kinds_of[t] for t in by_table))) > 1
            )
            is_expected = are_alike or (are_groups and matched > 0)
            if matched < min(len(ids), elsewhere) / 2 and not is_expected:
                others = everywhere[~is_among(everywhere, alone)].str.casefold()
                folding = Fix.of("Ignore capitals", "data", "types", kind, "fold_case", value=True)
                fixes = [folding] if is_among(alone.str.casefold(), others).any() else []
                notes.warn(f"The ids hardly match. {message}; '{alone.iloc[0]}' is not.", *fixes)
            else:
                notes.add(f"{message}.")


def ask_about_references(
    tables: list[tuple[GraphTable, Table]], network: Network, notes: Notes
) -> None:
    """Ask about each column that the guess could neither link to a type nor rule out."""
    for place, (entry, table) in enumerate(tables):
        at = ("data", "tables", place)
        for column, offered in entry.unsure.items():
            kinds = [kind for kind in offered if kind in network.nodes]
            if not kinds or entry.nodes.get(column) in kinds or not table.has(column):
                continue
            answered = Edit((*at, "unsure", column), None)
            linking = (
                Edit((*at, "subject"), entry.subject or next(iter(entry.nodes))),
                Edit((*at, "features"), column, "remove"),
                answered,
            )
            fixes = []
            for kind in kinds:
                edits = [Edit((*at, "nodes", column), kind), *linking]
                if kind == entry.nodes.get(entry.subject_column) and relation_name(column):
                    edits.append(Edit((*at, "relations", column), relation_name(column)))
                fixes.append(Fix(f"Yes, of {plural(kind)}", tuple(edits)))
            things = listed(map(plural, kinds), "or")
            notes.warn(
                f"{table.name}: does '{column}' hold the ids of {things}? "
                "Its name and its values leave that open, so it is not linked to them.",
                *fixes,
                Fix("No", (answered,)),
            )


def check_twins(network: Network, data: GraphData, notes: Notes) -> None:
    """Look for one set of things that two tables have given two types."""
    subjects = {entry.nodes.get(entry.subject or next(iter(entry.nodes))) for entry in data.tables}
    for kind, other in combinations(network.nodes, 2):
        if kind.split("_")[-1] == other.split("_")[-1] and subjects.isdisjoint((kind, other)):
            continue  # a state of birth and a state of death are kept apart on purpose
        ids, others = sorted((network.nodes[one]["id"] for one in (kind, other)), key=len)
        if len(ids) < FEWEST_LABELS or ids.head(100).str.fullmatch(r"\d+").mean() > 0.5:
            continue  # numbers overlap by chance
        edits = tuple(
            Edit(("data", "tables", place, "nodes", column), kind)
            for place, entry in enumerate(data.tables)
            for column, held in entry.nodes.items()
            if held == other
        )
        if not edits or network.between(kind, other):
            continue
        if is_among(ids.head(1000), others).mean() > 0.8:
            notes.warn(
                f"The {plural(kind)} and the {plural(other)} have the same ids, such as "
                f"'{ids[is_among(ids, others)].iloc[0]}', but count as different things.",
                Fix(
                    f"Read them all as {plural(kind)}",
                    (*edits, Edit(("data", "types", other), None)),
                ),
            )


def check_isolated(network: Network, wanted: str | None, notes: Notes) -> None:
    if wanted is None or wanted in network.nodes:
        target = find_target(network, wanted)
        unknown = isolated(network, target)
        note_lack_of_evidence(unknown, network, target, "no link and no feature", notes)


def check_links(
    network: Network, tables: list[tuple[GraphTable, Table]], wanted: str | None, notes: Notes
) -> None:
    if wanted is not None and wanted not in network.nodes:
        return
    target = find_target(network, wanted)
    unlinked = network.degrees(target) == 0
    if unlinked.all():
        notes.warn(
            f"No {target} has a link, and a network's model learns along links. Which column "
            f"links {plural(target)} to other things?",
            *islice(_possible_links(tables, target), MOST_OFFERED),
        )
    elif unlinked.mean() > MANY_UNLINKED and (unlinked & ~isolated(network, target)).any():
        notes.warn(
            f"{unlinked.sum():,} of the {counted(len(unlinked), target)} have no link, so no "
            "structure says anything about them.",
            _without_unlinked(target),
        )


def _possible_links(tables: list[tuple[GraphTable, Table]], target: str) -> Iterator[Fix]:
    for place, (entry, table) in enumerate(tables):
        subject = entry.subject or next(iter(entry.nodes))
        for column in describe_columns(table) if entry.nodes.get(subject) == target else []:
            name = column.name
            at = ("data", "tables", place)
            is_shared = column.separator or (column.distinct > 1 and column.uniqueness < 0.9)
            if is_shared and column.could_be_ids and name not in (*entry.nodes, entry.label):
                edits = [
                    Edit((*at, "subject"), subject),
                    Edit((*at, "nodes", name), type_name(name) or f"column_{name}"),
                    Edit((*at, "features"), name, "remove"),
                ]
                if column.separator:
                    edits.append(Edit((*at, "separators", name), column.separator))
                yield Fix(quoted([name]), tuple(edits))


def _without_unlinked(kind: str) -> Fix:
    label = f"Leave out the {plural(kind)} that have no link"
    return Fix.of(label, "data", "types", kind, "min_links", value=1)


def _without(data: GraphData, kind: str, column: str | None, other: str | None) -> Iterator[Fix]:
    """Leaves out a feature of a type, or else its links to another type."""
    edits = []
    for place, entry in enumerate(data.tables):
        at = ("data", "tables", place)
        subject = entry.subject or next(iter(entry.nodes))
        edits += [
            Edit((*at, "features"), name, "remove")
            for name in entry.features
            if column and name.casefold() == column.casefold()
        ]
        if other and {kind, other} <= set(entry.nodes.values()):
            ends = [name for name, held in entry.nodes.items() if name != subject]
            if entry.nodes[subject] in (kind, other):
                far = other if entry.nodes[subject] == kind else kind
                for name in (name for name in ends if entry.nodes[name] == far):
                    edits += [Edit((*at, key, name), None) for key in ("nodes", "names")]
    if edits:
        yield Fix("Leave it out", tuple(edits))


def isolated(network: Network, target: str) -> np.ndarray:
    """Which nodes have neither a link nor a feature, whatever the structures are."""
    unknown = network.degrees(target) == 0
    if target in network.features:
        unknown &= network.features[target].count_nonzero(axis=1) == 0
    return np.asarray(unknown)


def note_lack_of_evidence(
    unknown: np.ndarray, network: Network, target: str, lack: str, notes: Notes
) -> None:
    """Say how many nodes the model can only guess for. This replaces any earlier such note."""
    unlinked = network.degrees(target) == 0
    would_help = (unknown & unlinked).any() and not unlinked.all()
    fixes = [_without_unlinked(target)] if would_help else []
    for sentences in (notes.warnings, notes.remarks):
        sentences[:] = [sentence for sentence in sentences if not sentence.endswith(GUESSES)]
    count = int(unknown.sum())
    if count:
        said = (
            f"{count:,} of the {counted(len(unknown), target)} {'has' if count == 1 else 'have'} "
            f"{lack}, {GUESSES}"
        )
        if unknown.mean() < NOTABLE_SHARE:
            notes.add(said)
        else:
            notes.warn(said, *fixes)


def check_leaks(
    network: Network,
    columns: dict[tuple[str, str], sparse.csr_array],
    data: GraphData,
    target: str | None,
    notes: Notes,
) -> None:
    """Look for a column or a relation that all but spells out the label."""
    for kind, labels in network.labels.items():
        labels = labels.drop_duplicates("node")
        classes, names = pd.factorize(labels["label"])
        if target not in (None, kind) or len(labels) < FEWEST_LABELS:
            continue
        if np.bincount(classes).max() > 0.9 * len(classes):
            continue
        sources = {
            f"The column '{column}'": (matrix, _without(data, kind, column, None))
            for (owner, column), matrix in columns.items()
            if owner == kind
        }
        for relation, other, links in network.links_from(kind):
            sources[f"The {other} (relation '{relation.name}')"] = (
                links,
                _without(data, kind, None, other),
            )
        for source, (matrix, fixes) in sources.items():
            rows = matrix[labels["node"].to_numpy()]
            if rows.shape[1] == 1:
                accuracy = _by_nearest(rows.toarray().ravel(), classes)
            elif len(names) < 1000:
                accuracy = _by_shared_values(rows, classes)
            else:
                continue
            if accuracy >= LEAK_THRESHOLD:
                notes.warn(
                    f"{source} gives away the label: alone it tells it for {accuracy:.0%} of the "
                    f"{plural(kind)}. Leave it out, unless it is known for unlabelled ones too.",
                    *fixes,
                )


def _by_nearest(values: np.ndarray, classes: np.ndarray) -> float:
    """How often the node with the next larger value has the same class."""
    shuffled = np.random.default_rng(0).permutation(len(values))  # the file may be sorted by class
    ordered = classes[shuffled[np.argsort(values[shuffled], kind="stable")]]
    changes = int((ordered[1:] != ordered[:-1]).sum()) - int(classes.max())
    return 1 - changes / len(values)


def _by_shared_values(rows: sparse.csr_array, classes: np.ndarray) -> float:
    """How often the other nodes with the same values vote for a node's own class."""
    held = sparse.csr_array(rows != 0).astype(np.float32)
    if held.nnz > 3 * held.shape[0]:
        return 0.0  # many values a node, as in a text: a good predictor, but no spelling-out
    one_hot = sparse.csr_array(
        (np.ones(len(classes), np.float32), (np.arange(len(classes)), classes))
    )
    votes = held @ (held.T @ one_hot) - one_hot * held.sum(axis=1)[:, None]
    voted = votes.sum(axis=1) > 0
    if voted.mean() < 0.5:
        return 0.0
    return float((votes.argmax(axis=1) == classes)[voted].mean())
