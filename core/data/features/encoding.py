"""Columns that describe nodes or items, turned into numbers.

An encoding is fitted once and stored, so that later files become the same numbers.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ...tables.rules import range_names
from ...tables.values import vectors
from ...tables.values.texts import UNSPACED, WORD, with_spaces
from ...wording import counted

MOST_COLUMNS = 20_000
# A value this many spreads from the median says no more than "very large".
CLIP = 5.0
MOST_RANGES = 10
FEWEST_IN_A_RANGE = 5


@dataclass(frozen=True)
class Encoding:
    owner: str  # the type of node, or "item"
    column: str
    method: Literal["numbers", "ranges", "words", "categories", "vectors"]
    vocabulary: Sequence[str] = field(default_factory=list)
    # Of numbers, their median and spread; of ranges, their bounds; of words, their weights;
    # of vectors, their length.
    scales: Sequence[float] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """Of the matrix's columns, as they stand in a sentence."""
        column = self.column
        match self.method:
            case "numbers":
                return [f"the number '{column}'"]
            case "vectors":
                return [f"number {place + 1} of '{column}'" for place in range(int(self.scales[0]))]
            case "ranges":
                return [f"the {column} '{name}'" for name in range_names(self.scales)]
            case "words":
                return [f"the word '{word}' in '{column}'" for word in self.vocabulary]
        return [f"the {column} '{value}'" for value in self.vocabulary]

    @property
    def summary(self) -> str:
        if self.method == "vectors":
            return f"vectors of {int(self.scales[0]):,} numbers"
        return {
            "numbers": "numbers",
            "ranges": f"numbers, in {counted(len(self.scales) + 1, 'range')}",
            "words": f"text of {counted(len(self.vocabulary), 'word')}",
            "categories": counted(len(self.vocabulary), "category"),
        }[self.method]

    @property
    def is_numeric(self) -> bool:
        return self.method in ("numbers", "ranges")

    def apply(self, rows: np.ndarray, values: pd.Series, size: int) -> sparse.csr_array:
        """`size` rows, from values that each describe one. What was never seen counts as blank."""
        if self.method == "numbers":
            centre, spread = self.scales
            scaled = ((_means(rows, values, size) - centre) / spread).fillna(0.0).clip(-CLIP, CLIP)
            return sparse.csr_array(scaled.to_numpy()[:, None])
        if self.method == "ranges":
            means = _means(rows, values, size).to_numpy()
            codes = np.where(np.isnan(means), -1, np.searchsorted(self.scales, means, "right"))
            return _marks(np.arange(size), codes, (size, len(self.scales) + 1))
        if self.method == "vectors":
            return vectors.as_matrix(rows, values, (size, int(self.scales[0])))
        if self.method == "words":
            return self._weighted_words(_documents(rows, values, size))
        codes = pd.Index(list(self.vocabulary), dtype="str").get_indexer(
            pd.Index(values, dtype="str")
        )
        return _marks(rows, codes, (size, len(self.vocabulary)))

    def _weighted_words(self, documents: pd.Series) -> sparse.csr_array:
        """The documents' TF-IDF matrix, with rows of length 1."""
        from sklearn.feature_extraction.text import CountVectorizer  # slow to import
        from sklearn.preprocessing import normalize

        if not len(self.vocabulary):
            return sparse.csr_array((len(documents), 0))
        counter = CountVectorizer(
            token_pattern=WORD, vocabulary=list(self.vocabulary), dtype=np.float64
        )
        counts = counter.transform(documents)
        counts.data = (1 + np.log(counts.data)) * np.asarray(self.scales)[counts.indices]
        return sparse.csr_array(normalize(counts))


def fit_numbers(owner: str, column: str, rows: np.ndarray, values: pd.Series) -> Encoding:
    numbers = values.groupby(rows).mean().dropna()
    spread = numbers.quantile(0.75) - numbers.quantile(0.25)
    if not spread > 0:
        spread = numbers.max() - numbers.min()
    scales = [float(numbers.median()), float(spread) if spread > 0 else 1.0]
    return Encoding(owner, column, "numbers", scales=scales)


def fit_ranges(owner: str, column: str, rows: np.ndarray, values: pd.Series) -> Encoding:
    """Each holds about as many rows as the others."""
    numbers = values.groupby(rows).mean().dropna()
    ranges = np.clip(len(numbers) // FEWEST_IN_A_RANGE, 2, MOST_RANGES)
    bounds = numbers.quantile(np.arange(1, ranges) / ranges, interpolation="higher").unique()
    return Encoding(owner, column, "ranges", scales=bounds[bounds > numbers.min()].tolist())


def fit_categories(owner: str, column: str, values: pd.Series) -> Encoding:
    common = values[values != ""].value_counts().index[:MOST_COLUMNS]
    return Encoding(owner, column, "categories", list(common))


def fit_words(owner: str, column: str, rows: np.ndarray, values: pd.Series, size: int) -> Encoding:
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    vectorizer = TfidfVectorizer(
        token_pattern=WORD, stop_words="english", max_features=MOST_COLUMNS
    )
    try:
        vectorizer.fit(_documents(rows, values, size))
    except ValueError:  # nothing but stop words
        return Encoding(owner, column, "words")
    words = vectorizer.get_feature_names_out().tolist()
    weights = vectorizer.idf_.tolist()
    return Encoding(owner, column, "words", words, weights)


def is_text(values: pd.Series, least_words: float) -> bool:
    """Whether most values are their row's own, and have this many words on average."""
    values = values[values != ""]
    words = values.str.count(r"[ |;,]+").mean() + 1 + values.str.count(UNSPACED).mean() / 2
    return bool(values.size and words >= least_words and values.nunique() > len(values) / 2)


def as_table(encodings: Sequence[Encoding]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, encodings), columns=[one.name for one in fields(Encoding)])


def from_table(table: pd.DataFrame) -> list[Encoding]:
    return [
        Encoding(owner, column, method, list(vocabulary), list(scales))
        for owner, column, method, vocabulary, scales in table.itertuples(index=False)
    ]


def bag_weights(counts: sparse.csr_array) -> np.ndarray:
    """Each reached node's inverse document frequency; 0 for a node that no row reaches."""
    holders = np.asarray(counts.sign().sum(axis=0))
    return np.where(holders > 0, np.log((1 + counts.shape[0]) / (1 + holders)) + 1, 0.0)


def bag(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Which nodes each row reaches, weighted, and scaled to length 1.

    Columns of weight 0 are dropped.
    """
    weighted = sparse.csr_array(counts.sign() * weights)
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    scaled = sparse.csr_array(weighted * (1 / np.maximum(lengths, 1e-12))[:, None])
    return scaled[:, weights > 0]


def _means(rows: np.ndarray, values: pd.Series, size: int) -> pd.Series:
    return pd.Series(values.to_numpy(float)).groupby(rows).mean().reindex(range(size))


def _marks(rows: np.ndarray, codes: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    places = rows[codes >= 0], codes[codes >= 0]
    return sparse.csr_array((np.ones(len(places[0])), places), shape).sign()


def _documents(rows: np.ndarray, texts: pd.Series, size: int) -> pd.Series:
    by_row = pd.Series(texts.array, rows, dtype="str")
    joined = by_row if by_row.index.is_unique else by_row.groupby(level=0).agg(" ".join)
    return with_spaces(joined.reindex(range(size)).fillna(""))
