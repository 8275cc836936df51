"""The settings that every model of the next item has."""

from typing import Annotated, Literal

from pydantic import Field

from ...recipes.settings import Blend, Settings

ItemFeatures = Annotated[bool, Field(description="Use the items' features, if the data has any.")]


class NextItemSettings(Settings):
    blend: Blend = False
    item_features: ItemFeatures = True
    split: Literal["last", "time"] = Field(
        "last", description="Hold out each user's last events, or all events after a moment."
    )
    held_out: float = Field(
        0.1, gt=0, le=0.4, description="By time: the share of events to validate, and to test."
    )
    repeats: Literal["auto", "allow", "exclude"] = Field(
        "auto",
        description="Whether to recommend items again; 'auto' does if 1% of the training "
        "events are repeats.",
    )
    cutoffs: list[Annotated[int, Field(ge=1, le=100_000)]] = Field(
        [10], max_length=12, description="List lengths to report scores for; 10 always is."
    )
