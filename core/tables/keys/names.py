"""What the names of columns and tables say that their ids stand for."""

import re
from enum import IntEnum
from functools import lru_cache

from ...wording import singular
from .. import vocabulary as words
from ..files import stem_of
from ..table import Table

Noun = tuple[str, ...]

DEFAULT_SHEET = r"(?i)(sheet|tabelle|feuille?|hoja|foglio|blad|planilha|лист|工作表|シート|) ?\d*"
ENDS = words.SOURCE | words.TARGET | {"cited", "citing"}
# Any table may have a column of this name, which then only counts its rows.
COUNTERS = frozenset({"row", "index", "unnamed", "serial", "pk"})
NO_NOUN = words.ID | ENDS | COUNTERS | {"node", "list", "fk"}
# In a table's name, these say nothing about what its rows stand for.
ASIDES = frozenset(
    {"label", "feature", "attribute", "info", "detail", "profile", "target", "meta", "metadata"}
    | {"data", "dataset", "table", "tbl", "dim", "node", "vertex", "vertice", "entity", "all"}
)
COUNTS = words.MEASURE | {"n", "num", "of", "max", "min", "avg", "mean", "is", "has"}
SORTS_OF_THING = (words.PEOPLE, words.ITEM, words.BASKET, words.CATEGORY)


class Agreement(IntEnum):
    """How well a column's name fits a key."""

    OPPOSED = 0  # `user_id` and the products' `id`
    NONE = 1
    SILENT = 2  # `source`, or no name at all: a reference, but to anything
    PART = 3  # `home_team_id` and `team_id`
    WHOLE = 4


def topic_of(table: Table) -> list[str]:
    """The words of the sheet's name, or else of the file's."""
    file = table.parts[0][0] if table.parts else table.name
    return list(_topic(file, table.options.sheet or ""))


@lru_cache(maxsize=2**10)
def _topic(file: str, sheet: str) -> Noun:
    is_unnamed = re.fullmatch(DEFAULT_SHEET, sheet)
    return tuple(_spelled_out(stem_of(file.removesuffix(f" [{sheet}]")) if is_unnamed else sheet))


def noun_of_table(table: Table) -> Noun:
    return tuple(word for word in topic_of(table) if word not in ASIDES and not word.isdigit())


@lru_cache(maxsize=2**14)
def noun_of(column: str) -> Noun:
    """`home_team_id` gives `home team`; `id_team` and `teamIDwinner` give `team`; `id` nothing."""
    parts = _parts(column)
    if "id" in parts[1:]:
        parts = parts[: parts.index("id", 1)]
    kept = [word for word in parts if word not in NO_NOUN and not word.isdigit()]
    has_prefix = len(kept) > 1 and len(kept[0]) == 1  # as in `o_custkey`
    return tuple(kept[1:] if has_prefix else kept)


def is_id(column: str) -> bool:
    """`user_id` and `custkey` are named like ids; `yearID` and `num_votes` are not."""
    parts = _parts(column)
    is_named = "id" in parts or (bool(parts) and parts[-1] in words.ID)
    return is_named and noun_of(column) != ("year",)


def is_plain_id(column: str) -> bool:
    """`team_id` is, unlike `team_number` and `teamIDretro`."""
    return _parts(column)[-1:] == ("id",)


def has_role(column: str) -> bool:
    """Whether a name says more than a noun and 'id': `teamIDwinner`, `user_2`, `to_user`."""
    return bool(set(_parts(column)) - set(noun_of(column)) - words.ID)


def is_numbered(column: str) -> bool:
    """Whether this is one of a series, such as `A1` or `field_3`, whose stem fits them all."""
    return any(part.isdigit() for part in _parts(column)[1:][-1:])


def is_counter(column: str) -> bool:
    return words.says(column, COUNTERS) and not noun_of(column)


def is_own(column: str, table: Table) -> bool:
    """Whether a column is named like the id of this table's rows."""
    noun = noun_of(column)
    if not noun:
        return "id" in _parts(column) and not words.says(column, ENDS | COUNTERS)
    topic = noun_of_table(table)
    return _is_same(noun, topic) or (len(noun) == 1 and bool(topic) and is_short(noun, topic[-1]))


def is_short(noun: Noun, word: str) -> bool:
    """Whether `noun` is this word, or its start, as in `franchID`."""
    return len(noun) == 1 and len(noun[0]) > 2 and word.startswith(noun[0])


def name_in(table: Table, column: str) -> str:
    """A column's name. Without a header the file's has to do, as with `paper_author.txt`."""
    if table.has_header:
        return column
    topic = noun_of_table(table)
    place = table.columns.index(column)
    if len(topic) == 2 and place < 2 and not words.THING.isdisjoint(topic):
        return f"{topic[place]}_id"
    return ""


def agreement(table: Table, column: str, target: Table, key: str, are_numbers: bool) -> Agreement:
    name = name_in(table, column)
    key_name = name_in(target, key)
    noun = noun_of(name)
    if not name or (not noun and is_an_end(name, table)):
        return Agreement.SILENT
    if not noun and is_own(name, table):
        noun = noun_of_table(table)
    is_main = is_id(key_name) or key == target.columns[0]
    topic = noun_of_table(target) if is_main and not is_counter(key_name) else ()
    called = () if is_numbered(key_name) else noun_of(key_name)
    wanted = [one for one in (called, topic) if set(one) - words.NAME]
    if _parts(name) == _parts(key_name) and set(noun_of(name)) - words.NAME:
        return Agreement.WHOLE if is_main else Agreement.PART
    is_namesake = bool(noun_of(name)) and target is not table and target.has(name)
    if is_namesake or (are_numbers and is_count(name) and column not in table.lists):
        return Agreement.NONE
    if any(_is_same(noun, one) for one in wanted):
        return Agreement.WHOLE if is_main else Agreement.PART
    if is_own(name, table) and noun_of(name) != noun_of_table(table)[-1:] and target is not table:
        return Agreement.NONE  # `driver_results_id` is not one of the results
    if any(noun[-len(one) :] == one for one in wanted) or _is_kin(name, table, target):
        return Agreement.PART
    if noun and topic[-len(noun) :] == noun and target is not table and _is_prefixed(target):
        return Agreement.PART
    if not wanted and is_main and not is_counter(key_name) and (is_id(name) or is_thing(name)):
        return Agreement.SILENT
    is_opposed = any(are_opposed(noun, one) for one in wanted)
    return Agreement.OPPOSED if is_opposed else Agreement.NONE


def is_thing(column: str) -> bool:
    """Whether a column is named after things that rows share, such as `venue` or `first_author`."""
    noun = [word for word in noun_of(column) if word not in words.NAME]
    return bool(noun) and noun[-1] in words.THING


def is_personal(column: str) -> bool:
    """Whether this is a part of a person's name, an address or a telephone number."""
    parts = words.FORENAME | words.SURNAME | {"middle", "nick", "maiden", "name"}
    is_name = words.says(column, frozenset({"name"})) and words.says_only(column, parts)
    last = [word for word in noun_of(column) if word != "line"][-1:]
    return is_name or (not words.PERSONAL.isdisjoint(last) and not is_plain_id(column))


def points_elsewhere(column: str) -> bool:
    """`evolves_from` and `replaced_by` end where the name of another row would follow."""
    parts = _parts(column)
    return len(parts) > 1 and parts[-1] in ("from", "to", "by") and not is_count(column)


def is_one_thing(column: str) -> bool:
    """A number under `author` is an id, while one under `authors` is a count."""
    return is_thing(column) and not is_count(column)


def is_id_or_thing(column: str) -> bool:
    return is_id(column) or is_one_thing(column)


def could_mean(column: str, key: str) -> bool:
    """Whether a column is named like a key, as `home_team_id` is like `team_id`."""
    noun = noun_of(key)
    if not noun or is_id(column) != is_id(key):
        return _parts(column) == _parts(key)
    return noun_of(column)[-len(noun) :] == noun


def are_opposed(noun: Noun, other: Noun) -> bool:
    sorts = [{sort for sort in SORTS_OF_THING if sort & set(one[-1:])} for one in (noun, other)]
    return all(sorts) and sorts[0].isdisjoint(sorts[1])


def _spelled_out(name: str) -> list[str]:
    return [words.ABBREVIATIONS.get(word, word) for word in words.words_of(name)]


@lru_cache(maxsize=2**14)
def _parts(column: str) -> tuple[str, ...]:
    """As `words_of`, but `raceid` and `custkey` are two words as well."""
    *first, last = _spelled_out(column) or [""]
    joined = re.fullmatch(r"(.{3,})(id|key)", last)
    if joined and last not in words.ENDING_LIKE_IDS:
        return (*first, *_spelled_out(joined[1]), joined[2])
    return (*first, last) if last else ()


def _is_same(noun: Noun, other: Noun) -> bool:
    return bool(noun) and "".join(noun) == "".join(other)


def is_an_end(name: str, table: Table) -> bool:
    """Whether this is one end of a link: `source` beside `target`, or `id_1` beside `id_2`."""

    def is_one(column: str) -> bool:
        is_numbered = column[-1:].isdigit() and column[:1].isalpha() and not is_counter(column)
        return not noun_of(column) and (words.says(column, ENDS) or is_numbered)

    return is_one(name) and sum(map(is_one, table.columns)) > 1


def is_count(column: str) -> bool:
    """`orders` and `total_order` count orders."""
    last = re.split(r"[\W_]+", column.lower())[-1]
    return not is_id(column) and (singular(last) != last or words.says(column, COUNTS))


def _is_kin(name: str, table: Table, target: Table) -> bool:
    """A `manager` is one of some people, and a `parent` one of its own table's rows."""
    roles = words.SAME_TYPE.intersection(noun_of(name)[-1:])
    topic = noun_of_table(target)
    if roles & words.PEOPLE:
        return not topic or topic[-1] in words.PEOPLE
    return bool(roles) and target is table


def _is_prefixed(table: Table) -> bool:
    """The rows of `shop_product` are products, but those of `order_items` are not items."""
    topic = noun_of_table(table)
    ids = [name_in(table, column) for column in table.columns]
    nouns = [noun_of(name) for name in ids if is_id(name)]
    return not any(noun and set(noun) <= set(topic[:-1]) for noun in nouns)
