"""What a recipe does to any table: `missing`, `derive`, `separators` and `where`."""

import operator
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..fixes import Fix
from ..recipes.data import Derivation, ReadOptions, Rule, TableOptions
from ..wording import counted, quoted
from . import limits
from .exports.citations import cited_papers
from .exports.recognition import matching
from .formats.records import LIST_SEPARATOR, as_text
from .ids import as_ids, is_among
from .notes import Notes
from .table import Table, split_cells
from .values.numbers import holds_numbers, numbers_or_nan, parse_numbers
from .values.times import holds_dates, is_missing_time, parse_times, with_dates_written_out

# Never anyone's id, unlike NA (Namibia) or null (a word).
LIKELY_MISSING = ["\\N", "#N/A", "#NULL!", "#VALUE!", "#REF!", "#DIV/0!", "<NA>", "N/A", "n/a"]
LIKELY_MISSING += ["0000-00-00", "0000-00-00 00:00:00"]
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class NoRowMeets(InputError):
    """For a later file that is no error, only news of nothing."""

    @property
    def as_warning(self) -> str:
        return f"{self.where} brings nothing, as it is read with the run's rules. {self.what}"


def with_new_columns(table: Table, options: TableOptions, notes: Notes) -> Table:
    """Blank out what means no value, then derive columns."""
    return with_derived(without_missing(table, options.missing, notes), options.derive, notes)


def with_derived(table: Table, derive: dict[str, Derivation], notes: Notes) -> Table:
    for name, derivation in derive.items():
        table = table.with_cells(table.cells.assign(**{name: _derived(table, derivation, notes)}))
    return table


def explode(table: Table, separators: dict[str, str]) -> Table:
    """One row for each value of a list. Columns that explode together pair up by position."""
    if not separators:
        return table
    split = {table.find(c): _listed(table, c, separator) for c, separator in separators.items()}
    lengths = [np.bincount(parents, minlength=len(table.cells)) for parents, _ in split.values()]
    longest = np.max(lengths, axis=0)
    limits.check(table.name, int(longest.sum()), limits.ROWS, "values in lists")
    rows = np.repeat(np.arange(len(longest)), longest)
    place = np.arange(len(rows)) - (np.cumsum(longest) - longest)[rows]
    cells = table.cells.drop(columns=list(split)).take(rows)
    for (column, (_, pieces)), length in zip(split.items(), lengths, strict=True):
        wanted = np.where(place < length[rows], (np.cumsum(length) - length)[rows] + place, -1)
        cells[column] = pieces.array.take(wanted, allow_fill=True, fill_value="")
    return table.with_cells(cells[table.columns])


def filtered(
    table: Table,
    rules: Iterable[Rule],
    notes: Notes,
    unit: str = "row",
    expected: Collection[str] | None = (),
) -> Table:
    """The rows that meet all the rules.

    `expected` names the columns by which losing many rows is no cause for a warning. It is None if
    the other rows are read elsewhere.
    """
    for rule in rules:
        reason = f"not meeting {describe(rule)}"
        fixes = unless_expected(rule[0], expected, [without(rule)])
        kept = meets(table, rule, notes)
        if not kept.any():
            what = f"No row meets {describe(rule)}."
            raise NoRowMeets(table.name, what, "Loosen that rule.").offering(without(rule))
        table = table.keep(kept, reason, notes, unit, fixes)
    return table


def as_expected(column: str) -> Fix:
    return Fix.of("That is intended", "expect_dropped", value=column, how="add")


def unless_expected(
    column: str, expected: Collection[str] | None, fixes: Iterable[Fix] = ()
) -> Iterable[Fix] | None:
    """The fixes to offer when a column drops many rows; None if that loss is expected."""
    if expected is None or column.casefold() in map(str.casefold, expected):
        return None
    return chain(fixes, [as_expected(column)])


def without(rule: Rule) -> Fix:
    return Fix.of("Remove the rule", "where", value=list(rule), how="remove")


def describe(rule: Rule) -> str:
    column, comparison, value = rule
    return f"the rule {column} {comparison} {quoted(map(as_text, _each(value)), 'or')}"


def meets(table: Table, rule: Rule, notes: Notes) -> NDArray[np.bool_]:
    column, comparison, value = rule
    if comparison in ORDERINGS:
        return _ordered(table, rule, notes)
    wanted = pd.Series([as_text(one) for one in _each(value)], dtype="str")
    if comparison.endswith("starts"):
        found = table[column].str.startswith(tuple(wanted)).to_numpy()
    elif isinstance(value, bool):
        found = (table[column].str.lower() == wanted[0]).to_numpy()
    else:
        found = as_ids(table[column]).isin(as_ids(wanted)).to_numpy()
        found = found | _equal_in_value(table, column, _each(value), notes)
    return ~found if comparison.startswith(("not", "!")) else found


def range_names(cuts: Iterable[float]) -> list[str]:
    bounds = [as_text(float(cut)) for cut in cuts]
    between = [f"{low} to under {high}" for low, high in pairwise(bounds)]
    return [f"under {bounds[0]}", *between, f"{bounds[-1]} or more"]


def _listed(table: Table, column: str, separator: str) -> tuple[NDArray[np.int64], pd.Series]:
    """A full stop that closes every list, as in 'Voss A, Lind C.', is no part of its last value."""
    cells, pieces = split_cells(table[column], separator)
    is_last = np.diff(cells, append=-1) != 0
    convention = f"end of {table.find(column)}"
    has_stop = pieces.str.endswith(".").to_numpy()
    is_filled = (pieces != "").to_numpy()
    # The full stop of 'et al.' has gone with those words.
    is_cut_short = table[column].str.endswith("et al.").to_numpy()[cells]
    inner = has_stop[~is_last & is_filled]
    last = has_stop[is_last & is_filled & ~is_cut_short]
    if inner.size and last.size and inner.mean() < 0.1 and last.mean() > 0.9:
        table.conventions[convention] = "."
    if convention in table.conventions:
        pieces = pieces.mask(is_last, pieces.str.removesuffix("."))
    return cells, pieces


def _each(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _as_cell(table: Table, column: str, value: object) -> Table:
    """A rule's value as one more cell of a column that has been read, so that it reads alike."""
    cells = pd.DataFrame({table.find(column): [as_text(value)]}, [1], dtype="str")
    return replace(
        table, name="where", cells=cells, conventions=dict(table.conventions), fetched={}
    )


def _number(table: Table, column: str, value: object) -> float:
    """A rule's value as a number, read as the column's cells are; NaN if it is no number."""
    if isinstance(value, int | float):
        return float(value)
    cell = _as_cell(table, column, value)
    if re.fullmatch(r"-?\d+\.\d\d?", str(value)):  # no thousands, whatever the column's mark
        cell = replace(cell, options=ReadOptions(decimal="."))
    return float(numbers_or_nan(cell, column, Notes())[0])


def _is_written_date(value: object) -> bool:
    text = as_text(value)
    return not re.fullmatch(r"\d+(\.\d+)?", text) and holds_dates(pd.Series([text], dtype="str"))


def _equal_in_value(table: Table, column: str, values: list[object], notes: Notes) -> np.ndarray:
    """Cells that write one of the values in another way. An id such as `007` is not 7."""
    cells = table[column]
    found = np.zeros(len(table.cells), bool)
    dates = [value for value in values if _is_written_date(value)]
    if dates and holds_dates(cells):
        for value in dates:
            found |= _compared_as_dates(table, column, operator.eq, value, notes)
    # As text, '1.10' may be a version or a section.
    others = [v for v in values if v not in dates and not (isinstance(v, str) and "." in v)]
    has_fraction = any(isinstance(value, float) for value in others)
    is_plain = cells.str.fullmatch(r"-?\d*").to_numpy()
    if has_fraction or (others and not is_plain.all() and holds_numbers(table, column)):
        numbers = numbers_or_nan(table, column, notes)
        for value in others:
            is_whole_id = is_plain & bool(re.fullmatch(r"-?\d+", str(value)))
            found |= (numbers == _number(table, column, value)) & ~is_whole_id
    return found


def _ordered(table: Table, rule: Rule, notes: Notes) -> NDArray[np.bool_]:
    column, comparison, value = rule
    compare = ORDERINGS[comparison]
    if _is_written_date(value):
        return _compared_as_dates(table, column, compare, value, notes)
    if not holds_numbers(_as_cell(table, column, value), column):
        remedy = "Compare with a number, or with a date such as 2024-03-31."
        raise InputError(table.name, f"It is not clear what {describe(rule)} means.", remedy)
    numbers = parse_numbers(table, column, notes)
    bound = _number(table, column, value)
    if np.isnan(bound):
        raise InputError(table.name, f"In {describe(rule)}, that is no number.", "Correct it.")
    return np.asarray(compare(numbers, bound))


def _compared_as_dates(
    table: Table, column: str, compare: Callable[..., Any], value: object, notes: Notes
) -> NDArray[np.bool_]:
    kept = ~is_missing_time(table[column])
    if kept.any():
        dated = with_dates_written_out(table.with_cells(table.cells[kept]), column, notes)
        seconds = parse_times(dated, column, notes).seconds
        if seconds is None:
            raise InputError(table.name, f"'{column}' holds no dates.", "Compare with a number.")
        if ":" not in as_text(value):  # a bound without a time of day means that whole day
            seconds = seconds // 86_400 * 86_400
        bound = parse_times(_as_cell(table, column, value), column, Notes()).seconds
        kept[kept] = compare(seconds, np.asarray(bound))
    return kept


def without_missing(table: Table, missing: list[str] | None, notes: Notes) -> Table:
    texts = pd.Index(LIKELY_MISSING + (missing or []) if missing != [] else [])
    cells = table.cells.copy(deep=False)
    for column, values in table.cells.items():
        found = is_among(values, texts)
        if found.any():
            cells[column] = values.mask(found, "")
            notes.add(
                f"{table.name}: {quoted(values[found].unique())} was taken to mean no value in "
                f"{counted(int(found.sum()), 'cell')} of '{column}'."
            )
    return table.with_cells(cells)


def _following(table: Table, derivation: Derivation) -> pd.Series:
    """From cells such as `name:Mug|sku:7` in numbered columns, a list such as `Mug|Cap`."""
    start, end = (re.escape(mark or "") for mark in (derivation.after, derivation.split))
    names = matching(table, [derivation.source]) or [table.find(derivation.source)]
    found = [table[name].str.extract(f"{start}(.*?)(?:{end or '$'}|$)")[0] for name in names]
    rows = zip(*(one.fillna("") for one in found), strict=True)
    lists = [LIST_SEPARATOR.join(filter(None, row)) for row in rows]
    return pd.Series(lists, table.cells.index, dtype="str")


def _derived(table: Table, derivation: Derivation, notes: Notes) -> pd.Series:
    if derivation.cites:
        return cited_papers(table, derivation.source, derivation.cites)
    if derivation.partner:
        own, partner = (as_ids(table[column]) for column in derivation.sources)
        return (partner + "/" + own).where((own != "") & (partner != ""), "")
    if derivation.after:
        return _following(table, derivation)
    if derivation.split is not None:
        pieces = table[derivation.source].str.split(derivation.split, regex=False)
        # Parts count from 1, or from the end if negative.
        index = derivation.part - 1 if derivation.part > 0 else derivation.part
        part = pieces.astype(object).str.get(index)
        return part.fillna("").astype("str").str.strip()
    cuts = sorted(set(derivation.cuts or []))
    ranges = np.array([*range_names(cuts), ""])
    numbers = parse_numbers(table, derivation.source, notes)
    places = np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers, side="right"))
    return pd.Series(ranges[places], table.cells.index, dtype="str")
