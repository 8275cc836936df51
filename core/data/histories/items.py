"""What the files say about the items: names, categories, features and other columns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ...errors import InputError, offer
from ...recipes.data import SequenceData, name_parts
from ...tables import rules, vocabulary
from ...tables.ids import as_ids, is_among
from ...tables.notes import Notes
from ...tables.table import Table
from ...tables.traits import aligned, traits_of
from ...tables.values.numbers import holds_numbers, numbers_or_nan
from ...tables.values.texts import joined_texts
from ...wording import counted
from .categories import joined, marked
from .features import VALUE_COLUMNS, fit_features
from .histories import Histories
from .meaning.amounts import NO_PRICES, listed_prices

KEY = "#item"
NO_VALUES = pd.DataFrame(columns=VALUE_COLUMNS, dtype="str")


@dataclass(frozen=True)
class Source:
    """A table that can describe items, and its column of their ids."""

    table: Table
    key: str
    separators: dict[str, str]


@dataclass(frozen=True)
class Descriptions:
    texts: pd.DataFrame  # by id: name and category, missing where none is given
    traits: pd.DataFrame  # by id
    values: pd.DataFrame  # of the features
    listed: pd.Index  # the ids of the table about items
    prices: pd.Series  # by id, from that table

    @classmethod
    def of(cls, histories: Histories) -> Self:
        known = pd.Index(histories.known_items["id"])
        texts = pd.concat([histories.known_items, histories.other_items]).set_index("id")
        texts = texts.mask((texts == "") | texts.eq(texts.index.to_series(), axis=0))
        traits = histories.traits.set_axis(known) if len(histories.traits) else pd.DataFrame()
        values = histories.features.values if histories.features else NO_VALUES
        prices = histories.prices.set_index("id")["price"] if len(histories.prices) else NO_PRICES
        return cls(texts, traits, values, known.append(pd.Index(values["id"])).unique(), prices)

    @property
    def price_table(self) -> pd.DataFrame:
        if self.prices.empty:
            return pd.DataFrame()
        return self.prices.rename_axis("id").reset_index(name="price")

    def before(self, others: "Descriptions") -> "Descriptions":
        """Merge two sets of descriptions. Where both say something, this one wins."""
        pairs = [pd.MultiIndex.from_frame(one.values[["id", "column"]]) for one in (self, others)]
        values = [one for one in (others.values[~pairs[1].isin(pairs[0])], self.values) if len(one)]
        return Descriptions(
            self.texts.combine_first(others.texts),
            pd.concat([self.traits, others.traits]),
            pd.concat(values, ignore_index=True) if values else NO_VALUES,
            others.listed.append(self.listed).unique(),
            self.prices.combine_first(others.prices) if len(self.prices) else others.prices,
        )


def describe(
    data: SequenceData, events: Source | None, items: Source | None, notes: Notes
) -> Descriptions:
    """Read the items' descriptions. A column is looked for in the table about items first."""
    sources = [source for source in (items, events) if source]
    texts = {}
    if data.name:
        texts["name"] = _texts(name_parts(data.name), sources)
    if data.category:
        source = _source_of(data.category, sources)
        texts["category"] = _categories(source, data.category, source is events)
    values = []
    for column in dict.fromkeys(data.features):
        source = _source_of(column, sources)
        values.append(_values(source, column, source is events, notes))
    traits = pd.DataFrame()
    listed = pd.Index([], dtype="str")
    prices = NO_PRICES
    if items:
        ids = as_ids(items.table[items.key])
        roles = items.key, data.name, data.category
        used = [column for column in items.table.columns if column in roles]
        traits = traits_of(items.table, used).set_axis(ids)
        listed = pd.Index(ids[ids != ""].unique())
        is_of_events = data.price and events and events.table.has(data.price)
        if data.price and items.table.has(data.price) and not is_of_events:
            prices = listed_prices(items.table, items.key, data.price, notes)
    return Descriptions(
        pd.DataFrame(texts, columns=["name", "category"], dtype="str"),
        traits,
        pd.concat(values, ignore_index=True) if values else NO_VALUES,
        listed,
        prices,
    )


def described(histories: Histories, about: Descriptions, notes: Notes) -> Histories:
    """Add the descriptions to the histories.

    With features, the listed items that have no events are kept too.
    """
    ids = pd.Index(histories.items["id"])
    known = ids.append(about.listed[~is_among(about.listed, ids)])
    features = fit_features(about.values, known, len(ids), notes)
    if features:
        is_kept = (np.arange(len(known)) < len(ids)) | (features.held.count_nonzero(axis=1) > 0)
        features = replace(features, held=features.held[is_kept])
        ids = known[is_kept]
    table = named_items(ids, about)
    size = len(histories.items)
    if len(ids) > size:
        notes.add(
            f"The table about items gives features to {counted(len(ids) - size, 'item')} without "
            "events. Those get a vector from their features, and are recommended only in places "
            "that are kept for them."
        )
    return replace(
        histories,
        items=table.iloc[:size],
        listed=table.iloc[size:].reset_index(drop=True),
        traits=aligned([about.traits], ids) if len(about.traits.columns) else pd.DataFrame(),
        features=features,
        other_items=named_items(about.texts.index[~is_among(about.texts.index, ids)], about),
        prices=about.price_table,
    )


def named_items(ids: pd.Index, about: Descriptions) -> pd.DataFrame:
    texts = about.texts.reindex(ids).reset_index(drop=True)
    table = pd.DataFrame({"id": ids}, dtype="str")
    return table.assign(
        name=texts["name"].fillna(table["id"]), category=texts["category"].fillna("")
    )


def _texts(columns: list[str], sources: list[Source]) -> pd.Series:
    """By id, the commonest value of each column, one after the other."""
    parts = []
    for column in columns:
        source = _source_of(column, sources)
        parts.append(_commonest(as_ids(source.table[source.key]), source.table[column]))
    both = pd.concat(parts, axis=1, ignore_index=True).fillna("").astype("str")
    return joined_texts([both[place] for place in both.columns])


def _categories(source: Source, column: str, is_repeated: bool) -> pd.Series:
    """By id, a cell with all its categories. If the events repeat it, the commonest one counts."""
    table = source.table
    ids = as_ids(table[source.key])
    cells = _commonest(ids, table[column]) if is_repeated else joined(ids, table[column])
    separator = _separators(source).get(table.find(column))
    return marked(cells, separator) if separator else cells


def _separators(source: Source) -> dict[str, str]:
    table = source.table
    return table.lists | {table.find(column): mark for column, mark in source.separators.items()}


def _source_of(column: str, sources: list[Source]) -> Source:
    found = [source for source in sources if column in source.table.columns]
    if found:
        return found[0]
    found = [source for source in sources if source.table.has(column)]
    if found:
        return found[0]
    known = [name for source in sources for name in source.table.columns]
    raise InputError(sources[0].table.name, f"It has no column '{column}'.", offer(column, known))


def _values(source: Source, column: str, is_repeated: bool, notes: Notes) -> pd.DataFrame:
    """Each item's values in a column. If the events repeat them, the commonest one counts."""
    table = source.table
    name = source.table.find(column)
    cells = pd.DataFrame({KEY: as_ids(table[source.key]).array, name: table[name].array})
    if is_repeated:
        cells = _commonest(cells[KEY], cells[name]).rename(name).rename_axis(KEY).reset_index()
    separators = _separators(source)
    table = table.with_cells(cells)
    is_list = name in separators
    if is_list:
        table = rules.explode(table, {name: separators[name]})
    is_numeric = not is_list and not vocabulary.says_id(name) and holds_numbers(table, name)
    values = {
        "id": table[KEY],
        "column": column,
        "text": as_ids(table[name]),
        "number": numbers_or_nan(table, name, notes) if is_numeric else np.nan,
        "is_list": is_list,
    }
    return pd.DataFrame(values)[(table[name] != "").to_numpy()]


def _commonest(ids: pd.Series, values: pd.Series) -> pd.Series:
    pairs = pd.DataFrame({"id": ids.array, "value": values.array})
    counts = pairs[pairs["value"] != ""].groupby(["id", "value"], sort=False).size()
    ranked = counts.sort_values(ascending=False, kind="stable").reset_index(name="count")
    return ranked.drop_duplicates("id").set_index("id")["value"]
