"""Histories together with later files: to answer for, or to train on again."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ....recipes.data import SequenceData
from ....tables.ids import is_among
from ....tables.later.changes import Changes
from ....tables.later.readings import Reading
from ....tables.notes import Notes
from ....tables.traits import aligned
from ....wording import counted, listed, quoted
from ..catalogue import every_item
from ..features import held_by
from ..histories import Histories
from ..items import Descriptions, described, named_items
from ..log import Log, as_histories, dropped_events, frequent, with_steps
from ..lookups import Lookups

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
        unlearned = self._items_of(self.is_new & (items >= size))
        if len(arrivals) or len(unlearned):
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
        unlearned = unlearned[~is_among(unlearned["id"], self._arrivals)]
        if len(unlearned):
            said += (
                f" They bring the first events of {counted(len(unlearned), 'listed item')}: "
                f"{_some(unlearned)}."
            )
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


def _some(items: pd.DataFrame) -> str:
    first = items.head(MOST_NAMED)
    names = [
        quoted([one]) + ("" if name == one else f" ({name})")
        for one, name in zip(first["id"], first["name"], strict=True)
    ]
    if len(items) > len(first):
        names.append(f"{len(items) - len(first):,} more")
    return listed(names)
