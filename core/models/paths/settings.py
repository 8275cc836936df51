"""The recipe and settings of Paths. Both presets are the same."""

from typing import Annotated

from pydantic import Field

from ...recipes.networks import LinkSettings
from ...recipes.recipe import NetworkRecipe
from ...recipes.settings import Epochs, Invalidates, LearningRate, Patience, WeightDecay
from ...tasks.links.settings import LinkSplitSettings


class _OwnSettings(LinkSettings):
    """A base, so that these keep their place before the task's: digests depend on the order."""

    damping: Annotated[float, Invalidates.WORTH] = Field(
        0.4, ge=0, le=1, description="How much less a path counts if it passes through hubs."
    )


class PathSettings(LinkSplitSettings, _OwnSettings):
    learning_rate: LearningRate = 0.05
    weight_decay: WeightDecay = 0.001
    epochs: Epochs = 100
    patience: Patience = 20


class PathRecipe(NetworkRecipe):
    settings: PathSettings = PathSettings()
