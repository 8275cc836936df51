"""HAEGNN's recipe, its settings, and what each preset changes in them."""

from typing import Any, Literal

from pydantic import Field

from ...recipes.networks import NodeRecipe, NodeSettings
from ...recipes.settings import (
    Blend,
    Dropout,
    Epochs,
    Heads,
    LearningRate,
    NeuralSettings,
    Patience,
    WeightDecay,
    filled,
)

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


class GraphSettings(NodeSettings, NeuralSettings):
    heads: Heads = 4
    dropout: Dropout = 0.5
    learning_rate: LearningRate = 0.01
    weight_decay: WeightDecay = 0.0005
    epochs: Epochs = 200
    patience: Patience = 30
    layers: list[Literal["scl", "cal"]] = Field(
        ["scl", "cal", "cal", "cal"],
        min_length=1,
        max_length=12,
        description=(
            "A semantic-based convolutional layer (SCL) averages over similar nodes. A "
            "content-based self-attention layer (CAL) chooses among them."
        ),
    )
    blend: Blend = False
    balance: bool = Field(True, description="Let small classes count as much as large ones.")
    gates: bool = Field(True, description="Let the model learn how much of each layer to use.")
    neighbours: int = Field(
        32, ge=0, le=1024, description="How many similar nodes a CAL attends to; 0 means all."
    )


class GraphRecipe(NodeRecipe):
    settings: GraphSettings = GraphSettings()


def graph_settings(settings: GraphSettings) -> GraphSettings:
    return filled(settings, PRESETS[settings.preset])
