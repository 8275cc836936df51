"""What a run has fitted for its lists, and the two tables that store it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self, cast

import pandas as pd

from ....analysis.calibration import Logistic
from ..blend.blend import Blend, weights_in
from .blend import ListBlend
from .chances import TERMS
from .evidence import Evidence
from .kinds import ListKind

BLENDS = "list-blends"
CHANCES = "list-chances"


@dataclass(frozen=True)
class Lists:
    """A list without a blend of its own is the ordinary one, less the items that do not belong."""

    evidence: Evidence
    blends: Mapping[ListKind, ListBlend] = field(default_factory=dict)
    chances: Mapping[ListKind, Logistic] = field(default_factory=dict)

    def as_tables(self) -> dict[str, pd.DataFrame]:
        tables = {}
        if self.blends:
            each = [blend.as_table().assign(list=kind) for kind, blend in self.blends.items()]
            tables[BLENDS] = pd.concat(each)
        if self.chances:
            rows = [(kind, one.intercept, *one.weights) for kind, one in self.chances.items()]
            tables[CHANCES] = pd.DataFrame(rows, columns=["list", "intercept", *TERMS])
        return tables

    @classmethod
    def from_tables(
        cls, tables: Mapping[str, pd.DataFrame], blend: Blend | None, evidence: Evidence
    ) -> Self:
        blends = {}
        if blend and BLENDS in tables:
            for name, rows in tables[BLENDS].groupby("list"):
                kind = cast(ListKind, name)
                blends[kind] = ListBlend(weights_in(rows), blend.counts, True, kind, evidence)
        chances = {}
        if CHANCES in tables:
            for _, row in tables[CHANCES].iterrows():
                weights = row.reindex(TERMS, fill_value=0)  # an earlier run lacks the later terms
                chances[row["list"]] = Logistic(weights.to_numpy(float), row["intercept"])
        return cls(evidence, blends, chances)
