"""Which users stay, and which of them are held out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.data.histories.histories import Histories
from core.recipes.settings import Settings

SEEN_ITEMS = 2
LONG_FROM = 6
TRAIN = 0
VALIDATION = 1
TEST = 2


@dataclass(frozen=True)
class StayingProblem:
    data: Histories
    settings: Settings
    parts: np.ndarray  # of each user
    reusable_split: None = None

    @classmethod
    def split(cls, data: Histories, settings: Settings) -> Self:
        rng = np.random.default_rng(settings.seed)
        return cls(data, settings, rng.choice([TRAIN, TRAIN, VALIDATION, TEST], len(data.users)))

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame], settings: Settings) -> Self:
        return cls(Histories.from_tables(tables), settings, tables["parts"]["part"].to_numpy())

    def as_tables(self) -> dict[str, pd.DataFrame]:
        return self.data.as_tables() | {"parts": pd.DataFrame({"part": self.parts})}

    def on_everything(self) -> Self:
        return replace(self, parts=np.full_like(self.parts, TRAIN))

    def users(self, part: int) -> np.ndarray:
        return np.flatnonzero(self.parts == part)

    @property
    def stays(self) -> np.ndarray:
        return self.data.lengths >= LONG_FROM

    @property
    def first_items(self) -> np.ndarray:
        """(users, SEEN_ITEMS). A shorter history repeats its last item."""
        places = self.data.starts[:, None] + np.arange(SEEN_ITEMS)
        return np.asarray(self.data.item_of[np.minimum(places, self.data.ends[:, None] - 1)])
