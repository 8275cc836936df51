"""A table of text cells. A blank cell is the empty string; the index is the row in the file."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError, offer
from ..fixes import Fix
from ..recipes.data import ROW, ReadOptions
from ..wording import counted, listed, quoted
from .ids import as_arrow, as_ids
from .notes import Notes

# In 'Voss, A., Lind, C.' the full stop belongs to the name before it.
AFTER_INITIALS = ".,"
# For 'A. Voss, C. Lind and N. Okafor', where a word stands in place of the last mark.
COMMAS_AND = ",and"
SEMICOLONS_AND = ";and"
AND = "(?:and|&|und)"
CUT = "\0"
# The separators of lists in prose: each as a pattern, and what stays of it.
IN_PROSE = {
    ",": (rf",(?:\s*{AND}\s)?", CUT),
    ";": (rf";(?:\s*{AND}\s)?", CUT),
    " and ": (r"\sand\s(?:others$)?", CUT),
    " & ": (r"\s&\s", CUT),
    COMMAS_AND: (rf",(?:\s*{AND}\s)?|\s{AND}\s", CUT),
    SEMICOLONS_AND: (rf";(?:\s*{AND}\s)?|\s{AND}\s", CUT),
    AFTER_INITIALS: (rf"\.(?:,?\s+{AND}\s|,(?:\s*(?:\. ?\. ?\.|…))?)", f".{CUT}"),
}
# For tags written '<python><sql>'.
ANGLES = "><"
NAME_SUFFIX = r"(?:[JS]r\b\.?)"
ET_AL = r"et al\.?$"


@dataclass(frozen=True)
class ForeignKey:
    """Columns that a database declares to refer to the rows of another table."""

    columns: tuple[str, ...]
    table: str  # that table's name, such as shop.sqlite/orders
    key: tuple[str, ...]  # its columns, in the same order


@dataclass(frozen=True)
class Table:
    name: str
    cells: pd.DataFrame
    options: ReadOptions = field(default_factory=ReadOptions)
    has_header: bool = True
    delimiter: str = ""
    ragged: bool = False
    lists: dict[str, str] = field(default_factory=dict)
    # What guessing passes over: lists of objects, whose fields are columns too, and added keys.
    opaque: tuple[str, ...] = ()
    # What the cells have shown so far, such as that a column's days come first. All copies of a
    # table share it, and it settles what a few cells leave open.
    conventions: dict[str, str] = field(default_factory=dict)
    row_ids: pd.Series | None = None  # by row, if not its number
    parts: tuple[tuple[str, int], ...] = ()  # if it has several files: each, and the rows before it
    # By column that was fetched from another table: for a row here, its place there.
    fetched: dict[str, Callable[[int], str]] = field(default_factory=dict)
    # As a database declares them.
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    # What is slow to find out about these very cells. A copy starts without it.
    measured: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def find(self, column: str) -> str:
        """A column's own name, given that name in any case and spacing, or its number."""
        alike = self._called(column)
        if len(alike) != 1:
            raise InputError(
                self.name, f"It has no column '{column}'.", offer(column, self.columns)
            )
        return alike[0]

    def has(self, column: str) -> bool:
        return len(self._called(column)) == 1

    def _called(self, column: str) -> list[str]:
        if column in self.cells.columns:
            return [column]
        wanted = " ".join(column.split()).casefold()
        alike = [name for name in self.columns if name.casefold() == wanted]
        if not alike and column.isdecimal() and 1 <= int(column) <= len(self.columns):
            return [self.columns[int(column) - 1]]
        return alike

    def __getitem__(self, column: str) -> pd.Series:
        return self.cells[self.find(column)]

    def with_cells(self, cells: pd.DataFrame) -> "Table":
        return replace(self, cells=cells)

    def with_row_numbers(self) -> "Table":
        return self.with_cells(self.cells.assign(**{ROW: self.ids_of_rows()}))

    def ids_of_rows(self) -> pd.Index:
        rows = self.cells.index
        return rows.astype("str") if self.row_ids is None else pd.Index(self.row_ids[rows])

    def keep(
        self,
        kept: pd.Series | NDArray[np.bool_],
        reason: str,
        notes: Notes,
        unit: str = "row",
        fixes: Iterable[Fix] | None = None,
    ) -> "Table":
        """Drop the other rows, and say how many and why. Without `fixes` they were no data."""
        dropped = len(kept) - int(kept.sum())
        if not dropped:
            return self
        said = f"{self.name}: dropped {counted(dropped, unit)} {reason}."
        notes.loss(said, dropped / len(kept), fixes)
        return self.with_cells(self.cells[np.asarray(kept)])

    def keywords(self, column: str, notes: Notes) -> pd.Series:
        """A column of a few recurring words, where `DRAMA` and `Drama.` are slips for `Drama`."""
        values = as_ids(self[column])
        usual = dict[str, str]()
        misspellings = {}
        for word in map(str, values.value_counts().index):
            plain = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
            if len(plain) > 2 and usual.setdefault(plain, word) != word:
                misspellings[word] = usual[plain]
        if misspellings:
            first = list(misspellings.items())[:5]
            examples = [f"'{wrong}' as '{right}'" for wrong, right in first]
            if len(misspellings) > len(first):
                examples.append(f"{len(misspellings) - len(first):,} more")
            count = counted(len(misspellings), "slip")
            notes.add(f"{self.name}: {count} in '{column}', read {listed(examples)}.")
        return values.replace(misspellings)

    def place_of(self, row: int) -> str:
        name, before = max(
            (part for part in self.parts if part[1] < row),
            key=lambda part: part[1],
            default=(self.name, 0),
        )
        return f"{name}, row {row - before}"

    def unreadable(self, values: pd.Series, what: str, remedy: str) -> InputError:
        """As `problem`, for a cell that may be someone's way to write 'no value'."""
        text = str(values.iloc[0])
        fix = Fix.of(f"Read {quoted([text])} as no value", "missing", value=text, how="add")
        return self.problem(values, what, remedy).offering(fix)

    def problem(self, values: pd.Series, what: str, remedy: str) -> InputError:
        """An error about the first of some cells of one column."""
        place_of = self.fetched.get(str(values.name), self.place_of)
        where = f"{place_of(values.index[0])}, column '{values.name}'"
        return InputError(where, f"'{str(values.iloc[0])[:80]}' {what}", remedy)


def split_cells(values: pd.Series, separator: str) -> tuple[NDArray[np.int64], pd.Series]:
    """Every piece of every cell, blank ones too, with the position of the cell it came from."""
    lists = _as_lists(as_arrow(values), separator).combine_chunks()
    parents = pc.list_parent_indices(lists).to_numpy().astype(np.int64)
    pieces = pd.Series(pc.utf8_trim_whitespace(lists.flatten()), dtype="str", name=values.name)
    pieces.index = values.index[parents]
    if values.str.startswith("[").any():  # a list as Python or JSON writes it
        bracketed = (values.str.startswith("[") & values.str.endswith("]")).to_numpy()[parents]
        pieces = pieces.mask(bracketed, pieces.str.strip("[]'\" "))
    return parents, pieces


def _as_lists(cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    if separator == ANGLES:
        cells = pc.replace_substring_regex(cells, "^<(.*)>$", r"\1")
    if separator not in IN_PROSE:
        return pc.split_pattern(cells, separator)
    is_plain = separator in (",", ";")
    words = rf"{separator}\s*(?:{AND}\s|{NAME_SUFFIX}|{ET_AL})"
    if is_plain and not pc.any(pc.match_substring_regex(cells, words)).as_py():
        return pc.split_pattern(cells, separator)
    cut = pc.replace_substring_regex(cells, *IN_PROSE[separator])
    if "," in separator:  # 'Jr.' ends the name before it
        cut = pc.replace_substring_regex(cut, rf"{CUT}\s*({NAME_SUFFIX})\s*({CUT}|$)", r", \1\2")
    # In a plain list, a value such as 'Voss et al.' may name a paper.
    before = rf"{CUT}\s*" if is_plain else rf"[\s,{CUT}]+"
    return pc.split_pattern(pc.replace_substring_regex(cut, before + ET_AL, ""), CUT)


def has_several(values: pd.Series, separator: str) -> pd.Series:
    """Whether each cell holds the separator."""
    if separator in IN_PROSE:
        return values.str.contains(IN_PROSE[separator][0])
    return values.str.contains(separator, regex=False)
