"""Reading later files, and joining them to the stored histories."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from ....fixes import Fix
from ....recipes.data import LaterOptions, SequenceData, name_parts
from ....recipes.recipe import HistoriesRecipe, Origin
from ....tables.identity.leading_zeros import spelled_as_known
from ....tables.identity.overlap import NEW
from ....tables.later.dates import StoredDates, settle_dates
from ....tables.later.letter_case import LetterCase
from ....tables.later.lists import separators_in
from ....tables.later.matching import match_files
from ....tables.later.readings import Slot, with_readings
from ....tables.notes import Notes
from ....tables.rules import NoRowMeets, without_missing
from ....tables.table import Table
from ....wording import counted
from ..histories import Histories
from ..items import Descriptions, Source, describe
from ..log import Roles, read_log, restored
from ..lookups import SIDES, Lookups, unmatched, without_unjoined
from ..meaning.amounts import AMOUNTS, read_amounts
from ..meaning.duplicates import without_duplicates
from ..meaning.kinds import read_kinds
from ..prepare import event_table, shuffler, slots_of
from .joining import joined, with_known_spellings
from .update import Update


def read_update(
    stored: Histories,
    recipe: HistoriesRecipe,
    origin: Origin,
    names: Sequence[str],
    options: LaterOptions | None = None,
) -> Update:
    joiner = _Joiner(stored, recipe, options or LaterOptions())
    with joiner.notes.changing_fixes(Fix.for_later_files):
        return joiner.join(origin, names)


def later_slots(stored: Histories, recipe: HistoriesRecipe) -> list[Slot]:
    slots = with_readings(slots_of(recipe.data, stored.lookups), stored.readings)
    known = _known_values(Descriptions.of(stored), recipe.data)
    return [replace(slot, known=known) for slot in slots]


class _Joiner:
    """Joins one table after another to the stored events, and to what is known of the items."""

    def __init__(self, stored: Histories, recipe: HistoriesRecipe, options: LaterOptions) -> None:
        self.stored = stored
        self.recipe = recipe
        self.data = recipe.data.model_copy(update={"time": recipe.data.time or ""})
        self.options = options
        self.notes = Notes()
        self.case = LetterCase(options.after(recipe.data.later).case)
        self.slots = later_slots(stored, recipe)
        self.about = Descriptions.of(stored)
        self.log, self.is_stored = restored(stored, bool(self.data.basket))
        self.is_new = np.zeros_like(self.is_stored)
        self.repeated = 0
        self.lookups = stored.lookups
        self.kinds = stored.kinds
        self.says_more_of_items = False

    def join(self, origin: Origin, names: Sequence[str]) -> Update:
        matched = match_files(self.slots, origin, names, self.options, self.notes)
        first_join = len(self.slots) - len(self.data.joins)
        joined_tables = [(place, table) for place, table in matched.tables if place >= first_join]
        for place, table in joined_tables:
            self._add_joined(place - first_join, self.slots[place], table)
        own = [(place, table) for place, table in matched.tables if place < first_join]
        for place, table in chain(own, self._waiting() if joined_tables else []):
            with self.notes.about_table("data", prefix="items_" if place else ""):
                if place:
                    self._add_items(table)
                else:
                    self._add_events(table)
        self.notes.extend(self.case.notes)
        return Update(
            stored=replace(self.stored, kinds=self.kinds),
            data=self.data,
            log=self.log,
            is_stored=self.is_stored,
            is_new=self.is_new,
            repeated=self.repeated,
            about=self.about,
            says_more_of_items=self.says_more_of_items,
            readings=matched.readings,
            lookups=self.lookups,
            files=matched.files,
            notes=self.notes,
        )

    def _add_joined(self, place: int, slot: Slot, table: Table) -> None:
        join = self.data.joins[place]
        table = without_missing(
            table, self.data.options_of(join.to or "events").missing, self.notes
        )
        self.lookups = self.lookups.with_more(place, join, slot, table, self.notes)

    def _waiting(self) -> Iterator[tuple[int, Table]]:
        """The rows of earlier files that refer to what has come only now."""
        for place, side in enumerate(SIDES):
            rows = self.lookups.waiting.get(side, pd.DataFrame())
            if rows.empty:
                continue
            slot = self.slots[place]
            conventions = dict(slot.reading.conventions) if slot.reading else {}
            table = Table(f"The earlier {slot.file}", rows, slot.read, conventions=conventions)
            whole, fetched = self.lookups.fetched(table, self.data, side, Notes())
            is_waiting = unmatched(whole, fetched, Notes())
            if side == "events":
                _, is_waiting = without_unjoined(whole, fetched, self.data, Notes())
            if not is_waiting.all():
                found = counted(int((~is_waiting).sum()), "row")
                self.notes.add(f"These files complete {found} of the earlier {slot.file}.")
                self.lookups = self.lookups.with_waiting(side, rows[is_waiting])
                yield place, table.with_cells(rows[~is_waiting])

    def _add_items(self, read: Table) -> None:
        data = self.data
        self.says_more_of_items = True
        table, fetched = self.lookups.fetched(read, data, "items", self.notes)
        is_waiting = unmatched(table, fetched, self.notes)
        self.lookups = self.lookups.after("items", read, is_waiting, self.slots[1])
        key = table.find(str(data.item_id))
        known = self.log.item_ids.append(self.about.texts.index).to_series()
        table = self.case.as_known(table, {key: known})
        ids = spelled_as_known(table[key], known, f"{table.name}, column '{key}'", self.notes)
        table = table.with_cells(table.cells.assign(**{key: ids}))
        values = self.slots[1].known
        features = {name: values[name] for name in data.features if name in values}
        separators = separators_in(table, data.items_separators, features, self.notes)
        given = _columns_in(table, data, self.slots, self.lookups, True)
        if "price" in self.log.events:  # what was paid outranks a list's price
            given = given.model_copy(update={"price": None})
        later = describe(given, None, Source(table, key, separators), self.notes)
        self.about = later.before(self.about)

    def _add_events(self, read: Table) -> None:
        data = self.data
        table, fetched = self.lookups.fetched(read, data, "events", self.notes)
        table, is_waiting = without_unjoined(table, fetched, data, self.notes)
        self.lookups = self.lookups.after("events", read, is_waiting, self.slots[0])
        if is_waiting.any():
            self.notes.add(f"{table.name}: such rows count once a file brings what they refer to.")
        if table.cells.empty:
            return
        if data.time and self.log.has_dates:
            table = self._with_settled_dates(table, data.time)
        if data.item and data.layout != "histories":
            items = {data.item: self.log.item_ids.to_series()}
            separators = separators_in(table, data.separators, items, self.notes)
            data = data.model_copy(update={"separators": separators})
        try:
            table, _, roles = event_table(table, data, self.notes, self._respelled)
        except NoRowMeets as problem:
            self.notes.warn(problem.as_warning)
            return
        kept = [key for key in AMOUNTS if key in self.log.events]
        further = read_amounts(table, data, kept, self.notes)
        kinds = read_kinds(table, data, self.kinds, self.notes) if data.goal else None
        if kinds:
            further["kind"] = kinds.of_rows
        later = read_log(table, roles, further, shuffler(self.recipe), self.notes)
        later = without_duplicates(later, data, table.name, self.notes)
        both = joined(self.log, later, table.name, self.notes)
        if kinds:
            self.kinds = kinds.settled(both.log.events)
        is_added = both.places == NEW
        self.log = both.log
        self.is_stored = self.is_stored[both.places] & ~is_added
        self.is_new = self.is_new[both.places] | is_added
        self.repeated += len(later.events) - int(is_added.sum())
        given = _columns_in(table, data, self.slots, self.lookups, False)
        later_about = describe(given, Source(table, roles.item, {}), None, self.notes)
        self.about = self.about.before(later_about)

    def _respelled(self, table: Table, roles: Roles) -> Table:
        return with_known_spellings(table, roles, self.log, self.case, self.notes)

    def _with_settled_dates(self, table: Table, column: str) -> Table:
        reading = self.slots[0].reading
        conventions = reading.conventions if reading else {}
        stored = StoredDates(self.log.events["time"].to_numpy(), self.data.read, conventions)
        settled = settle_dates(table, column, stored, self.options, self.notes)
        if settled.corrected is not None:
            self.log = replace(self.log, events=self.log.events.assign(time=settled.corrected))
        return settled.table


def _known_values(about: Descriptions, data: SequenceData) -> dict[str, pd.Series]:
    """By column, the categories and the features' texts."""
    known = {str(column): rows["text"] for column, rows in about.values.groupby("column")}
    if data.category:
        known.setdefault(data.category, about.texts["category"].dropna())
    return known


def _columns_in(
    table: Table, data: SequenceData, slots: list[Slot], lookups: Lookups, is_items: bool
) -> SequenceData:
    """The recipe with only those names, categories and features that this table gives."""

    def is_given(column: str | None) -> bool:
        if not column or not table.has(column):
            return False
        if not data.items:
            return True
        reading = slots[1].reading
        if reading is None:
            return is_items or table.has_header
        columns = *reading.columns, *data.items_derive, *lookups.columns(data, "items")
        of_items = {name.casefold() for name in columns}
        return is_items == (column.casefold() in of_items)

    changes = {
        # A part of a name must not take the place of the whole.
        "name": data.name if all(map(is_given, name_parts(data.name))) else None,
        "category": data.category if is_given(data.category) else None,
        "features": list(filter(is_given, data.features)),
    }
    return data.model_copy(update=changes)
