"""HAN's entry in the registry."""

from ..nodes.entry import NodeAttention, NodeModel, NodeWeights
from .settings import PRESETS, HANRecipe


class HANModel(NodeModel[HANRecipe], NodeAttention, NodeWeights):
    key = "han"
    name = "HAN"
    about = "It attends to the neighbours by each structure, and then weighs the structures."
    recipe_type = HANRecipe
    presets = PRESETS
