"""Warnings about one id that many different things share."""

import re
from collections.abc import Iterable

import pandas as pd

from ...fixes import Edit, Fix
from ...wording import quoted
from ..ids import FILLERS, as_ids
from ..notes import Notes
from ..rules import as_expected

SAMPLE_ROWS = 100_000
GUEST = r"(?i)0+|-1|guest.*|gast|\[?anon.*|\(not set\)|undefined|walk.?in.*"


def check_ids(values: pd.Series, table: str, notes: Notes) -> None:
    head = values.head(SAMPLE_ROWS)
    where = f"{table}, column '{values.name}'"
    rounded = head[head.str.fullmatch(r"\d[.,]\d{1,5}E\+\d\d")]
    if rounded.size:
        notes.warn(
            f"{where}: a spreadsheet has rounded ids to the likes of '{rounded.iloc[0]}', so "
            "different ones count as one. Export them again as text."
        )
    fillers = head[head.isin(FILLERS)]
    if len(fillers) >= max(5, len(head) / 10):
        filler = str(fillers.mode().iloc[0])
        notes.warn(
            f"{where}: '{filler}' is in {(head == filler).mean():.0%} of the rows, and counts as "
            "one id, though it may mean no value.",
            Fix.of(f"Read '{filler}' as no value", "missing", value=filler, how="add"),
        )


def stand_in(values: pd.Series, by_size_alone: bool) -> tuple[str, float] | None:
    """An id that seems to stand for everyone who is unknown, and its share of the rows."""
    head = values.head(SAMPLE_ROWS)
    counts = as_ids(head[head != ""]).value_counts()
    if len(counts) < 3 or counts.index[0] in FILLERS:
        return None
    name = str(counts.index[0])
    most = counts.iloc[0]
    share = counts.iloc[0] / counts.sum()
    is_guest = re.fullmatch(GUEST, name) and most >= max(5, 3 * counts.iloc[1]) and share > 0.05
    is_giant = by_size_alone and len(counts) >= 10 and most >= 10 * counts.iloc[1] and share > 0.2
    return (name, share) if is_guest or is_giant else None


def check_guests(users: pd.Series, table: str, others: Iterable[Fix], notes: Notes) -> None:
    found = stand_in(users, by_size_alone=True)
    if found:
        name, share = found
        rule = Edit(("where",), [users.name, "!=", name], "add")
        notes.warn(
            f"{table}, column '{users.name}': {quoted([name])} is in {share:.0%} of the rows, and "
            "counts as one user, though it may stand for all guests.",
            *others,
            Fix(
                f"Leave out the rows of {quoted([name])}",
                (rule, *as_expected(str(users.name)).edits),
            ),
        )
