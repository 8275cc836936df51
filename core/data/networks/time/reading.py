"""Giving a time to every node, link and value that the tables state."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ....errors import InputError
from ....fixes import Fix
from ....recipes.data import GraphData
from ....recipes.networks import Split
from ....tables.notes import Notes
from ....tables.values.times import holds_dates
from ....wording import counted
from ..facts import Facts, Rows, Source
from ..labels import find_target
from ..network import Network, Relation
from .columns import on_scale, read_times
from .dates import ALWAYS, UNKNOWN, Dates, Plan, TablePlan
from .planning import AT_RANDOM, kept_rows, make_plan, offered_columns, table_name

OFTEN_LATER = 0.2


def with_dates(
    network: Network, facts: Facts, data: GraphData, wanted: str | None, split: Split, notes: Notes
) -> Network:
    """Dates are only read for a split by time. Otherwise their columns are merely offered."""
    target = find_target(network, wanted if wanted in network.nodes else None)
    network = replace(network, date_columns=offered_columns(facts.rows, target))
    if not split.by:
        return network
    names = [table_name(entry) for entry in data.tables]
    try:
        plan = make_plan(facts.rows, names, network, target, split)
        dating = _Dating(network, facts, plan, None, notes)
        dates = dating.dates()
    except InputError as problem:
        problem.offering(*problem.fixes, *[AT_RANDOM] * (AT_RANDOM not in problem.fixes))
        raise
    plan.later_columns = dating.later_columns()
    for table in plan.tables:
        if table.column:
            notes.add(f"The rows of {table.name} are dated by '{table.column}'.")
    return replace(network, dates=dates)


def with_later_dates(stored: Network, joined: Network, facts: Facts, notes: Notes) -> Network:
    """What has a date already keeps it."""
    if stored.dates is None:
        return joined
    return replace(joined, dates=_Dating(joined, facts, stored.dates.plan, stored, notes).dates())


def ignoring_dates(table: TablePlan) -> Fix:
    label = f"Take the rows of {table.name} as always known"
    return Fix.of(label, "settings", "split", "dates", table.name, value="")


class _Dating:
    def __init__(
        self, network: Network, facts: Facts, plan: Plan, stored: Network | None, notes: Notes
    ) -> None:
        self.network = network
        self.facts = facts
        self.plan = plan
        self.stored = stored
        self.earlier = stored.dates if stored else None
        self.notes = notes
        self.ids = {kind: pd.Index(nodes["id"]) for kind, nodes in network.nodes.items()}
        self.sizes = [network.size(kind) for kind in network.nodes]
        # Here the nodes of all types are numbered in one row.
        self.starts = dict(zip(network.nodes, np.cumsum([0, *self.sizes]), strict=False))
        self.tables = [_Table(self, rows) for rows in facts.rows]

    def dates(self) -> Dates:
        by_type = np.split(self.node_times, np.cumsum(self.sizes)[:-1])
        nodes = dict(zip(self.network.nodes, by_type, strict=True))
        links = [self._links(place, nodes) for place in range(len(self.network.relations))]
        return Dates(self.plan, nodes, links, self._values(nodes[self.plan.target]))

    def numbers(self, nodes: pd.DataFrame) -> np.ndarray:
        """For each row of `type` and `id`; -1 for a node that the network lacks."""
        numbers = np.full(len(nodes), -1)
        for kind in self.ids.keys() & set(nodes["type"].unique()):
            rows = (nodes["type"] == kind).to_numpy()
            found = self.ids[kind].get_indexer(pd.Index(nodes["id"][rows]))
            numbers[rows] = np.where(found < 0, -1, found + self.starts[kind])
        return numbers

    @cached_property
    def node_times(self) -> np.ndarray:
        """Times pass along the keys, one table a round."""
        unlisted = self._times_without_a_row()
        times = np.full(len(unlisted), ALWAYS)
        kept = np.zeros(len(unlisted), bool)
        for kind, earlier in self.earlier.nodes.items() if self.earlier else ():
            place = slice(self.starts[kind], self.starts[kind] + len(earlier))
            unlisted[place] = earlier
            kept[place] = earlier != UNKNOWN
        for _ in range(len(self.tables) + 2):
            found = np.full(len(times), np.nan)
            for table in self.tables:
                if table.plan.dates_its_subjects:
                    rows, subjects = table.subjects
                    np.fmin.at(found, subjects, table.times(times)[rows])
            found = np.where(np.isnan(found) | kept, unlisted, found)
            if np.array_equal(found, times):
                break
            times = found
        return times

    def later_columns(self) -> list[str]:
        """The targets' features that hold a date after their own, as that of a delivery."""
        later = []
        for table in self.tables:
            if self.plan.target in table.rows.subject_kinds:
                later += [name for name in table.rows.features if table.holds_later_dates(name)]
        return later

    def _times_without_a_row(self) -> np.ndarray:
        """A node that its dated table lacks might be of any time."""
        times = np.full(sum(self.sizes), ALWAYS)
        kinds = {self.plan.target}
        for table in self.tables:
            if table.plan.dates_its_subjects and (table.plan.column or table.plan.follows):
                kinds |= table.rows.subject_kinds
        for kind, earlier in self.earlier.nodes.items() if self.earlier else ():
            if (earlier != ALWAYS).all():
                kinds.add(kind)
        for kind in kinds & self.ids.keys():
            times[self.starts[kind] : self.starts[kind] + len(self.ids[kind])] = UNKNOWN
        return times

    def _table_of(self, source: Source) -> "_Table":
        return next(table for table in self.tables if table.rows.source is source)

    def _links(self, place: int, nodes: dict[str, np.ndarray]) -> pd.DataFrame:
        relation = self.network.relations[place]
        added = relation.links
        if self.stored:
            before = sparse.csr_array(self.stored.relations[place].links, copy=True)
            before.resize(added.shape)
            added = added - before
        links = _adding_up_to(added, self._stated(relation))
        ends = nodes[relation.source][links["source"]], nodes[relation.target][links["target"]]
        following = [n for n, one in enumerate(self.plan.tables) if one.is_own or not one.column]
        goes_with_ends = links["table"].isin(following) & (links["time"] <= np.maximum(*ends))
        links["time"] = links["time"].mask(goes_with_ends, ALWAYS)
        if self.earlier:
            return pd.concat([self.earlier.links[place], links], ignore_index=True)
        return links

    def _stated(self, relation: Relation) -> pd.DataFrame:
        """A row for each time that a table states one of the relation's links."""
        stated = [_no_links()]
        for (name, *ends), pieces in self.facts.links.items():
            is_forwards = ends == [relation.source, relation.target]
            is_backwards = ends == [relation.target, relation.source]
            is_unnamed = not name and relation.name == f"{relation.source}_{relation.target}"
            if not (is_forwards or is_backwards) or not (name == relation.name or is_unnamed):
                continue
            first, second = ("source", "target") if is_forwards else ("target", "source")
            for source, rows in pieces:
                columns = {
                    "source": self.ids[relation.source].get_indexer(pd.Index(rows[first])),
                    "target": self.ids[relation.target].get_indexer(pd.Index(rows[second])),
                    "weight": rows["weight"].to_numpy(),
                    "time": self._table_of(source).times_of(pd.Index(rows["row"])),
                    "table": source.place,
                }
                stated.append(pd.DataFrame(columns))
        return pd.concat(stated, ignore_index=True)

    def _values(self, target_times: np.ndarray) -> dict[str, pd.DataFrame]:
        target = self.plan.target
        earlier = self.earlier.values if self.earlier else {}
        found = {}
        for column in self.network.columns:
            name = column.encoding.column
            if column.encoding.owner != target or (self.earlier and name not in earlier):
                continue
            pieces = [earlier[name]] if self.earlier else []
            has_own_times = bool(self.earlier)
            for table in self.tables:
                for own, given in table.rows.features.items():
                    if own.casefold() == name.casefold() and target in table.rows.subject_kinds:
                        pieces.append(table.values(given[given["type"] == target]))
                        is_later = pieces[-1]["time"] > target_times[pieces[-1]["node"]]
                        recurs = table.rows.has_repeats and bool(table.plan.column)
                        has_own_times |= recurs or not table.plan.is_own or bool(is_later.any())
            if has_own_times:
                values = pd.concat(pieces, ignore_index=True)
                if not column.encoding.is_numeric:
                    values["value"] = values["value"].astype("str").fillna("")
                found[name] = values.drop_duplicates(ignore_index=True)
        return found


class _Table:
    """The rows that one table gave, by their place among those."""

    def __init__(self, dating: _Dating, rows: Rows) -> None:
        self.dating = dating
        self.rows = rows
        self.plan = dating.plan.tables[rows.source.place]
        self.table = kept_rows(rows)
        self.index = self.table.cells.index
        self.subjects = self._places(rows.subjects)
        self.own_times = self._read(self.plan.column) if self.plan.column else None

    def times(self, node_times: np.ndarray) -> np.ndarray:
        if self.own_times is not None:
            return self.own_times
        times = np.full(len(self.index), np.nan)
        for rows, nodes in self._referred:
            np.fmax.at(times, rows, node_times[nodes])
        return np.where(np.isnan(times), UNKNOWN if self.plan.follows else ALWAYS, times)

    def times_of(self, rows: pd.Index) -> np.ndarray:
        return np.asarray(self._final_times[self.index.get_indexer(rows)])

    def values(self, given: pd.DataFrame) -> pd.DataFrame:
        nodes = self.dating.ids[self.dating.plan.target].get_indexer(pd.Index(given["id"]))
        columns = {"node": nodes, "value": given["value"].array, "time": self.times_of(given.index)}
        return pd.DataFrame(columns).assign(table=self.rows.source.place).query("node >= 0")

    def holds_later_dates(self, column: str) -> bool:
        derived = self.rows.source.entry.derive.get(column)
        column = derived.source if derived and self.table.has(derived.source) else column
        if not holds_dates(self.table[column]):
            return False
        with suppress(InputError):
            times, scale = read_times(self.table, column, Notes())
            wanted = self.dating.plan.scale
            scaled = on_scale(times, scale or wanted, wanted, at_the_end=False)
            if scaled is not None:
                is_later = np.isfinite(scaled) & (scaled > self._final_times)
                return bool(is_later.sum() > OFTEN_LATER * np.isfinite(scaled).sum())
        return False

    @cached_property
    def _final_times(self) -> np.ndarray:
        return self.times(self.dating.node_times)

    @cached_property
    def _referred(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The nodes from which the rows take their time."""
        if self.plan.is_timeless:
            return []
        references = self.rows.references
        if self.plan.follows:
            return [self._places(one[one["type"] == self.plan.follows]) for one in references]
        if not self.plan.dates_its_subjects:
            return [self.subjects, *map(self._places, references)]
        # Nobody is newer because their manager is.
        own = self.rows.subject_kinds
        return [self._places(one[~one["type"].isin(own)]) for one in references]

    def _places(self, nodes: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Of the rows that name a node of the network, and of those nodes."""
        numbers = self.dating.numbers(nodes)
        return self.index.get_indexer(nodes.index)[numbers >= 0], numbers[numbers >= 0]

    def _read(self, column: str) -> np.ndarray:
        table = self.table
        notes = self.dating.notes
        wanted = self.dating.plan.scale
        if not table.has(column):
            notes.add(f"{table.name} has no '{column}', so what it adds counts as the latest.")
            return np.full(len(self.index), UNKNOWN)
        with notes.about_table("data", "tables", self.rows.source.place):
            times, scale = read_times(table, column, notes)
        scaled = on_scale(times, scale or wanted, wanted, at_the_end=not self.plan.is_own)
        if scaled is None:
            what = f"Its times cannot be compared with those of '{self.dating.plan.by}'."
            remedy = "Give both as dates, or both as numbers."
            raise InputError(f"{table.name}, column '{column}'", what, remedy)
        blank = int((scaled == UNKNOWN).sum())
        if blank:
            rows = counted(blank, "row")
            notes.add(f"{table.name}: without a '{column}', {rows} count as the latest of all.")
        return scaled


def _no_links() -> pd.DataFrame:
    kinds = {"source": int, "target": int, "weight": float, "time": float, "table": int}
    return pd.DataFrame({name: np.zeros(0, kind) for name, kind in kinds.items()})


def _adding_up_to(added: sparse.csr_array, stated: pd.DataFrame) -> pd.DataFrame:
    """The stated links, so that each pair's weights add up to what the relation has gained.

    A link without a weight counts once, from its first time. Where a later file replaced a weight
    or repeated some rows, the whole change has the time of the pair's last row.
    """
    pair = ["source", "target"]
    entries = added.tocoo()
    gains = pd.DataFrame({"source": entries.row, "target": entries.col, "gain": entries.data})
    gains = gains[gains["gain"] != 0].astype(dict.fromkeys(pair, int))
    stated = stated.sort_values("time", kind="stable")
    is_repeated = stated["weight"].isna() & stated.duplicated([*pair, "weight"])
    stated = stated[~is_repeated].fillna({"weight": 1.0})
    links = gains.merge(stated, "left", pair)
    is_unmatched = links["table"].isna()
    if is_unmatched.any():  # a later file wrote these links from their other end
        swapped = stated.rename(columns={"source": "target", "target": "source"})
        others = links.loc[is_unmatched, [*pair, "gain"]].merge(swapped, "left", pair)
        links = pd.concat([links[~is_unmatched], others], ignore_index=True)
    adds_up = np.isclose(links.groupby(pair)["weight"].transform("sum"), links["gain"])
    changes = links[~adds_up].drop_duplicates(pair, keep="last")
    links = pd.concat([links[adds_up], changes.assign(weight=changes["gain"])], ignore_index=True)
    links = links.fillna({"time": UNKNOWN, "table": 0}).astype({"table": int})
    return links.drop(columns="gain")
