"""HAN's recipe, its settings, and what each preset changes in them."""

from typing import TYPE_CHECKING, Any

from ...recipes.settings import (
    Heads,
    NeuralSettings,
    WeightDecay,
)
from ..nodes.settings import Attending, MostNeighbours, NodeModelRecipe, NodeModelSettings

if TYPE_CHECKING:
    from .network import HAN

PRESETS: dict[str, dict[str, Any]] = {
    "default": {"blend": True},
    "paper": {
        "balance": False,
        "heads": 8,
        "dropout": 0.6,
        "learning_rate": 0.005,
        "weight_decay": 0.001,
        "patience": 100,
        "neighbours": 0,
    },
}


class HANSettings(NodeModelSettings, NeuralSettings):
    weight_decay: WeightDecay = 0.005
    heads: Heads = 4
    neighbours: MostNeighbours = 32

    def network(self, features: int, outputs: int) -> "HAN":
        from .network import HAN

        return HAN(features, outputs, self)

    @property
    def layer_names(self) -> list[str]:
        return ["HAN"]

    @property
    def attending(self) -> Attending:
        return Attending(self.heads, self.neighbours, by_structure=True)


class HANRecipe(NodeModelRecipe):
    settings: HANSettings = HANSettings()
