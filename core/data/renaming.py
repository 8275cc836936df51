"""What other names change in a run's copy of the data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Renaming:
    tables: Mapping[str, "pd.DataFrame"]  # in place of the stored ones, with the same rows
    # By label of the target: its class as it was trained, and as it is called now.
    classes: Mapping[str, tuple[str, str]] = field(default_factory=dict)
