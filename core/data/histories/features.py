"""What the items have in common: brands, categories, ranges of price, the words of a title."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ...fixes import Fix
from ...tables.notes import Notes
from ..features import encoding
from ..features.encoding import Encoding

FEWEST_HOLDERS = 2
VALUE_COLUMNS = ["id", "column", "text", "number", "is_list"]


@dataclass(frozen=True)
class ItemFeatures:
    values: pd.DataFrame  # as they were read: a row of VALUE_COLUMNS for each value of each item
    encodings: list[Encoding]
    held: sparse.csr_array  # (known items, features), 1 where an item has a feature

    @property
    def names(self) -> list[str]:
        return [name for one in self.encodings for name in one.names]

    @property
    def scaled(self) -> sparse.csr_array:
        """Each item's row over the root of how many features it has."""
        counts = np.maximum(self.held.count_nonzero(axis=1), 1)
        return sparse.csr_array(self.held * (counts**-0.5)[:, None])

    def as_tables(self) -> dict[str, pd.DataFrame]:
        items, features = self.held.nonzero()
        return {
            "item-values": self.values,
            "encodings": encoding.as_table(self.encodings),
            "item-features": pd.DataFrame({"item": items, "feature": features}),
        }

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame], items: int) -> Self:
        encodings = encoding.from_table(tables["encodings"])
        entries = tables["item-features"]
        shape = items, sum(len(one.names) for one in encodings)
        held = sparse.csr_array((np.ones(len(entries)), tuple(entries.to_numpy().T)), shape)
        return cls(tables["item-values"], encodings, held)


def fit_features(
    values: pd.DataFrame, ids: pd.Index, catalogue: int, notes: Notes
) -> ItemFeatures | None:
    """Encode the items' feature columns. Returns None if no feature is shared by items.

    The first `catalogue` of the ids are those that have events.
    """
    encodings = []
    for column, given in values.groupby("column", sort=False):
        rows = ids.get_indexer(pd.Index(given["id"]))
        fitted = _fitted(str(column), rows[rows >= 0], given[rows >= 0], len(ids))
        held = held_by([fitted], given, ids)
        is_kept = (held.sum(axis=0) >= FEWEST_HOLDERS) & (held[:catalogue].sum(axis=0) > 0)
        if not is_kept.any() or (fitted.is_numeric and not fitted.scales):
            notes.warn(
                f"The items' feature '{column}' is not used: it groups no items together.",
                Fix.of("Remove the feature", "features", value=column, how="remove"),
            )
            continue
        if not fitted.is_numeric:
            kept = np.flatnonzero(is_kept).tolist()
            scales = [fitted.scales[place] for place in kept] if fitted.scales else []
            fitted = replace(fitted, vocabulary=[fitted.vocabulary[n] for n in kept], scales=scales)
        shared = "" if fitted.is_numeric else " that items share"
        notes.add(f"The items' feature '{column}' was read as {fitted.summary}{shared}.")
        encodings.append(fitted)
    return ItemFeatures(values, encodings, held_by(encodings, values, ids)) if encodings else None


def held_by(encodings: list[Encoding], values: pd.DataFrame, ids: pd.Index) -> sparse.csr_array:
    blocks = []
    for one in encodings:
        given = values[values["column"] == one.column]
        rows = ids.get_indexer(pd.Index(given["id"]))
        cells = given["number" if one.is_numeric else "text"]
        blocks.append(one.apply(rows[rows >= 0], cells[rows >= 0], len(ids)).sign())
    return sparse.csr_array(sparse.hstack(blocks, format="csr"))


def unit_rows(held: sparse.csr_array, counted: int) -> sparse.csr_array:
    """Rows of length 1, in which a feature weighs more the fewer of the first so many have it."""
    weighted = sparse.csr_array(held * np.log((counted + 1) / (held[:counted].sum(axis=0) + 0.5)))
    lengths = np.maximum(np.sqrt(weighted.power(2).sum(axis=1)), 1e-9)
    return sparse.csr_array(weighted * (1 / lengths)[:, None], dtype=np.float32)


def _fitted(column: str, rows: np.ndarray, given: pd.DataFrame, size: int) -> Encoding:
    if given["number"].notna().any():
        return encoding.fit_ranges("item", column, rows, given["number"])
    if not given["is_list"].any() and encoding.is_text(given["text"], least_words=1.8):
        return encoding.fit_words("item", column, rows, given["text"], size)
    return encoding.fit_categories("item", column, given["text"])
