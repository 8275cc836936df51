"""The registry: every kind of data and every model. All other code asks an entry.

An entry names its code, which is imported on first use, so this module is quick to load.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from ..analysis.results import TaskName
from ..learning.predict_options import PredictOptions
from ..learning.trained import Trained
from ..recipes.data import LaterOptions
from ..recipes.recipe import RECIPES, DataKindName, Origin, Recipe
from ..recipes.settings import Settings
from ..tables.notes import Notes

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import torch

    from ..analysis.projection import Embedded
    from ..learning.trainable import Trainable
    from ..tables.changes import Changes
    from ..tables.readings import Slot

Tables = Mapping[str, "pd.DataFrame"]
Split = dict[str, "np.ndarray"]


class Problem(Protocol):
    """Data with its split and its resolved settings: all that a run stores before training."""

    @property
    def task(self) -> TaskName: ...

    @property
    def data(self) -> Any: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def reusable_split(self) -> Split | None:
        """What stands in for a recipe's files of ids when the run is done again."""

    def on_everything(self) -> "Problem":
        """With nothing held out."""

    def as_tables(self) -> dict[str, "pd.DataFrame"]: ...

    def embedded(self, results: Tables) -> "Embedded":
        """What the rows of the run's embeddings stand for."""


class Explainer(Protocol):
    """A trained model on the CPU. Its other methods serve the model's own screens."""

    def answers(self) -> "pd.DataFrame":
        """For every user or node."""

    def check(self) -> None:
        """Fails if the stored parts do not fit together."""


class Update(Protocol):
    """A run's data together with later files."""

    def for_training(self) -> tuple[Any, "Changes"]: ...


class Predictor(Explainer, Protocol):
    """The explainer of a model that has the Predict screen."""

    @property
    def problem(self) -> Problem: ...

    @property
    def choices(self) -> "pd.DataFrame":
        """The id and name of the items or nodes that a filter can pick from."""

    @property
    def categories(self) -> list[str]: ...

    def predict(self, options: PredictOptions) -> "pd.DataFrame": ...

    def with_later_files(self, update: Any) -> tuple["Predictor", "Changes"]: ...

    def backtest(self, update: Any) -> dict[str, dict[str, float]]:
        """By method, the scores on what the later files show to have come next."""


class ModelParts(Protocol):
    """The functions of a model's `parts.py`. Importing it must not load torch."""

    def resolve_settings(self, data: Any, settings: Any) -> Settings:
        """With the preset's choices for this data filled in."""

    def define_problem(self, data: Any, recipe: Any, notes: Notes, split: Split | None) -> Problem:
        """Whatever cannot be trained is refused here."""

    def load_problem(self, tables: Tables, settings: Any) -> Problem: ...

    def make_trainable(self, problem: Any, device: "torch.device") -> "Trainable": ...

    def make_explainer(self, problem: Any, trained: Trained) -> Explainer: ...

    def ablations(self, problem: Any) -> dict[str, dict[str, Any]]:
        """By name, the settings that each changes."""

    def search_space(self, settings: Any) -> dict[str, list[Any]]:
        """By setting, the values that a search may try beside the one of these resolved settings.

        They are rounded, `dim` to a multiple of the heads, and those out of range are left out.
        """


class DataParts(Protocol):
    """The functions of a kind of data's `parts.py`."""

    def prepare(self, recipe: Any, notes: Notes) -> tuple[Any, Recipe]:
        """The data, and the recipe with every guess about the files written out."""

    def summarise(self, data: Any, recipe: Any) -> dict[str, Any]:
        """What `inspect` prints."""

    def read_update(
        self,
        data: Any,
        recipe: Any,
        origin: Origin,
        names: Sequence[str],
        options: LaterOptions | None = None,
    ) -> Update: ...

    def later_slots(self, data: Any, recipe: Any) -> list["Slot"]:
        """The tables that a later file can continue."""


@dataclass(frozen=True)
class DataKind:
    name: DataKindName
    description: str
    package: str

    @property
    def parts(self) -> DataParts:
        return cast(DataParts, import_module(f"{self.package}.parts", __package__))


@dataclass(frozen=True)
class Model:
    key: str  # in recipes
    name: str
    package: str
    tasks: tuple[TaskName, ...]
    screens: tuple[str, ...]  # beside those that every model has
    ablation: str  # what "Take the model apart" trains
    # A sample's recipe, and settings under which every device computes the same.
    device_check: tuple[str, ...] = ()
    # By name, further settings that take another path through the code.
    device_variants: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)

    @property
    def data(self) -> DataKind:
        return DATA_KINDS[RECIPES[self.key].data_kind]

    @property
    def parts(self) -> ModelParts:
        return cast(ModelParts, import_module(f"{self.package}.parts", __package__))


HISTORIES = DataKind("histories", "Histories: who had what, in order", "..data.histories")
NETWORK = DataKind("network", "A network of linked things", "..data.networks")
DATA_KINDS = {kind.name: kind for kind in (HISTORIES, NETWORK)}

SASREC = Model(
    key="sasrec",
    name="SASRec",
    package=".sasrec",
    tasks=("next item",),
    screens=("why", "how_it_works", "attention", "playground", "embeddings", "predict"),
    ablation="The paper's ablation: no positions, a separate output embedding, no residuals, "
    "no dropout, 0 to 3 blocks, and another number of heads.",
    # A GPU draws its own dropout masks, and bfloat16 is not meant to be exact.
    device_check=("movies/sasrec.toml", "dropout=0", "mixed_precision=false"),
    device_variants={"bfloat16": ("mixed_precision=true",)},
)
HAEGNN = Model(
    key="haegnn",
    name="HAEGNN",
    package=".haegnn",
    tasks=("classification", "embedding"),
    screens=("structures", "why", "how_it_works", "attention", "weights", "embeddings", "predict"),
    ablation="An ablation: orders 1 to 4, CALs alone, meta-paths without meta-graphs, "
    "each structure left out, and training shares from 20% to 80%.",
    device_check=("bibliography/haegnn.toml", "dropout=0", "gates=false"),
    device_variants={"all neighbours": ("neighbours=0",)},
)
PATHS = Model(
    key="paths",
    name="Paths",
    package=".paths",
    tasks=("links",),
    screens=("structures", "why", "how_it_works", "weights", "predict"),
    ablation="An ablation: no damping, and each structure left out.",
    device_check=("bibliography/paths.toml",),
)
MODELS = {model.key: model for model in (SASREC, HAEGNN, PATHS)}
