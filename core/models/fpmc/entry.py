"""FPMC's entry in the registry."""

from typing import TYPE_CHECKING, Any

from ..sequential.entry import SequenceModel
from ..sequential.settings import SequenceRecipe
from .settings import FPMCRecipe, FPMCSettings, fpmc_settings

if TYPE_CHECKING:
    from ...data.histories.histories import Histories
    from ..sequential.network import NetworkType
    from ..sequential.problem import SequenceProblem


class FPMCModel(SequenceModel):
    key = "fpmc"
    name = "FPMC"
    about = "It adds a lasting taste to what tends to follow the last item."
    recipe_type = FPMCRecipe
    ablation = "The paper's comparison: the Markov chain alone, and the taste alone."

    def network(self) -> "NetworkType":
        from .network import FPMC

        return FPMC

    def resolve_settings(self, data: "Histories", recipe: SequenceRecipe) -> FPMCSettings:
        assert isinstance(recipe, FPMCRecipe)
        return fpmc_settings(recipe.settings, *data.size)

    def ablations(self, problem: "SequenceProblem") -> dict[str, dict[str, Any]]:
        return {"The chain alone": {"terms": "chain"}, "The taste alone": {"terms": "taste"}}

    def search_space(self, recipe: SequenceRecipe) -> dict[str, list[Any]]:
        return super().search_space(recipe) | {"shared_embedding": [False, True]}
