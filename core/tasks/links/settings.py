"""The settings that every model of missing links has."""

from pydantic import Field

from ...recipes.networks import LinkSettings


class LinkSplitSettings(LinkSettings):
    folds: int = Field(
        10, ge=2, le=50, description="Each fold of the training links is counted on the others."
    )
    held_out: float = Field(
        0.1, gt=0, le=0.4, description="The share of the links to validate, and to test."
    )
