"""The settings that say what is asked of a network. A model's own settings extend one kind."""

from typing import Annotated, Self, TypeVar

from pydantic import Field, field_validator, model_validator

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
        Split(), description="Which labelled nodes train, validate and test."
    )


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


def follows_direction(settings: Settings) -> bool:
    """A link within one type is taken either way, unless a setting or an arrow says otherwise."""
    if not isinstance(settings, StructureSettings):
        return False
    if isinstance(settings, LinkSettings) and settings.directed:
        return True
    return any("<" in structure or ">" in structure for structure in settings.structures)
