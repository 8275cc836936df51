"""What training has stored, as a model's explainer gets it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..analysis.results import Results

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from torch import Tensor


@dataclass(frozen=True)
class Trained:
    weights: Mapping[str, "Tensor"]
    results: Results
    array: Callable[[str], "np.ndarray"]
    tables: Callable[[], Mapping[str, "pd.DataFrame"]]
    is_as_tested: bool = True  # else the tables are of another model, or of other data
