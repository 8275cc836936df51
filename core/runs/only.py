"""Which of a run's items or nodes a list names, for `predict --only`."""

import pandas as pd

from ..errors import InputError
from ..recipes.data import ReadOptions
from ..recipes.recipe import Origin
from ..tables.ids import as_ids, is_among
from ..tables.notes import Notes
from ..tables.read import read_table
from ..tables.vocabulary import ID, ITEM, MEASURE, says, says_only
from ..wording import counted, quoted


def ids_in_file(origin: Origin, name: str, choices: pd.DataFrame, notes: Notes) -> frozenset[str]:
    """Those of the column that has most of the choices' ids, or else of their names."""
    # A header is no id, and so does no harm; an id that was taken for a header would be lost.
    table = read_table(origin, name, ReadOptions(header=False), Notes())
    columns = [table[column] for column in table.columns]
    if table.ragged:
        columns = [columns[0].str.split("\t").explode().astype("str")]
    return _known(columns, choices, name, notes, may_have_header=True)


def _known(
    columns: list[pd.Series],
    choices: pd.DataFrame,
    where: str,
    notes: Notes,
    may_have_header: bool = False,
) -> frozenset[str]:
    def fit(pair: tuple[pd.Series, str]) -> tuple[bool, bool, bool, int]:
        """Small numbers, such as quantities, match ids by chance; headers and texts do not."""
        cells, key = pair
        if not len(found := choices[key][is_among(choices[key], cells)]):
            return False, False, False, 0
        are_texts = len(found) > len(cells) / 4 and not found.str.isdecimal().all()
        header = cells.iloc[0]
        return says_only(header, ITEM | ID), are_texts, not says(header, MEASURE), len(found)

    distinct = [as_ids(cells[cells != ""]).drop_duplicates() for cells in columns]
    cells, key = max(((cells, key) for key in ("id", "name") for cells in distinct), key=fit)
    ids = choices["id"][is_among(choices[key], cells)]
    if ids.empty:
        what = f"It holds no id that the run knows, such as {quoted(choices['id'].head(3), 'or')}."
        raise InputError(where, what, "Give a list of ids or of whole names.")
    unknown = cells.iloc[int(may_have_header) :][lambda rest: ~is_among(rest, choices[key])]
    rest = f" The run knows none of its other {len(unknown):,}, such as {quoted(unknown.head(3))}."
    column = f", by its column that starts with '{cells.iloc[0]}'" * (len(columns) > 1)
    said = f"{where} limits the answers to {counted(len(ids), 'id')}{column}."
    notes.add(said + rest * bool(len(unknown)))
    return frozenset(ids)
