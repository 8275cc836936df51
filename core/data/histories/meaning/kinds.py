"""With `data.goal`: each event's kind, and whether that kind counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ....errors import InputError
from ....fixes import Fix
from ....recipes.data import Rule, SequenceData
from ....tables import rules
from ....tables.ids import as_ids
from ....tables.notes import Notes
from ....tables.table import Table
from ....tables.vocabulary import says
from ....wording import first_quoted
from . import words
from .goal import COUNTS, DOES_NOT_COUNT, MOST_KINDS

MOST_NAMED = 6
# A kind that shares so many of its pairs of user and item with the goal is a step towards it.
LEADS_ON_FROM = 0.05
ALL_COUNT = Fix.setting("Let every event count", goal=None)


@dataclass(frozen=True)
class Kinds:
    table: pd.DataFrame  # name and is_goal, and is_rejection for those that were known before
    of_rows: np.ndarray
    maybe_verdicts: np.ndarray  # by kind: whether it is one unless the events show otherwise
    verdicts: np.ndarray  # by kind: whether it surely says that its user has had the item

    def settled(self, events: pd.DataFrame) -> pd.DataFrame:
        """As `Histories.kinds`. A low rating is a rejection, but a view may yet be a purchase."""
        is_goal = self.table["is_goal"].to_numpy(bool)
        is_rejection = self.verdicts & ~is_goal
        for kind in np.flatnonzero(self.maybe_verdicts & ~is_goal & ~is_rejection):
            is_rejection[kind] = not _leads_on(events, int(kind), is_goal)
        known = self.table["is_rejection"].dropna().to_numpy(bool)
        is_rejection[: len(known)] = known
        return self.table.assign(is_goal=is_goal, is_rejection=is_rejection)


def meets_goal(table: Table, data: SequenceData, notes: Notes) -> np.ndarray:
    return np.asarray(np.all([rules.meets(table, rule, notes) for rule in data.goal], axis=0))


def read_kinds(table: Table, data: SequenceData, known: pd.DataFrame, notes: Notes) -> Kinds:
    """`known` has the kinds of earlier files, which keep their numbers."""
    passes = meets_goal(table, data, notes)
    columns = list(dict.fromkeys(table.find(rule[0]) for rule in data.goal))
    codes, cells = _combinations(table, columns)
    earlier = [] if known.empty else known["name"].tolist()
    names = [_name(row) for row in cells.head(MOST_KINDS).to_dict("records")]
    # Two places are kept for a later file that has too many values.
    is_too_many = len(cells) > MOST_KINDS or len({*earlier, *names}) > MOST_KINDS - 2
    if is_too_many or COUNTS in earlier[:2] or (data.item or "item") in columns:
        codes = passes.astype(np.int64)
        names = [DOES_NOT_COUNT, COUNTS]
        cells = pd.DataFrame("", range(2), columns)
        is_goal = np.array([False, True])
    else:
        is_goal = np.bincount(codes, passes) > 0
    found = pd.DataFrame({"name": names, "is_goal": is_goal, "is_rejection": None})
    whole = pd.concat([known, found]).drop_duplicates("name", ignore_index=True)
    places = pd.Index(whole["name"]).get_indexer(found["name"])
    maybe_verdicts = np.zeros(len(whole), bool)
    verdicts = np.zeros(len(whole), bool)
    for place, row in zip(places, cells.to_dict("records"), strict=True):
        maybe_verdicts[place] = any(_may_be_verdict(str(c), v) for c, v in row.items())
        verdicts[place] = any(_is_verdict(str(c), v) for c, v in row.items())
    return Kinds(whole, places.astype(np.int8)[codes], maybe_verdicts, verdicts)


def check_goal(kinds: pd.DataFrame, of_events: np.ndarray, name: str, goal: list[Rule]) -> str:
    """Refuse a goal that no event meets, and otherwise say what it does."""
    sizes = np.bincount(of_events, minlength=len(kinds))
    counting = int(sizes[kinds["is_goal"]].sum())
    described = " and ".join(map(rules.describe, goal))
    if not counting:
        values = first_quoted(kinds["name"], MOST_NAMED)
        remedy = "Loosen it." if COUNTS in set(kinds["name"]) else f"The events are {values}."
        raise InputError(name, f"No event meets {described}.", remedy).offering(ALL_COUNT)
    said = (
        f"{counting:,} of the {len(of_events):,} events meet {described}. Only those are "
        "predicted and scored; the model reads the others too."
    )
    rejections = kinds["name"][kinds["is_rejection"] & (sizes > 0)].sort_values()
    if len(rejections):
        said += f" After {first_quoted(rejections, MOST_NAMED)}, an item is not recommended."
    return said


def _combinations(table: Table, columns: list[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's number among the distinct rows of these columns, and those."""
    cells = pd.DataFrame({column: as_ids(table[column]).array for column in columns})
    codes = cells.groupby(columns, sort=False).ngroup().to_numpy()
    return codes, cells.drop_duplicates()


def _name(row: dict[object, str]) -> str:
    """`view` stands alone, while `4` and `yes` need their column."""
    parts = []
    for column, value in row.items():
        if not value:
            parts.append(f"no {column}")
        else:
            parts.append(f"{column} {value}" if _is_bare(value) else value)
    return ", ".join(parts)


def _is_bare(value: str) -> bool:
    return value.lower() in words.YES | words.NO or not any(map(str.isalpha, value))


def _is_verdict(column: str, value: str) -> bool:
    if not _is_bare(value):
        return says(value, words.REJECTION)
    is_liking = says(column, words.LIKING | words.DISLIKING)
    return bool(value) and (words.names_a_rating(column) or is_liking)


def _may_be_verdict(column: str, value: str) -> bool:
    return _is_bare(value) and not says(column, words.PURCHASE | words.BROWSING)


def _leads_on(events: pd.DataFrame, kind: int, is_goal: np.ndarray) -> bool:
    pairs = events["user"].to_numpy(np.int64) << 32 | events["item"].to_numpy()
    kinds = events["kind"].to_numpy()
    own = pd.unique(pairs[kinds == kind])
    goals = pd.unique(pairs[is_goal[kinds]])
    shared = int(pd.Index(own).isin(goals).sum())
    return shared > LEADS_ON_FROM * min(len(own), len(goals))
