"""What histories keep of their joined tables, so that later files need not bring those again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ...recipes.data import Join, SequenceData, Side, each_file
from ...tables import rules, vocabulary
from ...tables.guessing.histories.events import guess_roles
from ...tables.identity.leading_zeros import spelled_as_known
from ...tables.ids import as_ids, is_among
from ...tables.joins import KEY, Fetched, fetch, lookup_of, prefix_of
from ...tables.later.readings import Slot
from ...tables.notes import Notes
from ...tables.several import name_of
from ...tables.table import Table
from ...wording import counted, quoted

SIDES: tuple[Side, ...] = ("events", "items")
# A time may be completed from the columns beside it.
PARTS_OF_A_TIME = vocabulary.CLOCK | vocabulary.WITHIN_A_DAY | {"year", "month"}


@dataclass(frozen=True)
class Lookups:
    rows: list[pd.DataFrame] = field(default_factory=list)  # of each join: `KEY`, and what is used
    # The rows, as they were read, that refer to one which no file has brought yet.
    waiting: dict[Side, pd.DataFrame] = field(default_factory=dict)

    def as_tables(self) -> dict[str, pd.DataFrame]:
        tables = {f"joined-{place}": rows for place, rows in enumerate(self.rows)}
        return tables | {f"waiting-{side}": one for side, one in self.waiting.items() if len(one)}

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        count = sum(name.startswith("joined-") for name in tables)
        return cls(
            [tables[f"joined-{place}"] for place in range(count)],
            {side: tables[f"waiting-{side}"] for side in SIDES if f"waiting-{side}" in tables},
        )

    def columns(self, data: SequenceData, side: Side) -> list[str]:
        """The columns that are fetched for the events, or for the items."""
        own = (rows for join, rows in zip(data.joins, self.rows, strict=True) if join.to == side)
        return [column for rows in own for column in rows.columns if column != KEY]

    def with_more(self, place: int, join: Join, slot: Slot, table: Table, notes: Notes) -> Self:
        """With a later file of a joined table. Its row takes the place of one with the same key."""
        stored = self.rows[place]
        names = {_own_name(one, join, slot): one for one in stored.columns if one != KEY}
        names = {table.find(own): name for own, name in names.items() if table.has(own)}
        later = lookup_of(table, str(join.key), names, notes).cells
        where = f"{table.name}, column '{join.key}'"
        later = later.assign(**{KEY: spelled_as_known(later[KEY], stored[KEY], where, notes)})
        lacking = [column for column in stored.columns if column not in later]
        later = later.merge(stored[[KEY, *lacking]], "left", KEY).fillna("").astype("str")
        rows = pd.concat([stored, later], ignore_index=True).drop_duplicates(KEY, keep="last")
        return replace(self, rows=[*self.rows[:place], rows, *self.rows[place + 1 :]])

    def fetched(
        self, table: Table, data: SequenceData, side: Side, notes: Notes
    ) -> tuple[Table, list[Fetched]]:
        """As `with_joins`, for a later file. It may have a fetched column itself."""
        options = data.options_of(side)
        table = rules.without_missing(table, options.missing, notes)
        fetched = []
        for place, (join, rows) in enumerate(zip(data.joins, self.rows, strict=True)):
            lacking = [one for one in rows.columns if one != KEY and not table.has(one)]
            if join.to == side and lacking and table.has(join.on):
                lookup = Table(name_of(join.file), rows[[KEY, *lacking]])
                joined, is_found = fetch(table, join, lookup, notes)
                # A stored row has no place in any file.
                table = replace(joined, fetched={})
                fetched.append(Fetched(place, join, lookup, is_found))
        return rules.with_derived(table, options.derive, notes), fetched

    def with_waiting(self, side: Side, rows: pd.DataFrame) -> Self:
        return replace(self, waiting=self.waiting | {side: rows.reset_index(drop=True)})

    def after(self, side: Side, table: Table, is_waiting: np.ndarray, slot: Slot) -> Self:
        """With those rows of a table that have to wait, and without earlier copies of its rows."""
        earlier = self.waiting.get(side, pd.DataFrame())
        if earlier.empty and not is_waiting.any():
            return self
        used = dict.fromkeys(filter(table.has, (*slot.needed, *slot.optional, *slot.describing)))
        rows = pd.DataFrame({column: table[column] for column in used})
        if len(earlier):
            earlier = earlier[~is_among(_texts(earlier, slot.needed), _texts(rows, slot.needed))]
        return self.with_waiting(side, pd.concat([earlier, rows[is_waiting]]).fillna(""))


def _texts(rows: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    texts = pd.Series("", rows.index, dtype="str")
    for column in columns:
        texts += "\t" + as_ids(rows[column])
    return texts


def first_lookups(fetched: list[Fetched], events: Slot, data: SequenceData) -> Lookups:
    """Of what was fetched for the events, only the columns that are used are kept."""
    used = *events.needed, *events.optional, *events.describing
    wanted = {column.casefold() for column in (*used, *(join.on for join in data.joins))}
    rows = []
    for one in fetched:
        columns = one.lookup.columns
        if one.join.to == "events":
            has_time = str(data.time).casefold() in map(str.casefold, columns)
            columns = [
                column
                for column in columns
                if column == KEY
                or column.casefold() in wanted
                or (has_time and vocabulary.says_only(column, PARTS_OF_A_TIME))
            ]
        rows.append(one.lookup.cells[columns].reset_index(drop=True))
    return Lookups(rows)


def with_joined_slots(slots: list[Slot], data: SequenceData, lookups: Lookups) -> list[Slot]:
    """The events' and the items' slots without their fetched columns, and one for each join."""
    if not data.joins:
        return slots
    own = []
    needs: dict[Side | None, set[str]] = {}
    for side, slot in zip(SIDES, slots, strict=False):
        keys = [join.on for join in data.joins if join.to == side]
        sources = {name: one.source for name, one in data.options_of(side).derive.items()}
        needed = list(dict.fromkeys([*slot.needed, *keys * (side == "events")]))
        optional = list(dict.fromkeys([*slot.optional, *keys * (side == "items")]))
        needs[side] = {column.casefold() for column in (*needed, *keys, *sources.values())}
        fetched = {column.casefold() for column in lookups.columns(data, side)}
        own.append(
            replace(
                slot,
                needed=[column for column in needed if column.casefold() not in fetched],
                optional=[column for column in optional if column.casefold() not in fetched],
                is_one_of_several=True,
            )
        )
    for join, rows in zip(data.joins, lookups.rows, strict=True):
        slot = Slot(each_file(join.file)[0], join.read, [], is_one_of_several=True)
        needed = [one for one in rows.columns if one.casefold() in needs[join.to]]
        needed = [str(join.key), *(_own_name(one, join, slot) for one in needed)]
        own.append(replace(slot, needed=needed, foreign=[data.item] if data.item else []))
    return own


def _own_name(column: str, join: Join, slot: Slot) -> str:
    """What a fetched column is called in its table."""
    is_own = slot.reading is not None and column in slot.reading.columns
    return column if is_own else column.removeprefix(f"{prefix_of(join)}.")


def without_unjoined(
    table: Table, fetched: list[Fetched], data: SequenceData, notes: Notes
) -> tuple[Table, np.ndarray]:
    """Drop the rows that a join leaves without a user, an item or a time.

    Also returns which of the table's rows wait for a row that a later file may bring.
    """
    is_waiting = np.zeros(len(table.cells), bool)
    if all(one.is_found.all() for one in fetched):
        return table, is_waiting
    roles = guess_roles(table, data)[0]
    lacks_a_role = np.zeros_like(is_waiting)
    for column in filter(None, (roles.user, roles.item, roles.time)):
        if table.has(column):
            lacks_a_role |= (table[column] == "").to_numpy()
    is_kept = np.ones_like(is_waiting)
    for one in fetched:
        on = one.join.on
        is_lost = ~one.is_found & lacks_a_role & is_kept
        has_key = (table[on] != "").to_numpy()
        if is_lost.any():
            example = table[on][is_lost & has_key].head(1)
            said = (
                f"{table.name}: dropped {counted(int(is_lost.sum()), 'row')} whose '{on}' is not "
                f"in {one.lookup.name}" + (f", such as {quoted(example)}." if len(example) else ".")
            )
            notes.loss(said, is_lost.mean(), rules.unless_expected(on, data.expect_dropped))
        is_waiting |= is_lost & has_key
        is_kept &= ~is_lost
    kept = table.with_cells(table.cells[is_kept])
    unmatched(kept, [replace(one, is_found=one.is_found[is_kept]) for one in fetched], notes)
    return kept, is_waiting


def unmatched(table: Table, fetched: list[Fetched], notes: Notes) -> np.ndarray:
    """Which rows refer to one that a joined table lacks. They stay, with blanks."""
    is_unmatched = np.zeros(len(table.cells), bool)
    for one in fetched:
        keys = table[one.join.on]
        is_open = ~one.is_found & (keys != "").to_numpy()
        if is_open.any():
            (notes.warn if is_open.mean() > 0.5 else notes.add)(
                f"{table.name}: nothing was fetched for {counted(int(is_open.sum()), 'row')} whose "
                f"'{one.join.on}' is not in {one.lookup.name}, such as {quoted(keys[is_open][:1])}."
            )
        is_unmatched |= is_open
    return is_unmatched
