"""SASRec's recipe, its settings, and what each preset changes in them."""

import math
from typing import Literal

from pydantic import Field

from ...recipes.settings import Blend, Heads, NeuralSettings, filled
from ...tasks.next_item.settings import ItemFeatures
from ..sequential.settings import (
    Averaging,
    BatchSize,
    Loss,
    MaxLength,
    MixedPrecision,
    Negatives,
    SequenceRecipe,
    SequenceSettings,
    SharedEmbedding,
)

# What the first runs, which have no digest, spell out. Later settings are never added.
ALWAYS_STORED = (
    "preset", "seed", "dim", "heads", "dropout", "learning_rate", "weight_decay", "epochs",
    "patience", "blocks", "max_length", "batch_size", "loss", "negatives", "averaging",
    "positions", "shared_embedding", "residuals", "mixed_precision", "split", "held_out",
    "repeats", "cutoffs",
)  # fmt: skip
# The mean history length from which data counts as dense, as MovieLens does in the SASRec paper.
DENSE_FROM = 50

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
    length = 100 if is_dense else 50
    length = settings.max_length if "max_length" in settings.model_fields_set else length
    # About 100 steps an epoch, unless that would make the steps tiny or the epoch slow to learn.
    events_a_step = _within(events / 100, 256, max(2048, events / 1000))
    windows = events_a_step / min(events / users, length)
    most_dropout = 0.3 if is_dense else 0.5
    chosen = {
        "blend": True,
        "max_length": length,
        "heads": 2 if is_dense and settings.dim % 2 == 0 else 1,
        "batch_size": 2 ** round(math.log2(_within(windows, 8, 2048))),
        "negatives": 1024 if items < 6000 else 2048,
        # The fewer events an item has, the more there is to overfit: 0.5 at 20, 0.1 at 250.
        "dropout": round(_within(0.5 - 0.16 * math.log(events / items / 20), 0.1, most_dropout), 2),
        # The same pull in an epoch, however many steps it has, or rare items would fade away.
        "weight_decay": round(min(40 * events_a_step / events, 0.4), 3),
        "epochs": round(_within(25_000_000 / events, 10, 100)),
    }
    return filled(settings, chosen)


def _within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
