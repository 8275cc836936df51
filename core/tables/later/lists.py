"""A later file's lists, which another program may have written with another separator."""

from collections.abc import Mapping

import pandas as pd

from ..effects import MARK_NAMES
from ..guessing.lists import COMMON_MARKS, PLAIN_MARKS, list_separator
from ..ids import is_among
from ..notes import Notes
from ..table import COMMAS_AND, Table, has_several, split_cells

SAMPLE_CELLS = 5000


def separators_in(
    table: Table, stored: Mapping[str, str], known: Mapping[str, pd.Series], notes: Notes
) -> dict[str, str]:
    """The `stored` separators, but for columns whose `known` values show up under another."""
    separators = {table.find(column): mark for column, mark in stored.items() if table.has(column)}
    for name, values in known.items():
        if not table.has(name):
            continue
        column = table.find(name)
        own = separators.get(column)
        cells = table[column][table[column] != ""].drop_duplicates().head(SAMPLE_CELLS)
        found = table.lists.get(column) or _other_separator(cells, own, values.str.casefold())
        if found is None or found == own:
            continue
        if own and has_several(cells, own).any() and column not in table.lists:
            notes.warn(
                f"{table.name}: '{column}' was cut at {_called(own)}, as before, but some of its "
                f"lists seem to be separated by {_called(found)}. Each of those counts as one "
                "value. Write all lists alike."
            )
            continue
        separators[column] = found
        before = f"were cut at {_called(own)}" if own else "held one value a cell"
        notes.add(
            f"{table.name}: '{column}' was cut at {_called(found)}. The earlier files {before}."
        )
    return separators


def _other_separator(cells: pd.Series, own: str | None, known: pd.Series) -> str | None:
    values = split_cells(cells, own)[1] if own else cells
    unknown = values[~is_among(values.str.casefold(), known)]
    shares = {}
    for mark in (*PLAIN_MARKS, *COMMON_MARKS, " and ", " & ", COMMAS_AND):
        owners, pieces = split_cells(unknown, mark)
        pieces = pieces[pd.Series(owners).duplicated(keep=False).to_numpy()]
        if len(pieces):
            is_known = is_among(pieces.str.casefold(), known)
            # 'Paris, Texas' is no list, though 'Paris' is known.
            if is_known.mean() > 0.5 or (mark in PLAIN_MARKS and is_known.any()):
                shares[mark] = is_known.sum()
    if shares:
        return max(shares, key=shares.__getitem__)
    # All values may be new. Then the cells' form decides, unless known values have that form.
    guessed = list_separator(unknown) if own and len(unknown) else None
    if guessed and not has_several(known, guessed).any():
        return guessed
    return None


def _called(mark: str) -> str:
    return MARK_NAMES.get(mark, f"'{mark}'")
