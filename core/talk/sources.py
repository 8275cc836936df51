"""For each screen that can be pinned, how its view is made from an address."""

from collections.abc import Callable
from functools import partial

from ..errors import InputError
from ..preparation import Prepared
from ..runs.load import prepared_from
from ..runs.run import Run, find_run
from ..screens.data import data_view
from ..screens.explored import explored_data, explored_run
from ..screens.opened import OpenedRun
from ..screens.screens import view_of
from ..screens.several_runs import comparison_view, study_view
from ..screens.structure import structure_view
from ..studies.comparison import compare_runs
from ..studies.study import list_studies
from ..views.address import Address
from ..views.blocks import View
from ..views.explore.view import explore_view
from ..wording import title_of
from ..workspace.datasets import Dataset, find_dataset
from ..workspace.drafting.drafts import prepare_draft

OF_A_RUN = (
    "question",
    "train",
    "results",
    "why",
    "how_it_works",
    "attention",
    "weights",
    "embeddings",
    "playground",
    "predict",
)


def _read(dataset: Dataset) -> Prepared:
    return prepare_draft(dataset.recipe())


class Sources:
    """Opens each run and data set once. The app gives its own ways, which keep them for longer."""

    def __init__(
        self,
        open_run: Callable[[Run], OpenedRun] = OpenedRun,
        read: Callable[[Dataset], Prepared] = _read,
    ) -> None:
        self._open_run = open_run
        self._read = read
        self._opened: dict[str, OpenedRun] = {}
        self._prepared: dict[str, Prepared] = {}
        self._views: dict[object, View] = {}

    def view(self, screen: str, address: Address) -> View:
        if screen not in MAKERS:
            what = f"This PathLens cannot show {title_of(screen)} on a slide."
            raise InputError("The talk", what, "Upgrade PathLens.")
        key = screen, tuple(sorted(address.items()))
        if key not in self._views:
            self._views[key] = MAKERS[screen](self, address)
        return self._views[key]

    def opened(self, identity: str) -> OpenedRun:
        if identity not in self._opened:
            self.take(_trained(identity))
        return self._opened[identity]

    def take(self, run: Run) -> OpenedRun:
        """Also for a run that lies outside the workspace."""
        if run.id not in self._opened:
            self._opened[run.id] = self._open_run(run)
        return self._opened[run.id]

    def prepared(self, address: Address) -> Prepared:
        """A run's own copy of the data, or else a data set as it is now."""
        identity = address.get("run") or address.get("data", "")
        if identity in self._prepared:
            return self._prepared[identity]
        if "run" in address:
            prepared = prepared_from(self.opened(identity).run)
        else:
            dataset = find_dataset(identity)
            if dataset is None:
                raise InputError("The talk", "This slide's data set does not open.")
            prepared = self._read(dataset)
        self._prepared[identity] = prepared
        return prepared


def _trained(identity: str) -> Run:
    run = find_run(identity)
    if run is None or not run.is_trained:
        raise InputError("The talk", "This slide's run has no results at present.")
    return run


def _of_a_run(screen: str, sources: Sources, address: Address) -> View:
    return view_of(sources.opened(address.get("run", "")), screen, address)


def _of_data(sources: Sources, address: Address) -> View:
    return data_view(sources.prepared(address))


def _of_a_drawing(sources: Sources, address: Address) -> View:
    if "run" in address:
        return explore_view(explored_run(sources.opened(address["run"])), address)
    prepared = sources.prepared(address)
    return explore_view(explored_data(prepared.data, prepared.recipe), address)


def _of_a_structure(sources: Sources, address: Address) -> View:
    return structure_view(sources.prepared(address), address)


def _of_several_runs(_: Sources, address: Address) -> View:
    if "compared" in address:
        runs = [_trained(identity) for identity in address["compared"].split()]
        return comparison_view(runs, compare_runs(runs, with_tags=False), with_tags=False)
    study = next((one for one in list_studies()[0] if one.id == address.get("study")), None)
    if study is None:
        raise InputError("The talk", "This slide's study does not open.")
    return study_view(study, study.outcomes())


MAKERS: dict[str, Callable[[Sources, Address], View]] = {
    **{screen: partial(_of_a_run, screen) for screen in OF_A_RUN},
    "data": _of_data,
    "explore": _of_a_drawing,
    "structures": _of_a_structure,
    "runs": _of_several_runs,
}
