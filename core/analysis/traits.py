"""What can be said of things: a class, a value in a column, a word, or a link to one node."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from ..wording import named

FEW_VALUES = 10
EXTREME_SHARE = 0.2
# The names that an encoding or a bag gives its columns.
WORD = re.compile(r"the word '(.*)' in '(.*)'", re.DOTALL)
VALUE = re.compile(r"the (.*?) '(.*?)'(?: \(by (?:('.*')|.*)\))?", re.DOTALL)
RANGE = re.compile(r"under [-\d.e+]+|[-\d.e+]+ (to under [-\d.e+]+|or more)")
NUMBERS = r"the number |number \d|column \d"


@dataclass(frozen=True)
class Trait:
    name: str  # for a region of a map; empty if it would make a poor one
    phrase: str  # what follows "80% of them"


Wording = Callable[[str], Trait]


@dataclass(frozen=True)
class Traits:
    """Which things have which traits. Of the many, only those that are shown are put into words."""

    held: sparse.csr_array  # things x traits, boolean
    values: Sequence[tuple[Wording, str]]

    def trait(self, column: int) -> Trait:
        wording, value = self.values[column]
        return wording(value)

    def shares(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.held[rows].indices, minlength=len(self.values)) / max(len(rows), 1)


def joined(parts: Iterable[Traits], size: int) -> Traits:
    every = [_traits(sparse.csr_array((size, 0)), partial(Trait, ""), []), *parts]
    held = sparse.hstack([part.held for part in every], format="csr")
    return Traits(held, [value for part in every for value in part.values])


def of_values(cells: pd.Series, wording: Wording) -> Traits:
    """A cell may list several values between bars."""
    codes, distinct = pd.factorize(cells)
    listed = pd.Series(distinct).astype("str").str.split("|").explode()
    listed = listed[listed != ""]
    columns, values = pd.factorize(listed)
    of_cells = _marks(listed.index.to_numpy(), columns, (len(distinct), len(values)))
    rows = np.flatnonzero(codes >= 0)
    held = _marks(rows, codes[rows], (len(cells), len(distinct))) @ of_cells
    return _traits(held, wording, values.tolist())


def of_column(cells: pd.Series, column: str) -> Traits:
    """Of numbers with many values, only the lowest and the highest are traits."""
    column = column.replace("_", " ")
    if cells.dtype.kind not in "iuf":
        return of_values(cells, partial(_having, column))
    if cells.nunique() <= FEW_VALUES:
        return of_values(cells.map(_short, na_action="ignore"), partial(_having, column))
    is_year = cells.dropna().isin(range(1500, 2101)).all()

    def low(bound: str) -> Trait:
        name = f"{column} up to {bound}" if is_year else f"low {column}"
        return Trait(name, f"have {named(column)} of at most {bound}")

    def high(bound: str) -> Trait:
        name = f"{column} from {bound}" if is_year else f"high {column}"
        return Trait(name, f"have {named(column)} of at least {bound}")

    return of_extremes(cells, low, high)


def of_extremes(numbers: pd.Series, low: Wording, high: Wording) -> Traits:
    """About a fifth of the things at each end. Each wording gets its bound."""
    ends = numbers.quantile([EXTREME_SHARE, 1 - EXTREME_SHARE], interpolation="nearest").tolist()
    held = np.column_stack([numbers <= ends[0], numbers >= ends[1]]) & (ends[0] < ends[1])
    return Traits(sparse.csr_array(held), [(low, _short(ends[0])), (high, _short(ends[1]))])


def of_features(matrix: sparse.csr_array, names: pd.Series, kinds: Collection[str]) -> Traits:
    """The features that a thing has or lacks. `kinds` are the types of node."""
    is_trait = ~names.str.match(NUMBERS).to_numpy(bool)
    return _traits(matrix[:, is_trait], partial(_feature, kinds), names[is_trait].tolist())


def of_links(links: sparse.csr_array, names: pd.Series, wording: Wording) -> Traits:
    return _traits(links, wording, names.tolist())


def linked_to(kind: str, relation: str, name: str) -> Trait:
    """`relation` is empty where the type says it all."""
    how = f" by {named(relation)}" if relation else ""
    label = "" if name.isdecimal() else f"{kind}: {name}"  # a bare id tells a reader nothing
    return Trait(label, f"are linked to the {kind} {named(name)}{how}")


def _having(column: str, value: str) -> Trait:
    return Trait(f"{column}: {value}", f"have the {column} {named(value)}")


def _feature(kinds: Collection[str], name: str) -> Trait:
    word = WORD.fullmatch(name)
    if word:
        return Trait(named(word[1]), f"have the word {named(word[1])} in their {word[2]}")
    parts = VALUE.fullmatch(name)
    if not parts:
        return Trait("", f"have {name}")
    kind, value, relation = parts.groups("")
    if kind in kinds:
        return linked_to(kind, relation[1:-1], value)
    if RANGE.fullmatch(value):
        return Trait("", f"have {named(kind)} of {value}")
    return _having(kind.replace("_", " "), value)


def _traits(matrix: sparse.csr_array, wording: Wording, values: Sequence[str]) -> Traits:
    return Traits(sparse.csr_array(matrix > 0), [(wording, value) for value in values])


def _marks(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)


def _short(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 1000 else f"{number:.4g}"
