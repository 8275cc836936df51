"""What a table's rows are about, and what such things are called."""

from dataclasses import replace
from itertools import pairwise

from ...recipes.data import ROW
from .. import vocabulary as words
from ..keys import names
from ..keys.values import counts_lines, restates
from .columns import SAMPLE_ROWS, Column, overlap
from .sheets import GENERIC, Sheet, type_name
from .titles import shared_titles

DESCRIPTION = frozenset({"description"})
MOSTLY_UNIQUE = 0.8


def subject_of(sheet: Sheet, columns: list[Column]) -> Column:
    """The key, if the table has one. In a relation it is the first end."""
    stated = sheet.known.get("subject")
    if stated:
        return next(column for column in sheet.columns if column.name == stated)
    key = _key(sheet)
    ends = ends_of(sheet, key)
    if key and not _is_a_relation(sheet, key, ends):
        return key
    has_titles = any(column.separator or _names_rows(column) for column in columns)
    is_about_ends = len(ends) > 1 or len(columns) <= 3 or any(names.is_id(c.name) for c in ends)
    if sheet.references and ends and is_about_ends and not has_titles:
        referring = [column for column in ends if column.name in sheet.references]
        return replace((referring if len(referring) > 1 else ends)[0], uniqueness=0.0)
    return _likeliest(columns or sheet.columns)


def ends_of(sheet: Sheet, subject: Column | None) -> list[Column]:
    """The other columns that hold things: references, and what is named like them."""

    def is_an_end(column: Column) -> bool:
        name = column.name
        is_named = names.is_id(name) or (names.is_thing(name) and not column.numeric)
        is_count = column.integers and column.distinct <= 100 and not names.is_plain_id(name)
        # The `order_item_id` of `order_items` counts an order's lines.
        is_line = len(sheet.topic) > 1 and list(names.noun_of(name)) == sheet.topic
        is_other = is_count or is_line or not names.noun_of(name) or restates(sheet.table, name)
        if name in sheet.references:
            return True
        return is_named and not is_other and not numbers_lines(sheet, name)

    others = (c for c in sheet.columns if subject is None or c.name != subject.name)
    return list(filter(is_an_end, others))


def numbers_lines(sheet: Sheet, column: str) -> bool:
    """A room's number starts again in each hotel too, but other tables refer to it."""
    return column not in sheet.referred and counts_lines(sheet.table, column)


def _key(sheet: Sheet) -> Column | None:
    """The column that identifies the rows. Of a pair, the part that other tables refer to."""
    is_single = len(sheet.key) == 1
    for name in sheet.key:
        column = sheet.named(name)
        is_named = is_single and bool(sheet.table.primary_key or names.is_id(name))
        # A customer and a cheque's number may be declared the key, where the number would do.
        is_enough = name in sheet.table.primary_key and name not in sheet.references
        is_enough = is_enough and names.is_id(name) and sheet.table[name].is_unique
        if column and (is_named or is_enough or name in sheet.referred):
            # With its partner, a number such as a line's is unique.
            is_unique = is_single or is_enough or column.integers
            return replace(column, filled=1, uniqueness=1, dates=False) if is_unique else column
    return None


def _is_a_relation(sheet: Sheet, key: Column, ends: list[Column]) -> bool:
    """Whether the rows only join two things, although they have an id."""
    rest = [c.name for c in sheet.columns if c not in ends and c.name != key.name]
    is_described = any(words.says(name, words.NAME | words.LABEL) for name in rest)
    is_described |= any(column.separator for column in sheet.columns)
    if len(ends) != 2 or sheet.referred or key.name in sheet.references or is_described:
        return False
    pair = [column.name for column in ends]
    if not rest and not type_name(key.name):
        return sheet.is_linked
    are_distinct = sheet.table.cells.head(SAMPLE_ROWS).duplicated(pair).mean() < 0.02
    return bool(are_distinct) and sheet.references.keys() >= set(pair)


def _names_rows(column: Column) -> bool:
    is_name = words.says(column.name, words.NAME) and not type_name(column.name)
    return is_name and column.uniqueness > MOSTLY_UNIQUE


def _likeliest(columns: list[Column]) -> Column:
    """Of a table that has no id and refers to nothing, such as a list of films by title."""

    def rank(column: Column) -> tuple[bool, ...]:
        is_code = (
            column is columns[0] and column.is_key and column.words == 1 and not column.numeric
        )
        identifies = names.is_id(column.name) or is_code
        is_name = words.says(column.name, words.NAME)
        is_key = column.is_key and not column.separator and not column.quantities
        is_key &= identifies or not column.numeric or column is columns[0]
        is_row_number = column.name == "1"
        return (
            is_key and not is_row_number,
            is_key and identifies,
            is_key and not column.is_prose,
            is_key and is_name,
            _names_rows(column) and not is_key,
            identifies,
            not words.says(column.name, DESCRIPTION),
        )

    return max([column for column in columns if not column.separator] or columns, key=rank)


def identifies_rows(
    subject: Column, columns: list[Column], sheet: Sheet, sheets: list[Sheet]
) -> bool:
    if subject.name in (*sheet.referred, *sheet.references):
        return not subject.separator
    if subject.separator:
        return False
    if len(columns) > 3 and not (subject.is_key or names.is_id(subject.name)):
        return False
    # In a table of links, which has no lists, a title stands in as many rows as it has links.
    has_a_row_each = subject.is_key or any(column.separator for column in columns)
    if not has_a_row_each or shared_titles(sheet.table, subject.name).empty:
        return True
    elsewhere = (
        other.table[c.name] for other in sheets if other is not sheet for c in other.columns
    )
    return any(overlap(cells, sheet.table[subject.name]) > 0.5 for cells in elsewhere)


def own_type(sheet: Sheet, subject: Column, title: Column) -> str:
    """The subject's type: after its column, unless the table's name says it better."""
    topic = _topic_name(sheet)
    if sheet.known:
        stated: str = sheet.known["nodes"][subject.name]
        if stated or topic in words.KNOWN:
            return stated or topic
    own = type_name(title.name) if subject.name != ROW or title.is_key else ""
    if not own:
        return topic or "node"
    is_listed = subject.name in sheet.referred
    if not names.is_id(subject.name):
        is_plainer = not words.says(own, words.KNOWN) and (topic in words.KNOWN or is_listed)
        return topic if is_plainer and topic else own
    if sheet.topic and names.is_short((own,), sheet.topic[-1]) and subject.is_key:
        return sheet.topic[-1]
    is_plainer = subject.is_key and len(sheet.topic) == 1 and topic in words.THING
    return topic if is_plainer and not names.is_thing(subject.name) else own


def _topic_name(sheet: Sheet) -> str:
    # In `saga-book1-nodes`, the other words say which graph it is, and not what its nodes are.
    numbered = {word for word, after in pairwise(sheet.topic) if after.isdigit()}
    if "node" in sheet.topic and not (set(sheet.topic) - numbered) & (words.KNOWN - GENERIC):
        return "node"
    kept = [word for word in sheet.topic if not word.isdigit()]
    return next((w for w in kept if w in words.KNOWN and w not in GENERIC), kept[0] if kept else "")
