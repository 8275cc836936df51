"""Whether a column's cells are lists, and what parts their values."""

import numpy as np
import pandas as pd

from ..ids import as_arrow
from ..table import AFTER_INITIALS, split_cells

# These marks are rare within a value; the others are not.
PLAIN_MARKS = ["|", "\uff5c", ";", "\uff1b", "->", "→"]
COMMON_MARKS = ["\n", "、", "\uff0c", AFTER_INITIALS, ",", ">"]
FEW_CELLS = 10


def list_separator(values: pd.Series) -> str | None:
    text = "\0".join(as_arrow(values).unique().to_pylist())
    are_numbers = " " in text and values.str.fullmatch(r"\d+( \d+)*").all()
    if are_numbers and values.str.count(" ").mean() > 1.5:
        return " "
    marks = (mark for mark in (*PLAIN_MARKS, *COMMON_MARKS) if mark in text)
    return next((mark for mark in marks if _parts_values(values, mark)), None)


def _parts_values(values: pd.Series, mark: str) -> bool:
    marked = values[values.str.contains(mark, regex=False)]
    cells, pieces = split_cells(values.drop_duplicates(), mark)
    is_sign = mark == ">" and marked.str.contains(r"^>|>$|>=|<").mean() > 0.5
    if is_sign or pieces.str.count(" ").mean() > 4:
        return False
    if mark == AFTER_INITIALS and (
        values.str.contains(r"[^.],[^,]*[^.],").mean() > 0.2
        or len(marked) < values.str.contains(",.*,").sum() / 2
        or values.str.endswith(".").mean() < 0.5
    ):
        return False  # plain commas do the parting, and some value ends in 'Jr.'
    if _stand_on_their_own(cells, pieces.str.rstrip(".")):
        return True
    share, lengths = len(marked) / len(values), marked.str.count(mark.replace("|", r"\|"))
    if mark in PLAIN_MARKS:
        # '2010 Mar;20(2):1-9' always has two pieces; a list's length varies.
        is_pattern = len(marked) >= FEW_CELLS and share > 0.5 and (lengths == 1).mean() > 0.95
        return share >= 0.05 and not (is_pattern and pieces.nunique() > 0.8 * len(pieces))
    if mark == "," and values.str.match(r"\[.*\]$").all():
        return True
    # The steps of a path or of a hierarchy keep their places.
    return mark == ">" and share >= 0.05 and pieces.nunique() < 0.8 * len(pieces)


def _stand_on_their_own(cells: np.ndarray, pieces: pd.Series) -> bool:
    """Whether the pieces that recur come alone, or now first and now later.

    'Series B', 'France' and 'John' recur too, but always after the comma.
    """
    is_first, is_alone = np.diff(cells, prepend=-1) > 0, np.bincount(cells)[cells] == 1
    is_last = np.diff(cells, append=cells[-1] + 1) > 0
    seen = pd.DataFrame({"first": is_first, "last": is_last, "alone": is_alone, "times": 1})
    seen = seen.groupby(pieces.to_numpy()).sum().drop("", errors="ignore")
    recurring = seen[(seen["times"] > 1) & (seen["times"] > seen["alone"])]
    moves = recurring[["first", "last"]].apply(lambda n: n.between(1, recurring["times"] - 1))
    is_free = (recurring["alone"] > 0) | moves.any(axis=1)
    times = recurring["times"]
    return bool(times[is_free].sum() > max(times.sum() / 2, (~is_alone).sum() / 20))
