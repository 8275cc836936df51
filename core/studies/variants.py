"""What a study varies: a grid over settings, and each model's ablations."""

import copy
import math
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from pydantic import BaseModel

from ..errors import InputError
from ..preparation import Prepared, define_problem
from ..recipes.recipe import parse_value, put, setting_path
from ..recipes.settings import Role, Settings, fields_of
from ..tables.notes import Notes

MOST_RUNS = 500
BASE = "As given"
Changes = dict[str, Any]  # by dotted key


class Point(BaseModel):
    """A variant's place in a line chart."""

    line: str
    axis: str
    tick: str
    about: str = ""


class Variant(BaseModel):
    variant: str
    seed: int
    settings: dict[str, Any]
    model: str | None = None  # only where models are compared
    point: Point | None = None


def parse_grid(assignments: Iterable[str], settings: type[Settings]) -> dict[str, list[Any]]:
    """From texts such as `dim=32,64`, `loss=bce,gbce` and `layers=["scl"],["scl","cal"]`."""
    grid: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        values = parse_value(text)
        values = values if isinstance(values, list) else parse_value(f"[{text}]")
        if not isinstance(values, list):
            values = [parse_value(part.strip()) for part in text.split(",")]
        if not values:
            raise InputError("--vary", f"'{assignment}' lists no values.", "Write KEY=1,2,3.")
        key = ".".join(setting_path(key))
        field = fields_of(settings).get(key, {})
        if field.get("type") == "array":
            values = [value if isinstance(value, list) else [value] for value in values]
        names_files = key.startswith("split") and _names_files(values, field.get("enum", []))
        if names_files or key in settings.marked(Role.SUBJECT):
            raise InputError("--vary", f"A study cannot vary '{key}' so.", "Make a study for each.")
        values = [*grid.get(key, []), *values]
        grid[key] = [value for place, value in enumerate(values) if value not in values[:place]]
    return grid


def grid_variants(grid: Mapping[str, list[Any]]) -> dict[str, Changes]:
    check_size(math.prod(map(len, grid.values())))
    combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return {", ".join(f"{k} = {said(v)}" for k, v in one.items()): one for one in combinations}


def grid_and_seeds(
    vary: Iterable[str], seeds: int, settings: Settings
) -> tuple[dict[str, list[Any]], Iterable[int]]:
    grid = parse_grid(vary, type(settings))
    check_size(seeds)
    if seeds > 1 and "seed" in grid:
        raise InputError("--seeds", "The seeds are also given by --vary.", "Use one of the two.")
    return grid, grid.pop("seed", range(settings.seed, settings.seed + seeds))


def ablations(prepared: Prepared) -> dict[str, tuple[Changes, Point | None]]:
    """In the order of the stored studies, whose names depend on it."""
    model = prepared.model
    problem = define_problem(prepared, Notes())
    first: dict[str, tuple[Changes, Point | None]] = {BASE: ({}, None)}
    last: dict[str, tuple[Changes, Point | None]] = {}
    for series in model.series(problem):
        for tick, changes in series.changes.items():
            point = Point(line=model.name, axis=series.axis, tick=tick, about=series.about)
            (last if series.changes_the_test else first)[f"{series.axis} {tick}"] = changes, point
    return first | {name: (one, None) for name, one in model.ablations(problem).items()} | last


def changed(settings: Mapping[str, Any], changes: Changes) -> dict[str, Any]:
    result = copy.deepcopy(dict(settings))
    for key, value in changes.items():
        put(result, setting_path(key), value)
    return result


def try_name(place: int) -> str:
    """The name of a search's trial. The first is `BASE`."""
    return f"Try {place + 1}"


def check_size(runs: int, remedy: str = "Vary less.") -> None:
    if runs > MOST_RUNS:
        raise InputError("The study", f"It has {runs:,} runs; at most {MOST_RUNS} fit.", remedy)


def _names_files(values: list[Any], choices: list[str]) -> bool:
    parts = (part for one in values for part in (one.values() if isinstance(one, dict) else [one]))
    return any(isinstance(part, str) and part not in choices for part in parts)


def said(value: Any) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)
