"""SASRec's recipe, its settings, and what each preset changes in them."""

from typing import Literal

from pydantic import Field

from ...recipes.settings import Blend, Heads, NeuralSettings, filled
from ...tasks.next_item.settings import ItemFeatures
from ..sequential.settings import (
    DENSE_FROM,
    Averaging,
    BatchSize,
    Loss,
    MaxLength,
    MixedPrecision,
    Negatives,
    SequenceRecipe,
    SequenceSettings,
    SharedEmbedding,
    fitted_to,
)

# What the first runs, which have no digest, spell out. Later settings are never added.
ALWAYS_STORED = (
    "preset", "seed", "dim", "heads", "dropout", "learning_rate", "weight_decay", "epochs",
    "patience", "blocks", "max_length", "batch_size", "loss", "negatives", "averaging",
    "positions", "shared_embedding", "residuals", "mixed_precision", "split", "held_out",
    "repeats", "cutoffs",
)  # fmt: skip

SASREC_PAPER = {
    "dim": 50,
    "heads": 1,
    "learning_rate": 0.001,
    "weight_decay": 0.0,
    "batch_size": 128,
    "loss": "bce",
    "averaging": 0.0,
    "epochs": 200,
    # As in the authors' code. The sampled scores rise long after the catalogue's have levelled off.
    "patience": 200,
    "item_features": False,
}


class _OwnSettings(NeuralSettings):
    """A base, so that these keep their place before the task's: digests depend on the order."""

    blend: Blend = False
    item_features: ItemFeatures = True
    blocks: int = Field(2, ge=0, le=4, description="How many attention blocks are stacked.")
    max_length: MaxLength
    batch_size: BatchSize
    loss: Loss
    negatives: Negatives
    averaging: Averaging
    positions: Literal["learned", "sinusoidal", "none"] = Field(
        "learned", description="How the model is told the order of the items."
    )
    shared_embedding: SharedEmbedding
    residuals: bool = Field(True, description="Let each layer add to its input, not replace it.")
    mixed_precision: MixedPrecision


class SASRecSettings(SequenceSettings, _OwnSettings):
    heads: Heads = 1


class SASRecRecipe(SequenceRecipe):
    settings: SASRecSettings = SASRecSettings()


def sasrec_settings(
    settings: SASRecSettings, events: int, users: int, items: int
) -> SASRecSettings:
    is_dense = events / users >= DENSE_FROM
    if settings.preset == "paper":
        by_density = {"max_length": 200 if is_dense else 50, "dropout": 0.2 if is_dense else 0.5}
        return filled(settings, SASREC_PAPER | by_density)
    heads = 2 if is_dense and settings.dim % 2 == 0 else 1
    return filled(settings, fitted_to(settings, events, users, items) | {"heads": heads})
