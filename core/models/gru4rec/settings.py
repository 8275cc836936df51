"""GRU4Rec's recipe, its settings, and what each preset changes in them."""

from pydantic import Field

from ...recipes.settings import filled
from ..sequential.settings import PLAIN, SequenceRecipe, SequenceSettings, fitted_to

PAPER = PLAIN | {"dim": 100, "loss": "sampled_softmax", "negatives": 2048}


class GRU4RecSettings(SequenceSettings):
    layers: int = Field(1, ge=1, le=4, description="How many recurrent layers are stacked.")


class GRU4RecRecipe(SequenceRecipe):
    settings: GRU4RecSettings = GRU4RecSettings()


def gru4rec_settings(
    settings: GRU4RecSettings, events: int, users: int, items: int
) -> GRU4RecSettings:
    chosen = fitted_to(settings, events, users, items)
    return filled(settings, chosen | PAPER if settings.preset == "paper" else chosen)
