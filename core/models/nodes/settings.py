"""The settings that these models share."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeVar

from pydantic import Field

from ...recipes.networks import NodeRecipe, NodeSettings
from ...recipes.settings import Blend, Dim, Dropout, Epochs, LearningRate, Patience, WeightDecay

if TYPE_CHECKING:
    from .network import NodeNetwork

Thing = TypeVar("Thing")
Balance = Annotated[bool, Field(description="Let small classes count as much as large ones.")]

Depth = Annotated[int, Field(ge=1, le=12, description="How many layers are stacked.")]
MostNeighbours = Annotated[
    int, Field(ge=0, le=1024, description="How many similar nodes each attends to; 0 means all.")
]


@dataclass(frozen=True)
class Attending:
    """Whom a model's nodes attend to."""

    heads: int
    neighbours: int  # the most similar ones; 0 for all
    by_structure: bool = False  # whether each structure has its own neighbours

    def groups(self, structures: list[Thing]) -> list[list[Thing]]:
        """The structures that share their neighbours."""
        return [[one] for one in structures] if self.by_structure else [structures]


class NodeModelSettings(NodeSettings):
    learning_rate: LearningRate = 0.01
    weight_decay: WeightDecay = 0.0005
    epochs: Epochs = 200
    patience: Patience = 30
    dim: Dim = 64
    dropout: Dropout = 0.5
    blend: Blend = False
    balance: Balance = True

    @abstractmethod
    def network(self, features: int, outputs: int) -> "NodeNetwork":
        """An untrained one. Only this imports torch."""

    @property
    @abstractmethod
    def layer_names(self) -> list[str]:
        """For each layer, its kind as the glossary has it."""

    @property
    def attending(self) -> Attending | None:
        return None


class NodeModelRecipe(NodeRecipe):
    settings: NodeModelSettings
