"""SASRec's entry in the registry."""

from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from ...recipes.settings import check_heads
from ...tables.notes import Notes
from ...views.address import Address
from ...views.blocks import View
from ..model import Attends, SampleRecipe, Split, Traces
from ..sequential.entry import Run, SequenceModel
from ..sequential.settings import SequenceRecipe
from .settings import ALWAYS_STORED, SASRecRecipe, SASRecSettings, sasrec_settings

if TYPE_CHECKING:
    import torch

    from ...data.histories.histories import Histories
    from ..sequential.explanations import SequenceExplainer  # noqa: F401  (in the bases)
    from ..sequential.network import NetworkType
    from ..sequential.problem import SequenceProblem
    from ..sequential.training import SequenceTraining


class SASRecModel(
    SequenceModel,
    Traces["SequenceProblem", "SequenceExplainer"],
    Attends["SequenceProblem", "SequenceExplainer"],
):
    key = "sasrec"
    name = "SASRec"
    about = "It looks back over a history, and learns which earlier items to attend to."
    recipe_type = SASRecRecipe
    always_stored = ALWAYS_STORED
    samples = (
        SampleRecipe(
            "movies/sasrec.toml",
            "Which film comes next?",
            "Real MovieLens histories. "
            "SASRec reads what someone has rated and guesses the next film.",
        ),
    )
    ablation = (
        "The paper's ablation: no positions, a separate output embedding, no residuals, no "
        "dropout, 0 to 3 blocks, and another number of heads."
    )
    device_variants = MappingProxyType({"bfloat16": ("mixed_precision=true",)})

    def network(self) -> "NetworkType":
        from .network import SASRec

        return SASRec

    def resolve_settings(self, data: "Histories", recipe: SequenceRecipe) -> SASRecSettings:
        assert isinstance(recipe, SASRecRecipe)
        return sasrec_settings(recipe.settings, *data.size)

    def define_problem(
        self, data: "Histories", recipe: SequenceRecipe, notes: Notes, split: Split | None
    ) -> "SequenceProblem":
        check_heads(self.resolve_settings(data, recipe))
        return super().define_problem(data, recipe, notes, split)

    def make_trainable(
        self, problem: "SequenceProblem", device: "torch.device"
    ) -> "SequenceTraining":
        from .training import SASRecTraining

        return SASRecTraining(self.network(), problem, device)

    def ablations(self, problem: "SequenceProblem") -> dict[str, dict[str, Any]]:
        """The rows of the paper's table IV."""
        settings = problem.settings
        assert isinstance(settings, SASRecSettings)
        rows: dict[str, dict[str, Any]] = {
            "No positions": {"positions": "none"},
            "Separate output embedding": {"shared_embedding": False},
            "No residuals": {"residuals": False},
            "No dropout": {"dropout": 0.0},
        }
        rows |= {f"Blocks: {n}": {"blocks": n} for n in range(4) if n != settings.blocks}
        heads = 2 if settings.heads == 1 else 1
        return rows | {f"Heads: {heads}": {"heads": heads}}

    def search_space(self, recipe: SequenceRecipe) -> dict[str, list[Any]]:
        shared = super().search_space(recipe)
        # In this order, as in the searches that are stored.
        return {"dim": shared["dim"], "blocks": [1, 2, 3]} | shared

    def how_it_works(self, run: Run, address: Address) -> View:
        from .views.how_it_works import how_it_works_view

        return how_it_works_view(run, address)

    def attention(self, run: Run, address: Address) -> View:
        from .views.attention import attention_view

        return attention_view(run, address)
