"""Whole recipes: reading, checking, changing and writing them."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar, Literal, Self, cast, get_args

import tomli_w
from pydantic import BaseModel, Field, PrivateAttr, ValidationError

from ..errors import InputError, offer
from .data import GraphData, Later, LaterOptions, Section, SequenceData, each_file
from .settings import Settings

FORMAT = 1
MAX_RECIPE_BYTES = 2**20

# Where a recipe's file names lead: into a folder, or to the files of one upload and nowhere else.
Origin = Path | Mapping[str, Path]


DataKindName = Literal["histories", "network"]


class Recipe(Section):
    """A model subclasses the recipe of its kind of data, and gives `settings` its own type."""

    data_kind: ClassVar[DataKindName]
    format: Literal[1] = 1
    title: str | None = Field(None, description="What to call this data wherever it is shown.")
    model: str
    data: SequenceData | GraphData
    settings: Settings
    _origin: Origin = PrivateAttr(default_factory=Path)

    @classmethod
    def settings_type(cls) -> type[Settings]:
        return cast(type[Settings], cls.model_fields["settings"].annotation)

    @property
    def origin(self) -> Origin:
        return self._origin

    def located(self, origin: Origin) -> Self:
        copy = self.model_copy()
        copy._origin = origin
        return copy

    def as_dict(self) -> dict[str, Any]:
        given = self.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)
        return {"format": FORMAT, **_without_empty_tables(given)}

    def as_toml(self) -> str:
        return tomli_w.dumps(self.as_dict())

    @property
    def main_file(self) -> str:
        return self.file_names()[0]

    def file_names(self) -> list[str]:
        return file_names(self.as_dict())

    def with_later(self, batches: Iterable[Later]) -> Self:
        content = self.as_dict()
        later = [batch.model_dump(mode="json", exclude_defaults=True) for batch in batches]
        put(content, ("data", "later"), later or None)
        return self.model_validate(content).located(self.origin)

    def below(self, folder: PurePosixPath) -> Self:
        """The same recipe, for use from outside the folder that it lies in."""
        content = self.as_dict()
        for table, key in file_keys(content):
            names = [str(folder / name) for name in each_file(table[key])]
            table[key] = names if isinstance(table[key], list) else names[0]
        return self.model_validate(content).located(self.origin)


class HistoriesRecipe(Recipe):
    data_kind = "histories"
    data: SequenceData


class NetworkRecipe(Recipe):
    data_kind = "network"
    data: GraphData


# By model; the registry fills it. The first for a kind of data is its usual one.
RECIPES: dict[str, type[Recipe]] = {}


def recipe_type(model: str, where: str) -> type[Recipe]:
    if model not in RECIPES:
        raise InputError(where, f"'{model}' is no model.", offer(model, RECIPES))
    return RECIPES[model]


def usual_model(data_kind: DataKindName) -> str:
    return next(model for model, recipe in RECIPES.items() if recipe.data_kind == data_kind)


def first_model_with(settings: type[Settings]) -> str:
    """The first registered model whose settings extend these."""
    return next(
        model for model, recipe in RECIPES.items() if issubclass(recipe.settings_type(), settings)
    )


def load_recipe(path: str | os.PathLike[str]) -> Recipe:
    """Read and check a recipe. The files that it names are looked for beside it."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_RECIPE_BYTES + 1)
    except OSError as error:
        raise InputError(str(path), f"{error.strerror}.", "Give a recipe's path.") from error
    return check_recipe(parse_toml(content, path.name), path.name).located(path.absolute().parent)


def parse_toml(content: bytes, where: str) -> dict[str, Any]:
    if len(content) > MAX_RECIPE_BYTES:
        raise InputError(where, "A recipe is at most 1 MB.", "Is this a table instead?")
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(where, f"This is not valid TOML: {error}.", "Mend that line.") from error


def check_recipe(content: Mapping[str, Any], where: str = "The recipe") -> Recipe:
    version = content.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(where, f"Format {version} is newer than this PathLens.", "Upgrade it.")
    data = content.get("data")
    has_tables = isinstance(data, dict) and "tables" in data
    model = str(
        content.get("model") or usual_model("network" if has_tables else "histories")
    ).lower()
    kind = recipe_type(model, f"{where}, key model")
    try:
        return kind.model_validate({**content, "model": model})
    except ValidationError as error:
        raise _explained(error, kind, where) from error


def with_overrides(recipe: Recipe, assignments: Iterable[str]) -> Recipe:
    """Apply `KEY=VALUE` texts to the settings. A value is TOML, or else a bare string."""
    content = recipe.as_dict()
    for assignment in assignments:
        key, text = split_assignment(assignment, "--set")
        put(content, ["settings", *setting_path(key)], parse_value(text))
    return check_recipe(content, "--set").located(recipe.origin)


def with_model(recipe: Recipe, model: str) -> Recipe:
    """The same data for another model, with those of the given settings that it has too."""
    content = recipe.as_dict()
    settings = settings_for(model, content.get("settings", {}))
    return check_recipe(content | {"model": model, "settings": settings}).located(recipe.origin)


def settings_for(model: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the model has, and whose values it takes."""
    refused = set()
    try:
        recipe_type(model, "The model").settings_type().model_validate(given)
    except ValidationError as error:
        refused = {problem["loc"][0] for problem in error.errors() if problem["loc"]}
    return {key: value for key, value in given.items() if key not in refused}


def split_assignment(assignment: str, flag: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise InputError(flag, f"'{assignment}' has no value.", "Write KEY=VALUE.")
    return key, text


def later_options(given: Mapping[str, object]) -> LaterOptions:
    """From keys such as `read.day_first`."""
    content: dict[str, Any] = {}
    for key, value in given.items():
        put(content, key.strip().split(".", 1), value)  # a column's name may have dots
    try:
        return LaterOptions.model_validate(content)
    except ValidationError as error:
        raise _explained(error, LaterOptions, "The later files' options") from error


def setting_path(key: str) -> list[str]:
    return key.strip().removeprefix("settings.").split(".")


def parse_value(text: str) -> Any:
    """TOML, or else a bare string."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return text


def value_at(content: Any, path: Iterable[str | int], default: Any = None) -> Any:
    try:
        for key in path:
            content = content[key]
    except (KeyError, IndexError):
        return default
    return content


def put(content: dict[str, Any], path: Iterable[str | int], value: Any) -> None:
    """Set a nested key, making the tables on the way. `None` removes the key."""
    keys = list(path)
    place: Any = content
    last = keys[-1]
    for key, inner in pairwise(keys):
        if isinstance(key, str) and isinstance(inner, str) and not isinstance(place.get(key), dict):
            place[key] = {}
        place = place[key]
    if value is not None:
        place[last] = value
    elif isinstance(last, int) or last in place:
        del place[last]


def file_names(content: dict[str, Any]) -> list[str]:
    names = (name for table, key in file_keys(content) for name in each_file(table[key]))
    return list(dict.fromkeys(names))


def file_keys(content: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """Each place in a recipe that names a file."""
    data = content.get("data", {})
    split = content.get("settings", {}).get("split", {})
    split = split if isinstance(split, dict) else {}
    places = [(data, "events"), (data, "items")]
    places += [(table, "file") for table in (*data.get("tables", []), *data.get("joins", []))]
    places += [(batch, "files") for batch in data.get("later", [])]
    places += [(split, part) for part in ("train", "validation", "test")]
    places += [(t, key) for t in data.get("types", {}).values() for key in ("features", "labels")]
    return [
        (table, key)
        for table, key in places
        if table.get(key) and isinstance(table[key], str | list)
    ]


def _without_empty_tables(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_empty_tables(part) for part in value]
    if isinstance(value, dict):
        parts = {key: _without_empty_tables(part) for key, part in value.items()}
        return {key: part for key, part in parts.items() if part != {}}
    return value


def _explained(error: ValidationError, kind: type[BaseModel], where: str) -> InputError:
    # A misspelt key also leaves the right one missing; the spelling is the more useful news.
    problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    path = problem["loc"]
    dotted = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in path)
    place = f"{where}, key {dotted.removeprefix('.')}"
    if problem["type"] == "extra_forbidden":
        return InputError(place, "This key is unknown.", offer(str(path[-1]), _keys(kind, path)))
    if problem["type"] == "missing":
        return InputError(place, "This is missing.", "Add it.")
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return InputError(place, f"{problem['input']!r} does not fit here:", f"{reason}.")


def _keys(section: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    """The keys that are known beside the last one of a path."""
    for key in path[:-1]:
        field = section.model_fields.get(str(key))
        if field:
            for inner in (field.annotation, *get_args(field.annotation)):
                if isinstance(inner, type) and issubclass(inner, BaseModel):
                    section = inner
    return [field.alias or name for name, field in section.model_fields.items()]
