"""HAEGNN's recipe, its settings, and what each preset changes in them."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from ...recipes.networks import NodeSettings
from ...recipes.settings import (
    Heads,
    NeuralSettings,
    filled,
)
from ..nodes.settings import Attending, NodeModelRecipe, NodeModelSettings

if TYPE_CHECKING:
    from .network import HAEGNN

# What the first runs, which have no digest, spell out. Later settings are never added.
ALWAYS_STORED = (
    "preset", "seed", "dim", "heads", "dropout", "learning_rate", "weight_decay", "epochs",
    "patience", "target", "structures", "features_from", "link_features", "classes", "first_label",
    "split", "layers", "balance", "gates", "neighbours",
)  # fmt: skip
PRESETS: dict[str, dict[str, Any]] = {
    "default": {"blend": True},
    "paper": {"balance": False, "gates": False, "neighbours": 0},
}


class _Stack(NodeSettings, NeuralSettings):
    """It comes before the shared settings, since studies' digests depend on the order."""

    layers: list[Literal["scl", "cal"]] = Field(
        ["scl", "cal", "cal", "cal"],
        min_length=1,
        max_length=12,
        description=(
            "A semantic-based convolutional layer (SCL) averages over similar nodes. A "
            "content-based self-attention layer (CAL) chooses among them."
        ),
    )


class GraphSettings(NodeModelSettings, _Stack):
    heads: Heads = 4
    gates: bool = Field(True, description="Let the model learn how much of each layer to use.")
    neighbours: int = Field(
        32, ge=0, le=1024, description="How many similar nodes a CAL attends to; 0 means all."
    )

    def network(self, features: int, outputs: int) -> "HAEGNN":
        from .network import HAEGNN

        return HAEGNN(features, len(self.structures), outputs, self)

    @property
    def layer_names(self) -> list[str]:
        return [kind.upper() for kind in self.layers]

    @property
    def attending(self) -> Attending | None:
        return Attending(self.heads, self.neighbours) if "cal" in self.layers else None


class GraphRecipe(NodeModelRecipe):
    settings: GraphSettings = GraphSettings()


def graph_settings(settings: GraphSettings) -> GraphSettings:
    return filled(settings, PRESETS[settings.preset])
