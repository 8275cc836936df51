"""Ids that a spreadsheet took for numbers, and so saved as 150 where they were 00150."""

import pandas as pd

from ...wording import counted
from ..ids import as_ids, is_among
from ..notes import Notes

GROUPED = r"\d{1,3}([,.' ]\d{3})+"


def spelled_as_known(ids: pd.Series, known: pd.Series, where: str, notes: Notes) -> pd.Series:
    """The ids, with the leading zeros that the known ids have, or lack."""
    ids = _without_grouping(ids, known, where, notes)
    distinct = as_ids(ids.drop_duplicates())
    unknown = distinct[distinct.str.isdecimal() & ~is_among(distinct, known)]
    if unknown.empty:
        return ids
    numbers = known[known.str.isdecimal()].drop_duplicates()
    has_one_width = has_zeros(numbers) and numbers.str.len().nunique() == 1
    if not has_one_width and has_zeros(numbers) == has_zeros(distinct):
        return ids  # both have their zeros, so 07 and 007 are two ids
    by_number = numbers.set_axis(without_zeros(numbers))
    spellings = without_zeros(unknown).map(by_number[~by_number.index.duplicated()]).astype("str")
    if has_one_width:
        spellings = spellings.fillna(unknown.str.zfill(len(numbers.iloc[0])))
    else:
        spellings = spellings.mask(is_among(spellings.fillna(""), distinct))
    spellings = spellings.set_axis(unknown).dropna()
    spellings = spellings[spellings != spellings.index]
    if spellings.empty:
        return ids
    example = f"'{spellings.index[0]}' as '{spellings.iloc[0]}'"
    if by_number.index.has_duplicates:
        notes.warn(
            f"{where}: its ids may have lost their leading zeros. Some known ids differ only in "
            f"those, so it is not safe to read {example}. Export the column as text."
        )
        return ids
    notes.add(
        f"{where}: {counted(len(spellings), 'id')} differed from the earlier ones in the leading "
        f"zeros, which spreadsheets drop, and so the spelling was changed: {example}."
    )
    return as_ids(ids).map(spellings).fillna(ids).astype("str")


def _without_grouping(ids: pd.Series, known: pd.Series, where: str, notes: Notes) -> pd.Series:
    """A spreadsheet's number format writes 1003 as 1,003. One known id shows that it has."""
    distinct = ids.drop_duplicates()
    grouped = distinct[distinct.str.fullmatch(GROUPED)]
    bare = grouped.str.replace(r"\D", "", regex=True).set_axis(grouped)
    if grouped.empty or is_among(grouped, known).any() or not is_among(bare, known).any():
        return ids
    notes.add(f"{where}: ids such as '{bare.index[0]}' were read without the mark for thousands.")
    return ids.map(bare).fillna(ids).astype("str")


def has_zeros(ids: pd.Series) -> bool:
    starting = ids[ids.str.startswith("0")]
    return bool(starting.str.fullmatch(r"0\d+").any())


def without_zeros(ids: pd.Series) -> pd.Series:
    return ids.str.replace(r"^0+(\d+)$", r"\1", regex=True)
