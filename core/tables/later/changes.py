"""What later files bring to a run's data."""

from dataclasses import dataclass, field

import pandas as pd

from ..notes import Notes


@dataclass(frozen=True)
class Changes:
    sentence: str
    counts: dict[str, int]  # of what is new, known already, or unknown
    is_anything_new: bool
    notes: Notes
    files: list[str]  # those that were used, with a folder's or an archive's members
    unknown: pd.DataFrame = field(default_factory=pd.DataFrame)  # what had to be skipped
    # Options that the run's settings decided. A batch keeps them, to be read alike by any run.
    settled: dict[str, bool] = field(default_factory=dict)
