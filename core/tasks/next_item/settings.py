"""The settings that every model of the next item has."""

from typing import Annotated, Literal

from pydantic import Field

from ...recipes.settings import Blend, Invalidates, Role, Settings

Cutoff = Annotated[int, Field(ge=1, le=100_000)]
ItemFeatures = Annotated[bool, Field(description="Use the items' features, if the data has any.")]


class NextItemSettings(Settings):
    blend: Blend = False
    item_features: ItemFeatures = True
    split: Annotated[
        Literal["last", "time"], Role.QUESTION, Role.REWRITTEN, Invalidates.WARNINGS
    ] = Field("last", description="Hold out each user's last events, or all events after a moment.")
    held_out: Annotated[float, Role.QUESTION, Invalidates.WARNINGS] = Field(
        0.1, gt=0, le=0.4, description="By time: the share of events to validate, and to test."
    )
    repeats: Annotated[Literal["auto", "allow", "exclude"], Role.QUESTION, Role.REWRITTEN] = Field(
        "auto",
        description="Whether to recommend items again; 'auto' does if 1% of the training "
        "events are repeats.",
    )
    cutoffs: Annotated[list[Cutoff], Role.QUESTION] = Field(
        [10], max_length=12, description="List lengths to report scores for; 10 always is."
    )
