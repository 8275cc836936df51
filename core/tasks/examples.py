"""Drawing a report's examples from a test."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

GOOD_AND_BAD = (
    "They were drawn at random from the test: up to three that went well, and one that did not."
)


def draw_examples(went_well: "pd.Series") -> list[int]:
    shuffled = went_well.sample(frac=1, random_state=0)
    return [*shuffled.index[shuffled][:3], *shuffled.index[~shuffled][:1]]
