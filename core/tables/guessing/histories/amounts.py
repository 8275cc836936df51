"""Which columns hold an event's quantity and its price."""

import numpy as np

from ....recipes.data import SequenceData
from ... import vocabulary as words
from ...notes import Notes
from ...table import Table
from ...values.numbers import numbers_or_nan
from ..columns import describe_columns

OF_A_LINE = frozenset({"unit", "item", "lineitem", "line", "product", "each", "per", "net"})
OF_A_LINE |= {"gross", "sale", "selling", "list", "retail", "sold", "ordered", "usd", "eur", "gbp"}
# An "order total" is of the whole basket, but an "order quantity" is of the line.
BESIDE_A_QUANTITY = frozenset({"order", "purchase", "purchased", "bought", "invoiced"})
MOSTLY = 0.9


def guess_amounts(data: SequenceData, events: Table, items: Table | None) -> dict[str, str]:
    """`price` and `quantity`. A line's total stands in for both."""
    if data.layout == "histories" or data.separators:  # a row's figure is not each item's
        return {}
    taken = {data.user, data.item, data.time, data.basket}
    quantity = _called(events, words.QUANTITY, taken, BESIDE_A_QUANTITY)
    price = _called(events, words.PRICE, taken)
    total = _called(events, words.LINE_TOTAL, taken, words.PRICE)
    if not price and total and not _is_of_whole_baskets(events, total, data.basket):
        return {"price": total}
    if not price and items:
        price = _called(items, words.PRICE, {data.item_id})
    if not price:
        return {}
    return {"quantity": quantity, "price": price} if quantity else {"price": price}


def quantity_column(events: Table) -> str | None:
    return _called(events, words.QUANTITY, set(), BESIDE_A_QUANTITY)


def _called(
    table: Table,
    meaning: frozenset[str],
    taken: set[str | None],
    beside: frozenset[str] = frozenset(),
) -> str | None:
    for column in describe_columns(table):
        said = set(words.words_of(column.name.rpartition(".")[2]))
        is_called = bool(said & meaning) and said <= meaning | beside | OF_A_LINE
        is_free = column.distinct and column.name not in taken
        if is_called and is_free and (column.numeric or _is_mostly_numbers(table, column.name)):
            return column.name
    return None


def _is_mostly_numbers(table: Table, column: str) -> bool:
    """A few cells such as "on request" do not cost the revenue. Reading counts them in a note."""
    numbers = numbers_or_nan(table, column, Notes())[(table[column] != "").to_numpy()]
    return bool(np.isfinite(numbers).mean() >= MOSTLY)


def _is_of_whole_baskets(events: Table, column: str, basket: str | None) -> bool:
    """An order's total stands beside each of its lines, or beside the first alone."""
    named = (name for name in events.columns if words.says_only(name, words.BASKET))
    basket = basket or next(named, None)
    if not basket or not events.has(basket):
        return False
    totals = events[column].mask(events[column] == "").groupby(events[basket].to_numpy())
    has_several = totals.size() > 1
    return bool(has_several.any() and (totals.nunique()[has_several] <= 1).mean() > 0.9)
