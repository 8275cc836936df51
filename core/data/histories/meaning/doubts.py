"""The questions about what the events mean, each asked until the recipe answers it."""

from ....recipes.data import SequenceData
from ....tables.notes import Notes
from ....tables.table import Table
from ..histories import Histories
from ..log import Log
from .asking import some_histories
from .choices import ask_about_choices
from .duplicates import ask_about_duplicates
from .purchases import ask_about_fees, ask_about_returns, ask_about_totals


def ask_about_meaning(
    table: Table, log: Log, histories: Histories, data: SequenceData, notes: Notes
) -> None:
    """`log` has all the table's rows."""
    assert log.rows is not None
    events = some_histories(log.events)[["user", "item"]]
    sample = table.with_cells(table.cells.take(log.rows[events.index]))
    events = events.reset_index(drop=True)
    # A view and a purchase in the same minute are no doubled row, so the kinds come first.
    if not ask_about_choices(sample, events, data, notes):
        ask_about_duplicates(log, data, table.name, notes)
    ask_about_returns(table, sample, events, data, notes)
    ask_about_fees(histories, table, data, notes)
    ask_about_totals(log, data, table.name, notes)
