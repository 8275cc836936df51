"""Which of a run's items or nodes a list names, for `predict --only`.

A table's codes say what it lists. Names count only where it has no codes, since a new product
often has an old one's description.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from ..errors import InputError
from ..recipes.data import ReadOptions
from ..recipes.recipe import Origin
from ..tables.ids import as_ids, is_among
from ..tables.notes import Notes
from ..tables.read import read_table
from ..tables.vocabulary import ID, ITEM, MEASURE, OUTCOME, says, says_id, says_only
from ..wording import counted, quoted

CODE_WORDS = ID | {"sku", "asin", "isbn", "iid"}
# A shorter number may as well be a quantity or a year.
FEWEST_DIGITS_OF_A_CODE = 5
LEAST_DISTINCT_SHARE = 0.9


@dataclass(frozen=True)
class Column:
    """A column of the list, matched to the run's ids or to its names, whichever it has more of."""

    cells: pd.Series  # the filled ones, by row; the first may be a header
    key: str  # "id" or "name"
    found: pd.DataFrame  # the choices that it names

    @property
    def header(self) -> str:
        return str(self.cells.iloc[0])

    @property
    def values(self) -> pd.Series:
        """Without the first cell, if that can be a header."""
        is_known = (self.found[self.key] == self.header).any()
        has_digit = any(letter.isdigit() for letter in self.header)
        return self.cells if is_known or has_digit else self.cells.iloc[1:]

    @property
    def called(self) -> str:
        if len(self.values) < len(self.cells):
            return f"column '{self.header}'"
        return f"column that starts with '{self.header}'"

    @property
    def is_measure(self) -> bool:
        """`stock` is a quantity, and `stock code` is none."""
        return says(self.header, MEASURE | OUTCOME) and not says(self.header, CODE_WORDS)

    @property
    def is_row_number(self) -> bool:
        numbers = [str(row + 1) for row in range(len(self.values))]
        return not says(self.header, ITEM) and self.values.tolist() == numbers

    @property
    def is_headed_as_items(self) -> bool:
        is_about_items = says_only(self.header, ITEM | ID)
        return is_about_items and not self.is_measure and not self.is_row_number

    @property
    def matches_texts(self) -> bool:
        """Whether it matches many items, and not by numbers alone, which could match by chance."""
        are_many = len(self.found) > self.cells.nunique() / 4
        return are_many and not self.found[self.key].str.isdecimal().all()

    def fit(self) -> tuple[bool, bool, bool, int, bool]:
        return (
            self.is_headed_as_items,
            self.matches_texts,
            not self.is_measure,
            len(self.found),
            self.key == "id",
        )


def ids_in_file(origin: Origin, name: str, choices: pd.DataFrame, notes: Notes) -> frozenset[str]:
    """The ids of the `choices` that any table lists."""
    # A header is no id, and so does no harm; an id that was taken for a header would be lost.
    table = read_table(origin, name, ReadOptions(header=False), Notes())
    all_cells = [table[column] for column in table.columns]
    if table.ragged:
        all_cells = [all_cells[0].str.split("\t").explode().astype("str")]
    columns = [_matched(cells, choices) for cells in all_cells if (cells != "").any()]
    chosen = _listing_column(columns, choices, name)
    which = f", by its {chosen.called}" if len(columns) > 1 else ""
    _note(chosen, chosen.values, name, which, notes)
    return frozenset(chosen.found["id"])


def ids_in_list(wanted: Iterable[object], choices: pd.DataFrame, notes: Notes) -> frozenset[str]:
    """The ids of the `choices` that are `wanted`, by id or by name."""
    where = "The list"
    column = _matched(pd.Series([str(one) for one in wanted], dtype="str"), choices)
    if column.found.empty:
        raise _nothing_known(where, choices)
    _note(column, column.cells, where, "", notes)
    return frozenset(column.found["id"])


def _matched(cells: pd.Series, choices: pd.DataFrame) -> Column:
    cells = as_ids(cells[cells != ""])
    by_id = choices[is_among(choices["id"], cells)]
    by_name = choices[is_among(choices["name"], cells)]
    if by_name["name"].nunique() > len(by_id):
        return Column(cells, "name", by_name)
    return Column(cells, "id", by_id)


def _listing_column(columns: list[Column], choices: pd.DataFrame, where: str) -> Column:
    matching = [column for column in columns if not column.found.empty]
    if not matching:
        raise _nothing_known(where, choices)
    codes = [column for column in columns if _holds_codes(column, choices)]
    if not codes:
        return max(matching, key=Column.fit)

    of_ids = [column for column in matching if column.key == "id"]
    trusted = [column for column in codes if not column.found.empty]
    trusted += [column for column in of_ids if column.is_headed_as_items or column.matches_texts]
    if not trusted:
        raise _unknown_codes(where, max(codes, key=Column.fit), choices)
    chosen = max(trusted, key=Column.fit)
    for column in matching:
        if column.key == "name" and column.matches_texts:
            _check_agreement(chosen, column, where)
    return chosen


def _holds_codes(column: Column, choices: pd.DataFrame) -> bool:
    """By its header, or else by cells that tell the rows apart and look like the run's ids."""
    values = column.values
    if column.key == "name" or values.empty or column.is_measure or column.is_row_number:
        return False
    if column.is_headed_as_items and says(column.header, CODE_WORDS):
        return True
    if values.nunique() < LEAST_DISTINCT_SHARE * len(values):
        return False
    if says_id(column.header):
        return True
    is_short_number = values.str.isdecimal() & (values.str.len() < FEWEST_DIGITS_OF_A_CODE)
    is_code = values.str.contains(r"\d") & ~is_short_number
    is_like_an_id = is_among(_shapes(values), _shapes(choices["id"]))
    return bool((is_code & is_like_an_id).mean() > 0.5)


def _shapes(codes: pd.Series) -> pd.Series:
    """`85123A` has the shape `99999A`."""
    return codes.str.replace(r"\d", "9", regex=True).str.replace("[A-Za-z]", "A", regex=True)


def _check_agreement(ids: Column, names: Column, where: str) -> None:
    """Another catalogue's numbers are ids of this run too, but of other things."""
    rows = pd.DataFrame({"id": ids.cells, "given": names.cells}).dropna()
    rows = rows[is_among(rows["given"], names.found["name"])]
    rows = rows.merge(ids.found[["id", "name"]], on="id")
    differing = rows[rows["given"] != rows["name"]]
    if len(differing) <= len(rows) / 2:
        return
    first = differing.iloc[0]
    what = (
        f"Its ids and its names mean different things: {quoted([first['id']])} is called "
        f"{quoted([first['given']])} there, and {quoted([first['name']])} in the run."
    )
    raise InputError(where, what, "Keep only the column that is meant.")


def _nothing_known(where: str, choices: pd.DataFrame) -> InputError:
    what = f"It holds no id that the run knows, such as {quoted(choices['id'].head(3), 'or')}."
    return InputError(where, what, "Give a list of ids or of whole names.")


def _unknown_codes(where: str, codes: Column, choices: pd.DataFrame) -> InputError:
    what = (
        f"The run knows none of the codes in its {codes.called}, such "
        f"as {quoted(codes.values.head(3))}. The run's ids are like "
        f"{quoted(choices['id'].head(3), 'or')}."
    )
    remedy = "Give the run's ids. To match by another column instead, remove that column of codes."
    return InputError(where, what, remedy)


def _note(column: Column, wanted: pd.Series, where: str, which: str, notes: Notes) -> None:
    known = column.found[column.key]
    said = f"{where} limits the answers to {counted(len(known), 'id')}{which}."
    unknown = wanted[~is_among(wanted, known)].drop_duplicates()
    if len(unknown):
        examples = quoted(unknown.head(3))
        said += f" The run knows none of its other {len(unknown):,}, such as {examples}."
    notes.add(said)
    shared = known[known.duplicated()].drop_duplicates()
    if len(shared):
        notes.warn(
            f"{where} has {counted(len(shared), 'name')} that several ids share, such as "
            f"{quoted(shared.head(3))}. All of those ids are kept; give ids to choose among them."
        )
