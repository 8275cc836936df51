"""The columns that describe nodes, as a matrix for each type."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ...tables.notes import Notes
from ...tables.values import vectors
from ...wording import counted, plural, possessive
from ..features import encoding
from ..features.encoding import Encoding
from .facts import Facts
from .network import FeatureColumn

Key = tuple[str, str]  # a type, and a column or a file


class Block(NamedTuple):
    matrix: sparse.csr_array
    names: list[str]


def given_values(facts: Facts, ids: Mapping[str, pd.Index]) -> Iterator[tuple[Key, pd.DataFrame]]:
    for (kind, column), pieces in facts.features.items():
        if kind in ids:
            given = pd.concat(pieces, ignore_index=True)
            nodes = ids[kind].get_indexer(pd.Index(given["id"]))
            values = given["value"]
            values = values if values.dtype.kind == "f" else values.astype("str").fillna("")
            table = pd.DataFrame({"node": nodes, "value": values})
            yield (kind, column), table[nodes >= 0].reset_index(drop=True)


def fit_column(
    key: Key, given: pd.DataFrame, size: int, notes: Notes, earlier: Encoding | None = None
) -> FeatureColumn:
    """Choose and fit a column's encoding.

    A column that was fitted `earlier` as words, or as categories, is read that way again.
    """
    kind, column = key
    nodes = given["node"].to_numpy()
    values = given["value"]
    filled = ""
    if values.dtype.kind == "f":
        fitted = encoding.fit_numbers(kind, column, nodes, values)
        blank = size - len(np.unique(nodes[values.notna()]))
        if blank:
            filled = f", and {counted(blank, 'blank')} filled with the median"
    elif vectors.length_of(values):
        fitted = Encoding(kind, column, "vectors", scales=[vectors.length_of(values)])
    elif earlier.method == "words" if earlier else encoding.is_text(values, least_words=3):
        fitted = encoding.fit_words(kind, column, nodes, values, size)
    else:
        fitted = encoding.fit_categories(kind, column, values)
    notes.add(
        f"The {possessive(plural(kind))} feature '{column}' was read as {fitted.summary}{filled}."
    )
    return FeatureColumn(fitted, given)


def blocks_of(columns: Sequence[FeatureColumn], ids: Mapping[str, pd.Index]) -> dict[Key, Block]:
    blocks = {}
    for one in columns:
        fitted = one.encoding
        nodes = one.values["node"].to_numpy()
        matrix = fitted.apply(nodes, one.values["value"], len(ids[fitted.owner]))
        blocks[fitted.owner, fitted.column] = Block(matrix, fitted.names)
    return blocks


def by_type(
    blocks: Mapping[Key, Block],
) -> tuple[dict[str, sparse.csr_array], dict[str, list[str]]]:
    """Each type's features, and their names."""
    kinds = dict.fromkeys(kind for (kind, _), block in blocks.items() if block.names)
    own = {kind: [block for key, block in blocks.items() if key[0] == kind] for kind in kinds}
    features = {
        kind: sparse.hstack([block.matrix for block in found], format="csr", dtype=np.float32)
        for kind, found in own.items()
    }
    return features, {
        kind: [name for one in found for name in one.names] for kind, found in own.items()
    }
