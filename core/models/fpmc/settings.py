"""FPMC's recipe, its settings, and what each preset changes in them."""

from typing import Literal

from pydantic import Field

from ...recipes.settings import Dim, filled
from ..sequential.settings import (
    PLAIN,
    SequenceRecipe,
    SequenceSettings,
    SharedEmbedding,
    fitted_to,
)

PAPER = PLAIN | {"loss": "bpr", "dropout": 0.0}


class FPMCSettings(SequenceSettings):
    dim: Dim = 128
    shared_embedding: SharedEmbedding = False
    terms: Literal["both", "chain", "taste"] = Field(
        "both", description="Score by the user's taste, by the chain from the last item, or both."
    )


class FPMCRecipe(SequenceRecipe):
    settings: FPMCSettings = FPMCSettings()


def fpmc_settings(settings: FPMCSettings, events: int, users: int, items: int) -> FPMCSettings:
    chosen = fitted_to(settings, events, users, items)
    return filled(settings, chosen | PAPER if settings.preset == "paper" else chosen)
