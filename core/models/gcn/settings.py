"""GCN's recipe, its settings, and what each preset changes in them."""

from typing import TYPE_CHECKING, Any

from ..nodes.settings import Depth, NodeModelRecipe, NodeModelSettings

if TYPE_CHECKING:
    from .network import GCN

PRESETS: dict[str, dict[str, Any]] = {
    "default": {"blend": True},
    "paper": {
        "balance": False,
        "dim": 16,
        "depth": 2,
        "dropout": 0.5,
        "learning_rate": 0.01,
        "weight_decay": 0.0005,
        "patience": 10,
    },
}


class GCNSettings(NodeModelSettings):
    depth: Depth = 1

    def network(self, features: int, outputs: int) -> "GCN":
        from .network import GCN

        return GCN(features, outputs, self)

    @property
    def layer_names(self) -> list[str]:
        return ["GCN"] * self.depth


class GCNRecipe(NodeModelRecipe):
    settings: GCNSettings = GCNSettings()
