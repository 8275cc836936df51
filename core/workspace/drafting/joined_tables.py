"""A draft's events and items with their fetched columns, and the changes to its joins."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from ...errors import InputError
from ...recipes.data import ReadOptions, SequenceData, Side, name_parts
from ...recipes.recipe import check_recipe
from ...tables import rules
from ...tables.guessing.histories.shops import guess_join
from ...tables.joins import KEY, Fetched, joined
from ...tables.notes import Notes
from ...tables.read import Address, read_table
from ...tables.several import read_files
from ...tables.table import Table
from ..datasets import Dataset

SHOWN_ROWS = 20_000


@dataclass(frozen=True)
class Sides:
    """Unlike in a recipe, a join that fails is passed over, so that a form can mend it."""

    KEYS: ClassVar = ("events", "read", "missing", "items", "items_read", "items_missing", "joins")
    tables: dict[Side, Table]
    fetched: dict[int, Fetched]  # by the join's place

    @property
    def names(self) -> dict[Side, str]:
        return {side: table.name for side, table in self.tables.items()}

    def columns_of(self, place: int) -> list[str]:
        one = self.fetched.get(place)
        return [column for column in one.lookup.columns if column != KEY] if one else []

    def columns_before(self, side: Side, place: int) -> list[str]:
        """Those that the join at this place can go by."""
        after = (n for n, one in self.fetched.items() if n >= place and one.join.to == side)
        later = {column for n in after for column in self.columns_of(n)}
        return [column for column in self.tables[side].columns if column not in later]

    def first_rows(self) -> Self:
        def head(table: Table, rows: int) -> Table:
            return replace(table, cells=table.cells.head(rows).copy(), fetched={})

        tables = {side: head(table, SHOWN_ROWS) for side, table in self.tables.items()}
        fetched = {
            place: replace(one, lookup=head(one.lookup, 0)) for place, one in self.fetched.items()
        }
        return replace(self, tables=tables, fetched=fetched)


def read_sides(dataset: Dataset, content: dict[str, Any]) -> Sides:
    shaping = {key: content[key] for key in Sides.KEYS if key in content}
    data = check_recipe({"data": shaping}).data
    assert isinstance(data, SequenceData)

    def read(side: Side, files: str | list[str], options: ReadOptions) -> Table:
        table = read_files(dataset.files, files, options, Notes())
        return rules.without_missing(table, data.options_of(side).missing, Notes())

    tables: dict[Side, Table] = {"events": read("events", data.events, data.read)}
    if data.items:
        with suppress(InputError):
            tables["items"] = read("items", data.items, data.items_read)
    fetched = {}
    for place, join in enumerate(data.joins):
        side: Side = join.to or ("events" if tables["events"].has(join.on) else "items")
        if side not in tables:
            continue
        with suppress(InputError):
            other = read(side, join.file, join.read)
            join = join.model_copy(update={"to": side})
            tables[side], fetched[place] = joined(tables[side], other, join, Notes(), place)
    return Sides(tables, fetched)


def join_for(
    dataset: Dataset, content: dict[str, Any], address: Address, or_any: bool = False
) -> dict[str, Any]:
    """An entry of `joins` for a further table. `or_any` gives one to mend, if no key is found."""
    sides = read_sides(dataset, content)
    other = read_table(dataset.files, address.file, ReadOptions(sheet=address.sheet), Notes())
    found = guess_join(sides.tables, rules.without_missing(other, None, Notes()))
    if not found and not or_any:
        what = "No role was found for it beside the files in use."
        raise InputError(address.file, what, "Choose it under Columns, or use only this file.")
    first = {"on": sides.tables["events"].columns[0], "key": other.columns[0], "to": "events"}
    sheet = {"read": {"sheet": address.sheet}} if address.sheet else {}
    return {"file": address.file} | (found or first) | sheet


def without_join(content: dict[str, Any], place: int, sides: Sides) -> dict[str, Any]:
    """The changes that remove a join, and with it every choice of a column that it fetched."""
    gone = set(sides.columns_of(place))
    joins = []
    for number, join in enumerate(content["joins"]):
        if number == place or (number > place and join["on"] in gone):
            gone |= set(sides.columns_of(number))
        else:
            joins.append(join)
    changes: dict[str, Any] = {"joins": joins}
    for key in ("derive", "items_derive"):
        derived = content.get(key, {})
        changes[key] = {name: how for name, how in derived.items() if how["from"] not in gone}
        gone |= derived.keys() - changes[key].keys()
    for key in ("separators", "items_separators"):
        changes[key] = {name: one for name, one in content.get(key, {}).items() if name not in gone}
    changes["features"] = [name for name in content.get("features", []) if name not in gone]
    for key in ("where", "goal"):
        changes[key] = [rule for rule in content.get(key, []) if rule[0] not in gone]
    for role in ("user", "item", "time", "basket", "name", "category", "quantity", "price"):
        if gone.intersection(name_parts(content.get(role))):
            changes[role] = None
    return {key: new or None for key, new in changes.items() if key in content}
