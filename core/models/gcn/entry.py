"""GCN's entry in the registry."""

from typing import Any

from ..nodes.entry import NodeModel
from .settings import PRESETS, GCNRecipe


class GCNModel(NodeModel[GCNRecipe]):
    key = "gcn"
    name = "GCN"
    about = "It averages over each node's neighbours, and all structures count alike."
    recipe_type = GCNRecipe
    presets = PRESETS

    def search_space(self, recipe: GCNRecipe) -> dict[str, list[Any]]:
        depth = recipe.settings.depth
        return super().search_space(recipe) | {"depth": [depth - 1, depth + 1]}
