"""GRU4Rec's entry in the registry."""

from typing import TYPE_CHECKING, Any

from ..sequential.entry import SequenceModel
from ..sequential.settings import SequenceRecipe
from .settings import GRU4RecRecipe, GRU4RecSettings, gru4rec_settings

if TYPE_CHECKING:
    from ...data.histories.histories import Histories
    from ..sequential.network import NetworkType
    from ..sequential.problem import SequenceProblem


class GRU4RecModel(SequenceModel):
    key = "gru4rec"
    name = "GRU4Rec"
    about = "It reads a history item by item, and keeps a memory of what it has read."
    recipe_type = GRU4RecRecipe
    ablation = "No dropout, a separate output embedding, and another number of layers."

    def network(self) -> "NetworkType":
        from .network import GRU4Rec

        return GRU4Rec

    def resolve_settings(self, data: "Histories", recipe: SequenceRecipe) -> GRU4RecSettings:
        assert isinstance(recipe, GRU4RecRecipe)
        return gru4rec_settings(recipe.settings, *data.size)

    def ablations(self, problem: "SequenceProblem") -> dict[str, dict[str, Any]]:
        assert isinstance(problem.settings, GRU4RecSettings)
        layers = 2 if problem.settings.layers == 1 else 1
        return {
            "No dropout": {"dropout": 0.0},
            "Separate output embedding": {"shared_embedding": False},
            f"Layers: {layers}": {"layers": layers},
        }

    def search_space(self, recipe: SequenceRecipe) -> dict[str, list[Any]]:
        return super().search_space(recipe) | {"layers": [1, 2]}
