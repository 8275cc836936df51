"""Whether a column's cells are lists, and what parts their values."""

import re

import numpy as np
import pandas as pd

from ..ids import as_arrow, is_among, share_matching
from ..table import (
    AFTER_INITIALS,
    AND,
    ANGLES,
    COMMAS_AND,
    SEMICOLONS_AND,
    has_several,
    split_cells,
)

# These marks are rare within a value; the others are not.
PLAIN_MARKS = ["|", "\uff5c", ";", "\uff1b", "->", "→"]
COMMON_MARKS = ["\n", "、", "\uff0c", AFTER_INITIALS, ",", ">", " / ", " · ", " • "]
WITH_A_LAST_WORD = {",": COMMAS_AND, ";": SEMICOLONS_AND}
INITIALS = r"(?:\p{Lu}\.[ -]?)+"
# 'A. Voss', 'Ada M. Voss', 'Voss, A.' and 'Voss AM'.
NAME_WITH_INITIALS = rf"^(?:(?:\pL+ )?{INITIALS}[^,.]+|[^,.]+,? (?:{INITIALS}|\p{{Lu}}{{1,3}}))$"
FULL_NAME = r"^(?:\p{Ll}{2,3} ){0,2}\p{Lu}[^ ,]*,?(?: [^ ,]+){0,3} \p{Lu}[^ ,]*$"
FEW_CELLS = 10


def list_separator(values: pd.Series) -> str | None:
    text = "\0".join(as_arrow(values).unique().to_pylist())
    are_numbers = " " in text and values.str.fullmatch(r"\d+( \d+)*").all()
    if are_numbers and values.str.count(" ").mean() > 1.5:
        return " "
    if ANGLES in text and values.str.fullmatch(r"(<[^<>/][^<>]*>)*").all():
        return ANGLES
    for mark in PLAIN_MARKS:
        if mark in text and _parts_values(values, mark):
            return WITH_A_LAST_WORD[mark] if _ends_with_a_word(values, mark) else mark
    if re.search(rf"\s{AND}\s", text):
        for mark in (" and ", " & ", AFTER_INITIALS, COMMAS_AND):
            if _parts_names(values, mark):
                return mark
        if _ends_with_a_word(values, ",") and _parts_values(values, COMMAS_AND):
            return COMMAS_AND
    marks = (mark for mark in COMMON_MARKS if mark in text)
    return next((mark for mark in marks if _parts_values(values, mark)), None)


def _ends_with_a_word(values: pd.Series, mark: str) -> bool:
    """Whether 'and' stands before the last value of nearly every list, and nowhere else."""
    if mark not in WITH_A_LAST_WORD:
        return False
    lists = values[values.str.contains(mark, regex=False)]
    at_the_end = lists.str.contains(rf"\s{AND}\s[^{mark}]*$")
    earlier = lists.str.contains(rf"\s{AND}\s.*{mark}")
    return bool(at_the_end.mean() > 0.8 and earlier.mean() < 0.1)


def _parts_names(values: pd.Series, mark: str) -> bool:
    """'and' is common within a value, so it parts only what looks like the names of people."""
    distinct = values.drop_duplicates()
    cells, pieces = split_cells(distinct, mark)
    is_filled = (pieces != "").to_numpy()
    cells = cells[is_filled]
    pieces = pieces[is_filled]
    listed = pieces[np.bincount(cells)[cells] > 1]
    if listed.empty or listed.str.contains(rf"(?:^|\s){AND}\s").mean() > 0.05:
        return False
    # 'Ada Voss, Cy Lind' among single names is two people, and 'Voss, Ada' among its like one.
    if 0.02 < listed.str.contains(",").mean() < 0.8:
        return False
    if share_matching(as_arrow(listed), NAME_WITH_INITIALS) > 0.8:
        return len(listed) > 0.05 * len(pieces) or _stand_on_their_own(cells, pieces)
    are_names = share_matching(as_arrow(listed), FULL_NAME) > 0.8
    return are_names and _stand_on_their_own(cells, pieces)


def _parts_values(values: pd.Series, mark: str) -> bool:
    marked = values[has_several(values, mark)]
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
    if _stand_on_their_own(cells, pieces.str.rstrip(".").str.lower()):
        return True
    share = len(marked) / len(values)
    lengths = marked.str.count(mark.replace("|", r"\|"))
    if mark in PLAIN_MARKS:
        # '2010 Mar;20(2):1-9' always has two pieces; a list's length varies.
        is_pattern = len(marked) >= FEW_CELLS and share > 0.5 and (lengths == 1).mean() > 0.95
        return share >= 0.05 and not (is_pattern and pieces.nunique() > 0.8 * len(pieces))
    if mark == "," and (values.str.match(r"\[.*\]$").all() or _are_many_people(lengths, pieces)):
        return True
    # The steps of a path or of a hierarchy keep their places.
    return mark == ">" and share >= 0.05 and pieces.nunique() < 0.8 * len(pieces)


def _are_many_people(commas: pd.Series, pieces: pd.Series) -> bool:
    """As in a film's cast, where few names recur. An address is shorter, and of a fixed length."""
    if len(commas) < FEW_CELLS or commas.mean() < 3:
        return False
    vary = commas.value_counts(normalize=True).max() < 0.5
    return bool(vary and share_matching(as_arrow(pieces), FULL_NAME) > 0.8)


def _stand_on_their_own(cells: np.ndarray, pieces: pd.Series) -> bool:
    """Whether the pieces that recur come alone, or now first and now later.

    'Series B', 'France' and 'John' recur too, but always after the comma.
    """
    is_first = np.diff(cells, prepend=-1) > 0
    is_alone = np.bincount(cells)[cells] == 1
    is_last = np.diff(cells, append=cells[-1] + 1) > 0
    seen = pd.DataFrame({"first": is_first, "last": is_last, "alone": is_alone, "times": 1})
    seen = seen.groupby(pieces.to_numpy()).sum().drop("", errors="ignore")
    recurring = seen[(seen["times"] > 1) & (seen["times"] > seen["alone"])]
    moves = recurring[["first", "last"]].apply(lambda n: n.between(1, recurring["times"] - 1))
    is_free = (recurring["alone"] > 0) | moves.any(axis=1)
    times = recurring["times"]
    return bool(times[is_free].sum() > max(times.sum() / 2, (~is_alone).sum() / 20))


def has_stray_capitals(values: pd.Series, separator: str) -> bool:
    """Whether a word is in lists both with and without a capital, as in 'Trade, wages'."""
    _, pieces = split_cells(values.drop_duplicates(), separator)
    distinct = pieces.drop_duplicates()
    lower = distinct[distinct.str.islower() & distinct.str.fullmatch(r"\D{3,}")]
    # Ids in mixed case differ by any of their letters, and are not mostly words.
    if len(lower) < len(distinct) / 5:
        return False
    capitalised = pd.concat([lower.str.capitalize(), lower.str.title()])
    return bool(is_among(capitalised, distinct).any())
