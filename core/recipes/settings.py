"""The `[settings]` part of a recipe. presets.py fits some defaults to the data."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from .data import Section

MOST_STRUCTURES = 16
Dim = Annotated[int, Field(ge=2, le=1024, description="How many numbers describe an item or node.")]
Heads = Annotated[int, Field(ge=1, le=32, description="How many attention patterns a layer has.")]
Dropout = Annotated[
    float, Field(ge=0, le=0.95, description="The share of values hidden at random in training.")
]
LearningRate = Annotated[float, Field(gt=0, le=1, description="The size of each training step.")]
WeightDecay = Annotated[float, Field(ge=0, le=10, description="How hard weights are pulled to 0.")]
Epochs = Annotated[int, Field(ge=1, le=100_000, description="The most passes over the data.")]
Patience = Annotated[
    int, Field(ge=1, le=100_000, description="Stop after this many epochs without a better score.")
]
# Off unless a preset says so, since the first runs, which lack the key, had none.
Blend = Annotated[
    bool, Field(description="Answer with the model plus simple methods, weighted on validation.")
]


class Settings(Section):
    preset: Literal["default", "paper"] = Field(
        "default", description="'paper' follows the publication; 'default' usually scores higher."
    )
    seed: int = Field(0, ge=0, lt=2**31, description="The same seed gives the same run.")
    learning_rate: LearningRate
    weight_decay: WeightDecay
    epochs: Epochs
    patience: Patience
    refit: bool = Field(
        False, description="After the test, train again on everything, and answer with that model."
    )


class NeuralSettings(Settings):
    dim: Dim = 64
    heads: Heads
    dropout: Dropout


class SequenceSettings(NeuralSettings):
    heads: Heads = 1
    dropout: Dropout = 0.5
    learning_rate: LearningRate = 0.004
    weight_decay: WeightDecay = 0.4
    epochs: Epochs = 100
    patience: Patience = 8
    blend: Blend = False
    item_features: bool = Field(True, description="Use the items' features, if the data has any.")
    blocks: int = Field(2, ge=0, le=4, description="How many attention blocks are stacked.")
    max_length: int = Field(50, ge=1, le=2048, description="How many past items the model reads.")
    batch_size: int = Field(256, ge=1, le=8192, description="Histories in one training step.")
    loss: Literal["sampled_softmax", "softmax", "gbce", "bce"] = Field(
        "sampled_softmax", description="How the next item is told from other items in training."
    )
    negatives: int = Field(
        2048, ge=1, le=16_384, description="How many wrong items sampled softmax and gBCE draw."
    )
    averaging: float = Field(
        0.997, ge=0, lt=1, description="Score a moving average of the weights; 0 turns it off."
    )
    positions: Literal["learned", "sinusoidal", "none"] = Field(
        "learned", description="How the model is told the order of the items."
    )
    shared_embedding: bool = Field(True, description="Use one vector to read and to score an item.")
    residuals: bool = Field(True, description="Let each layer add to its input, not replace it.")
    mixed_precision: bool = Field(
        True, description="Train in bfloat16 where the GPU or CPU has it."
    )
    split: Literal["last", "time"] = Field(
        "last", description="Hold out each user's last events, or all events after a moment."
    )
    held_out: float = Field(
        0.1, gt=0, le=0.4, description="By time: the share of events to validate, and to test."
    )
    repeats: Literal["auto", "allow", "exclude"] = Field(
        "auto",
        description="Whether to recommend items again; 'auto' does if 1% of the training "
        "events are repeats.",
    )
    cutoffs: list[Annotated[int, Field(ge=1, le=100_000)]] = Field(
        [10], max_length=12, description="List lengths to report scores for; 10 always is."
    )


class Split(Section):
    train: int | float | str = Field(0.6, description="A count, a share, or a file of ids.")
    validation: int | float | str = Field(0.2, description="A count, a share, or a file of ids.")
    test: str | None = Field(None, description="A file of ids; otherwise the rest is the test.")

    @field_validator("train", "validation")
    @classmethod
    def _is_a_size(cls, size: int | float | str) -> int | float | str:
        if not isinstance(size, str) and (size <= 0 or (isinstance(size, float) and size >= 1)):
            raise ValueError("give a count such as 400, or a share between 0 and 1 such as 0.2")
        return size

    @model_validator(mode="after")
    def _is_sizes_or_files(self) -> Self:
        if sum(isinstance(part, str) for part in (self.train, self.validation, self.test)) % 3:
            raise ValueError("name a file for each of train, validation and test, or for none")
        return self


class GraphSettings(NeuralSettings):
    heads: Heads = 4
    dropout: Dropout = 0.5
    learning_rate: LearningRate = 0.01
    weight_decay: WeightDecay = 0.0005
    epochs: Epochs = 200
    patience: Patience = 30
    target: str | None = Field(None, description="The type of node to classify.")
    structures: list[str] = Field(
        [],
        max_length=MOST_STRUCTURES,
        description="Meta-paths and meta-graphs; if none, the suggested ones.",
    )
    features_from: list[str] = Field(
        [], description="Paths such as APT; the nodes that they reach become features."
    )
    link_features: bool = Field(
        False, description="Also describe a node by what it is linked to, even if it has features."
    )
    classes: list[str] = Field([], description="The labels to keep; if none, all.")
    first_label: bool = Field(False, description="Of a node's several labels, keep the first.")
    split: Split = Field(Split(), description="Which labelled nodes train, validate and test.")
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


class PathSettings(Settings):
    learning_rate: LearningRate = 0.05
    weight_decay: WeightDecay = 0.001
    epochs: Epochs = 100
    patience: Patience = 20
    relation: str | None = Field(None, description="The relation whose missing links to predict.")
    source: str | None = Field(
        None, description="The type to find links for; if none, the one that the relation leaves."
    )
    directed: bool = Field(False, description="Within one type: a link has a direction.")
    structures: list[str] = Field(
        [],
        max_length=MOST_STRUCTURES,
        description=(
            "Meta-paths and meta-graphs from source to target; if none, the suggested ones."
        ),
    )
    damping: float = Field(
        0.4, ge=0, le=1, description="How much less a path counts if it passes through hubs."
    )
    folds: int = Field(
        10, ge=2, le=50, description="Each fold of the training links is counted on the others."
    )
    held_out: float = Field(
        0.1, gt=0, le=0.4, description="The share of the links to validate, and to test."
    )


def fields_of(settings: type[Settings]) -> dict[str, dict[str, Any]]:
    """Each setting's type, range, default and help, in JSON Schema's words."""
    return dict(settings.model_json_schema()["properties"])
