"""A key for each paper of a table that was exported without its ids, or with only some."""

from dataclasses import replace

import pandas as pd

from ..table import Table
from .recognition import Export, matching, recognise

RECORD = "record"
IDENTIFYING = ("title", "authors", "venue", "year", "details")


def with_paper_keys(table: Table) -> Table:
    """Add the column `record`, with a key for each paper that stays the same in later exports.

    A table with all its ids gets the column too, as it may continue one that lacked some.
    """
    exports = (found.export for found in recognise(table, holds="papers"))
    export = next(exports, None)
    if export is None or "details" not in export.columns or table.has(RECORD):
        return table
    keys = _by_content(table, export)
    for doi in matching(table, export.columns["doi"])[:1]:
        keys = keys.mask(table[doi].str.startswith("10."), table[doi].str.lower())
    # Two rows of one export are two papers, however alike.
    turn = keys.groupby(keys).cumcount()
    keys = keys.mask(turn > 0, keys + "-" + (turn + 1).astype("str"))
    for given in matching(table, export.columns["id"])[:1]:
        keys = keys.mask(table[given] != "", table[given])
    cells = table.cells.assign(**{RECORD: keys})
    return replace(table, cells=cells, opaque=(*table.opaque, RECORD))


def _by_content(table: Table, export: Export) -> pd.Series:
    patterns = [pattern for role in IDENTIFYING for pattern in export.columns[role]]
    digests = pd.util.hash_pandas_object(table.cells[matching(table, patterns)], index=False)
    return digests.map("{:016x}".format).astype("str")
