"""The settings that every model of missing links has."""

from typing import Annotated

from pydantic import Field

from ...recipes.networks import Goal, LinkSettings
from ...recipes.settings import Invalidates


class LinkSplitSettings(LinkSettings):
    folds: Annotated[int, Invalidates.WORTH] = Field(
        10, ge=2, le=50, description="Each fold of the training links is counted on the others."
    )
    held_out: Goal[float] = Field(
        0.1, gt=0, le=0.4, description="The share of the links to validate, and to test."
    )
