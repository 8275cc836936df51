"""GAT's entry in the registry."""

from typing import Any

from ..nodes.entry import NodeAttention, NodeModel
from .settings import PRESETS, GATRecipe


class GATModel(NodeModel[GATRecipe], NodeAttention):
    key = "gat"
    name = "GAT"
    about = "It learns which neighbours to listen to, whatever structure they are linked by."
    recipe_type = GATRecipe
    presets = PRESETS

    def search_space(self, recipe: GATRecipe) -> dict[str, list[Any]]:
        depth = recipe.settings.depth
        return super().search_space(recipe) | {"depth": [depth - 1, depth + 1]}
