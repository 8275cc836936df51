"""A trained run, as the function that makes a view of it sees it."""

from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ..analysis.results import Results
from .blocks import SlowProjection

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

Problem_co = TypeVar("Problem_co", covariant=True)
Explainer_co = TypeVar("Explainer_co", covariant=True)
Answer = TypeVar("Answer")


class TrainedRun(Protocol[Problem_co, Explainer_co]):
    """Each part is loaded when it is first asked for. Only the explainers need torch."""

    @property
    def id(self) -> str: ...

    @property
    def first_id(self) -> str:
        """For the checks in an address: an import gives a run a new id, but keeps this one."""

    @property
    def recipe(self) -> object: ...

    @property
    def results(self) -> Results: ...

    @property
    def problem(self) -> Problem_co:
        """The run's own data, with its split and settings."""

    @property
    def explainer(self) -> Explainer_co:
        """The model that answers, with any later files."""

    @property
    def stored_explainer(self) -> Explainer_co:
        """The same on the run's own data."""

    @property
    def has_later_files(self) -> bool: ...

    @property
    def only(self) -> frozenset[str] | None:
        """The ids in the file that limits the answers on Predict."""

    @property
    def tables(self) -> Mapping[str, "pd.DataFrame"]:
        """Of its test."""

    @property
    def epochs(self) -> "pd.DataFrame": ...

    @property
    def most_dots(self) -> int:
        """How many points a map may have."""

    @property
    def necessity(self) -> "pd.DataFrame | None":
        """By structure, `drop` and `needed`, once a study has trained without each."""

    @property
    def counterparts(self) -> Mapping[str, Results]:
        """By a short name, other models' runs of the same data, structures and split."""

    def predictions(self) -> "pd.DataFrame":
        """For every user or node."""

    def array(self, name: str) -> "np.ndarray": ...

    def remembered(self, question: Hashable, answer: Callable[[], Answer]) -> Answer:
        """Computed once, for as long as it is among the latest."""

    def slow_projections(
        self, vectors: "np.ndarray", dimensions: int, starts_the_usual: bool
    ) -> Mapping[str, SlowProjection]:
        """By method, those that can be had."""

    def variant(self, settings: Mapping[str, Any]) -> "Variant | None":
        """The run that was made from this one with these other settings."""


class Variant(Protocol):
    @property
    def is_trained(self) -> bool: ...

    def table(self, group: Any, name: str) -> "pd.DataFrame": ...
