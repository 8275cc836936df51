"""The settings that say what is asked of a network. A model's own settings extend one kind."""

import operator
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, field_validator, model_validator

from .data import Section
from .recipe import NetworkRecipe
from .settings import Invalidates, Resets, Role, Settings

MOST_STRUCTURES = 16
Value = TypeVar("Value")
# What the model is given to work with.
Input = Annotated[Value, Role.QUESTION, Invalidates.WARNINGS]
# Which answers are learned and tested, and so what structures are judged by.
Goal = Annotated[Value, Role.QUESTION, Invalidates.WARNINGS, Invalidates.WORTH]
Structures = Annotated[Input[list[str]], Role.SET_ELSEWHERE, Role.REWRITTEN]
TIME_KEYS = ("by", "test_from", "validation_from", "dates", "beforehand")


def _as_text(moment: object) -> object:
    return moment.isoformat() if hasattr(moment, "isoformat") else moment


def _optional(default: object, description: str) -> Any:
    """Left out while it is empty, since stored studies find their runs by a digest of all keys."""
    return Field(default, description=description, exclude_if=operator.not_)


Moment = Annotated[str | None, BeforeValidator(_as_text)]


class Split(Section):
    train: int | float | str = Field(0.6, description="A count, a share, or a file of ids.")
    validation: int | float | str = Field(0.2, description="A count, a share, or a file of ids.")
    test: str | None = Field(None, description="A file of ids; otherwise the rest is the test.")
    by: str | None = _optional(None, "A column of time: the earliest train, the latest are tested.")
    test_from: Moment = _optional(None, "By time: the test is from this date on.")
    validation_from: Moment = _optional(None, "With `test_from`: the validation's first date.")
    dates: dict[str, str] = _optional({}, "By time: other tables' columns of time; '' for none.")
    beforehand: dict[str, bool] = _optional(
        {}, "By time: whether a column, a link or a table is known before the outcome."
    )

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
        if self.by and self.test:
            raise ValueError("split by time or by files of ids, and not by both")
        if not self.by and any(getattr(self, key) for key in TIME_KEYS):
            raise ValueError("these choices need `by`, the column of time")
        if self.validation_from and not self.test_from:
            raise ValueError("`validation_from` needs `test_from`")
        return self


class NodeSettings(Settings):
    """Of a model that answers for each node of one type."""

    target: Annotated[
        Goal[str | None],
        Role.SUBJECT,
        Role.NODE_TYPE,
        Role.SET_ELSEWHERE,
        Role.REWRITTEN,
        Invalidates.DATA,
        Resets(("classes",)),
    ] = Field(None, description="The type of node to classify.")
    structures: Structures = Field(
        [],
        max_length=MOST_STRUCTURES,
        description="Meta-paths and meta-graphs; if none, the suggested ones.",
    )
    features_from: Annotated[Input[list[str]], Role.SET_ELSEWHERE] = Field(
        [], description="Paths such as APT; the nodes that they reach become features."
    )
    link_features: Input[bool] = Field(
        False, description="Also describe a node by what it is linked to, even if it has features."
    )
    classes: Annotated[Goal[list[str]], Role.SET_ELSEWHERE, Role.REWRITTEN] = Field(
        [], description="The labels to keep; if none, all."
    )
    first_label: Annotated[Goal[bool], Role.SET_ELSEWHERE] = Field(
        False, description="Of a node's several labels, keep the first."
    )
    split: Annotated[Goal[Split], Role.REWRITTEN] = Field(
        Split(),
        description=(
            "Which labelled nodes train, validate and test: at random, by files of ids, or by time."
        ),
    )
    text_model: Annotated[Input[str], Role.REWRITTEN] = _optional(
        "", "A sentence encoder's name or folder. Text is then also read by its meaning."
    )

    def invalidating(self, what: Invalidates) -> dict[str, Any]:
        """The split's columns of time are read with the data, and the rest of it is not."""
        values = super().invalidating(what)
        if what is Invalidates.DATA and self.split.by:
            values["split"] = self.split.model_dump(include={"by", "dates"})
        return values


class LinkSettings(Settings):
    """Of a model that answers for the two ends of one relation."""

    relation: Annotated[
        Goal[str | None],
        Role.SUBJECT,
        Role.SET_ELSEWHERE,
        Resets(("source", "directed", "structures")),
    ] = Field(None, description="The relation whose missing links to predict.")
    source: Annotated[
        Goal[str | None], Role.SUBJECT, Role.NODE_TYPE, Role.SET_ELSEWHERE, Resets(("structures",))
    ] = Field(
        None, description="The type to find links for; if none, the one that the relation leaves."
    )
    directed: Annotated[Goal[bool], Role.SET_ELSEWHERE] = Field(
        False, description="Within one type: a link has a direction."
    )
    structures: Structures = Field(
        [],
        max_length=MOST_STRUCTURES,
        description=(
            "Meta-paths and meta-graphs from source to target; if none, the suggested ones."
        ),
    )


StructureSettings = NodeSettings | LinkSettings


class NodeRecipe(NetworkRecipe):
    settings: NodeSettings


def text_model_of(settings: Settings) -> str:
    return settings.text_model if isinstance(settings, NodeSettings) else ""


def follows_direction(settings: Settings) -> bool:
    """A link within one type is taken either way, unless a setting or an arrow says otherwise."""
    if not isinstance(settings, StructureSettings):
        return False
    if isinstance(settings, LinkSettings) and settings.directed:
        return True
    return any("<" in structure or ">" in structure for structure in settings.structures)
