"""A network together with later files: to answer for, or to train on again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd
from scipy import sparse

from ...errors import Outdated
from ...fixes import Fix
from ...recipes.data import GraphData, GraphTable, LaterOptions
from ...recipes.recipe import NetworkRecipe, Origin
from ...tables.identity.leading_zeros import spelled_as_known
from ...tables.ids import is_among
from ...tables.later.changes import Changes
from ...tables.notes import Notes
from ...tables.traits import aligned
from ...wording import counted, first_quoted, listed, plural, quoted
from .columns import Block, blocks_of, by_type, fit_column, given_values
from .facts import Facts, gather
from .later_tables import LaterTables, read_later_tables
from .naming.classes import class_names
from .network import FeatureColumn, Network, Relation
from .prepare import ids_of, labels_of, named_nodes, relation_of
from .pruning import prune
from .relations import subject_of
from .time.reading import with_later_dates
from .weights import replaced

FEWEST_JUDGED = 20
MOST_NAMED = 5


@dataclass(frozen=True)
class Update:
    stored: Network
    joined: Network  # the stored nodes come first, and the features are still theirs alone
    changes: Changes
    new_labels: pd.DataFrame  # the `id` of each target that had none, and its `answer`

    def for_answers(self) -> tuple[Network, Changes]:
        return self._encoded(self.joined.columns), self.changes

    def for_training(self) -> tuple[Network, Changes]:
        """The vocabularies and scales are fitted anew."""
        notes = self.changes.notes.copy()
        columns = []
        for one in self.joined.columns:
            key = one.encoding.owner, one.encoding.column
            columns.append(
                fit_column(key, one.values, self.joined.size(key[0]), notes, one.encoding)
            )
        return self._encoded(columns), replace(self.changes, notes=notes)

    def _encoded(self, columns: list[FeatureColumn]) -> Network:
        stored = self.stored
        ids = _ids(self.joined)
        blocks = blocks_of(columns, ids)
        for kind, matrix in stored.features.items():  # what came from arrays, or has no encoding
            first = sum(len(c.encoding.names) for c in stored.columns if c.encoding.owner == kind)
            names = stored.feature_names.get(kind) or [
                f"column {n + 1}" for n in range(matrix.shape[1])
            ]
            rest = _grown(matrix[:, first:], len(ids[kind]), matrix.shape[1] - first)
            blocks[kind, ""] = Block(rest, names[first:])
        features, feature_names = by_type(blocks)
        return replace(self.joined, features=features, feature_names=feature_names, columns=columns)


def read_update(
    stored: Network,
    recipe: NetworkRecipe,
    origin: Origin,
    names: Sequence[str],
    options: LaterOptions | None = None,
) -> Update:
    notes = Notes()
    with notes.changing_fixes(Fix.for_later_files):
        later = read_later_tables(stored, recipe, origin, names, options or LaterOptions(), notes)
        joined = _joined(stored, recipe.data, later, notes)
    changes, new_labels = _changes(stored, joined, recipe, later.files, notes)
    if later.direction.has_mattered:
        changes = replace(changes, settled={"directed": later.direction.is_followed})
    return Update(stored, joined, changes, new_labels)


def _joined(stored: Network, data: GraphData, later: LaterTables, notes: Notes) -> Network:
    _check_is_stored(stored, data, [source.entry for source in later.sources])
    facts = gather(later.sources, data, notes, _facts_of(stored))
    _check_is_familiar(stored, facts, notes)
    strange = [kind for kind in facts.mentions if kind not in stored.nodes]
    if strange:
        notes.warn(f"The run knows no {quoted(strange, 'or')}, so those nodes were skipped.")
    ids = {kind: ids_of(kind, facts, data, notes) for kind in facts.mentions}
    ids = {kind: index[~index.isin(stored.too_common.get(kind, []))] for kind, index in ids.items()}
    relations = _joined_relations(stored, facts, later, ids, notes)
    sizes = {kind: stored.size(kind) for kind in stored.nodes}
    ids, relations, _ = prune(
        {kind: ids[kind] for kind in sizes}, relations, data.types, notes, sizes
    )
    labels = stored.labels | dict(_joined_labels(stored, facts, ids, notes))
    joined = replace(
        stored,
        nodes={k: named_nodes(ids[k], [*facts.names.get(k, []), _names(stored, k)]) for k in ids},
        relations=relations,
        labels=labels,
        labelled_later={kind: _labelled_later(stored, kind, labels[kind]) for kind in labels},
        traits={k: aligned([_traits(stored, facts, k)], ids[k]) for k in stored.traits},
        readings=later.readings,
        linked_values=later.linked_values,
        removals=facts.removals,
        columns=list(_joined_columns(stored, facts, ids, notes)),
    )
    for kind, options in data.types.items():
        lacking = joined.size(kind) - sizes[kind] if options.features else 0
        if lacking:
            notes.warn(f"{options.features} has no features for {counted(lacking, f'new {kind}')}.")
    return with_later_dates(stored, joined, facts, notes)


def _labelled_later(stored: Network, kind: str, labels: pd.DataFrame) -> np.ndarray:
    nodes = np.setdiff1d(labels["node"], stored.labels[kind]["node"])
    return np.union1d(stored.labelled_later.get(kind, nodes), nodes)


def _check_is_familiar(stored: Network, facts: Facts, notes: Notes) -> None:
    """Nodes that have many links each should come again, unless they are now spelled otherwise."""
    for kind in stored.nodes:
        mentions = [ids for _, ids in facts.mentions[kind][1:]]
        if not mentions:
            continue
        ids = pd.concat(mentions).drop_duplicates()
        is_listed = len(facts.listed[kind]) > 1
        if is_listed or len(ids) < FEWEST_JUDGED or np.median(stored.degrees(kind)) < 2:
            continue
        known = stored.nodes[kind]["id"]
        if not is_among(ids, known).any():
            notes.warn(
                f"The files name {counted(len(ids), kind)}, such as {quoted(ids.head(1))}, and the "
                f"earlier files had none of them. Check that they are written like "
                f"{quoted(known.head(1))}."
            )


def _check_is_stored(stored: Network, data: GraphData, entries: list[GraphTable]) -> None:
    columns = [column for entry in entries for column in entry.features]
    if columns and not stored.columns:
        raise Outdated(f"how {quoted(dict.fromkeys(columns))} became numbers")
    if not stored.too_common and any(one.max_share < 1 for one in data.types.values()):
        raise Outdated("which nodes were dropped for being linked to nearly everything")


def _facts_of(stored: Network) -> Facts:
    facts = Facts(
        numeric={c.encoding.column.casefold(): c.encoding.is_numeric for c in stored.columns},
        removals=stored.removals,
    )
    for kind, nodes in stored.nodes.items():
        facts.mentions[kind].append(("the run", nodes["id"]))
        facts.listed[kind].append(("the run", nodes["id"]))
        facts.stored_ids[kind] = nodes["id"]
    return facts


def _joined_relations(
    stored: Network, facts: Facts, later: LaterTables, ids: dict[str, pd.Index], notes: Notes
) -> list[Relation]:
    links = {
        (r.name, r.source, r.target): _grown(r.links, len(ids[r.source]), len(ids[r.target]))
        for r in stored.relations
    }
    for (name, source, target), pieces in facts.links.items():
        # A relation without a name of its own is called after the end that was written first.
        forwards = name or f"{source}_{target}", source, target
        backwards = name or f"{target}_{source}", target, source
        key = forwards if forwards in links else backwards
        if key not in links:
            notes.warn(f"The run has no relation '{forwards[0]}', so those links were skipped.")
            continue
        for table, own in groupby(pieces, lambda piece: (piece[0].place, piece[0].table.name)):
            rows = pd.concat([piece for _, piece in own])
            if key != forwards:
                rows = rows.rename(columns={"source": "target", "target": "source"})
            stated = relation_of(key, rows, ids, notes).links
            if source == target:
                later.direction.note_reversed(links[key], stated, table[1], notes)
                stated = later.direction.as_stored(links[key], stated)
            weights = later.weights.get(table)
            if weights is None:
                links[key] = replaced(stated, links[key])  # a stored link keeps its weight
                continue
            rows = rows[~rows["row"].isin(weights.repeats.rows)]
            fresh = relation_of(key, rows, ids, Notes()).links
            if source == target:
                fresh = later.direction.as_stored(links[key], fresh)
            links[key] = weights.joined(links[key], stated, fresh, notes)
    return [Relation(*key, matrix) for key, matrix in links.items()]


def _joined_labels(
    stored: Network, facts: Facts, ids: dict[str, pd.Index], notes: Notes
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each type's labels. A node's later labels replace its stored ones."""
    for kind, pieces in facts.labels.items():
        if kind in stored.labels:
            old = stored.labels[kind]
            new = labels_of(kind, pieces, ids[kind])
            labels = spelled_as_known(new["label"], old["label"], "The later labels", notes)
            spellings = {label.casefold(): label for label in old["label"].unique()}
            respelled = labels.str.casefold().map(spellings).fillna(labels)
            new["label"] = labels.where(is_among(labels, old["label"]), respelled)
            yield kind, pd.concat([old[~old["node"].isin(new["node"])], new], ignore_index=True)


def _joined_columns(
    stored: Network, facts: Facts, ids: dict[str, pd.Index], notes: Notes
) -> Iterator[FeatureColumn]:
    """The feature columns. A node's later values replace its stored ones, unless they are blank."""
    later = {(kind, name.casefold()): one for (kind, name), one in given_values(facts, ids)}
    for one in stored.columns:
        old = one.values
        new = later.get((one.encoding.owner, one.encoding.column.casefold()), old.head(0))
        new = new[new["value"].notna() & (new["value"] != "")]
        if one.encoding.method == "categories":
            where = f"The later values of '{one.encoding.column}'"
            new["value"] = spelled_as_known(new["value"], old["value"], where, notes)
        yield replace(
            one, values=pd.concat([old[~old["node"].isin(new["node"])], new], ignore_index=True)
        )


def _changes(
    stored: Network, joined: Network, recipe: NetworkRecipe, files: list[str], notes: Notes
) -> tuple[Changes, pd.DataFrame]:
    target = subject_of(stored, recipe)
    nodes = {kind: joined.size(kind) - stored.size(kind) for kind in stored.nodes}
    pairs = list(zip(stored.relations, joined.relations, strict=True))
    links = sum(new.links.nnz - old.links.nnz for old, new in pairs)
    weights = (
        sum((_grown(old.links, *new.links.shape) != new.links).nnz for old, new in pairs) - links
    )
    no_labels = pd.DataFrame({"node": np.zeros(0, int), "label": pd.array([], "str")})
    before, now = (network.labels.get(target, no_labels) for network in (stored, joined))
    fresh = now[~now["node"].isin(before["node"])]
    labels = len(fresh)
    relabelled = sum(_note_relabelled(stored, joined, kind, notes) for kind in stored.labels)
    unseen = sorted(set(now["label"]) - set(before["label"]))
    if unseen:
        notes.add(
            f"The files have {counted(len(unseen), 'label')} that the run has never seen, and "
            f"can give only after an update: {first_quoted(unseen, MOST_NAMED)}."
        )
    values = sum(
        _news(old.values, new.values)
        .query(f"node < {stored.size(old.encoding.owner)}")["node"]
        .nunique()
        for old, new in zip(stored.columns, joined.columns, strict=True)
    )
    brought = [counted(count, f"new {kind}") for kind, count in nodes.items() if count]
    others = {
        "new link": links,
        "new label": labels,
        "changed label": relabelled,
        "changed weight": weights,
        "changed feature": values,
    }
    brought += [counted(count, what) for what, count in others.items() if count]
    said = f"The files bring {listed(brought)}." if brought else "The files hold nothing new."
    if brought and not nodes[target]:
        said += f" None of their {plural(target)} is new."
    names = class_names(joined, target, recipe.data) | class_names(stored, target, recipe.data)
    outcomes = {
        "id": joined.nodes[target]["id"].take(fresh["node"].to_numpy()).array,
        "answer": fresh["label"].replace(names).array,
    }
    counts = {"new_nodes": sum(nodes.values()), "new_targets": nodes[target], "new_links": links}
    changes = Changes(said, counts | {"new_labels": labels}, bool(brought), notes, files)
    return changes, pd.DataFrame(outcomes)


def _note_relabelled(stored: Network, joined: Network, kind: str, notes: Notes) -> int:
    """Warn of the nodes whose stored labels are replaced by others, and count them."""
    before = stored.labels[kind]
    now = joined.labels[kind]
    now = now[now["node"].isin(before["node"])]
    nodes = np.union1d(_news(before, now)["node"], _news(now, before)["node"])
    if len(nodes):
        first = nodes[0]
        old, new = (quoted(labels["label"][labels["node"] == first]) for labels in (before, now))
        name = quoted([stored.nodes[kind]["name"].iloc[first]])
        notes.warn(
            f"The files change the labels of {counted(len(nodes), f'earlier {kind}')}. For "
            f"example, {name} had {old}, and now has {new}. Check that the labels are written "
            "as before."
        )
    return len(nodes)


def _news(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The rows of `new` that `old` lacks."""
    return new.merge(old.drop_duplicates(), "left", indicator="found").query("found == 'left_only'")


def _ids(network: Network) -> dict[str, pd.Index]:
    return {kind: pd.Index(nodes["id"]) for kind, nodes in network.nodes.items()}


def _names(stored: Network, kind: str) -> pd.DataFrame:
    return stored.nodes[kind].rename(columns={"name": "value"})


def _traits(stored: Network, facts: Facts, kind: str) -> pd.DataFrame:
    old = stored.traits[kind]
    if not len(old.columns):
        return old
    later = [one.reindex(columns=old.columns) for one in facts.traits.get(kind, [])]
    # These only colour pictures, so a column that now holds another kind of value is left out.
    later = [one.loc[:, one.dtypes == old.dtypes] for one in later]
    return pd.concat([old.set_axis(stored.nodes[kind]["id"]), *later])


def _grown(matrix: sparse.csr_array, rows: int, columns: int) -> sparse.csr_array:
    grown = sparse.csr_array(matrix, copy=True)
    grown.resize((rows, columns))
    return grown
