"""Which columns hold the user, the item and the time, from names first and then from values."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from ....errors import InputError
from ....fixes import Edit, Fix
from ....recipes.data import ROW, SequenceData, name_parts
from ....wording import quoted
from ... import vocabulary as words
from ...formats.delimited.reading import HISTORY_SEPARATOR
from ...histories import as_events
from ...table import Table
from ..columns import SAMPLE_ROWS, Column, describe_columns, overlap

MOST_FEATURES = 12
LONGEST_TITLE = 25
FEWEST_REPEATS = 5
MANY_ROWS = 100
PLACES_IN_A_BOOK = [["page", "number"], ["page", "no"], ["track", "number"], ["track", "no"]]
SPANS = frozenset({"date", "day", "week", "hour", "minute", "second"})
FROM_A_START = frozenset(
    {"offset", "elapsed", "relative", "index", "number", "no", "since", "from", "after", "start"}
    | {"first", "study", "course", "order", "visit", "event"}
)
COUNTED = frozenset({"order", "basket", "purchase", "transaction", "visit", "session", "event"})
COUNTING = frozenset({"number", "num", "no", "nr", "seq", "sequence", "index", "rank", "nth"})
LASTING = frozenset({"unique", "master", "permanent"})
DELIMITERS = {",": "commas", ";": "semicolons", "|": "bars", ":": "colons", " ": "spaces"}
QUESTIONS = {
    "user": "Which column says whose history a row belongs to?",
    "item": "Which column holds the item?",
    "time": "Which column holds the time that orders the events?",
}


def looks_like_events(table: Table) -> bool:
    if holds_histories(table):
        return True
    columns = describe_columns(table)
    if table.has_header and len(table.cells) > MANY_ROWS:
        columns = [column for column in columns if column.distinct > 1] or columns
    dated = any(column.dates for column in columns)
    repeating = [c for c in columns if c.could_be_ids and not c.separator and c.uniqueness < 0.95]
    if not table.has_header:
        is_list_of_things = columns[0].is_key and len(columns) > 4
        return (dated and len(columns) >= 3 and not is_list_of_things) or (
            len(columns) == 2 and columns[1].separator == " "
        )
    if _paths(columns):
        return len(columns) <= 4
    users = named(columns, words.USER | words.SESSION | words.BASKET)
    is_ordered = dated or has_day_offsets(table)
    if users and (
        named(columns, words.ITEM)
        or (is_ordered and users[0] in repeating and users[0].distinct > 2)
    ):
        return True
    # A first column of keys makes a list of things, unless it numbers what was done with items.
    is_numbered_log = any(column in repeating for column in named(columns, words.ITEM))
    return dated and len(repeating) >= 2 and (is_numbered_log or not columns[0].is_key)


def has_day_offsets(table: Table) -> bool:
    days = frozenset({"date", "day"})
    return any(words.says(column.name, days) for column in _offsets(describe_columns(table)))


def holds_histories(table: Table) -> bool:
    """Whether a row lists a history's items, cell by cell."""
    if table.ragged or len(table.columns) < 4:
        return table.ragged
    if table.has_header:
        stems = {re.sub(r"\d+", "", name) for name in table.columns[1:]}
        return len(stems) == 1 and words.says(stems.pop(), words.ITEM | words.ORDER)
    columns = describe_columns(table)
    if any(column.dates or not column.could_be_ids for column in columns):
        return False
    return columns[-1].filled < 0.5 < columns[1].filled or (
        len(columns) > 8 and columns[4].distinct > 3
    )


def guess_roles(table: Table, data: SequenceData) -> tuple[SequenceData, dict[str, list[str]]]:
    """Fill in the roles left out. Those that stay in doubt come back with their candidates."""
    layout = data.layout or ("histories" if data.item is None and holds_histories(table) else None)
    if layout == "histories":
        user = data.user or (table.columns[0] if _starts_with_users(table) else ROW)
        return _with(data, layout=layout, user=user), {}
    given = [data.user, data.item, data.time, data.basket, *name_parts(data.name), data.category]
    taken = {table.find(name) for name in given if name in table.columns}
    free = [column for column in describe_columns(table) if column.name not in taken]
    found: dict[str, Any] = {}
    ambiguous: dict[str, list[str]] = {}

    def assign(role: str, candidates: list[Column]) -> None:
        if getattr(data, role) is not None or role in found or role in ambiguous or not candidates:
            return
        if len(candidates) > 1:
            ambiguous[role] = [column.name for column in candidates]
        else:
            found[role] = candidates[0].name
        free[:] = [column for column in free if column not in candidates]

    assign("user", users_among(free))
    lasting = lasting_user(table, found["user"]) if "user" in found else None
    if lasting and lasting not in taken:
        found["user"] = lasting
        free[:] = [column for column in free if column.name != lasting]
    paths = _paths(free) if table.has_header else _unnamed_paths(free)
    if not table.has_header and not paths:  # an id of ten digits only looks like a time
        free[:2] = [replace(c, dates=c.dates and not c.integers) for c in free[:2]]
    assign("item", named(free, words.ITEM) or paths or named(_ids(free), words.CONTENT))
    if len(free) == 1 and found.get("item") and paths and not table.has_header:
        assign("user", free[:])
    assign("time", time_candidates(table, free, data.user or found.get("user")))
    assign("user", named(free, words.BASKET) if data.item or "item" in found else [])
    item = next((column for column in paths if column.name == found.get("item")), None)
    if item:
        found["separators"] = {item.name: item.separator} | data.separators
    if (data.separators or "separators" in found) and data.user is None and "user" not in ambiguous:
        found.setdefault("user", ROW)
    open_roles = [r for r in ("user", "item") if getattr(data, r) is None and r not in found]
    open_roles = [role for role in open_roles if role not in ambiguous]
    ids = [c for c in free if c.could_be_ids and not words.says(c.name, words.MEASURE)]
    if len(ids) > len(open_roles) and table.has_header:
        ids = [c for c in ids if not (c.integers and (c.is_key or _is_sum(c.name)))]
    if len(ids) == len(open_roles) or (len(ids) > len(open_roles) and not table.has_header):
        found |= {role: column.name for role, column in zip(open_roles, ids, strict=False)}
    else:
        ambiguous |= {role: [column.name for column in ids] for role in open_roles}
    guessed = _with(data, **found)
    if "user" in open_roles and table.has_header and _describes_item(table, guessed):
        ambiguous["user"] = [column.name for column in describe_columns(table)]
        guessed = _with(guessed, user=None)
    return guessed, ambiguous


def _is_sum(column: str) -> bool:
    return words.words_of(column)[:1] in (["sum"], ["n"], ["num"]) and not words.says_id(column)


def _describes_item(events: Table, data: SequenceData) -> bool:
    """Whether the supposed user follows from the item, as an artist does from a song."""
    if not (data.user and data.item and events.has(data.item)):
        return False
    head = events.cells.head(SAMPLE_ROWS)
    users = head[data.user].groupby(head[events.find(data.item)])
    has_repeats = (users.size() > 1).sum() >= FEWEST_REPEATS and head[data.user].nunique() > 1
    return bool(
        has_repeats and (users.nunique() == 1).mean() > 0.95 and len(head) > 1.5 * users.ngroups
    )


def ask_about(table: Table, ambiguous: dict[str, list[str]]) -> InputError:
    role, candidates = next(iter(ambiguous.items()))
    if len(table.columns) == 1:
        what = f"It was read as one column, {quoted(table.columns)}."
        text = "".join([table.columns[0], *table.cells.iloc[:5, 0]])
        cuts = (
            Fix.of(f"Cut its rows at {called}", "read", "delimiter", value=mark)
            for mark, called in DELIMITERS.items()
            if mark in text
        )
        remedy = "Set read.delimiter to what separates its cells."
        return InputError(table.name, what, remedy).offering(*cuts)
    columns = (candidates or table.columns)[:12]
    fixes = [Fix.setting(quoted([name]), **{role: name}) for name in columns]
    if role == "user":
        fixes += _by_day(table)
    remedy = f"Set data.{role} to a column: {quoted(columns, 'or')}."
    return InputError(table.name, QUESTIONS[role], remedy).offering(*fixes)


def _by_day(table: Table) -> list[Fix]:
    """One person's log has no user, but its days can stand in."""
    for column in time_candidates(table, describe_columns(table), None)[:1]:
        found = re.fullmatch(r"[\d./-]+([ T])\d\d?:.*", table[column.name].iloc[0])
        if found:
            day = {"from": column.name, "split": found[1]}
            edits = (
                Edit(("derive", "Day"), day),
                Edit(("user",), "Day"),
                Edit(("time",), column.name),
            )
            return [Fix("None: this is one person, and each day is a history", edits)]
    return []


def possible_users(table: Table) -> list[str]:
    """The well filled columns that are named after users, their addresses or their sessions."""
    columns = [c for c in describe_columns(table) if c.filled > 0.95 and c.could_be_ids]
    meanings = (words.USER, words.EMAIL, words.SESSION)
    called = (c.name for one in meanings for c in columns if words.says(c.name, one))
    return [name for name in dict.fromkeys(called) if _names_someone(name)][:3]


def _names_someone(column: str) -> bool:
    last = words.words_of(column)[-1]
    return words.says(column, words.EMAIL) or last in words.USER | words.SESSION | words.ID


def guess_item_id(items: Table, events: Table, item: str) -> tuple[str, float]:
    """The column of a table about items that best matches the events' items, and how well."""

    def match(name: str) -> float:
        if not items.has_header:
            return overlap(events[item], items[name])
        if words.says(name, words.USER) and not words.says(item, words.USER):
            return 0.0
        # Small numbers match a row number or a rank by chance, so the name has a say too.
        is_alike = words.words_of(name) == words.words_of(item)
        fitting = words.says_only(name, words.ITEM | words.ID)
        return overlap(events[item], items[name]) * (1 + fitting / 2) + is_alike

    best = max(items.columns[:20], key=match)
    return best, min(match(best), 1.0)


def guess_descriptions(data: SequenceData, events: Table, items: Table | None) -> SequenceData:
    """Fill in the columns with the items' names and categories."""
    found: dict[str, Any] = {}
    for table, used in ((items, [data.item_id]), (events, [data.user, data.item, data.time])):
        if table is None:
            continue
        texts = [
            c
            for c in describe_columns(table)
            if not (c.numeric or c.dates or c.urls or c.name in used)
        ]
        if table is items and not table.has_header:
            found = dict(zip(("name", "category"), (c.name for c in texts), strict=False))
        about_items = words.ITEM | words.NAME | words.CATEGORY | words.ID | {"prod"}
        for role, meaning in (("name", words.NAME), ("category", words.CATEGORY)):
            for column in sorted(texts, key=lambda column: column.words > 8):
                fits = words.says(column.name, meaning) and words.says_only(
                    column.name, about_items
                )
                fits &= role == "category" or not words.says(column.name, words.CATEGORY)
                if fits and (table is items or _follows_from_item(table, column.name, data)):
                    found.setdefault(role, column.name)
    return _with(data, **{role: c for role, c in found.items() if getattr(data, role) is None})


def _follows_from_item(events: Table, column: str, data: SequenceData) -> bool:
    """Whether an item mostly has one value here, unlike an order's number that is called Name."""
    if not data.item or not events.has(data.item):
        return True
    pairs = pd.DataFrame({"item": events[data.item], "value": events[column]}).head(SAMPLE_ROWS)
    pairs = pairs[pairs["value"] != ""]
    counts = pairs.value_counts().groupby(level=0)
    differing = (counts.sum() - counts.max()).sum()
    by_chance = float((counts.sum() - 1).sum())
    if words.says_only(column, words.KIND):
        # It may be the event's. If nearly all are clicks, then so are nearly all of an item's.
        by_chance *= 1 - pairs["value"].value_counts(normalize=True).max()
    return bool(pairs.empty or differing <= by_chance / 2)


def guess_features(items: Table, key: str | None) -> dict[str, Any]:
    """`features` and `items_separators`: the columns whose values several items may share.

    Sales, ratings and the like are left out, since they sum up the events that are held out.
    """
    features = list[str]()
    separators = {}
    for column in describe_columns(items):
        name = column.name
        if name == key or column.distinct < 2 or column.dates or column.urls:
            continue
        if column.numeric:
            is_shared = not words.says_id(name) or column.uniqueness < 0.5
            fits = is_shared and items.has_header and not words.says(name, words.OUTCOME)
            fits &= not (column.is_key and column.integers and not words.says(name, words.MEASURE))
        else:
            is_title = 1.8 <= column.words <= LONGEST_TITLE
            fits = bool(column.separator) or column.uniqueness <= 0.5 or is_title
        if fits and len(features) < MOST_FEATURES:
            features.append(name)
            is_title = words.says(name, words.NAME) and not words.says(name, words.CATEGORY)
            if column.separator and not is_title:
                separators[name] = column.separator
    return {"features": features, "items_separators": separators} if features else {}


def _with(data: SequenceData, **changes: Any) -> SequenceData:
    return data.model_copy(update=changes)


def named(columns: Iterable[Column], meaning: frozenset[str]) -> list[Column]:
    """The columns named after something: its ids if there are any, else its names."""
    plain = [c for c in columns if words.says(c.name, meaning) and not (c.dates and not c.integers)]
    plain = [c for c in plain if words.words_of(c.name)[-2:] not in PLACES_IN_A_BOOK]
    exact = [c for c in plain if words.says_only(c.name, meaning)]
    by_id = [c for c in exact if words.says(c.name, words.ID)]
    return by_id or exact or [c for c in plain if words.says_only(c.name, meaning | words.NAME)]


def users_among(columns: list[Column]) -> list[Column]:
    """The columns that may name the user. A mostly blank one counts only if no other does."""
    filled = [column for column in columns if column.filled > 0.5]
    called = (
        named(some, meaning)
        for among in (filled, columns)
        for some, meaning in (
            (among, words.USER),
            (_ids(among), words.PERSON),
            (among, words.SESSION),
            (among, words.EMAIL),
            (among, words.PERSON),
        )
    )
    found: list[Column] = next(filter(None, called), [])
    return [c for c in found if "pseudo" not in words.words_of(c.name)] or found


def _ids(columns: list[Column]) -> list[Column]:
    return [column for column in columns if words.says_id(column.name)]


def _paths(columns: list[Column]) -> list[Column]:
    """Columns whose cells each list a history."""
    lists = [c for c in columns if c.separator and not words.says(c.name, words.NAME)]
    lists = [c for c in lists if c.separator == " " or str(c.separator) not in c.name]
    return [column for column in lists if words.says(column.name, words.HISTORY | words.ITEM)]


def _unnamed_paths(columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.separator in (";", " ", ">", "->")][:1]


def time_candidates(table: Table, columns: list[Column], user: str | None) -> list[Column]:
    if not table.has_header:
        return [column for column in columns if column.dates][-1:]
    columns = [c for c in columns if not words.says(c.name, words.NOT_EVENT_TIME)]
    about = [column for column in columns if words.says(column.name, words.TIME)]
    exact = [column for column in about if words.says_only(column.name, words.TIME)]
    dated = [column for column in columns if column.dates and not words.says(column.name, words.ID)]
    best = [c for c in exact if c in dated] or [c for c in about if c in dated] or exact or dated
    if len(best) > 1 and best[0] in exact:
        return [max(best, key=lambda column: column.distinct)]
    steps = [c for c in columns if c.numeric and words.says_only(c.name, words.ORDER)]
    return best or (steps or _offsets(columns) or counters_of(table, columns, user))[:1]


def _offsets(columns: list[Column]) -> list[Column]:
    """Columns that count the days from a start, unlike `week_day` and `days_since_prior_order`."""
    found = []
    for column in (column for column in columns if column.numeric):
        said = set(words.words_of(column.name))
        # By itself, an hour is one of the day's, and a minute a duration.
        has_start = bool(said & {"date", "day", "week", "offset", "elapsed", "since"})
        if len(said & SPANS) == 1 and said <= SPANS | FROM_A_START and has_start:
            found.append(column)
    return found


def counters_of(table: Table, columns: list[Column], user: str | None) -> list[Column]:
    """Columns that number each user's orders or visits from the first, unlike an order's id."""
    found = []
    for column in (column for column in columns if column.integers and user and table.has(user)):
        said = set(words.words_of(column.name))
        if said & COUNTING and said & COUNTED and said <= COUNTING | COUNTED | words.USER:
            firsts = table[str(user)][table[column.name].isin(["0", "1", "0.0", "1.0"])]
            if firsts.nunique() > max(1, table[str(user)].nunique() / 2):
                found.append(column)
    return found


def lasting_user(table: Table, user: str) -> str | None:
    """`customer_unique_id`, beside a `customer_id` that is new with each order."""
    columns = {column.name: column for column in describe_columns(table)}
    for name, column in columns.items():
        is_called = words.says(name, LASTING) and words.says_only(name, LASTING | words.USER)
        is_called &= words.says(name, words.USER) and column.filled > 0.95
        if is_called and user in columns and column.distinct < columns[user].distinct:
            return name
    return None


def _starts_with_users(table: Table) -> bool:
    firsts = table.cells.iloc[:, 0].str.split(HISTORY_SEPARATOR, n=1).str[0].astype("str")
    if table.has_header and not table.ragged:
        return not words.says(table.columns[0], words.ITEM | words.ORDER)
    if not firsts.is_unique:
        return False
    if len(firsts) >= 100 or firsts.str.fullmatch(r"\d{1,9}").all():
        return len(firsts) >= 100 or firsts.astype(int).is_monotonic_increasing
    return not firsts.isin(as_events(table, table.columns[0])["item"]).any()
