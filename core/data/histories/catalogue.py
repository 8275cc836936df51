"""Every item that the files mention, even if no model knows it, and what each is like."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ...tables.ids import is_among
from ...tables.notes import Notes
from ...wording import listed, quoted
from .features import ItemFeatures, fit_features, held_by, unit_rows
from .histories import Histories, ranges
from .log import restored, with_steps
from .sequences import Indices

MOST_SHARED = 3


@dataclass(frozen=True)
class Catalogue:
    """The run's users and known items keep their numbers, and the others follow them."""

    histories: Histories  # also with the events that `min_count` dropped, or a model cannot read
    sold: int  # the first so many items are those that the run learned from
    features: ItemFeatures | None

    @classmethod
    def of(cls, histories: Histories) -> Self:
        items = every_item(histories)
        users = histories.users
        events = histories.events
        if len(histories.dropped):
            log, _ = restored(histories, has_baskets=histories.has_baskets)
            users = pd.DataFrame({"id": log.user_ids})
            numbers = pd.Index(items["id"]).get_indexer(log.item_ids).astype(np.int32)
            events = log.events.assign(item=numbers[log.events["item"]])
            events = with_steps(events.sort_values("user", kind="stable", ignore_index=True))
        whole = Histories(users, items, events, kinds=histories.kinds)
        return cls(whole, len(histories.items), _features(histories, items))

    @property
    def items(self) -> pd.DataFrame:
        return self.histories.items

    def with_only(self, events: np.ndarray) -> Self:
        """As if the other events had not happened. A history may then be empty."""
        kept = self.histories.events[events].reset_index(drop=True)
        steps = np.cumsum(np.diff(kept["step"], prepend=-1) != 0, dtype=np.int32)
        return replace(self, histories=replace(self.histories, events=kept.assign(step=steps)))

    @cached_property
    def user_of(self) -> Indices:
        return self.histories.events["user"].to_numpy(np.int64)

    @cached_property
    def counts(self) -> Indices:
        """Each item's events that count."""
        histories = self.histories
        return np.bincount(histories.item_of[histories.is_goal], minlength=len(self.items))

    def events_of(self, items: Indices, most: int) -> tuple[Indices, Indices]:
        """Up to `most` of each item's events that count, evenly spread, and how many those are."""
        counts = self.counts[items]
        taken = np.minimum(counts, most)
        places = ranges(np.zeros_like(taken), taken) * np.repeat(counts, taken)
        places //= np.repeat(taken, taken)
        return self._by_item[np.repeat(self._firsts[items], taken) + places], taken

    @cached_property
    def vectors(self) -> sparse.csr_array:
        """(items, features), with rows of length 1. A rare feature weighs more."""
        if self.features is None:
            return sparse.csr_array((len(self.items), 1), dtype=np.float32)
        return unit_rows(self.features.held, len(self.items))

    @cached_property
    def is_described(self) -> np.ndarray:
        return np.asarray(np.diff(self.vectors.indptr) > 0)

    def likeness(self, items: Indices) -> np.ndarray:
        """(items, all items): the cosine of their features."""
        return np.asarray((self.vectors[items] @ self._holders).toarray())

    def shared(self, item: int, other: int) -> str:
        """The rarest features that both have, as they stand in a sentence. Empty if none."""
        both = self.vectors[[item]].multiply(self.vectors[[other]]).tocsr()
        rarest = both.indices[np.argsort(-both.data, kind="stable")[:MOST_SHARED]]
        found = [self._called[feature] for feature in rarest]
        words = list(dict.fromkeys(text for text, is_word in found if is_word))
        parts = [f"the word{'s' if len(words) > 1 else ''} {quoted(words)}"] if words else []
        parts += [text for text, is_word in found if not is_word]
        return ", and ".join(parts) if len(words) > 1 else listed(parts)

    @cached_property
    def _by_item(self) -> Indices:
        events = np.flatnonzero(self.histories.is_goal)
        return events[np.argsort(self.histories.item_of[events], kind="stable")]

    @cached_property
    def _firsts(self) -> Indices:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def _holders(self) -> sparse.csr_array:
        return self.vectors.T.tocsr()

    @cached_property
    def _called(self) -> list[tuple[str, bool]]:
        """Each feature's text, and whether that is a bare word."""
        return [
            (text, one.method == "words")
            for one in (self.features.encodings if self.features else [])
            for text in (one.vocabulary if one.method == "words" else one.names)
        ]


def every_item(histories: Histories) -> pd.DataFrame:
    """id, name and category: the known items, the other named ones, and those of dropped events."""
    tables = [histories.known_items, histories.other_items]
    if len(histories.dropped):
        ids = histories.dropped["item"].drop_duplicates()
        tables.append(pd.DataFrame({"id": ids, "name": ids, "category": ""}, dtype="str"))
    items = tables[0]
    for table in filter(len, tables[1:]):
        items = pd.concat([items, table[~is_among(table["id"], items["id"])]], ignore_index=True)
    return items


def known_vectors(histories: Histories) -> sparse.csr_array | None:
    """As `Catalogue.vectors`, of the known items alone. None if nothing describes them."""
    features = _features(histories, histories.known_items)
    return unit_rows(features.held, len(histories.known_items)) if features else None


def _features(histories: Histories, items: pd.DataFrame) -> ItemFeatures | None:
    """The recipe's features. Without any, the words of the names and the categories stand in."""
    ids = pd.Index(items["id"])
    own = histories.features
    if own:
        others = ids[len(histories.known_items) :]
        blocks = [own.held, held_by(own.encodings, own.values, others)] if len(others) else []
        return replace(own, held=sparse.vstack(blocks, format="csr")) if blocks else own
    texts = items.assign(name=items["name"].mask(items["name"] == items["id"], ""))
    values = texts.melt("id", ["name", "category"], var_name="column", value_name="text")
    values = values[values["text"] != ""].assign(number=np.nan, is_list=False)
    return fit_features(values, ids, len(histories.items), Notes())
