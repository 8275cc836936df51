"""What each table of a graph recipe says, still in terms of ids."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ...errors import InputError
from ...fixes import Fix
from ...recipes.data import ROW, GraphData, GraphTable, TypeOptions
from ...tables import limits, rules
from ...tables.guessing.titles import shared_titles
from ...tables.identity.leading_zeros import spelled_as_known
from ...tables.identity.shared_ids import check_ids, stand_in
from ...tables.ids import as_ids, is_among
from ...tables.notes import Notes
from ...tables.table import Table
from ...tables.traits import traits_of
from ...tables.values import vectors
from ...tables.values.numbers import holds_numbers, parse_numbers
from ...tables.values.texts import UNSPACED, with_spaces
from ...wording import counted, first_quoted, one
from .keys.filters import LOOKED_UP, Removals, first_removals, follow_filters

MOST_TYPES = 100
MOST_RELATIONS = 500
RARE_REPEATS = 0.2


@dataclass(frozen=True)
class Source:
    """A table with its new columns, and the recipe's entry that says how to read it."""

    place: int  # of the entry
    entry: GraphTable
    table: Table


@dataclass
class Rows:
    """The nodes that a table's rows name, each as `type` and `id`, indexed by row."""

    source: Source
    subjects: pd.DataFrame
    has_repeats: bool  # whether a subject has several rows
    references: list[pd.DataFrame] = field(default_factory=list)  # by columns that hold no list
    kinds: set[str] = field(default_factory=set)  # of all its nodes
    subject_kinds: set[str] = field(default_factory=set)
    referred_kinds: set[str] = field(default_factory=set)
    features: dict[str, pd.DataFrame] = field(default_factory=dict)  # by column, also the `value`


@dataclass
class Facts:
    """Pieces gathered table by table. Each dictionary is keyed by type, unless it says else."""

    mentions: dict[str, list[tuple[str, pd.Series]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    listed: dict[str, list[tuple[str, pd.Series]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    # id, value
    names: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    # id, value, and where it was said
    labels: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    # by type and column: id, value (numbers or text)
    features: dict[tuple[str, str], list[pd.DataFrame]] = field(
        default_factory=lambda: defaultdict(list)
    )
    # by column: whether it holds numbers, if that was settled by earlier files
    numeric: dict[str, bool] = field(default_factory=dict)
    # indexed by id: the columns that have no role
    traits: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    # by name, source and target: source, target, weight (NaN where the table has none), row
    links: dict[tuple[str, str, str], list[tuple[Source, pd.DataFrame]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    # the ids of a stored network, whose spelling later files follow
    stored_ids: dict[str, pd.Series] = field(default_factory=dict)
    removals: Removals = field(default_factory=Removals)
    rows: list[Rows] = field(default_factory=list)


def gather(
    sources: list[Source], data: GraphData, notes: Notes, known: Facts | None = None
) -> Facts:
    facts = known or Facts(removals=first_removals([(one.entry, one.table) for one in sources]))
    placed = [(one.place, one.entry, one.table) for one in sources]
    followed = Notes()  # to be said after what the filters themselves have dropped
    facts.removals, gone = follow_filters(placed, data, facts.removals, facts.stored_ids, followed)
    pairs = zip(sources, gone, strict=True)
    # Tables that look types up by id have to wait for those that state them.
    for source, rows in sorted(pairs, key=lambda pair: LOOKED_UP in pair[0].entry.nodes.values()):
        try:
            with notes.about_table("data", "tables", source.place):
                _Reader(source, data, facts, notes).read(without=rows)
        except rules.NoRowMeets as problem:
            if known is None:
                raise
            notes.warn(problem.as_warning)
    notes.extend(followed)
    return facts


class _Reader:
    def __init__(self, source: Source, data: GraphData, facts: Facts, notes: Notes) -> None:
        self.source = source
        self.entry = entry = source.entry
        self.data = data
        self.facts = facts
        self.notes = notes
        table = source.table
        if ROW in entry.nodes:
            table = table.with_row_numbers()
        self.types = {table.find(column): kind for column, kind in entry.nodes.items()}
        self.separators = {
            table.find(column): separator for column, separator in entry.separators.items()
        }
        self.relations = {
            table.find(column): name
            for column, name in entry.relations.items()
            if table.has(column)
        }
        self.subject = table.find(entry.subject or next(iter(entry.nodes)))
        if self.subject not in self.types:
            what = f"The subject '{self.subject}' is not among the columns in `nodes`."
            raise InputError(table.name, what, "Give it a type there.")
        # A rule about a column of lists picks values, and a row goes with its last value.
        self.list_rules = [r for r in entry.where if table.find(r[0]) in self.separators]
        row_rules = [rule for rule in entry.where if rule not in self.list_rules]
        is_only_use = (
            sum((other.file, other.read) == (entry.file, entry.read) for other in data.tables) < 2
        )
        expected = entry.expect_dropped if is_only_use else None
        table = rules.filtered(table, row_rules, notes, expected=expected)
        for rule in self.list_rules:
            column = table.find(rule[0])
            values = rules.explode(table, {column: self.separators[column]})
            met = values.cells.index[rules.meets(values, rule, notes)]
            reason = f"in which no value meets {rules.describe(rule)}"
            fixes = rules.unless_expected(rule[0], expected, [rules.without(rule)])
            table = table.keep(table.cells.index.isin(met), reason, notes, fixes=fixes)
        table = self._exploded(table, self.subject)
        fixes = rules.unless_expected(self.subject, expected)
        self.table = table.keep(
            table[self.subject] != "", f"with no '{self.subject}'", notes, fixes=fixes
        )

    def read(self, without: pd.Index) -> None:
        """`without` are the rows that go with another table's."""
        entry = self.entry
        if len(without):
            self.table = self.table.with_cells(self.table.cells.drop(without, errors="ignore"))
            if self.table.cells.empty:
                return
        subjects = self._nodes(self.table, self.subject)
        for column in self.types:
            check_ids(self.table[column], self.table.name, self.notes)
        describes = bool(entry.name or entry.label or entry.features)
        again = int(subjects.duplicated().sum())
        if describes and again:
            message = f"{counted(again, 'row')} had the '{self.subject}' of an earlier one"
            self.notes.add(f"{self.table.name}: {message}, and described the same node.")
        if again and not self.facts.stored_ids:
            self._check_titles(again)
        self.rows = Rows(self.source, subjects.set_axis(self.table.cells.index), bool(again))
        self.facts.rows.append(self.rows)
        for kind, rows in self._by_type(subjects):
            self.rows.kinds.add(kind)
            self.rows.subject_kinds.add(kind)
            self.facts.mentions[kind].append((self.table.name, rows["id"]))
            if describes or len(self.types) == 1:
                self.facts.listed[kind].append((self.table.name, rows["id"]))
                traits = traits_of(self.table, [self.subject, entry.name_column, entry.label])
                self.facts.traits[kind].append(traits.loc[rows.index].set_axis(rows["id"]))
        if entry.name_column:
            self._describe(self.table, self.subject, entry.name_column, self.facts.names)
        if entry.label:
            self._label(self.table.find(entry.label))
        for column in entry.features:
            self._feature(self.table.find(column))
        names = {self.table.find(ids): self.table.find(name) for ids, name in entry.names.items()}
        for column, kind in self.types.items():
            if column != self.subject:
                table = self._exploded(self.table, column, names.get(column))
                blank = int((self.table[column] == "").sum())
                if blank:
                    cells = counted(blank, "blank cell")
                    self.notes.add(f"{table.name}: {cells} in '{column}' gave no link.")
                self._check_stand_in(table, column, kind)
                self._link(table, column, kind)
                if column in names:
                    self._describe(table, column, names[column], self.facts.names)
        for column, kind in entry.words.items():
            self._link(self._as_words(self.table.find(column)), self.table.find(column), kind)

    def _check_titles(self, again: int) -> None:
        """Warn if rows with different content share a title that serves as the nodes' id."""
        entry = self.entry
        is_flat = bool(self.separators) or again < RARE_REPEATS * len(self.table.cells)
        is_expected = rules.unless_expected(self.subject, entry.expect_dropped) is None
        if not is_flat or is_expected or self.subject in self.separators:
            return
        shared = shared_titles(self.table, self.subject)
        kind = self.types[self.subject]
        if shared.empty or kind.startswith("@"):
            return
        fixes = [rules.as_expected(self.subject)]
        if [end for table in self.data.tables for end in table.nodes.values()].count(kind) == 1:
            others = {name: end for name, end in self.types.items() if name != self.subject}
            nodes = {ROW: kind} | others
            name = entry.name or self.subject
            label = f"Make each row {one(kind)} of its own"
            fixes.insert(0, Fix.setting(label, subject=ROW, nodes=nodes, name=name))
        self.notes.warn(
            f"{self.table.name}: rows that differ, but have the same '{self.subject}', count as "
            f"one {kind}: {first_quoted(shared, 3)}.",
            *fixes,
        )

    def _check_stand_in(self, table: Table, column: str, kind: str) -> None:
        """Warn of a much linked id that may mean 'unknown'. A number, such as 0, is a real id."""
        found = stand_in(table[column], by_size_alone=False)
        if not found or kind.startswith("@") or found[0].isdecimal():
            return
        name, share = found
        if name not in self.data.types.get(kind, TypeOptions()).exclude:
            path = "data", "types", kind, "exclude"
            self.notes.warn(
                f"{table.name}, column '{column}': '{name}' has {share:.0%} of the links, and "
                f"counts as one {kind}, though it may stand for all that are unknown.",
                Fix.of(f"Leave '{name}' out", *path, value=name, how="add"),
            )

    def _exploded(self, table: Table, *columns: str | None) -> Table:
        separators = {c: self.separators[c] for c in columns if c and c in self.separators}
        own = [rule for rule in self.list_rules if table.find(rule[0]) in separators]
        values = rules.explode(table, separators)
        return rules.filtered(values, own, self.notes, "listed value", None)

    def _as_words(self, column: str) -> Table:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import

        texts = with_spaces(self.table[column].str.lower())
        joined = texts.str.findall(rf"{UNSPACED}+|[^\W_]{{2,}}").str.join(" ")
        table = self.table.with_cells(self.table.cells.assign(**{column: joined.astype("str")}))
        table = rules.explode(table, {column: " "})
        return table.with_cells(table.cells[~table[column].isin(ENGLISH_STOP_WORDS)])

    def _nodes(self, table: Table, column: str, kind: str | None = None) -> pd.DataFrame:
        """The type and id in each row; a blank type where the row has no node."""
        kind = kind or self.types[column]
        ids = as_ids(table[column]).reset_index(drop=True)
        where = f"{table.name}, column '{column}'"
        stored = self.facts.stored_ids if column != ROW else {}
        if kind == LOOKED_UP:
            if stored:
                ids = spelled_as_known(ids, pd.concat(stored.values()), where, self.notes)
            kinds = self._look_up(table, column, ids)
        elif kind.startswith("@"):
            kinds = table.keywords(kind[1:], self.notes).reset_index(drop=True)
            untyped = int(((kinds == "") & (ids != "")).sum())
            if untyped:
                rows = counted(untyped, "row")
                said = f"{table.name}: dropped {rows} with no type in '{kind[1:]}'."
                self.notes.loss(said, untyped / len(ids), [])
        else:
            kinds = pd.Series(kind, ids.index, dtype="str")
        for name in stored.keys() & set(kinds.unique()):
            ids[kinds == name] = spelled_as_known(
                ids[kinds == name], stored[name], where, self.notes
            )
        folded = [name for name, options in self.data.types.items() if options.fold_case]
        if folded:
            ids = ids.mask(kinds.isin(folded), ids.str.casefold())
        nodes = pd.DataFrame({"type": kinds.mask(ids == "", ""), "id": ids})
        if len(self.facts.removals.nodes):
            # `listed_only` drops them later, and says so.
            later = [name for name, options in self.data.types.items() if options.listed_only]
            nodes.loc[self.facts.removals.has(nodes) & ~kinds.isin(later), "type"] = ""
        return nodes

    def _look_up(self, table: Table, column: str, ids: pd.Series) -> pd.Series:
        kinds = pd.Series("", ids.index, dtype="str")
        for kind, pieces in self.facts.mentions.items():
            folds = kind in self.data.types and self.data.types[kind].fold_case
            known = pd.concat([piece for _, piece in self.facts.listed.get(kind, pieces)])
            found = is_among(ids.str.casefold() if folds else ids, known)
            twice = (kinds != "") & found
            if twice.any():
                what = f"is the id of both a {kinds[twice].iloc[0]} and a {kind}."
                raise table.problem(table[column][twice.to_numpy()], what, "Name its type.")
            kinds = kinds.mask(found, kind)
        unknown = ids[(kinds == "") & (ids != "")]
        if unknown.size:
            message = (
                f"{table.name}: dropped {counted(len(unknown), 'row')} whose '{column}' is in "
                f"no node table, such as '{unknown.iloc[0]}'."
            )
            fixes = [
                Fix.of(f"Read every '{column}' as {one(kind)}", "nodes", column, value=kind)
                for kind in kinds[kinds != ""].unique()[:3]
            ]
            self.notes.loss(message, len(unknown) / len(ids), fixes if len(fixes) == 1 else [])
        return kinds

    def _by_type(self, nodes: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
        kinds = [kind for kind in nodes["type"].unique() if kind]
        limits.check(self.table.name, len(kinds), MOST_TYPES, "types of node")
        return [(kind, nodes[nodes["type"] == kind]) for kind in kinds]

    def _describe(
        self, table: Table, key: str, column: str, into: dict[str, list[pd.DataFrame]]
    ) -> None:
        given = self._nodes(table, key).assign(value=table[column].array)
        for kind, rows in self._by_type(given[given["value"] != ""]):
            into[kind].append(rows)

    def _label(self, column: str) -> None:
        table = self._exploded(self.table, column)
        given = self._nodes(table, self.subject).assign(
            value=table.keywords(column, self.notes).array,
            table=table.name,
            row=table.cells.index,
            several=column in self.separators,
            column=column,
            place=self.source.place,
        )
        for kind, rows in self._by_type(given[given["value"] != ""]):
            self.facts.labels[kind].append(rows)

    def _feature(self, column: str) -> None:
        table = self.table
        separator = self.separators.get(column)
        values: np.ndarray | ExtensionArray
        if separator and vectors.holds_vectors(table[column], separator):
            values = vectors.marked(table, column, separator).array
        else:
            table = self._exploded(table, column)
            numeric = not separator and holds_numbers(table, column)
            numeric = self.facts.numeric.get(column.casefold(), numeric)
            values = parse_numbers(table, column, self.notes) if numeric else table[column].array
        given = self._nodes(table, self.subject).assign(value=values)
        self.rows.features[column] = given.set_axis(table.cells.index)
        for kind, rows in self._by_type(given):
            self.facts.features[kind, column].append(rows)

    def _link(self, table: Table, column: str, kind: str) -> None:
        sources = self._nodes(table, self.subject)
        targets = self._nodes(table, column, kind)
        is_key = self.types.get(column) == kind and column not in self.separators
        if is_key:
            self.rows.references.append(targets.set_axis(table.cells.index))
        for target_type, rows in self._by_type(targets):
            self.rows.kinds.add(target_type)
            if is_key:
                self.rows.referred_kinds.add(target_type)
            self.facts.mentions[target_type].append((table.name, rows["id"]))
        name = self.relations.get(column) or self.entry.relation or ""
        links = pd.DataFrame(
            {
                "name": table.keywords(name[1:], self.notes).array
                if name.startswith("@")
                else name,
                "from": sources["type"],
                "to": targets["type"],
                "source": sources["id"],
                "target": targets["id"],
                "weight": self._weights(table),
                "row": table.cells.index,
            }
        )
        groups = links[(links["from"] != "") & (links["to"] != "")].groupby(
            ["name", "from", "to"], sort=False
        )
        limits.check(table.name, groups.ngroups, MOST_RELATIONS, "relations")
        for key, rows in groups:
            relation, source, target = map(str, key)
            rows = rows[["source", "target", "weight", "row"]]
            # The same relation may be written from either end.
            if source != target and (relation, target, source) in self.facts.links:
                source, target = target, source
                rows = rows.rename(columns={"source": "target", "target": "source"})
            self.facts.links[relation, source, target].append((self.source, rows))

    def _weights(self, table: Table) -> np.ndarray | float:
        if not self.entry.weight:
            return np.nan
        weights = parse_numbers(table, self.entry.weight, self.notes)
        if (weights < 0).any():
            negative = table[self.entry.weight][weights < 0]
            raise table.problem(negative, "is a negative weight.", "Filter such rows out.")
        blank = int(np.isnan(weights).sum())
        if blank:
            self.notes.add(f"{table.name}: {counted(blank, 'blank weight')} counted as 1.")
        return np.asarray(np.nan_to_num(weights, nan=1.0))
