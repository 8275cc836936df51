"""The kinds of data. An entry names its code, which is imported on first use."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from ..recipes.data import LaterOptions
from ..recipes.recipe import DataKindName, Origin, Recipe
from ..tables.notes import Notes
from .renaming import Renaming

if TYPE_CHECKING:
    from ..tables.later.changes import Changes
    from ..tables.later.readings import Slot


class Update(Protocol):
    """A run's data together with later files."""

    def for_training(self) -> tuple[Any, "Changes"]: ...


class DataParts(Protocol):
    """The functions of a kind of data's `parts.py`."""

    def prepare(self, recipe: Any, notes: Notes) -> tuple[Any, Recipe]:
        """The data, and the recipe with every guess about the files written out."""

    def summarise(self, data: Any, recipe: Any) -> dict[str, Any]:
        """What `inspect` prints."""

    def read_update(
        self,
        data: Any,
        recipe: Any,
        origin: Origin,
        names: Sequence[str],
        options: LaterOptions | None = None,
    ) -> Update: ...

    def later_slots(self, data: Any, recipe: Any) -> list["Slot"]:
        """The tables that a later file can continue."""

    def renaming(self, stored: Any, trained: Any, data: Any, recipe: Any) -> Renaming | None:
        """What gives a run's data the names of `data`. None if more than names differs."""


@dataclass(frozen=True)
class DataKind:
    name: DataKindName
    description: str
    package: str
    later: str  # what later files bring

    @property
    def parts(self) -> DataParts:
        return cast(DataParts, import_module(f"{self.package}.parts", __package__))


HISTORIES = DataKind("histories", "Histories: who had what, in order", ".histories", "events")
NETWORK = DataKind("network", "A network of linked things", ".networks", "nodes and links")
DATA_KINDS = {kind.name: kind for kind in (HISTORIES, NETWORK)}
