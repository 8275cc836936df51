"""GAT's recipe, its settings, and what each preset changes in them."""

from typing import TYPE_CHECKING, Any

from ...recipes.settings import (
    Heads,
    NeuralSettings,
)
from ..nodes.settings import Attending, Depth, MostNeighbours, NodeModelRecipe, NodeModelSettings

if TYPE_CHECKING:
    from .network import GAT

PRESETS: dict[str, dict[str, Any]] = {
    "default": {"blend": True},
    "paper": {
        "balance": False,
        "depth": 2,
        "heads": 8,
        "dropout": 0.6,
        "learning_rate": 0.005,
        "weight_decay": 0.0005,
        "patience": 100,
        "neighbours": 0,
    },
}


class GATSettings(NodeModelSettings, NeuralSettings):
    heads: Heads = 4
    depth: Depth = 2
    neighbours: MostNeighbours = 32

    def network(self, features: int, outputs: int) -> "GAT":
        from .network import GAT

        return GAT(features, outputs, self)

    @property
    def layer_names(self) -> list[str]:
        return ["GAT"] * self.depth

    @property
    def attending(self) -> Attending:
        return Attending(self.heads, self.neighbours)


class GATRecipe(NodeModelRecipe):
    settings: GATSettings = GATSettings()
