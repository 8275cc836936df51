"""The settings that every model of sequences has."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field

from ...recipes.recipe import HistoriesRecipe
from ...recipes.settings import Dim, Dropout, Epochs, LearningRate, Patience, WeightDecay
from ...tasks.next_item.settings import NextItemSettings

# The mean history length from which data counts as dense, as MovieLens does in the SASRec paper.
DENSE_FROM = 50
# Without what PathLens adds to a published model.
PLAIN = {"blend": False, "item_features": False, "averaging": 0.0}

MaxLength = Annotated[int, Field(ge=1, le=2048, description="How many past items the model reads.")]
BatchSize = Annotated[int, Field(ge=1, le=8192, description="Histories in one training step.")]
Loss = Annotated[
    Literal["sampled_softmax", "softmax", "gbce", "bce", "bpr"],
    Field(description="How the next item is told from other items in training."),
]
Negatives = Annotated[
    int, Field(ge=1, le=16_384, description="How many wrong items sampled softmax and gBCE draw.")
]
Averaging = Annotated[
    float, Field(ge=0, lt=1, description="Score a moving average of the weights; 0 turns it off.")
]
SharedEmbedding = Annotated[bool, Field(description="Use one vector to read and to score an item.")]
MixedPrecision = Annotated[
    bool, Field(description="Train in bfloat16 where the GPU or CPU has it.")
]


class SequenceSettings(NextItemSettings):
    learning_rate: LearningRate = 0.004
    weight_decay: WeightDecay = 0.4
    epochs: Epochs = 100
    patience: Patience = 8
    dim: Dim = 64
    dropout: Dropout = 0.5
    max_length: MaxLength = 50
    batch_size: BatchSize = 256
    loss: Loss = "sampled_softmax"
    negatives: Negatives = 2048
    averaging: Averaging = 0.997
    shared_embedding: SharedEmbedding = True
    mixed_precision: MixedPrecision = True


class SequenceRecipe(HistoriesRecipe):
    settings: SequenceSettings = SequenceSettings()


def fitted_to(settings: SequenceSettings, events: int, users: int, items: int) -> dict[str, Any]:
    """What the default preset chooses for data of this size."""
    is_dense = events / users >= DENSE_FROM
    length = 100 if is_dense else 50
    length = settings.max_length if "max_length" in settings.model_fields_set else length
    # About 100 steps an epoch, unless that would make the steps tiny or the epoch slow to learn.
    events_a_step = _within(events / 100, 256, max(2048, events / 1000))
    windows = events_a_step / min(events / users, length)
    most_dropout = 0.3 if is_dense else 0.5
    return {
        "blend": True,
        "max_length": length,
        "batch_size": 2 ** round(math.log2(_within(windows, 8, 2048))),
        "negatives": 1024 if items < 6000 else 2048,
        # The fewer events an item has, the more there is to overfit: 0.5 at 20, 0.1 at 250.
        "dropout": round(_within(0.5 - 0.16 * math.log(events / items / 20), 0.1, most_dropout), 2),
        # The same pull in an epoch, however many steps it has, or rare items would fade away.
        "weight_decay": round(min(40 * events_a_step / events, 0.4), 3),
        "epochs": round(_within(25_000_000 / events, 10, 100)),
    }


def _within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
