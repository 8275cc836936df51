"""The ability of a task to say whom to tell about an item. Importing it must be quick."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import pandas as pd

    from ..tables.notes import Notes

USUAL_COUNT = 100


class AudienceFinder(Protocol):
    """An item is an id or a whole name. A table's `attrs` have what the command prints with it."""

    def audience(self, item: str, count: int, new_only: bool, notes: "Notes") -> "pd.DataFrame": ...

    def worth(self, item: str | None, count: int | None, new_only: bool) -> "pd.DataFrame": ...


class FindsAudiences(ABC):
    @abstractmethod
    def audiences(self, problem: Any) -> AudienceFinder:
        """It keeps what it has fitted, so that only the first question waits for that."""
