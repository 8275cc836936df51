"""Columns that describe nodes, turned into numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ..tables.notes import Notes
from ..wording import counted, plural

MOST_COLUMNS = 20_000
# A value this many spreads from the median says no more than "very large".
CLIP = 5.0


@dataclass(frozen=True)
class Encoded:
    matrix: sparse.csr_array
    names: list[str]  # of its columns, as they stand in a sentence


def encode(
    nodes: np.ndarray, values: pd.Series, size: int, kind: str, column: str, notes: Notes
) -> Encoded:
    """One row a node, from values that each describe one of them."""
    message = f"The {plural(kind)}' feature '{column}' was read as"
    if values.dtype.kind == "f":
        numbers = pd.Series(values.to_numpy()).groupby(nodes).mean().reindex(range(size))
        blank = int(numbers.isna().sum())
        filled = f", and {counted(blank, 'blank')} filled with the median" if blank else ""
        notes.add(f"{message} numbers{filled}.")
        return Encoded(sparse.csr_array(_scaled(numbers)[:, None]), [f"the number '{column}'"])
    values = values.astype("str").fillna("")
    nodes, values = nodes[values != ""], values[values != ""]
    if (
        values.size
        and values.str.count(r"[ |;,]+").mean() >= 2
        and values.nunique() > len(values) / 2
    ):
        notes.add(f"{message} text (TF-IDF).")
        matrix, words = _weighted_words(nodes, values, size)
        return Encoded(matrix, [f"the word '{word}' in '{column}'" for word in words])
    common = values.value_counts().index[:MOST_COLUMNS]
    codes = common.get_indexer(pd.Index(values))
    notes.add(f"{message} {counted(len(common), 'category')}.")
    places = (nodes[codes >= 0], codes[codes >= 0])
    matrix = sparse.csr_array((np.ones(len(places[0])), places), (size, len(common))).sign()
    return Encoded(matrix, [f"the {column} '{value}'" for value in common])


def bag(counts: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """Which nodes each row reaches, rare ones weighted up, scaled to length 1.

    Nodes that no row reaches are left out; the second array says which are kept.
    """
    reached = sparse.csr_array(counts.sign())
    holders = np.asarray(reached.sum(axis=0))
    weighted = sparse.csr_array(reached * (np.log((1 + counts.shape[0]) / (1 + holders)) + 1))
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    scaled = sparse.csr_array(weighted * (1 / np.maximum(lengths, 1e-12))[:, None])
    return scaled[:, holders > 0], holders > 0


def _scaled(numbers: pd.Series) -> np.ndarray:
    spread = numbers.quantile(0.75) - numbers.quantile(0.25)
    if not spread > 0:
        spread = numbers.max() - numbers.min()
    centred = (numbers - numbers.median()) / (spread if spread > 0 else 1.0)
    return np.asarray(centred.fillna(0.0).clip(-CLIP, CLIP))


def _weighted_words(
    nodes: np.ndarray, texts: pd.Series, size: int
) -> tuple[sparse.csr_array, list[str]]:
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    documents = pd.Series(texts.array).groupby(nodes).agg(" ".join)
    vectorizer = TfidfVectorizer(stop_words="english", max_features=MOST_COLUMNS, sublinear_tf=True)
    try:
        matrix = vectorizer.fit_transform(documents.reindex(range(size)).fillna(""))
    except ValueError:  # nothing but stop words
        return sparse.csr_array((size, 0)), []
    return sparse.csr_array(matrix), list(vectorizer.get_feature_names_out())
