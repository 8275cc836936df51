"""Prepared histories: every user's items in order, as flat arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, offer
from ...tables.later import readings
from ...tables.later.readings import Reading
from ...wording import listed, shortened
from .categories import Categories
from .features import ItemFeatures
from .lookups import Lookups
from .meaning.goal import Goal, lead_up_starts

MOST_COMPARED = 20_000
ALWAYS_STORED = ("users", "items", "events", "traits")
IF_ANY = ("listed", "dropped", "other_items", "prices", "kinds")


@dataclass(frozen=True)
class Histories:
    users: pd.DataFrame  # id
    items: pd.DataFrame  # id, name, category
    # user and item (positions in the tables above), time (seconds or NaN) and step, sorted by user
    # and then by order. Events of one basket share a step; steps rise through the whole table.
    # For later files: a digest of the `basket`, the `order` if the times are mere positions, and
    # each time's `precision` in milliseconds if the files differed in that.
    # If the recipe has them: `quantity`, `price`, and `kind` (a row of `kinds`).
    events: pd.DataFrame
    traits: pd.DataFrame = field(
        default_factory=pd.DataFrame
    )  # of the known items; not for the model
    # As `items`, of those that have features but no events. They follow `items` in `known_items`.
    listed: pd.DataFrame = field(default_factory=pd.DataFrame)
    features: ItemFeatures | None = None
    # The rest is only for later files, and the first runs have none of it.
    readings: list[Reading | None] = field(default_factory=list)
    # The events that min_count dropped, by ids, each with the kept event that it came `before`.
    dropped: pd.DataFrame = field(default_factory=pd.DataFrame)
    other_items: pd.DataFrame = field(default_factory=pd.DataFrame)  # named, but not known
    lookups: Lookups = field(default_factory=Lookups)
    strangers: list[str] = field(default_factory=list)  # later users, of whom no item is known
    prices: pd.DataFrame = field(default_factory=pd.DataFrame)  # id, price; if events have none
    # With a goal, for each kind of event: name, is_goal and is_rejection.
    kinds: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def known_items(self) -> pd.DataFrame:
        """The items with events, followed by those that only the table about items lists."""
        if self.listed.empty:
            return self.items
        return pd.concat([self.items, self.listed], ignore_index=True)

    @cached_property
    def categories(self) -> Categories:
        """Of the `known_items`."""
        return Categories.of(self.known_items["category"])

    @property
    def size(self) -> tuple[int, int, int]:
        return len(self.events), len(self.users), len(self.items)

    @cached_property
    def item_of(self) -> NDArray[np.int64]:
        return self.events["item"].to_numpy(np.int64)

    @cached_property
    def times(self) -> NDArray[np.float64] | None:
        """Each event's, in seconds. None without dates."""
        times = self.events["time"].to_numpy(np.float64)
        return None if np.isnan(times).any() else times

    @cached_property
    def last_moment(self) -> float | None:
        """When the data ends. Answers take it for today."""
        return None if self.times is None else float(self.times.max())

    @property
    def today(self) -> pd.Timestamp:
        """The day of the `last_moment`."""
        return pd.Timestamp(self.last_moment or 0, unit="s").normalize()

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts, append=len(self.events))

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return (
            self.events["user"].to_numpy().searchsorted(np.arange(len(self.users), dtype=np.int32))
        )

    @cached_property
    def ends(self) -> NDArray[np.int64]:
        return self.starts + self.lengths

    @cached_property
    def steps(self) -> NDArray[np.int32]:
        return self.events["step"].to_numpy()

    @property
    def has_baskets(self) -> bool:
        return bool(self.steps[-1] - self.steps[0] + 1 < len(self.steps))

    @property
    def has_dates(self) -> bool:
        return self.times is not None

    @property
    def has_goal(self) -> bool:
        return not self.kinds.empty

    @cached_property
    def kind_of(self) -> NDArray[np.int64] | None:
        return self.events["kind"].to_numpy(np.int64) if self.has_goal else None

    @cached_property
    def goal(self) -> Goal | None:
        return None if self.kind_of is None else Goal.of(self.kinds, self.kind_of)

    @cached_property
    def is_goal(self) -> NDArray[np.bool_]:
        """Which events count: they are predicted and scored. Without a goal, all do."""
        return self._by_kind("is_goal", otherwise=True)

    @cached_property
    def is_rejection(self) -> NDArray[np.bool_]:
        """Which events rule their item out for their user, as a low rating does."""
        return self._by_kind("is_rejection", otherwise=False)

    @cached_property
    def is_had(self) -> NDArray[np.bool_]:
        """Which events mean that their user has had the item. A mere view does not."""
        return self.is_goal | self.is_rejection

    @cached_property
    def has_looks(self) -> bool:
        return self.has_goal and not self.is_had.all()

    @cached_property
    def lead_up_starts(self) -> NDArray[np.int64]:
        """For each event, the first of the views that led up to it, or else itself."""
        return lead_up_starts(self.events, self.is_had)

    def targets_before(self, ends: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Which events stand for one that counts and lies before its user's end."""
        events = ranges(self.starts, ends - self.starts)
        is_target = np.zeros(len(self.events), bool)
        is_target[self.lead_up_starts[events[self.is_goal[events]]]] = True
        return is_target

    def _by_kind(self, column: str, otherwise: bool) -> NDArray[np.bool_]:
        if self.kind_of is None:
            return np.full(len(self.events), otherwise)
        return self.kinds[column].to_numpy(bool)[self.kind_of]

    @cached_property
    def revenue(self) -> NDArray[np.float64] | None:
        """Each event's quantity times its price, or 0 if it has no price or does not count."""
        if "price" in self.events:
            prices = self.events["price"].to_numpy()
        elif len(self.prices):
            by_item = self.prices.set_index("id")["price"].reindex(self.known_items["id"])
            prices = by_item.to_numpy()[self.item_of]
        else:
            return None
        if "quantity" in self.events:
            prices = prices * self.events["quantity"].fillna(1).to_numpy()
        return np.where(self.is_goal, np.nan_to_num(prices), 0.0)

    @cached_property
    def popularity(self) -> NDArray[np.int64]:
        """Each item's events that count."""
        items = self.item_of[self.is_goal] if self.has_goal else self.item_of
        return np.bincount(items, minlength=len(self.items))[: len(self.items)]

    @cached_property
    def repeats(self) -> int:
        """How many events are of an item that their user has had before."""
        events = self.events[self.is_goal] if self.has_goal else self.events
        users, items = (events[column].to_numpy() for column in ("user", "item"))
        return count_repeats(users, items, len(self.known_items))

    def find_user(self, user_id: str) -> int:
        found = np.flatnonzero(self.users["id"] == user_id)
        if not found.size:
            raise InputError(f"User '{user_id}'", "No such user.", offer(user_id, self.users["id"]))
        return int(found[0])

    def find_items(self, words: Sequence[str]) -> NDArray[np.int64]:
        """Each word is an item's id, or else the whole name of exactly one item, in any case."""
        ids = self.known_items["id"]
        names = self.known_items["name"]
        found = pd.Index(ids).get_indexer(pd.Index(list(words), dtype="str"))
        for place in np.flatnonzero(found < 0):
            word = words[int(place)]
            named = np.flatnonzero(names.str.lower() == word.lower())
            if len(named) != 1:
                what = "Several items have this name." if len(named) else "There is no such item."
                near = self.known_items.iloc[named[:5]] if len(named) else self._items_like(word)
                choices = [
                    i if i == n else f"{i} ({n})" for i, n in near[["id", "name"]].to_numpy()
                ]
                remedy = f"Did you mean {listed(choices, 'or')}?" if choices else offer(word, ids)
                raise InputError(f"Item '{shortened(word, 80)}'", what, remedy)
            found[place] = named[0]
        return np.asarray(found, np.int64)

    def _items_like(self, word: str) -> pd.DataFrame:
        """Suggestions for an unknown item, popular ones first.

        They are the items whose name holds the word, or else those that are spelled like it.
        """
        items = self.items.iloc[np.argsort(-self.popularity, kind="stable")]
        names = items["name"].str.lower()
        ids = items["id"].str.lower()
        word = word.lower()
        like = names.str.contains(word, regex=False)
        if not like.any():
            known = {*names.head(MOST_COMPARED), *ids.head(MOST_COMPARED)}
            near = get_close_matches(word[:200], known)
            like = names.isin(near) | ids.isin(near)
        return items[like].head(3)

    def label(self, item: int, length: int) -> str:
        """Its name, cut to a length; with its id if another item has the same."""
        items = self.known_items
        short = shortened(items["name"].iloc[item], length)
        return f"{short} ({items['id'].iloc[item]})" if self._shares_its_name[item] else short

    @cached_property
    def _shares_its_name(self) -> np.ndarray:
        return self.known_items["name"].duplicated(keep=False).to_numpy()

    def history(self, user: int) -> NDArray[np.int64]:
        return self.item_of[self.starts[user] : self.ends[user]]

    def without_features(self) -> "Histories":
        if self.features is None:
            return self
        traits = self.traits.head(len(self.items))
        others = pd.concat([self.listed, self.other_items])
        return replace(
            self, traits=traits, listed=pd.DataFrame(), features=None, other_items=others
        )

    def as_tables(self) -> dict[str, pd.DataFrame]:
        tables = {name: getattr(self, name) for name in ALWAYS_STORED}
        for name in IF_ANY:
            table = getattr(self, name)
            if len(table):
                tables[name.replace("_", "-")] = table
        return (
            tables
            | (self.features.as_tables() if self.features else {})
            | readings.as_tables(self.readings)
            | self.lookups.as_tables()
        )

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        parts: dict[str, Any] = {name: tables[name] for name in ALWAYS_STORED}
        parts |= {name: tables.get(name.replace("_", "-"), pd.DataFrame()) for name in IF_ANY}
        known = len(parts["items"]) + len(parts["listed"])
        features = ItemFeatures.from_tables(tables, known) if "encodings" in tables else None
        read = readings.from_tables(tables)
        lookups = Lookups.from_tables(tables)
        return cls(**parts, features=features, readings=read, lookups=lookups)


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """`start, start + 1, ...` for each start and length, joined into one array."""
    offsets = np.cumsum(lengths) - lengths
    return np.asarray(np.repeat(starts - offsets, lengths) + np.arange(lengths.sum()))


def count_repeats(users: np.ndarray, items: np.ndarray, catalogue: int) -> int:
    pairs = np.multiply(users, catalogue, dtype=np.int64)
    pairs += items
    pairs.sort()
    return int((pairs[1:] == pairs[:-1]).sum())
