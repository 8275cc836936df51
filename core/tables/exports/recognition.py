"""Which known export a table is, and which of its columns has which role."""

import fnmatch
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel, ConfigDict

from ..table import Table, split_cells

SAMPLE_ROWS = 20_000
# How well a role's column has to be filled, beside the best filled of its choices.
WELL_FILLED = {"papers": 0.5, "events": 0.95, "nodes": 0.5, "links": 0.5}


class Export(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    holds: Literal["papers", "events", "nodes", "links"]
    needs: list[str]
    columns: dict[str, list[str]]
    files: list[str] = []
    beside: str | None = None  # an export that has to come with it
    type: str = ""  # of its nodes
    wide: dict[str, dict[str, str]] = {}  # by the first of an item's columns, how to join them
    sparse: list[str] = []  # roles for which a column counts however few values it has
    ignore: list[str] = []
    missing: list[str] = []


@dataclass(frozen=True)
class Recognised:
    export: Export
    choices: dict[str, list[str]]  # by role, its well filled columns

    def __getitem__(self, role: str) -> str | None:
        return next(iter(self.choices.get(role, [])), None)


@cache
def known_exports() -> list[Export]:
    text = Path(__file__).with_name("known.toml").read_text(encoding="utf-8")
    return [Export.model_validate(one) for one in tomllib.loads(text)["export"]]


def recognise(table: Table, holds: str | None = None) -> list[Recognised]:
    """The known exports that a table fits: there can be one of nodes and one of links.

    With `holds`, only the exports that hold such rows are tried.
    """
    found: dict[str, Recognised] = {}
    for export in known_exports():
        if holds not in (None, export.holds):
            continue
        if _is_called(table, export) and all(
            matching(table, export.columns[role]) for role in export.needs
        ):
            choices = {role: _well_filled(table, export, role) for role in export.columns}
            found.setdefault(export.holds, Recognised(export, choices))
    links = found.get("links")
    source = links["source"] if links else None
    if links and source and (table[source] != "").all():
        return [links]  # its `Id` and `Label` are the links' own
    return list(found.values())


def matching(table: Table, patterns: list[str]) -> list[str]:
    names = {name.casefold(): name for name in table.columns}
    found = (name for one in patterns for name in fnmatch.filter(names, one.casefold()))
    return [names[name] for name in dict.fromkeys(found)]


def _is_called(table: Table, export: Export) -> bool:
    if not export.files:
        return table.has_header
    name = PurePosixPath(table.parts[0][0] if table.parts else table.name).name.casefold()
    return not table.has_header and any(fnmatch.fnmatchcase(name, one) for one in export.files)


def _well_filled(table: Table, export: Export, role: str) -> list[str]:
    names = matching(table, export.columns[role])
    if role in export.sparse:
        return [name for name in names if _has_a_value(table, name, export)]
    sample = table.cells.iloc[:: max(len(table.cells) // SAMPLE_ROWS, 1)]
    filled = {name: (~sample[name].isin(["", *export.missing])).mean() for name in names}
    least = WELL_FILLED[export.holds] * max(filled.values(), default=0)
    return [name for name, share in filled.items() if share and share >= least]


def _has_a_value(table: Table, column: str, export: Export) -> bool:
    values = table[column].drop_duplicates()
    if column in table.lists:
        _, values = split_cells(values, table.lists[column])
    return not values.isin(["", *export.missing]).all()
