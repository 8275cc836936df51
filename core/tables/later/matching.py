"""Which of a run's tables each later file continues: by its name, or else by its columns."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePosixPath

from ...errors import InputError
from ...fixes import Fix
from ...recipes.data import LaterOptions, ReadOptions
from ...recipes.recipe import Origin
from ...wording import counted, first_quoted, listed, quoted
from ..files import database_beside, expand, is_database, names_a_table, stem_of
from ..formats.delimited.reading import HISTORY_SEPARATOR
from ..guessing.recipe import holds_tables
from ..notes import Notes
from ..read import Address, read_table, tables_in
from ..table import Table
from .columns import do_without, renamed, renaming_fixes, unfamiliar_columns, with_earlier_names
from .readings import Reading, Slot

MOST_LISTED = 12
ALIKE = 0.4  # the share of two tables' columns that both have
Rank = tuple[bool, bool, float, bool]


@dataclass(frozen=True)
class Matched:
    tables: list[tuple[int, Table]]  # each with the place of its slot
    slots: list[Slot]  # with the ids of new rows
    files: list[str]  # that the tables are from

    @property
    def readings(self) -> list[Reading | None]:
        return [slot.reading for slot in self.slots]


def match_files(
    slots: Sequence[Slot], origin: Origin, names: Sequence[str], options: LaterOptions, notes: Notes
) -> Matched:
    """A file that fits no slot is an error, unless it is only a part of a folder or workbook."""
    slots = list(slots)
    tables = []
    files = []
    names = [name for name in dict.fromkeys(names) if not database_beside(origin, name)]
    held = {given: _members(origin, given, slots, notes) for given in names}
    called = {_name(Address(name)) for members in held.values() for name in members}
    for given, members in held.items():
        members = members if members == [given] else list(filter(holds_tables, members))
        addresses = [address for name in members for address in tables_in(origin, name)]
        problems = []
        for address in addresses:
            try:
                fitting = _Candidate(origin, address, options, called).fitting(slots, notes)
            except InputError as problem:
                problems.append(problem)
                continue
            files.append(address.file)
            for place, table in fitting:
                table, slots[place] = slots[place].with_row_ids(table)
                tables.append((place, table))
        if len(problems) == len(addresses):
            raise problems[0] if problems else InputError(given, "There is no table here.")
        for unused in problems:
            notes.warn(f"Left out {unused}")
    return Matched(tables, slots, list(dict.fromkeys(files)))


def _members(origin: Origin, given: str, slots: list[Slot], notes: Notes) -> list[str]:
    """A database's tables keep their names, so those of other names are other tables.

    By their columns alone, its customers could pass for more of its products.
    """
    wanted = {_name(_address(slot)) for slot in slots}
    usual = expand(origin, [given])
    found = []
    for folder, group in groupby(expand(origin, [given], with_views=True), key=_folder):
        members = list(group)
        named = [name for name in members if _name(Address(name)) in wanted]
        if not is_database(origin, folder) or members == [given]:
            found += members
        elif named:
            found += named
            others = [stem_of(name) for name in members if name in usual and name not in named]
            if others:
                notes.add(f"{folder}: the run has no use for {first_quoted(others, MOST_LISTED)}.")
        else:
            found += [name for name in members if name in usual]
    return found


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


class _Candidate:
    def __init__(
        self, origin: Origin, address: Address, options: LaterOptions, called: set[str]
    ) -> None:
        self.called = called  # the names of all the files that came with it
        self.origin = origin
        self.address = address
        self.options = options
        self.read: dict[str, tuple[Table, Notes]] = {}

    def fitting(self, slots: list[Slot], notes: Notes) -> list[tuple[int, Table]]:
        """The slots that the file fills, by their places, each with the table as it is read there.

        There are several if the recipe read its own file several times.
        """
        tried = {place: self._as(slot) for place, slot in enumerate(slots)}
        fits = {place: fit for place, fit in tried.items() if fit}
        fits = {place: fit for place, fit in fits.items() if self._could_be(slots[place], fit[0])}
        if not fits:
            raise self._misfit(slots)
        ranks = {place: self._rank(slots[place], table) for place, (table, _) in fits.items()}
        best = {_address(slots[place]) for place in fits if ranks[place] == max(ranks.values())}
        self._check_is_no_other(slots, best, max(ranks.values()))
        if len(best) > 1:
            what = f"Its columns fit {quoted(sorted(map(str, best)))} alike."
            raise InputError(str(self.address), what, "Give it the name of the one it continues.")
        found = []
        for place, (table, remarks) in fits.items():
            slot = slots[place]
            if _address(slot) in best:
                notes.add(f"{table.name} was read as more of {_address(slot)}.")
                notes.extend(remarks)
                table = with_earlier_names(table, slot, self.options.columns, notes)
                blanks = {column: "" for column in slot.optional if not table.has(column)}
                cells = table.cells.assign(**blanks).astype("str")
                conventions = dict(slot.reading.conventions) if slot.reading else {}
                found.append((place, replace(table, cells=cells, conventions=conventions)))
        return found

    def _could_be(self, slot: Slot, table: Table) -> bool:
        """Of joined tables, the customers have an `id` and a `name` just as the products do."""
        theirs = _name(_address(slot))
        if not slot.is_one_of_several or _bare(theirs) == _bare(_name(self.address)):
            return True
        had = {column.casefold() for column in slot.reading.columns} if slot.reading else set()
        if any(table.has(column) and column.casefold() not in had for column in slot.foreign):
            return False
        _, _, likeness, is_named_alike = self._rank(slot, table)
        is_vague = len(slot.needed) == 1 and len(self.called) > 1 and likeness < 1
        return is_named_alike or not (theirs in self.called or is_vague)

    def _check_is_no_other(self, slots: list[Slot], best: set[Address], rank: Rank) -> None:
        """Refuse a file that looks more like a table whose columns it partly lacks.

        Events that lack a column would else pass for a table about items, which needs only ids.
        """
        others = [slot for slot in slots if _address(slot) not in best]
        table = self._as_it_seems() if others else None
        if not table:
            return
        for slot, lacking in self._near_misses(others, table):
            if self._rank(slot, table)[:3] > rank[:3]:
                what = f"It looks like {_address(slot)}, but lacks {quoted(lacking)}."
                problem = InputError(table.name, what, "Name its columns as they are named there.")
                raise problem.offering(*_fixes(table, slot, lacking[0]))

    def _near_misses(self, slots: list[Slot], table: Table) -> list[tuple[Slot, list[str]]]:
        """The slots with much the same columns, the likest first, and what the table lacks."""
        alike = sorted(slots, key=lambda slot: -self._rank(slot, table)[2])
        near = (slot for slot in alike if self._rank(slot, table)[2] >= ALIKE)
        misses = ((slot, _lacking(table, self._as_answered(slot))) for slot in near)
        return [(slot, lacking) for slot, lacking in misses if lacking]

    def _as_answered(self, slot: Slot) -> Slot:
        """Without the columns that the user has chosen to do without."""
        declined = [column for column in slot.dispensable if self.options.columns.get(column) == ""]
        return replace(slot, needed=[column for column in slot.needed if column not in declined])

    def _as_it_seems(self) -> Table | None:
        with suppress(InputError):
            return self._table(ReadOptions(sheet=self.address.sheet), False)[0]
        return None

    def _as(self, slot: Slot) -> tuple[Table, Notes] | None:
        for options in self._ways_to_read(slot):
            with suppress(InputError):
                table, remarks = self._table(options, slot.as_lists)
                if _has_columns(table, self._as_answered(slot)):
                    return table, remarks
        return None

    def _ways_to_read(self, slot: Slot) -> Iterator[ReadOptions]:
        """The options to try: the recipe's first, then others in case it was saved another way."""
        said = slot.read.model_copy(update={"sheet": self.address.sheet or slot.read.sheet})
        if said.header is None:
            said = said.model_copy(update={"header": _has_header(slot)})
        # A few rows may not show their separator, so the first file's is tried first.
        if slot.reading and slot.reading.delimiter and not said.delimiter:
            found = said.model_copy(update={"delimiter": slot.reading.delimiter})
            with suppress(InputError):
                table, _ = self._table(found, slot.as_lists)
                if not slot.as_lists or _is_parted(table):
                    yield found
        yield said
        yield said.model_copy(update={"delimiter": None, "encoding": None})

    def _table(self, options: ReadOptions, as_lists: bool) -> tuple[Table, Notes]:
        options = options.model_copy(update=self.options.read.model_dump(exclude_none=True))
        key = f"{options.model_dump_json()} {as_lists}"
        if key not in self.read:
            notes = Notes()
            table = read_table(self.origin, self.address.file, options, notes, as_lists)
            self.read[key] = renamed(table, self.options.columns), notes
        return self.read[key]

    def _rank(self, slot: Slot, table: Table) -> Rank:
        own, theirs = (_name(address) for address in (self.address, _address(slot)))
        had = slot.reading.columns if slot.reading else [*slot.needed, *slot.optional]
        shared = sum(map(table.has, had))
        likeness = shared / (len(had) + len(table.columns) - shared)
        return own == theirs, _bare(own) == _bare(theirs), likeness, _bare(theirs) in _bare(own)

    def _misfit(self, slots: list[Slot]) -> InputError:
        """The error for a file that fits no slot. If it cannot be read at all, that is raised."""
        table, _ = self._table(ReadOptions(sheet=self.address.sheet), False)
        has = counted(len(table.columns), "column") + " and no header"
        if table.has_header:
            has = f"the columns {first_quoted(table.columns, MOST_LISTED)}"
        what = f"It fits none of the run's tables: it has {has}."
        near_misses = self._near_misses(slots, table)
        if near_misses:
            nearest, lacking = near_misses[0]
            what = f"It looks like {_address(nearest)}, but lacks {quoted(lacking)}. It has {has}."
            fixes = _fixes(table, nearest, lacking[0])
            remedy = "Export it with the same columns."
            if fixes:
                remedy = " ".join([remedy, "Or give one of these options.", *map(str, fixes)])
            return InputError(table.name, what, remedy).offering(*fixes)
        expected = dict.fromkeys(f"{_address(slot)} needs {_wanted(slot)}" for slot in slots)
        return InputError(table.name, what, f"{'; '.join(list(expected)[:MOST_LISTED])}.")


def _fixes(table: Table, slot: Slot, lacking: str) -> list[Fix]:
    fixes = renaming_fixes(lacking, unfamiliar_columns(table, slot))
    return [*fixes, do_without(lacking)] if lacking in slot.dispensable else fixes


def _is_parted(table: Table) -> bool:
    return len(table.columns) > 1 or bool(
        table.cells.iloc[:, 0].str.contains(HISTORY_SEPARATOR).any()
    )


def _has_header(slot: Slot) -> bool | None:
    if slot.reading:
        return slot.reading.has_header
    return not all(map(str.isdecimal, slot.needed)) if slot.needed else None


def _has_columns(table: Table, slot: Slot) -> bool:
    if slot.as_lists:
        return table.ragged or not slot.reading or slot.reading.has_header == table.has_header
    if not table.has_header and slot.reading and len(table.columns) > len(slot.reading.columns):
        return False
    return not table.ragged and all(map(table.has, slot.needed))


def _lacking(table: Table, slot: Slot) -> list[str]:
    are_named = table.has_header and _has_header(slot)
    return [column for column in slot.needed if are_named and not table.has(column)]


def _wanted(slot: Slot) -> str:
    if slot.as_lists:
        return "one history a row"
    if _has_header(slot):
        return f"the columns {quoted(slot.needed)}"
    return f"no header, and its columns {listed(slot.needed)}"


def _address(slot: Slot) -> Address:
    parts = PurePosixPath(slot.file).parts
    return Address("/".join(parts[-2 if names_a_table(slot.file) else -1 :]), slot.read.sheet)


def _name(address: Address) -> str:
    return (address.sheet or stem_of(address.file)).casefold()


def bare_name(file: str) -> str:
    return _bare(_name(Address(file)))


def _bare(name: str) -> str:
    """`orders_2024-06` and `orders (2)` are both `orders`."""
    return re.sub(r"[\W\d_]+", "", name)
