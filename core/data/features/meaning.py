"""Texts as a few numbers that stand for their meaning.

A sentence encoder's vectors are centred, cut to their first principal components, and scaled to
length 1. The projection is fitted once and stored, so that later texts become the same numbers.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

COMPONENTS = 64
MOST_FITTED = 50_000
# Relative to the first component's variance, what lies below this is rounding.
LEAST_VARIANCE = 1e-6
BLANK = 0  # the digest of no text
PROBES = 8
# Devices and versions of a library round differently, and another encoder is far beyond this.
LARGEST_DRIFT = 0.05
TABLE = "meaning"  # it lists the texts, and starts the names of their tables

Encode = Callable[[Sequence[str]], np.ndarray]


class Text(NamedTuple):
    owner: str  # a type of node
    column: str | None  # None for the nodes' names


class OtherEncoder(Exception):
    """The encoder does not give stored texts their stored vectors."""


@dataclass(frozen=True)
class Meanings:
    """Of one column. Its texts are a Series with one for each row, which may be blank."""

    centre: np.ndarray
    components: np.ndarray  # (the encoder's width, at most COMPONENTS)
    vectors: np.ndarray  # zero for a blank
    digests: np.ndarray  # of the texts, to tell which have changed

    @classmethod
    def fit(cls, texts: pd.Series, encoded: np.ndarray, fitted_on: np.ndarray) -> Self:
        """`encoded` has a row for each text. Only the rows `fitted_on` set the projection."""
        digests = digests_of(texts)
        rows = fitted_on[digests[fitted_on] != BLANK]
        if len(rows) > MOST_FITTED:
            rows = np.random.default_rng(0).choice(rows, MOST_FITTED, replace=False)
        sample = encoded[rows].astype(np.float64)
        centre = sample.sum(axis=0) / max(len(rows), 1)
        sample -= centre
        variances, directions = np.linalg.eigh(sample.T @ sample)
        kept = np.flatnonzero(variances > LEAST_VARIANCE * variances[-1])[::-1][:COMPONENTS]
        components = directions[:, kept]
        # A direction's sign is arbitrary, and would otherwise differ between computers.
        components *= np.sign(components[np.abs(components).argmax(axis=0), range(len(kept))])
        fitted = cls(centre.astype(np.float32), components.astype(np.float32), encoded, digests)
        return replace(fitted, vectors=fitted.project(encoded) * (digests != BLANK)[:, None])

    def project(self, encoded: np.ndarray) -> np.ndarray:
        projected = (encoded - self.centre) @ self.components
        lengths = np.linalg.norm(projected, axis=1, keepdims=True)
        return np.asarray(projected / np.maximum(lengths, 1e-12), np.float32)

    def grown(self, texts: pd.Series, encode: Encode, keeps_earlier: bool = False) -> Self:
        """For texts whose first rows are the stored ones. Only what has changed is encoded.

        With `keeps_earlier`, a row that had a text keeps its vector, whatever it says now.
        """
        added = len(texts) - len(self.digests)
        before = np.pad(self.digests, (0, added))
        vectors = np.pad(self.vectors, [(0, added), (0, 0)])
        digests = digests_of(texts)
        probes = np.flatnonzero((digests == before) & (before != BLANK))[:PROBES]
        if keeps_earlier:
            digests = np.where(before == BLANK, digests, before)
        vectors[digests == BLANK] = 0
        changed = np.flatnonzero((digests != before) & (digests != BLANK))
        if len(changed):
            encoded = encode(texts.iloc[np.concatenate([probes, changed])].tolist())
            if encoded.shape[1] != len(self.centre):
                raise OtherEncoder
            again, new = np.split(self.project(encoded), [len(probes)])
            if (np.linalg.norm(again - vectors[probes], axis=1) > LARGEST_DRIFT).any():
                raise OtherEncoder
            vectors[changed] = new
        return replace(self, vectors=vectors, digests=digests)

    def as_tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The projection, and the vectors."""
        projection = pd.DataFrame(self.components).rename(columns=str).assign(centre=self.centre)
        vectors = pd.DataFrame(self.vectors).rename(columns=str).assign(digest=self.digests)
        return projection, vectors

    @classmethod
    def from_tables(cls, projection: pd.DataFrame, vectors: pd.DataFrame) -> Self:
        return cls(
            projection["centre"].to_numpy(),
            projection.drop(columns="centre").to_numpy(np.float32),
            vectors.drop(columns="digest").to_numpy(np.float32),
            vectors["digest"].to_numpy(),
        )


def as_tables(meanings: Mapping[Text, Meanings]) -> dict[str, pd.DataFrame]:
    """The list of texts comes last, so that whoever finds it finds them all."""
    tables: dict[str, pd.DataFrame] = {}
    for place, one in enumerate(meanings.values()):
        projection, vectors = one.as_tables()
        tables |= {f"{TABLE}-projection-{place}": projection, f"{TABLE}-vectors-{place}": vectors}
    return tables | {TABLE: pd.DataFrame(list(meanings), columns=Text._fields, dtype="str")}


def from_tables(tables: Mapping[str, pd.DataFrame]) -> dict[Text, Meanings]:
    return {
        Text(owner, None if pd.isna(column) else column): Meanings.from_tables(
            tables[f"{TABLE}-projection-{place}"], tables[f"{TABLE}-vectors-{place}"]
        )
        for place, (owner, column) in enumerate(tables.get(TABLE, pd.DataFrame()).to_numpy())
    }


def digests_of(texts: pd.Series) -> np.ndarray:
    digests = pd.util.hash_array(texts.to_numpy(object))
    return np.where(texts == "", np.uint64(BLANK), digests)


def texts_by_row(rows: np.ndarray, values: pd.Series, size: int) -> pd.Series:
    """Each row's values as one text. Lists get commas, which an encoder knows better than bars."""
    by_row = pd.Series(values.array, rows, dtype="str").str.strip()
    by_row = by_row[by_row != ""]
    joined = by_row if by_row.index.is_unique else by_row.groupby(level=0).agg(", ".join)
    return joined.reindex(range(size)).fillna("").astype("str").str.replace("|", ", ")
