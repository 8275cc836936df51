"""Noticing a shop's returns, postage and fees, and prices that are of a whole line."""

import numpy as np
import pandas as pd

from ....fixes import Edit, Fix
from ....recipes.data import SequenceData
from ....tables.guessing.histories.amounts import quantity_column
from ....tables.notes import Notes
from ....tables.table import Table
from ....tables.values.numbers import numbers_or_nan
from ....wording import counted, listed, named, quoted
from ..histories import Histories
from ..log import Log
from . import words
from .asking import has_rule_on, intended

MOST_NAMED = 4
FEWEST_ITEMS = 20
NEARLY_ALL = 0.95
FEWEST_LINES = 20
MOSTLY = 0.8


def ask_about_returns(
    table: Table, sample: Table, events: pd.DataFrame, data: SequenceData, notes: Notes
) -> None:
    """`sample` has a row for each of the `events`."""
    if "returns" in data.intended or data.layout == "histories":
        return
    column = data.quantity or quantity_column(table) or data.price or _undoing(sample, events, data)
    if not column or not table.has(column) or has_rule_on(column, data.where + data.goal, table):
        return
    amounts = numbers_or_nan(table, column, Notes())
    returns = int((amounts < 0).sum())
    if returns and (amounts > 0).any():
        notes.warn(
            f"{table.name}: {quoted([column])} is below 0 in {counted(returns, 'row')}. Are those "
            "returns? Now each counts as one more purchase.",
            _leaving_out("Leave the returns out", [column, ">", 0]),
            intended("They count too", "returns"),
        )


def _undoing(table: Table, events: pd.DataFrame, data: SequenceData) -> str | None:
    """A column of whole numbers, whose few negative ones are of items that the user has had."""
    is_repeat = events.duplicated(["user", "item"]).to_numpy()
    for column in table.columns:
        is_negative = table[column].str.fullmatch(r"-\d+").to_numpy()
        is_few = 3 <= is_negative.sum() < len(events) / 3
        if is_few and column != data.time and is_repeat[is_negative].mean() > 0.7:
            is_count = table[column].str.fullmatch(r"-?[1-9]\d*").mean() > NEARLY_ALL
            if is_count and is_repeat.mean() < 0.5:
                return column
    return None


def ask_about_fees(histories: Histories, table: Table, data: SequenceData, notes: Notes) -> None:
    if "fees" in data.intended or data.layout == "histories" or not data.item:
        return
    if has_rule_on(data.item, data.where + data.goal, table):
        return
    is_shop = bool(data.quantity or data.price or quantity_column(table))
    fees = _fees(histories.items, is_shop)
    if fees.empty or len(fees) > len(histories.items) / 2:
        return
    sizes = np.bincount(histories.item_of)[fees.index]
    fees = fees.iloc[np.argsort(-sizes, kind="stable")]
    names = [named(name, 30) for name in fees["name"].head(MOST_NAMED)]
    if len(fees) > MOST_NAMED:
        names.append(f"{len(fees) - MOST_NAMED:,} more")
    notes.warn(
        f"{table.name}: postage or fees seem to stand among the items, in "
        f"{counted(int(sizes.sum()), 'row')}: {listed(names)}. Should they be recommended?",
        _leaving_out("Leave postage and fees out", [data.item, "not in", fees["id"].tolist()]),
        intended("They are items like the others", "fees"),
    )


def _fees(items: pd.DataFrame, is_shop: bool) -> pd.DataFrame:
    """A fee is called nothing but that, or has an id unlike the products' numbers."""
    items = items.reset_index(drop=True)
    is_numbered = items["id"].str.contains(r"\d\d\d")
    has_odd_id = ~is_numbered & (len(items) >= FEWEST_ITEMS and is_numbered.mean() > NEARLY_ALL)
    telling = words.FEE if is_shop else words.SURE_FEE
    suspects = items["name"].str.contains("|".join(sorted(words.FEE)), case=False)
    found = []
    for place in np.flatnonzero(suspects).tolist():
        said = words.said_by(items["name"][place])
        is_only_that = bool(said & telling) and said <= words.FEE | words.OF_A_FEE
        if is_only_that or (has_odd_id[place] and said & words.FEE):
            found.append(place)
    if is_shop:  # where the items have no names
        found += items.index[items["name"].isin(["POST", "SHIP"])].tolist()
    return items[items.index.isin(found)]


def ask_about_totals(log: Log, data: SequenceData, table: str, notes: Notes) -> None:
    events = log.events
    if not (data.price and {"quantity", "price"} <= set(events.columns)):
        return
    of_one = events[events["quantity"] == 1].groupby("item")["price"].median()
    several = events[events["quantity"] >= 2]
    pieces = (several["price"] / several["item"].map(of_one)).dropna()
    # Nearer to the quantity than to 1, so that a discount does not hide it.
    is_a_total = pieces > several["quantity"][pieces.index] ** 0.5
    if len(is_a_total) >= FEWEST_LINES and is_a_total.mean() > MOSTLY:
        notes.warn(
            f"{table}: an item's {quoted([data.price])} rises with its quantity, so it seems to be "
            "the whole row's amount. Multiplied by the quantity, the revenue is too high.",
            Fix.setting("It is the whole row's amount", quantity=None),
        )


def _leaving_out(label: str, rule: list[object]) -> Fix:
    return Fix(label, (Edit(("where",), rule, "add"), Edit(("expect_dropped",), rule[0], "add")))
