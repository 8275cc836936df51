"""Noticing that not every event is a choice: ratings, likes, and views beside purchases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ....fixes import Edit, Fix
from ....recipes.data import SequenceData, name_parts
from ....tables import vocabulary
from ....tables.guessing.columns import describe_columns
from ....tables.ids import as_ids
from ....tables.notes import Notes
from ....tables.table import Table
from ....tables.values.numbers import numbers_or_nan
from ....wording import first_quoted, quoted
from . import words
from .asking import has_rule_on, intended

MOST_VALUES = 21  # a scale from 0 to 10, with halves
MOST_KINDS = 12
MOST_NAMED = 5
FEWEST_PAIRS = 20
SCALES = (5, 10)
# The shares of a scale up to which a rating is a low one, and from which it is a high one.
LOW = 0.4
HIGH = 0.7
MOSTLY = 0.8
NOT_A_RATING = vocabulary.KNOWN | vocabulary.QUANTITY | vocabulary.CLOCK
NOT_A_RATING |= {"month", "week", "weekday", "dow", "size", "level", "rank", "average", "avg"}


@dataclass(frozen=True)
class Question:
    sentence: str
    answers: list[Fix]


@dataclass(frozen=True)
class Candidate:
    """A column with few values, for some users' events in order."""

    name: str
    values: pd.Series
    numbers: np.ndarray | None
    events: pd.DataFrame  # user and item

    @cached_property
    def distinct(self) -> list[str]:
        """The commonest first."""
        return [str(value) for value in self.values.value_counts().index if value]

    def varies_within(self, role: str) -> bool:
        """A user's country and an item's size do not."""
        groups = self.values.groupby(self.events[role].to_numpy())
        kinds = groups.nunique()[groups.size() > 1]
        return bool(len(kinds) and (kinds > 1).mean() > 0.3)

    @cached_property
    def steps(self) -> pd.DataFrame:
        """The value `before` and `after`, wherever a user meets an item again."""
        before = self.values.groupby([self.events[r].to_numpy() for r in ("user", "item")]).shift()
        return pd.DataFrame({"before": before, "after": self.values}).dropna()


def ask_about_choices(table: Table, events: pd.DataFrame, data: SequenceData, notes: Notes) -> bool:
    """Returns whether it asked about kinds. The table has a row for each of the events."""
    if data.goal or data.layout == "histories":
        return False
    candidates = _candidates(table, events, data)
    about_kinds = None
    if "kinds" not in data.intended:
        about_kinds = next(filter(None, map(_about_kinds, candidates)), None)
    question = about_kinds
    if not question and "ratings" not in data.intended:
        question = _about_verdicts(candidates, table, data)
    if not question and "kinds" not in data.intended:
        undecided = (one for one in candidates if not has_rule_on(one.name, data.where, table))
        question = about_kinds = next(filter(None, map(_about_unknown_kinds, undecided)), None)
    if question:
        notes.warn(f"{table.name}: {question.sentence}", *question.answers)
    return about_kinds is not None


def _about_verdicts(columns: list[Candidate], table: Table, data: SequenceData) -> Question | None:
    for column in sorted(columns, key=lambda one: not words.names_a_rating(one.name)):
        question = _about_likes(column) or _about_ratings(column, table)
        if question:
            return None if has_rule_on(column.name, data.where, table) else question
    return None


def _candidates(table: Table, events: pd.DataFrame, data: SequenceData) -> list[Candidate]:
    roles = data.user, data.item, data.time, data.basket, data.quantity, data.price
    taken = {table.find(one) for one in (*roles, *name_parts(data.name)) if one and table.has(one)}
    found = []
    # Only the first rows are described, so the values are counted again.
    for column in describe_columns(table):
        if column.name not in taken and column.distinct <= MOST_VALUES and not column.dates:
            values = as_ids(table[column.name]).reset_index(drop=True)
            if 2 <= values[values != ""].nunique() <= MOST_VALUES:
                numbers = numbers_or_nan(table, column.name, Notes()) if column.numeric else None
                found.append(Candidate(column.name, values, numbers, events))
    return found


def _about_kinds(column: Candidate) -> Question | None:
    if len(column.distinct) > MOST_KINDS or words.names_a_rating(column.name):
        return None
    goals = _purchases_among(column) or _end_of_the_funnel(column)
    if not goals:
        return None
    rule = _rule(column.name, goals)
    wanted = first_quoted(goals, MOST_NAMED)
    only = Edit(("where",), rule, "add"), Edit(("expect_dropped",), column.name, "add")
    predict = Fix.setting(f"Predict {wanted}, and read the rest", goal=[rule])
    return _which_kind(column, "holds", [predict, Fix(f"Keep only {wanted}", only)])


def _about_unknown_kinds(column: Candidate) -> Question | None:
    """Only the name tells of such a column, as where 0 is a click and 1 a purchase."""
    if len(column.distinct) > MOST_KINDS or not vocabulary.says_only(column.name, words.KIND):
        return None
    steps = column.steps[(column.steps != "").all(axis=1)]
    if (steps["before"] != steps["after"]).sum() < FEWEST_PAIRS:
        return None
    answers = [
        Fix.setting(f"Predict {quoted([kind])}, and read the rest", goal=[[column.name, "=", kind]])
        for kind in column.distinct
    ]
    return _which_kind(column, "seems to hold", answers)


def _which_kind(column: Candidate, holds: str, answers: list[Fix]) -> Question:
    kinds = first_quoted(column.distinct, MOST_NAMED)
    return Question(
        f"{quoted([column.name])} {holds} kinds of event, {kinds}. Which do you want to predict? "
        "Now each counts as a fresh choice, so a model may score well just by guessing that an "
        "item comes again.",
        [*answers, intended("Every kind counts", "kinds")],
    )


def _purchases_among(column: Candidate) -> list[str]:
    spelled = {value.lower() for value in column.distinct}
    if words.is_purchase(column.name) and len(spelled) == 2 and spelled <= words.YES | words.NO:
        is_of_events = column.varies_within("user") and "first" not in words.said_by(column.name)
        return [value for value in column.distinct if value.lower() in words.YES and is_of_events]
    others = words.BROWSING | words.REJECTION
    if not any(vocabulary.says(value, others) for value in column.distinct):
        return []
    return sorted(filter(words.is_purchase, column.distinct))


def _end_of_the_funnel(column: Candidate) -> list[str]:
    """The last value, if a user's events of one item run through the values in one direction."""
    steps = column.steps
    changes = steps[steps["before"] != steps["after"]]
    if len(changes) < FEWEST_PAIRS or not column.varies_within("user"):
        return []
    pairs = [column.events[role].to_numpy() for role in ("user", "item")]
    places = column.values.groupby(pairs).cumcount().clip(upper=len(column.distinct))
    stages = places.groupby(column.values).mean().rank()
    is_onward = changes["after"].map(stages) > changes["before"].map(stages)
    # A month or a tier moves one way too, but does not start anew with each item.
    is_same_user = np.diff(column.events["user"].to_numpy()) == 0
    moves = np.diff(column.values.map(stages).to_numpy())[is_same_user]
    starts_anew = (moves < 0).sum() > (moves > 0).sum() / (2 * len(column.distinct))
    is_calendar = vocabulary.says(column.name, vocabulary.CLOCK - {"event", "of"} | {"month"})
    is_quick = (np.diff(column.events["item"].to_numpy()) == 0)[is_same_user][moves > 0]
    if is_onward.mean() < MOSTLY or not starts_anew or is_calendar or is_quick.mean() < 0.2:
        return []
    return list(filter(None, [str(stages.idxmax())]))


def _about_likes(column: Candidate) -> Question | None:
    against = [value for value in column.distinct if _is_dislike(column, value)]
    in_favour = [value for value in column.distinct if value not in against]
    is_worded = any(vocabulary.says(value, words.APPROVAL) for value in in_favour)
    is_yes_or_no = all(value.lower() in words.YES | words.NO for value in column.distinct)
    if not against or not in_favour or not (is_worded or is_yes_or_no):
        return None
    share = column.values.isin(against).mean()
    rule = _rule(column.name, sorted(against), is_negated=True)
    return Question(
        f"{quoted([column.name])} seems to say who liked what, and {share:.0%} of the events have "
        f"{first_quoted(against, MOST_NAMED)}. Should those count? Now an item that everyone "
        "disliked is recommended as if they had loved it.",
        [
            Fix.setting("Predict only what is liked", goal=[rule]),
            intended("Every event counts", "ratings"),
        ],
    )


def _is_dislike(column: Candidate, value: str) -> bool:
    if vocabulary.says(column.name, words.DISLIKING) and value.lower() in words.YES | words.NO:
        return value.lower() in words.YES
    if value == "-1" and "1" in column.distinct and len(column.distinct) <= 3:
        is_known = vocabulary.says(column.name, vocabulary.QUANTITY | vocabulary.ID)
        return not is_known and column.varies_within("user")
    is_named = vocabulary.says(column.name, words.LIKING) or words.names_a_rating(column.name)
    if value.lower() in words.NO:
        return is_named and "-1" not in column.distinct
    return vocabulary.says(value, words.REJECTION)


def _about_ratings(column: Candidate, table: Table) -> Question | None:
    if column.numbers is None:
        return None
    ratings = column.numbers[~np.isnan(column.numbers)]
    top = next((top for top in SCALES if ratings.max(initial=0) <= top), None)
    if not top or not len(ratings) or ratings.min() < 0 or (ratings * 2 % 1).any():
        return None
    is_low = ratings <= LOW * top
    least = int(np.ceil(HIGH * top))
    if not is_low.any() or ratings.max() < least:
        return None
    if not words.names_a_rating(column.name) and not _looks_like_ratings(column, top, table):
        return None
    lows = [int(low) if low.is_integer() else low for low in np.unique(ratings[is_low]).tolist()]
    answers = [
        Fix.setting(f"Predict ratings of {least} and more", goal=[[column.name, ">=", least]]),
        Fix.setting("Predict all but the low ratings", goal=[[column.name, "not in", lows]]),
        intended("Every rating counts", "ratings"),
    ]
    return Question(
        f"{quoted([column.name])} seems to hold ratings, and {max(is_low.mean(), 0.01):.0%} of "
        f"them are {lows[-1]} or less out of {top}. Should those count? Now an item that everyone "
        "disliked is recommended as if they had loved it.",
        answers,
    )


def _looks_like_ratings(column: Candidate, top: int, table: Table) -> bool:
    """Ratings fill their scale, and are given once. Unlike counts, they lean to the top."""
    assert column.numbers is not None
    if table.has_header and vocabulary.says(column.name, NOT_A_RATING):
        return False
    ratings = pd.Series(column.numbers)
    if ratings.count() < FEWEST_PAIRS or len(column.steps) > len(ratings) / 10:
        return False
    if ratings.max() < top or ratings.nunique() < 4:
        return False
    if not column.varies_within("user") or not column.varies_within("item"):
        return False
    lean = ratings.mean() - (top + 1) / 2
    margin = 3 * ratings.std() / np.sqrt(ratings.count())
    return bool(lean > margin or (lean > -top / 10 and _differ_by_item(ratings, column.events)))


def _differ_by_item(ratings: pd.Series, events: pd.DataFrame) -> bool:
    """Whether the items' means lie twice as far apart, in variance, as chance would put them."""
    by_item = ratings.groupby(events["item"].to_numpy())
    between = (by_item.count() * (by_item.mean() - ratings.mean()) ** 2).mean()
    return bool(by_item.ngroups >= FEWEST_PAIRS and between > 2 * ratings.var())


def _rule(column: str, values: list[str], is_negated: bool = False) -> list[object]:
    if len(values) == 1:
        return [column, "!=" if is_negated else "=", values[0]]
    return [column, "not in" if is_negated else "in", values]
