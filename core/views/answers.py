"""What a run answers. The command line prints it, and a view draws it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Ranking:
    rows: "pd.DataFrame"  # id, name and score, best first


@dataclass(frozen=True)
class Attribution:
    """An answer, and reasons that add up to its score."""

    sentence: str
    reasons: "pd.DataFrame"  # reason and contribution
    total: str  # what they add up to, in words
    in_full: Callable[[], dict[str, Any]]  # what `explain` prints, which takes longer
    warning: str | None = None
