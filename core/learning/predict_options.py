"""What is wanted of a run's answers for everyone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

COUNTS = ["1", "3", "5", "10", "20", "50", "100"]  # that Predict offers


@dataclass(frozen=True)
class PredictOptions:
    count: int = 10  # of recommendations for each user
    only: frozenset[str] | None = None  # the ids of items or nodes
    category: str | None = None  # of the items; or the predicted class
    new_only: bool = False  # items that the user has not had; or nodes that the files bring
    on_progress: Callable[[int, int], None] = lambda done, total: None

    def allows(self, things: "pd.DataFrame") -> "np.ndarray":
        ids = things["id"]
        return (ids.notna() if self.only is None else ids.isin(self.only)).to_numpy(copy=True)
