"""Histories together with later files: to answer for, or to train on again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from ....fixes import Fix
from ....recipes.data import LaterOptions, SequenceData, name_parts
from ....recipes.recipe import HistoriesRecipe, Origin
from ....tables.identity.leading_zeros import spelled_as_known
from ....tables.identity.overlap import NEW
from ....tables.ids import is_among
from ....tables.later.changes import Changes
from ....tables.later.dates import StoredDates, settle_dates
from ....tables.later.letter_case import LetterCase
from ....tables.later.lists import separators_in
from ....tables.later.matching import match_files
from ....tables.later.readings import Reading, Slot, with_readings
from ....tables.notes import Notes
from ....tables.rules import NoRowMeets, without_missing
from ....tables.table import Table
from ....tables.traits import aligned
from ....wording import counted, listed, quoted
from ..catalogue import every_item
from ..features import held_by
from ..histories import Histories
from ..items import Descriptions, Source, describe, described, named_items
from ..log import Log, Roles, as_histories, dropped_events, frequent, read_log, restored, with_steps
from ..lookups import SIDES, Lookups, unmatched, without_unjoined
from ..meaning.amounts import AMOUNTS, read_amounts
from ..meaning.duplicates import without_duplicates
from ..meaning.kinds import read_kinds
from ..prepare import event_table, shuffler, slots_of
from .joining import joined, with_known_spellings

MOST_NAMED = 5
FEWEST_JUDGED = 20
MOST_UNFAMILIAR = 0.9


@dataclass(frozen=True)
class Update:
    stored: Histories
    data: SequenceData
    log: Log  # of all events. Stored users and known items have their stored numbers.
    is_stored: np.ndarray
    is_new: np.ndarray  # the rest were dropped by min_count
    repeated: int  # events of the files that were known already
    about: Descriptions
    says_more_of_items: bool
    readings: list[Reading | None]
    lookups: Lookups
    files: list[str]
    notes: Notes

    def for_answers(self, uses_features: bool) -> tuple[Histories, Changes]:
        """The histories to predict from, and what the later files changed in them.

        Stored items keep their features. Events of items that the model cannot read are skipped.
        """
        stored = self._with_new_listings() if uses_features else self.stored.without_features()
        named = named_items(pd.Index(stored.known_items["id"]), self.about)
        size = len(stored.items)
        stored = replace(stored, items=named[:size], listed=named[size:].reset_index(drop=True))
        users = self.log.events["user"].to_numpy()
        known = pd.Index(stored.known_items["id"]).get_indexer(self.log.item_ids)
        items = known[self.log.events["item"]].astype(np.int32)
        # What min_count dropped of a user comes back with that user.
        is_wanted = self.is_stored | self.is_new | np.isin(users, self._new_users, kind="table")
        is_read = is_wanted & (items >= 0)
        events = self.log.events.assign(item=items)[is_read]
        present, numbers = np.unique(events["user"], return_inverse=True)
        others = self.about.texts.index.append(self._arrivals).unique()
        others = others[~is_among(others, stored.known_items["id"])]
        histories = replace(
            stored,
            users=pd.DataFrame({"id": self.log.user_ids[present]}),
            events=with_steps(events.assign(user=numbers.astype(np.int32)).reset_index(drop=True)),
            features=stored.features and replace(stored.features, values=self.about.values),
            dropped=dropped_events(self.log, is_read),
            other_items=named_items(others, self.about),
            prices=self.about.price_table,
            strangers=list(self.log.user_ids[np.setdiff1d(self._new_users, present)]),
        )
        unknown = self._items_of(self.is_new & (items < 0))
        notes = self.notes.copy()
        skipped = int(unknown["events"].sum())
        if skipped:
            (notes.warn if skipped > self.is_new.sum() / 2 else notes.add)(
                f"The model does not know {counted(len(unknown), 'item')}, and so skipped "
                f"{counted(skipped, 'event')}: {_some(unknown)}."
            )
        arrivals = named_items(self._arrivals, self.about)
        if len(arrivals):
            notes.add(
                "A new item can be recommended at once, if the lists keep places for new items (in "
                "a command, --unsold). It competes with the other items only after an update."
            )
        if histories.strangers:
            notes.add(
                f"The run knows no item of {counted(len(histories.strangers), 'new user')}. "
                "Such a user gets the most popular items, without a score."
            )
        counts = {"unknown_items": len(unknown), "skipped_events": skipped}
        changes = self._changes(counts | {"new_items": len(arrivals)}, notes)
        said = changes.sentence
        if len(arrivals):
            said += f" They have {counted(len(arrivals), 'new item')}: {_some(arrivals)}."
        return histories, replace(changes, sentence=said, unknown=unknown)

    def for_training(self) -> tuple[Histories, Changes]:
        notes = self.notes.copy()
        is_kept = frequent(self.log, self.data, "Old and new files together", notes)
        histories = replace(as_histories(self.log, is_kept), kinds=self.stored.kinds)
        histories = described(histories, self.about, notes)
        new = histories.items[~is_among(histories.items["id"], self.stored.items["id"])]
        if len(new):
            notes.add(f"The catalogue has {counted(len(new), 'new item')}: {_some(new)}.")
        items = self.log.events["item"][self.is_new].to_numpy()
        is_unfamiliar = ~np.isin(items, self.log.events["item"][~self.is_new], kind="table")
        if len(items) >= FEWEST_JUDGED and is_unfamiliar.mean() > MOST_UNFAMILIAR:
            notes.warn(
                f"{is_unfamiliar.mean():.0%} of the new events are of items that the earlier files "
                "never had. Check that the ids are written as before."
            )
        changes = self._changes({"new_items": len(new)}, notes)
        return replace(histories, readings=self.readings, lookups=self.lookups), changes

    @cached_property
    def _arrivals(self) -> pd.Index:
        """The ids of the items that only the later files mention."""
        ids = self.log.item_ids.append(self.about.listed).unique()
        return ids[~is_among(ids, every_item(self.stored)["id"])]

    @cached_property
    def _new_users(self) -> np.ndarray:
        users = np.unique(self.log.events["user"][self.is_new])
        return users[users >= len(self.stored.users)]

    def _changes(self, more: dict[str, int], notes: Notes) -> Changes:
        events = int(self.is_new.sum())
        users = self.log.events["user"][self.is_new].nunique()
        newcomers = len(self._new_users)
        said = "The files hold no new event."
        if events:
            said = f"The files bring {counted(events, 'new event')} of {counted(users, 'user')}"
            said += f", {newcomers:,} of them new." if newcomers else "."
        if self.says_more_of_items:
            said += " What they say about items takes the place of what was known."
        if self.repeated:
            said += f" They repeat {counted(self.repeated, 'event')}, and each counts once."
        counts = {"new_events": events, "new_users": newcomers, "known_events": self.repeated}
        is_news = bool(events) or self.says_more_of_items
        return Changes(said, counts | more, is_news, notes, self.files)

    def next_steps(self) -> pd.DataFrame:
        """Each stored user's `id`, with an `answer` for each item of the next step that counts."""
        events = with_steps(self.log.events)
        users = events["user"].to_numpy()
        steps = events["step"].to_numpy()
        last = np.full(len(self.log.user_ids), steps.max())
        last[users[self.is_stored]] = steps[self.is_stored]
        later = events[self.is_new & (steps > last[users])]
        if self.stored.has_goal:
            later = later[self.stored.kinds["is_goal"].to_numpy()[later["kind"]]]
        first = later[later["step"] == later.groupby("user")["step"].transform("min")]
        return pd.DataFrame(
            {
                "id": self.log.user_ids[first["user"].to_numpy()],
                "answer": self.log.item_ids[first["item"].to_numpy()],
            }
        )

    def _items_of(self, events: np.ndarray) -> pd.DataFrame:
        """id, name and number of events, the commonest first."""
        counts = self.log.events["item"][events].value_counts()
        items = named_items(self.log.item_ids[counts.index.to_numpy()], self.about)
        return items[["id", "name"]].assign(events=counts.to_numpy())

    def _with_new_listings(self) -> Histories:
        stored = self.stored
        known = pd.Index(self.stored.known_items["id"])
        ids = self.about.listed[~is_among(self.about.listed, known)]
        if stored.features is None or ids.empty:
            return stored
        held = held_by(stored.features.encodings, self.about.values, ids)
        has_any = held.count_nonzero(axis=1) > 0
        held = sparse.csr_array(sparse.vstack([stored.features.held, held[has_any]], format="csr"))
        ids = known.append(ids[has_any])
        return replace(
            stored,
            listed=named_items(ids[len(stored.items) :], self.about),
            traits=aligned([self.about.traits], ids),
            features=replace(stored.features, held=held),
        )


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


def _some(items: pd.DataFrame) -> str:
    first = items.head(MOST_NAMED)
    names = [
        quoted([one]) + ("" if name == one else f" ({name})")
        for one, name in zip(first["id"], first["name"], strict=True)
    ]
    if len(items) > len(first):
        names.append(f"{len(items) - len(first):,} more")
    return listed(names)
