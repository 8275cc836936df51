"""What was found out about the keys of some tables."""

from dataclasses import dataclass
from enum import StrEnum


class Certainty(StrEnum):
    DECLARED = "declared"
    FOUND = "found"
    ASKED = "asked"


@dataclass(frozen=True)
class Reference:
    table: str
    columns: tuple[str, ...]
    target: str  # may be the table itself
    key: tuple[str, ...]  # the target's columns: its key, or another unique column
    share: float  # of the distinct values of `columns`, those that the target has
    certainty: Certainty


@dataclass(frozen=True)
class Schema:
    keys: dict[str, tuple[str, ...]]  # by table; empty if it has none
    references: tuple[Reference, ...]  # in the order of the tables and of their columns
    questions: tuple[Reference, ...]  # a column's likeliest target comes first

    def leaving(self, table: str) -> list[Reference]:
        return [one for one in self.references if one.table == table]

    def arriving(self, table: str) -> list[Reference]:
        return [one for one in self.references if one.target == table]

    def route(self, start: str, end: str) -> list[Reference] | None:
        """The fewest references that lead from a row of `start` to its row of `end`, if any do."""
        routes: dict[str, list[Reference]] = {start: []}
        waiting = [start]
        for table in waiting:
            for reference in self.leaving(table):
                if reference.target not in routes:
                    routes[reference.target] = [*routes[table], reference]
                    waiting.append(reference.target)
        return routes.get(end)
