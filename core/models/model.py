"""What a model gives the runs, the commands and the screens.

A model has the screens and commands of the abilities that it inherits. Its entry imports the rest
of its code on first use, so that the registry is quick to load.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

from ..analysis.results import Results
from ..data.kinds import DATA_KINDS, DataKind
from ..learning.predict_options import PredictOptions
from ..learning.trained import Trained
from ..recipes.recipe import Recipe
from ..recipes.settings import Settings, filled
from ..tables.notes import Notes
from ..tasks.task import Task
from ..views.address import Address, Question
from ..views.answers import Attribution, Ranking
from ..views.blocks import Block, View
from ..views.trained_run import TrainedRun

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import torch

    from ..analysis.projection import Embedded
    from ..data.exploring.adjacency import Node
    from ..data.features.meaning import Encode
    from ..data.networks.network import Network
    from ..data.networks.structures.structure import Structure
    from ..learning.trainable import Refittable, Trainable
    from ..tables.later.changes import Changes
    from ..views.explore.explored import Painting
    from ..views.sentences.updates import Backtest
    from .workbench import Workbench

Tables = Mapping[str, "pd.DataFrame"]
Split = dict[str, "np.ndarray"]


@dataclass(frozen=True)
class SampleRecipe:
    """One that Home offers."""

    path: str  # below sample_data/
    question: str
    about: str


@dataclass(frozen=True)
class Series:
    """Variants along one axis, which a study draws as a line."""

    axis: str
    about: str  # what a reader has to know of it
    changes: Mapping[str, dict[str, Any]]  # of the settings, by the label on the axis
    changes_the_test: bool = False  # an ablation lists those last


class Problem(Protocol):
    """Data with its split and its resolved settings: all that a run stores before training."""

    @property
    def data(self) -> Any:
        """Of the model's kind of data."""

    @property
    def settings(self) -> Settings: ...

    @property
    def reusable_split(self) -> Split | None:
        """What stands in for a recipe's files of ids when the run is done again."""

    def on_everything(self) -> Self:
        """With nothing held out."""

    def as_tables(self) -> dict[str, "pd.DataFrame"]: ...


class ReadsText(Protocol):
    """The problem of a model whose settings have a `text_model`."""

    def meaning_tables(self, encode: "Encode") -> dict[str, "pd.DataFrame"]:
        """Further tables of the data, in the order in which to store them."""

    def with_meanings(self, later: "Network", encode: "Encode") -> "Network":
        """A network that has grown out of this one, with its new texts read the same way."""


class Explainer(Protocol):
    """A trained model on the CPU."""

    def answers(self) -> "pd.DataFrame":
        """For every user or node."""

    def check(self) -> None:
        """Fails if the stored parts do not fit together."""


class Predictor(Protocol):
    """The explainer of a model that `Predicts`. An `update` is of the model's kind of data."""

    @property
    def problem(self) -> Problem: ...

    @property
    def choices(self) -> "pd.DataFrame":
        """The id and name of the items or nodes that a filter can pick from."""

    @property
    def categories(self) -> list[str]: ...

    def predict(self, options: PredictOptions) -> "pd.DataFrame": ...

    def with_later_files(self, update: Any) -> tuple[Self, "Changes"]: ...

    def backtest(self, update: Any) -> "Backtest":
        """By method, the scores on what the later files show to have come next."""


Data = TypeVar("Data")
OwnRecipe = TypeVar("OwnRecipe", bound=Recipe)
OwnProblem = TypeVar("OwnProblem", bound=Problem)
OwnExplainer = TypeVar("OwnExplainer", bound=Explainer)
OwnPredictor = TypeVar("OwnPredictor", bound=Predictor)


class Model(ABC, Generic[Data, OwnRecipe, OwnProblem, OwnExplainer]):
    key: str  # in recipes
    name: str
    about: str = ""  # a sentence for whoever chooses among models
    recipe_type: type[OwnRecipe]
    tasks: Sequence[Task[OwnProblem]]
    ablation: str = ""  # what "Take the model apart" trains
    samples: Sequence[SampleRecipe] = ()
    # If some of its runs are older than recipes' digests: the settings that those spell out.
    always_stored: Sequence[str] = ()
    # A sample's recipe, of any model of its task, and settings under which all devices agree.
    device_check: tuple[str, ...] = ()
    # By name, further settings that take another path through the code.
    device_variants: Mapping[str, tuple[str, ...]] = {}

    @property
    def data(self) -> DataKind:
        return DATA_KINDS[self.recipe_type.data_kind]

    @property
    def screens(self) -> list[str]:
        """Beside those that every model has."""
        return [screen for screen, ability in SCREENS.items() if isinstance(self, ability)]

    def task_of(self, results: Results) -> Task[OwnProblem]:
        return next(task for task in self.tasks if isinstance(results, task.results))

    def resolve_settings(self, data: Data, recipe: OwnRecipe) -> Settings:
        """With the preset's choices for this data filled in."""
        return filled(recipe.settings, {})

    @abstractmethod
    def define_problem(
        self, data: Data, recipe: OwnRecipe, notes: Notes, split: Split | None
    ) -> OwnProblem:
        """Whatever cannot be trained is refused here, and without torch."""

    @abstractmethod
    def load_problem(self, tables: Tables, recipe: OwnRecipe) -> OwnProblem: ...

    @abstractmethod
    def make_trainable(self, problem: OwnProblem, device: "torch.device") -> "Trainable": ...

    @abstractmethod
    def make_explainer(self, problem: OwnProblem, trained: Trained) -> OwnExplainer: ...

    def ablations(self, problem: OwnProblem) -> dict[str, dict[str, Any]]:
        """By name, the settings that each changes."""
        return {}

    def series(self, problem: OwnProblem) -> list[Series]:
        """An ablation has these too."""
        return []

    def search_space(self, recipe: OwnRecipe) -> dict[str, list[Any]]:
        """By setting, the values that a search may try beside the recipe's resolved one.

        They are rounded, `dim` to a multiple of the heads, and those out of range are left out.
        """
        return {}

    def introduction(self, run: TrainedRun[OwnProblem, OwnExplainer]) -> list[Block]:
        """A piece of the data, to stand below the question that the run was asked."""
        return []

    def training_charts(self, recipe: OwnRecipe, epochs: "pd.DataFrame") -> list[Block]:
        """Its own, to stand below the learning curves."""
        return []


class Appraises(ABC, Generic[OwnRecipe]):
    """It works along the structures in its settings, and can judge one before any training."""

    @abstractmethod
    def workbench(self, network: "Network", recipe: OwnRecipe) -> "Workbench": ...

    @abstractmethod
    def measure_structure(
        self, network: "Network", recipe: OwnRecipe, text: str, pair: tuple[str, str] | None
    ) -> dict[str, Any]:
        """What the command `structure` prints. `pair` has the ids of two nodes."""

    @abstractmethod
    def structure_in_words(self, structure: "Structure", network: "Network") -> str: ...


class Explains(ABC, Generic[OwnProblem, OwnExplainer]):
    @abstractmethod
    def explain(self, run: TrainedRun[OwnProblem, OwnExplainer], question: Question) -> Attribution:
        """A question that names what the run does not have is refused."""

    @abstractmethod
    def why(self, run: TrainedRun[OwnProblem, OwnExplainer], address: Address) -> View: ...


class Recommends(ABC, Generic[OwnProblem, OwnExplainer]):
    @abstractmethod
    def recommend(
        self,
        run: TrainedRun[OwnProblem, OwnExplainer],
        question: Question,
        further_items: Sequence[str],
        count: int,
    ) -> Ranking: ...

    @abstractmethod
    def playground(self, run: TrainedRun[OwnProblem, OwnExplainer], address: Address) -> View: ...


class Traces(ABC, Generic[OwnProblem, OwnExplainer]):
    @abstractmethod
    def how_it_works(self, run: TrainedRun[OwnProblem, OwnExplainer], address: Address) -> View: ...


class Attends(ABC, Generic[OwnProblem, OwnExplainer]):
    @abstractmethod
    def attention(self, run: TrainedRun[OwnProblem, OwnExplainer], address: Address) -> View: ...


class Weighs(ABC, Generic[OwnProblem, OwnExplainer]):
    """It works along structures, and learns what each is worth."""

    @abstractmethod
    def weights(self, run: TrainedRun[OwnProblem, OwnExplainer], address: Address) -> View: ...


class Embeds(ABC, Generic[OwnProblem, OwnExplainer]):
    @abstractmethod
    def embedded(self, problem: OwnProblem, results: Tables) -> "Embedded":
        """What the rows of the run's embeddings stand for."""

    @abstractmethod
    def embeddings(self, run: TrainedRun[OwnProblem, OwnExplainer], address: Address) -> View: ...


class Paints(ABC, Generic[OwnProblem, OwnExplainer]):
    """It can draw on the network what one node's answer rests on."""

    @abstractmethod
    def paintings(self, problem: OwnProblem) -> Sequence[str]:
        """Their names, as in "Draw its reasons"."""

    @abstractmethod
    def paint(
        self, run: TrainedRun[OwnProblem, OwnExplainer], which: str, node: "Node"
    ) -> "Painting": ...


class Predicts(Generic[OwnPredictor]):
    """Its explainer answers for everyone, and takes later files."""


class Refits(ABC, Generic[OwnProblem]):
    @abstractmethod
    def make_trainable(self, problem: OwnProblem, device: "torch.device") -> "Refittable": ...


AnyModel = Model[Any, Any, Any, Any]
SCREENS: dict[str, type] = {
    "structures": Appraises,
    "why": Explains,
    "how_it_works": Traces,
    "attention": Attends,
    "weights": Weighs,
    "embeddings": Embeds,
    "playground": Recommends,
    "predict": Predicts,
}
