"""When each node, link and value of a network came to be, as a run stores it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

ALWAYS = -np.inf
UNKNOWN = np.inf  # so that it is later than everything that has a date
# Days and seconds are both held as seconds since 1970.
Scale = Literal["years", "days", "seconds", "numbers"]


class TablePlan(BaseModel):
    """How a table's rows get their time. By default, from the latest row that they refer to."""

    name: str
    subjects: list[str] = []  # their types
    choices: list[str] = []  # its columns of dates
    column: str | None = None
    follows: str | None = None  # the type on the way to `split.by`, whose time its rows take
    is_timeless: bool = False
    dates_its_subjects: bool = False
    # Whether its rows of a target's very moment are part of that target, or of what it refers to.
    is_own: bool = False


class Plan(BaseModel):
    """It is settled by the first files, since later ones are too small to show it."""

    by: str
    dates: dict[str, str]
    target: str
    scale: Scale
    tables: list[TablePlan]  # by the entry's place
    later_columns: list[str] = []  # the targets' features that hold a date after their own


@dataclass(frozen=True)
class Dates:
    plan: Plan
    nodes: dict[str, np.ndarray]  # by type
    # For each relation: source, target, weight, time, table. A pair's weights add up to its link's.
    # A link is never there before its ends. If it comes with them, its own time is ALWAYS.
    links: list[pd.DataFrame]
    # By column, the targets' features that come from rows with a time of their own:
    # node, value, time, table.
    values: dict[str, pd.DataFrame]

    def as_tables(self, kinds: Sequence[str]) -> dict[str, pd.DataFrame]:
        about = {"plan": [self.plan.model_dump_json()], "columns": [list(self.values)]}
        tables = {"dates": pd.DataFrame(about)}
        for place, kind in enumerate(kinds):
            tables[f"dated-nodes-{place}"] = pd.DataFrame({"time": self.nodes[kind]})
        tables |= {f"dated-links-{place}": one for place, one in enumerate(self.links)}
        return tables | {f"dated-values-{n}": one for n, one in enumerate(self.values.values())}

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame]) -> Self | None:
        if "dates" not in tables:
            return None
        about = tables["dates"].iloc[0]
        kinds = enumerate(tables["types"]["type"])
        return cls(
            Plan.model_validate_json(about["plan"]),
            {kind: tables[f"dated-nodes-{place}"]["time"].to_numpy() for place, kind in kinds},
            [tables[f"dated-links-{place}"] for place in range(len(tables["relations"]))],
            {name: tables[f"dated-values-{n}"] for n, name in enumerate(about["columns"])},
        )
