"""The settings that every model of sequences has."""

from typing import Annotated, Literal

from pydantic import Field

from ...recipes.recipe import HistoriesRecipe
from ...recipes.settings import Dim, Dropout, Epochs, LearningRate, Patience, WeightDecay
from ...tasks.next_item.settings import NextItemSettings

MaxLength = Annotated[int, Field(ge=1, le=2048, description="How many past items the model reads.")]
BatchSize = Annotated[int, Field(ge=1, le=8192, description="Histories in one training step.")]
Loss = Annotated[
    Literal["sampled_softmax", "softmax", "gbce", "bce"],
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
