"""What is wanted of a run's answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import InputError
from ..wording import counted

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

COUNTS = ["1", "3", "5", "10", "20", "50", "100"]  # that Predict offers
NOTHING_PASSES = "No item passes all the filters."
CategoryNames = str | Iterable[str] | None


@dataclass(frozen=True)
class PredictOptions:
    count: int = 10  # of recommendations for each user
    only: frozenset[str] | None = None  # the ids of items or nodes
    category: str | tuple[str, ...] | None = None  # of the items; or the predicted class
    new_only: bool = False  # items that the user has not had; or nodes that the files bring
    on_progress: Callable[[int, int], None] = lambda done, total: None
    not_category: str | tuple[str, ...] | None = None
    again_only: bool = False  # items that the user has had
    unsold: int = 0  # places in each list for items without events
    subjects: tuple[int, ...] | None = None  # only these rows of a `Ranker`'s subjects

    def __post_init__(self) -> None:
        if self.count < 1:
            raise InputError("count", f"{self.count} answers are too few.", "Ask for 1 or more.")
        if not 0 <= self.unsold <= self.count:
            what = f"A list of {self.count} cannot keep {self.unsold} places."
            raise InputError("--unsold", what, f"Ask for 0 to {self.count}.")
        if self.new_only and self.again_only:
            what = "An item cannot be both new to a user and one that they have had."
            raise InputError("--new-only and --again-only", what, "Choose one.")

    @property
    def kept(self) -> tuple[str, ...]:
        """An answer must be in one of these categories, if there are any."""
        return as_names(self.category)

    @property
    def left_out(self) -> tuple[str, ...]:
        """An answer must be in none of these."""
        return as_names(self.not_category)

    def allows(self, things: "pd.DataFrame") -> "np.ndarray":
        ids = things["id"]
        return (ids.notna() if self.only is None else ids.isin(self.only)).to_numpy(copy=True)

    def refuse_those_of_histories(self) -> None:
        for flag, is_given in (("--again-only", self.again_only), ("--unsold", self.unsold)):
            if is_given:
                what = "It is for histories, and this run is of a network."
                raise InputError(flag, what, "Leave it out.")

    def short_lists(self, count: int, kind: str, places: int) -> str:
        """The clause that so many lists are short. A screen asks for a few, and speaks of those."""
        whose = counted(count, kind)
        if self.subjects is not None:
            asked = len(self.subjects)
            whose = f"this {kind}" if asked == 1 else f"{count:,} of these {counted(asked, kind)}"
        return f"The list has fewer than {places} for {whose}"

    def as_words(self) -> list[str]:
        """The flags of `predict`, apart from the file of `--only`."""
        words = []
        if self.count != PredictOptions.count:
            words += ["--count", str(self.count)]
        for name in self.kept:
            words += ["--category", name]
        for name in self.left_out:
            words += ["--not-category", name]
        if self.new_only:
            words.append("--new-only")
        if self.again_only:
            words.append("--again-only")
        if self.unsold:
            words += ["--unsold", str(self.unsold)]
        return words


def as_names(names: CategoryNames) -> tuple[str, ...]:
    if names is None:
        return ()
    is_several = isinstance(names, Iterable) and not isinstance(names, str)
    return tuple(map(str, names)) if is_several else (str(names),)
