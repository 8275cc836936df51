"""Changes to a recipe that mend what a warning or a question is about. A screen makes buttons."""

import json
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

Key = str | int
SECTIONS = ("data", "settings")


@dataclass(frozen=True)
class Edit:
    # From the top of the recipe, or else from the options of the table that is being read.
    path: tuple[Key, ...]
    value: Any  # to set None is to remove the key
    how: Literal["set", "add", "remove"] = "set"  # the last two are for lists

    def __str__(self) -> str:
        parts = (f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in self.path)
        key = "".join(parts).lstrip(".")
        value = json.dumps(self.value, ensure_ascii=False)
        if self.how == "set":
            return f"remove {key}" if self.value is None else f"{key} = {value}"
        return f"add {value} to {key}" if self.how == "add" else f"remove {value} from {key}"


@dataclass(frozen=True)
class Fix:
    label: str
    edits: tuple[Edit, ...]

    @classmethod
    def setting(cls, label: str, **values: Any) -> Self:
        return cls(label, tuple(Edit((key,), value) for key, value in values.items()))

    @classmethod
    def of(
        cls, label: str, *path: Key, value: Any, how: Literal["set", "add", "remove"] = "set"
    ) -> Self:
        return cls(label, (Edit(path, value, how),))

    def within(self, table: tuple[Key, ...], prefix: str = "") -> "Fix":
        """`prefix` starts the keys of the table's options, as in `items_read`."""
        edits = (
            edit
            if edit.path[0] in SECTIONS
            else replace(edit, path=(*table, f"{prefix}{edit.path[0]}", *edit.path[1:]))
            for edit in self.edits
        )
        return Fix(self.label, tuple(edits))

    def for_later_files(self) -> "Fix":
        """How a later file is read is its own option, and not that of the table it continues."""
        edits = (
            replace(edit, path=("read", edit.path[-1]))
            if edit.path[-2:-1] in (("read",), ("items_read",))
            else edit
            for edit in self.edits
        )
        return Fix(self.label, tuple(edits))

    @property
    def is_about_the_recipe(self) -> bool:
        return any(edit.path[0] in SECTIONS for edit in self.edits)

    def __str__(self) -> str:
        return f"{self.label} ({'; '.join(map(str, self.edits))})."
