"""The `[settings]` part of a recipe. Each model extends these with its own."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from ..errors import InputError
from .data import Section


class Invalidates(Enum):
    """What has to be worked out anew when a setting changes. It stands in its `Annotated`."""

    DATA = auto()  # the data as it was read, with its notes
    WARNINGS = auto()  # what is said about a run before it starts
    WORTH = auto()  # what structures are worth, and which are suggested


class Role(Enum):
    """How forms, studies and stored runs treat a setting. It stands in its `Annotated`."""

    QUESTION = auto()  # it says what is asked or how that is tested, so nothing tunes it
    SUBJECT = auto()  # it says what the answers are about, so no study varies it
    UNSEARCHED = auto()  # a preset may choose it, but a search may not
    NODE_TYPE = auto()  # it names a type of node, and follows when that is renamed
    SET_ELSEWHERE = auto()  # Data or Structures has its control, and Train has none
    REWRITTEN = auto()  # a run may store another value than it was given


@dataclass(frozen=True)
class Resets:
    """The settings whose values lose their meaning when a form changes this one."""

    names: tuple[str, ...]


Dim = Annotated[int, Field(ge=2, le=1024, description="How many numbers describe an item or node.")]
# A search leaves it as it is, so that every dim fits it.
Heads = Annotated[
    int, Field(ge=1, le=32, description="How many attention patterns a layer has."), Role.UNSEARCHED
]
Dropout = Annotated[
    float, Field(ge=0, le=0.95, description="The share of values hidden at random in training.")
]
LearningRate = Annotated[float, Field(gt=0, le=1, description="The size of each training step.")]
WeightDecay = Annotated[float, Field(ge=0, le=10, description="How hard weights are pulled to 0.")]
Epochs = Annotated[
    int, Field(ge=1, le=100_000, description="The most passes over the data."), Role.REWRITTEN
]
Patience = Annotated[
    int,
    Field(ge=1, le=100_000, description="Stop after this many epochs without a better score."),
    Role.REWRITTEN,
]
# Off unless a preset says so, since the first runs, which lack the key, had none.
Blend = Annotated[
    bool, Field(description="Answer with the model plus simple methods, weighted on validation.")
]


class Settings(Section):
    preset: Annotated[Literal["default", "paper"], Role.QUESTION] = Field(
        "default", description="'paper' follows the publication; 'default' usually scores higher."
    )
    seed: Annotated[int, Role.QUESTION, Invalidates.DATA, Invalidates.WORTH] = Field(
        0, ge=0, lt=2**31, description="The same seed gives the same run."
    )
    learning_rate: LearningRate
    weight_decay: WeightDecay
    epochs: Epochs
    patience: Patience
    refit: Annotated[bool, Role.QUESTION] = Field(
        False, description="After the test, train again on everything, and answer with that model."
    )

    @classmethod
    def marked(cls, mark: Invalidates | Role) -> set[str]:
        return {name for name in cls.model_fields if mark in cls._marks(name)}

    @classmethod
    def reset_by(cls, name: str) -> list[str]:
        resets = [mark for mark in cls._marks(name) if isinstance(mark, Resets)]
        return list(dict.fromkeys(other for mark in resets for other in mark.names))

    @classmethod
    def _marks(cls, name: str) -> list[object]:
        """Its bases' marks too, so that a model can change a default without repeating them."""
        bases = [base for base in cls.__mro__ if issubclass(base, Settings)]
        fields = [base.model_fields[name] for base in bases if name in base.model_fields]
        return [mark for field in fields for mark in field.metadata]

    def invalidating(self, what: Invalidates) -> dict[str, Any]:
        """The values that belong in the key of a cache of this."""
        return self.model_dump(include=self.marked(what))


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


@cache
def fields_of(settings: type[Settings]) -> dict[str, dict[str, Any]]:
    """Each setting's type, range, default and help, in JSON Schema's words."""
    return dict(settings.model_json_schema()["properties"])
