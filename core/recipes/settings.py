"""The `[settings]` part of a recipe. Each model extends these with its own."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from ..errors import InputError
from .data import Section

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


AnySettings = TypeVar("AnySettings", bound=Settings)


def filled(settings: AnySettings, preset: dict[str, Any]) -> AnySettings:
    """Every setting spelled out, so that a stored run never depends on a later default."""
    chosen = settings.model_dump(exclude_unset=True)
    return type(settings).model_validate(settings.model_dump() | preset | chosen)


def check_heads(settings: NeuralSettings) -> None:
    if settings.dim % settings.heads:
        raise InputError(
            "settings.heads",
            f"dim = {settings.dim} cannot be shared evenly among {settings.heads} heads.",
            "Make dim a multiple of heads.",
        )


def fields_of(settings: type[Settings]) -> dict[str, dict[str, Any]]:
    """Each setting's type, range, default and help, in JSON Schema's words."""
    return dict(settings.model_json_schema()["properties"])
