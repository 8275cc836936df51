"""Histories that are spread over tables, as a shop's are over its orders, lines and products."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ....recipes.data import Side
from ... import vocabulary as words
from ...files import stem_of
from ...keys import Reference, find_keys
from ...keys.names import noun_of_table, topic_of
from ...keys.values import counts_lines
from ...table import Table
from ..columns import Column, describe_columns
from .events import lasting_user, named, time_candidates, users_among

# Of an order's dates, these tell what the shop did, and not when the customer bought.
AFTERMATH = frozenset(
    {"ship", "shipped", "shipping", "shipment", "delivered", "delivery", "approved", "estimated"}
    | {"required", "due", "paid", "updated", "update", "modified", "cancelled", "canceled"}
    | {"return", "returned", "closed", "last", "end", "deleted"}
)
PURCHASE = words.BASKET | {"purchase", "sale", "checkout"}
# From the table that likeliest holds the items' categories to the least likely.
CATEGORIES = ("category", "genre", "department", "aisle", *sorted(words.CATEGORY), "line", "family")
LONGEST_NAME = 15  # words


@dataclass
class Lines:
    """A table of events, and what has to be fetched for it."""

    table: Table
    roles: dict[str, str] = field(default_factory=dict)
    joins: list[Reference] = field(default_factory=list)
    items: Reference | None = None


class Shop:
    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = {table.name: table for table in tables if table.has_header}

    @cached_property
    def _references(self) -> list[Reference]:
        found = find_keys(list(self.tables.values())).references
        return [one for one in found if len(one.columns) == 1 and one.target != one.table]

    def lines(self) -> Lines | None:
        """The largest table whose events need others, unless a larger one is whole by itself."""
        tables = self.tables.values()
        could_be = any(map(_mentions_users, tables)) and any(map(_mentions_goods, tables))
        if len(tables) < 2 or not could_be:  # finding the keys takes time
            return None
        by_size = sorted(self.tables.values(), key=lambda table: -len(table.cells))
        found = filter(None, map(self._as_lines, by_size))
        best = min(found, key=lambda lines: "time" not in lines.roles, default=None)
        return best if best and best.joins else None

    def lookups_of(self, items: Table) -> list[tuple[Reference, str]]:
        """The tables that name an item's category, its brand and the like, each with that column.

        The likeliest category comes first.
        """
        found: list[tuple[Reference, str]] = []
        for one in self._leaving(items):
            other = self.tables[one.target]
            name = _name_in(other, one.key[0])
            is_new = all(one.target != earlier.target for earlier, _ in found)
            if name and is_new and not _is_about(other, words.PEOPLE - {"author", "director"}):
                found.append((one, name))
        return sorted(found, key=lambda pair: self.rank_as_category(pair[0]))

    def rank_as_category(self, reference: Reference) -> int:
        said = {*topic_of(self.tables[reference.target]), *words.words_of(reference.columns[0])}
        return next((n for n, word in enumerate(CATEGORIES) if word in said), len(CATEGORIES))

    def _leaving(self, table: Table) -> list[Reference]:
        return [one for one in self._references if one.table == table.name]

    def reference(self, table: Table, column: str) -> Reference | None:
        return next((one for one in self._leaving(table) if one.columns == (column,)), None)

    def _as_lines(self, table: Table) -> Lines | None:
        lines = Lines(table)
        user = self._user(table)
        heads = [one for one in self._leaving(table) if self._is_head(one, has_user=bool(user))]
        head = max(heads, key=self._is_basket, default=None)
        lines.joins += [head] if head else []
        if not (user or head) or not self._find_item(lines, head):
            return None
        time = _time_of(table, user)
        holder = table
        if head:
            orders = self.tables[head.target]
            their_user = self._user(orders)
            their_time = _time_of(orders, their_user)
            if their_time and (self._is_basket(head) or not time):
                time = self._called(their_time, head, lines)
            if self._is_basket(head):
                lines.roles["basket"] = head.columns[0]
            if not user and their_user:
                holder = orders
                user = their_user
        assert user
        lines.roles["user"] = self._person(holder, user, head, lines)
        if time:
            lines.roles["time"] = time
        return lines

    def _user(self, table: Table) -> str | None:
        if _is_about(table, words.USER):
            return None
        referring = [
            one.columns[0]
            for one in self._leaving(table)
            if _is_about(self.tables[one.target], words.USER)
        ]
        called = [column.name for column in users_among(describe_columns(table))]
        called = [name for name in called if not words.says(name, words.SESSION)]
        both = [name for name in called if name in referring]
        return next(iter(both or called or referring), None)

    def _is_head(self, reference: Reference, has_user: bool) -> bool:
        """Whether the rows that are referred to are orders, sessions or the like."""
        other = self.tables[reference.target]
        if _is_about(other, words.ITEM) or not self._user(other):
            return False
        return self._is_basket(reference) or (not has_user and _is_about(other, words.SESSION))

    def _is_basket(self, reference: Reference) -> bool:
        is_called = words.says(reference.columns[0], PURCHASE)
        return is_called or not PURCHASE.isdisjoint(topic_of(self.tables[reference.target]))

    def _item(self, table: Table) -> str | None:
        for one in self._leaving(table):
            if _is_about(self.tables[one.target], words.ITEM):
                return one.columns[0]
        columns = named(describe_columns(table), words.ITEM)
        columns = [column for column in columns if not counts_lines(table, column.name)]
        recurring = [column for column in columns if column.uniqueness < 1]
        return next((column.name for column in recurring or columns), None)

    def _find_item(self, lines: Lines, head: Reference | None) -> bool:
        """In the table itself, or one key away, as a film is from the copy that was rented."""
        table = lines.table
        others = [one for one in self._leaving(table) if one is not head]
        item = self._item(table)
        if item and (head or item not in table.primary_key):
            lines.roles["item"] = item
            lines.items = self.reference(table, item)
            return True
        for one in others:
            copies = self.tables[one.target]
            item = None if self._user(copies) else self._item(copies)
            if item and self.reference(copies, item):
                lines.joins.append(one)
                lines.roles["item"] = self._called(item, one, lines)
                lines.items = self.reference(copies, item)
                return True
        is_of_lines = not {"line", "item", "detail", "position"}.isdisjoint(topic_of(table))
        rest = [c.name for c in describe_columns(table) if _could_be_items(c)]
        rest = [name for name in rest if head and name != head.columns[0]]
        if is_of_lines and len(rest) == 1:
            lines.roles["item"] = rest[0]
            lines.items = self.reference(table, rest[0])
        return "item" in lines.roles

    def _person(self, holder: Table, user: str, head: Reference | None, lines: Lines) -> str:
        """The user's column. Where each order has a new customer, that table tells who it is."""
        onward = self.reference(holder, user)
        lasting = onward and lasting_user(self.tables[onward.target], onward.key[0])
        if onward and lasting:
            if head and holder is not lines.table:
                onward = replace(onward, columns=(self._called(user, head, lines),))
            lines.joins.append(onward)
            return self._called(lasting, onward, lines)
        user = lasting_user(holder, user) or user
        return self._called(user, head, lines) if head and holder is not lines.table else user

    def _called(self, column: str, reference: Reference, lines: Lines) -> str:
        """What a column is called once it is fetched."""
        before = lines.joins[: lines.joins.index(reference)]
        tables = [lines.table, *(self.tables[one.target] for one in before)]
        return called_after(column, self.tables[reference.target], tables)


def called_after(column: str, table: Table, earlier: Sequence[Table]) -> str:
    """What a table's column is called when it is fetched after those of other tables."""
    sheet = table.options.sheet
    file = table.parts[0][0] if table.parts else table.name
    is_taken = any(one.has(column) for one in earlier)
    return f"{sheet or stem_of(file)}.{column}" if is_taken else column


def guess_join(sides: Mapping[Side, Table], other: Table) -> dict[str, Any] | None:
    """`on`, `key` and `to` for a further table, if the events or the items refer to it."""
    for side, table in sides.items():
        if table.name == other.name:
            continue
        schema = find_keys([table, other])
        for one in (*schema.references, *schema.questions):
            if (one.table, one.target, len(one.columns)) == (table.name, other.name, 1):
                return {"on": one.columns[0], "key": one.key[0], "to": side}
    return None


def _mentions_users(table: Table) -> bool:
    return _is_about(table, words.USER) or bool(users_among(describe_columns(table)))


def _mentions_goods(table: Table) -> bool:
    goods = words.ITEM | words.SESSION | PURCHASE
    is_called = not goods.isdisjoint(topic_of(table))
    return is_called or any(words.says_only(column, goods) for column in table.columns)


def _is_about(table: Table, meaning: frozenset[str]) -> bool:
    """The rows of `shop_products` are products, but those of `order_items` are not items."""
    topic = noun_of_table(table)
    return bool(topic) and topic[-1] in meaning and PURCHASE.isdisjoint(topic)


def _could_be_items(column: Column) -> bool:
    is_count = column.numeric and not words.says_id(column.name)
    is_place = words.says(column.name, words.ORDER | {"line", "row"})
    return column.could_be_ids and column.uniqueness < 1 and not (is_count or is_place)


def _time_of(table: Table, user: str | None) -> str | None:
    columns = [c for c in describe_columns(table) if not words.says(c.name, AFTERMATH)]
    dated = [c for c in columns if c.dates and words.says(c.name, PURCHASE) and not c.integers]
    found = dated or time_candidates(table, columns, user)
    return found[0].name if found else None


def _name_in(table: Table, key: str) -> str | None:
    """The column that names a look-up table's rows. It may be the key, as with `Classic Cars`."""
    short = [
        column.name
        for column in describe_columns(table)
        if column.distinct and column.words <= LONGEST_NAME and not (column.numeric or column.dates)
    ]
    texts = [name for name in short if name != key]
    if not texts and key in short and not words.says_id(key):
        return key
    topic = frozenset(topic_of(table))
    called = [name for name in texts if words.says_only(name, words.NAME | topic)]
    called.sort(key=lambda name: words.says(name, frozenset({"description"})))
    return next(iter(called or texts * (len(texts) == 1)), None)
