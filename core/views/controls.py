"""A view's controls, as data. Each shows a part of the address, and says how to change it."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..wording import named
from .address import BETWEEN_NAMES, Address, Changes, choosing

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Choice:
    """One of some options. Users' text is safe among them, unless they are buttons."""

    key: str
    label: str
    options: Sequence[str]
    place: int
    changes: Callable[[int], Changes]
    help: str | None = None
    as_buttons: bool = False
    notice: str | None = None  # if the address asks for something that is not there

    @property
    def value(self) -> str:
        return self.options[self.place]


@dataclass(frozen=True)
class Pick:
    """One row of a table, found by a part of its name or id. `search.py` has the columns.

    Without a row the box is empty, so a pick that never has one adds things.
    """

    key: str
    label: str
    rows: "pd.DataFrame"
    row: int | None
    changes: Callable[[int | None], Changes]
    notice: str | None = None
    is_clearable: bool = False  # whether it offers `changes(None)`

    @property
    def place(self) -> int:
        """For a pick that always has a row."""
        assert self.row is not None
        return self.row

    @property
    def id(self) -> str:
        return str(self.rows["id"].iloc[self.place])


@dataclass(frozen=True)
class Slider:
    key: str
    label: str
    low: int
    high: int
    value: int


@dataclass(frozen=True)
class Several:
    """Some of a few numbered options."""

    key: str
    label: str
    options: Mapping[int, str]
    chosen: list[int]
    check: str
    most: int | None = None

    def changes(self, chosen: Sequence[int]) -> Changes:
        return {self.key: ".".join([self.check, *map(str, chosen)]) if chosen else None}


@dataclass(frozen=True)
class SeveralNames(Several):
    """The address holds the names themselves, so that a link can be read and written."""

    unknown: Sequence[str] = ()  # those that it asks for in vain

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.options[number] for number in self.chosen)

    def changes(self, chosen: Sequence[int]) -> Changes:
        return {self.key: BETWEEN_NAMES.join(self.options[number] for number in chosen) or None}


Control = Choice | Pick | Slider | Several


def in_words(control: Control) -> str | None:
    """What it has chosen, for a slide or a report, which have no controls."""
    match control:
        case Choice():
            return f"{control.label}: {control.value}"
        case Pick() if control.row is not None:
            names = control.rows.get("name", control.rows["id"])
            return f"{control.label}: {names.iloc[control.row]}"
        case Several() if control.chosen:
            chosen = "; ".join(control.options[number] for number in control.chosen)
            return f"{control.label}: {chosen}"
    return None


def choice(
    address: Address,
    key: str,
    label: str,
    options: Sequence[str],
    usual: int = 0,
    *,
    help: str | None = None,
    is_of_the_question: bool = False,
) -> Choice:
    """Screens share keys such as `view`, so only an unknown part of the question gets a notice."""
    wanted = address.get(key)
    place = options.index(wanted) if wanted and wanted in options else usual
    notice = None
    if is_of_the_question and wanted and wanted not in options:
        notice = not_there(wanted, options[place])
    return Choice(key, label, options, place, lambda new: {key: options[new]}, help, notice=notice)


def buttons(address: Address, key: str, label: str, options: Sequence[str]) -> Choice:
    """For the product's own words."""
    found = choice(address, key, label, options)
    return Choice(key, label, options, found.place, found.changes, as_buttons=True)


def pick(
    address: Address,
    key: str,
    label: str,
    rows: "pd.DataFrame",
    usual: int | None = 0,
    *,
    is_of_the_question: bool = True,
) -> Pick:
    wanted = address.get(key)
    found = row_of(rows, wanted)
    row = usual if found is None else found
    notice = None
    if is_of_the_question and wanted and found is None:
        notice = f"Nothing here has the id {named(wanted)}."
        if row is not None:
            notice += f" This is about {named(rows.get('name', rows['id']).iloc[row])} instead."

    def changes(new: int | None) -> Changes:
        return choosing(key, None if new is None else rows["id"].iloc[new])

    return Pick(key, label, rows, row, changes, notice, is_clearable=usual is None)


def row_of(rows: "pd.DataFrame", wanted: str | None) -> int | None:
    """The place of the row with this id."""
    if wanted is None:
        return None
    (found,) = (rows["id"] == wanted).to_numpy(bool).nonzero()
    return int(found[0]) if len(found) else None


def slider(address: Address, key: str, label: str, low: int, high: int, usual: int) -> Slider:
    wanted = address.get(key, "")
    value = min(max(int(wanted[:6]), low), high) if wanted.isdecimal() else usual
    return Slider(key, label, low, high, value)


def several(
    address: Address,
    key: str,
    label: str,
    options: Mapping[int, str],
    subject: object,
    most: int | None = None,
) -> Several:
    """The choice holds only while the options are those of the same `subject`."""
    check = check_of(subject)
    written, *numbers = address.get(key, "").split(".")
    chosen = [number for number in options if written == check and str(number) in numbers]
    return Several(key, label, options, chosen[:most], check, most)


def several_names(address: Address, key: str, label: str, names: Sequence[str]) -> SeveralNames:
    written = address.get(key, "")
    places = {name: place for place, name in enumerate(names)}
    wanted = [written] if written in places else filter(None, written.split(BETWEEN_NAMES))
    found = {name: places.get(name) for name in wanted}
    chosen = [place for place in found.values() if place is not None]
    unknown = [name for name, place in found.items() if place is None]
    return SeveralNames(key, label, dict(enumerate(names)), chosen, check_of(names), None, unknown)


def check_of(subject: object) -> str:
    return f"{zlib.crc32(repr(subject).encode()):08x}"


def not_there(wanted: str, shown: str) -> str:
    return f"{named(wanted)} is not among the choices here, so {named(shown)} is shown."
