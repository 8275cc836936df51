"""The audiences of some histories. All that does not depend on the item is worked out once."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse

from ....data.histories.catalogue import Catalogue, known_vectors
from ....data.histories.histories import Histories
from ....errors import InputError
from ....tables.notes import Notes
from ....wording import counted, named
from ..unsold.interest import Unsold
from .backtest import Backtest, backtest, most_popular
from .fitting import ChanceModel, fit_chances
from .horizon import Horizon, horizon_of
from .pairs import Pairs
from .reasons import reasons
from .signals import Signals
from .unsold import borrowed_chances
from .worth import Worth, usual_count

MOST_PERIODS = 3
FEWEST_EVENTS = 3  # with fewer, a new item's look-alikes say more


@dataclass(frozen=True)
class Audiences:
    histories: Histories
    allows_repeats: bool
    _tests: dict[bool, Backtest] = field(default_factory=dict, repr=False)

    @cached_property
    def horizon(self) -> Horizon:
        return horizon_of(self.histories)

    @cached_property
    def now(self) -> Signals:
        return self._signals(0)

    @cached_property
    def model(self) -> ChanceModel:
        return self._fitted(0)

    @cached_property
    def unsold(self) -> Unsold:
        return Unsold(Catalogue.of(self.histories))

    def audience(self, item: str, count: int, new_only: bool, notes: Notes) -> pd.DataFrame:
        is_sold = (self.histories.items["id"] == item).any()
        among = self.histories if is_sold else self.unsold.catalogue.histories
        return self.table(int(among.find_items([item])[0]), count, new_only, notes)

    def worth(self, item: str | None, count: int | None, new_only: bool) -> pd.DataFrame:
        place = None if item is None else int(self.histories.find_items([item])[0])
        found = self.tested(place, count, new_only)
        table = found.table.copy()
        table.attrs.update(found.facts)
        return table

    def table(self, item: int, count: int, new_only: bool, notes: Notes) -> pd.DataFrame:
        """The likeliest users first. `item` is a place in the `Catalogue`."""
        _check(count)
        model = self.model  # first, so that its signals and today's are not in memory together
        has_events = self.has_events(item)
        if has_events:
            block = self.now.block(np.array([item]))
            chances = model.chances(block)[:, 0]
            is_had = block.is_had[:, 0]
            is_rejected = block.is_rejected[:, 0]
            explain = partial(reasons, self.now, self.horizon, model, item, block)
        else:
            chances = borrowed_chances(self.unsold, item, self.now, model)
            is_had, is_rejected = (one[: len(chances)] for one in self.unsold.met(item))
            explain = partial(self.unsold.reasons, item)
        is_left_out = is_had & ~is_rejected & self.only_new(new_only)
        eligible = np.flatnonzero(~is_left_out & ~is_rejected)
        users = eligible[np.argsort(-chances[eligible], kind="stable")[:count]]
        if len(users) < count:
            notes.add(_why_short(len(chances), int(is_left_out.sum()), int(is_rejected.sum())))
        columns = {
            "user": self.histories.users["id"].iloc[users].array,
            "chance": chances[users].astype(float),
            "had_before": is_had[users],
            "reason": explain(users),
        }
        table = pd.DataFrame(columns).astype({"reason": "str"})
        items = self.histories.known_items if has_events else self.unsold.catalogue.items
        known = items.iloc[item]
        warnings = []
        if not has_events:
            warnings = ["The chances assume that it will do as well as the items that it is like."]
        elif not is_had.any():
            warnings = [f"Nobody has had {named(known['name'])} yet, so its chances are a guess."]
        table.attrs = {
            "item": known["id"],
            "name": known["name"],
            "days": self.horizon.days,
            "horizon": self.horizon.meaning,
            "expected": float(table["chance"].sum()),
            "warnings": warnings,
        }
        return table

    def has_events(self, item: int) -> bool:
        """Whether its audience goes by its own events. Later files can give a new item enough."""
        histories = self.histories
        if item < len(histories.items):
            return True
        return int(histories.is_goal[histories.item_of == item].sum()) >= FEWEST_EVENTS

    def only_new(self, is_asked: bool) -> bool:
        return is_asked or not self.allows_repeats

    def tested(self, item: int | None, count: int | None, new_only: bool) -> Worth:
        """Of one item, or of the most popular. Neither counts nor weights have seen the period."""
        count = usual_count(len(self.histories.users)) if count is None else count
        _check(count)
        new_only = self.only_new(new_only)
        signals, model = self._before_the_last_period
        if item is not None:
            test = backtest(signals, model, np.array([item]), new_only)
            return Worth(test, self.horizon, count, new_only, item)
        if new_only not in self._tests:
            self._tests[new_only] = backtest(signals, model, most_popular(signals), new_only)
        return Worth(self._tests[new_only], self.horizon, count, new_only)

    @cached_property
    def _before_the_last_period(self) -> tuple[Signals, ChanceModel]:
        return self._signals(1), self._fitted(1)

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs.of(self.histories)

    @cached_property
    def _vectors(self) -> sparse.csr_array | None:
        return known_vectors(self.histories)

    def _signals(self, back: int) -> Signals:
        return Signals(self.histories, self._pairs, self.horizon.cut(back), self._vectors)

    def _fitted(self, back: int) -> ChanceModel:
        return fit_chances(map(self._signals, range(back + 1, back + 1 + MOST_PERIODS)))


def _check(count: int) -> None:
    if count < 1:
        raise InputError("count", f"{count} users are too few.", "Ask for 1 or more.")


def _why_short(users: int, had: int, rejected: int) -> str:
    sentence = f"The list is short, since the data has {counted(users, 'user')}."
    if had:
        sentence += f" {had:,} of them had the item already."
    if rejected:
        sentence += f" {rejected:,} of them turned it down."
    return sentence
