"""What testing a trained HAEGNN gives, with or without labels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ....tasks.classification.predictions import Predictions
from ..network import Graph

NO_SCORES = dict.fromkeys(("macro_f1", "micro_f1", "nmi", "ari"))


@dataclass(frozen=True)
class Report:
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    predictions: Predictions
    # The same on any other graph, in the classes or groups of the tables.
    predict: Callable[[Graph], Predictions]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
