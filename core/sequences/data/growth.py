"""Histories together with later files: to answer for, or to train on again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ...recipes.data import SequenceData
from ...recipes.recipe import Origin, SequenceRecipe
from ...tables.changes import Changes
from ...tables.ids import is_among
from ...tables.later.matching import match_files
from ...tables.notes import Notes
from ...tables.readings import Reading, Slot, with_readings
from ...tables.rules import NoRowMeets
from ...tables.table import Table
from ...tables.traits import aligned
from ...wording import counted, listed, quoted
from .features import held_by
from .histories import Histories
from .items import Descriptions, Source, describe, described, named_items, with_item_options
from .joining import joined
from .log import Log, as_histories, frequent, read_log, restored, with_steps
from .prepare import event_table, shuffler, slots_of

MOST_NAMED = 5


@dataclass(frozen=True)
class Growth:
    stored: Histories
    data: SequenceData
    log: Log  # of all events. Stored users and known items have their stored numbers.
    is_stored: np.ndarray
    is_new: np.ndarray  # the rest were dropped by min_count
    repeated: int  # events of the files that were known already
    about: Descriptions
    says_more_of_items: bool
    readings: list[Reading | None]
    notes: Notes

    def for_answers(self, uses_features: bool) -> tuple[Histories, Changes]:
        """The stored items keep their features. Those that the model cannot read are skipped."""
        stored = self._with_new_listings() if uses_features else self.stored.without_features()
        named, size = named_items(pd.Index(stored.known_items["id"]), self.about), len(stored.items)
        stored = replace(stored, items=named[:size], listed=named[size:].reset_index(drop=True))
        users = self.log.events["user"].to_numpy()
        known = pd.Index(stored.known_items["id"]).get_indexer(self.log.item_ids)
        items = known[self.log.events["item"]].astype(np.int32)
        # What min_count dropped of a user comes back with that user.
        is_wanted = self.is_stored | self.is_new | np.isin(users, self._new_users, kind="table")
        events = self.log.events.assign(item=items)[is_wanted & (items >= 0)]
        present, numbers = np.unique(events["user"], return_inverse=True)
        histories = replace(
            stored,
            users=pd.DataFrame({"id": self.log.user_ids[present]}),
            events=with_steps(events.assign(user=numbers.astype(np.int32)).reset_index(drop=True)),
            strangers=list(self.log.user_ids[np.setdiff1d(self._new_users, present)]),
        )
        unknown, notes = self._items_of(self.is_new & (items < 0)), self.notes.copy()
        skipped = int(unknown["events"].sum())
        if skipped:
            (notes.warn if skipped > self.is_new.sum() / 2 else notes.add)(
                f"The run does not know {counted(len(unknown), 'item')}, and so skipped "
                f"{counted(skipped, 'event')}: {_some(unknown)}."
            )
        if added := len(stored.listed) - len(self.stored.listed) * uses_features:
            notes.add(
                f"The files describe {counted(added, 'new item')}. A new item can stand in a "
                "history, but is recommended only after an update."
            )
        if histories.strangers:
            notes.add(
                f"The run knows no item of {counted(len(histories.strangers), 'new user')}. "
                "Such a user gets the most popular items, without a score."
            )
        counts = {"unknown_items": len(unknown), "skipped_events": skipped}
        return histories, replace(self._changes(counts, notes), unknown=unknown)

    def for_training(self) -> tuple[Histories, Changes]:
        notes = self.notes.copy()
        is_kept = frequent(self.log, self.data, "Old and new files together", notes)
        histories = described(as_histories(self.log, is_kept), self.about, notes)
        new = histories.items[~is_among(histories.items["id"], self.stored.items["id"])]
        if len(new):
            notes.add(f"The catalogue has {counted(len(new), 'new item')}: {_some(new)}.")
        changes = self._changes({"new_items": len(new)}, notes)
        return replace(histories, readings=self.readings), changes

    @cached_property
    def _new_users(self) -> np.ndarray:
        users = np.unique(self.log.events["user"][self.is_new])
        return users[users >= len(self.stored.users)]

    def _changes(self, more: dict[str, int], notes: Notes) -> Changes:
        events, users = int(self.is_new.sum()), self.log.events["user"][self.is_new].nunique()
        newcomers = len(self._new_users)
        said = "The files hold no new event."
        if events:
            said = f"The files bring {counted(events, 'new event')} of {counted(users, 'user')}"
            said += f", of whom the run did not know {newcomers:,}." if newcomers else "."
        if self.says_more_of_items:
            said += " What they say about items takes the place of what the run had."
        if self.repeated:
            said += f" They repeat {counted(self.repeated, 'event')}, and each counts once."
        counts = {"new_events": events, "new_users": newcomers, "known_events": self.repeated}
        is_news = bool(events) or self.says_more_of_items
        return Changes(said, counts | more, is_news, notes)

    def next_steps(self) -> pd.DataFrame:
        """Each stored user's `id`, with an `answer` for each item of the next event or basket."""
        events = with_steps(self.log.events)
        users, steps = events["user"].to_numpy(), events["step"].to_numpy()
        last = np.full(len(self.log.user_ids), steps.max())
        last[users[self.is_stored]] = steps[self.is_stored]
        later = events[self.is_new & (steps > last[users])]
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
        stored, known = self.stored, pd.Index(self.stored.known_items["id"])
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


def grow(stored: Histories, recipe: SequenceRecipe, origin: Origin, names: Sequence[str]) -> Growth:
    data, notes = recipe.data.model_copy(update={"time": recipe.data.time or ""}), Notes()
    slots = with_readings(slots_of(data), stored.readings)
    matched, about = match_files(slots, origin, names, notes), Descriptions.of(stored)
    log, is_stored = restored(stored, bool(data.basket))
    is_new, repeated = np.zeros_like(is_stored), 0
    for place, table in matched.tables:
        if place:
            items = with_item_options(table, data, notes)
            source = Source(items, str(data.item_id), data.items_separators)
            about = describe(_columns_in(items, data, slots, True), None, source, notes).before(
                about
            )
            continue
        try:
            table, _, roles = event_table(table, data, notes)
        except NoRowMeets as problem:
            notes.warn(problem.as_warning)
            continue
        later, before = read_log(table, roles, shuffler(recipe), notes), len(log.events)
        log, places = joined(log, later, table.name)
        is_stored, is_new = is_stored[places] & (places >= 0), is_new[places] | (places < 0)
        repeated += len(later.events) - (len(log.events) - before)
        source = Source(table, roles.item, {})
        about = about.before(describe(_columns_in(table, data, slots, False), source, None, notes))
    has_items = any(place for place, _ in matched.tables)
    readings = matched.readings
    return Growth(stored, data, log, is_stored, is_new, repeated, about, has_items, readings, notes)


def _columns_in(
    table: Table, data: SequenceData, slots: list[Slot], is_items: bool
) -> SequenceData:
    """The recipe with only those names, categories and features that this table gives."""

    def is_given(column: str | None) -> bool:
        if not column or not table.has(column):
            return False
        if not data.items:
            return True
        if (reading := slots[1].reading) is None:
            return is_items or table.has_header
        of_items = {name.casefold() for name in (*reading.columns, *data.items_derive)}
        return is_items == (column.casefold() in of_items)

    texts = {role: getattr(data, role) for role in ("name", "category")}
    changes = {role: column if is_given(column) else None for role, column in texts.items()}
    return data.model_copy(update=changes | {"features": list(filter(is_given, data.features))})


def _some(items: pd.DataFrame) -> str:
    first = items.head(MOST_NAMED)
    names = [
        quoted([one]) + ("" if name == one else f" ({name})")
        for one, name in zip(first["id"], first["name"], strict=True)
    ]
    return listed([*names, *[f"{len(items) - len(first):,} more"] * (len(items) > len(first))])
