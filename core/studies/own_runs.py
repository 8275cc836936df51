"""The runs that nothing needs once a study is gone."""

from contextlib import suppress

from ..errors import InputError
from ..runs.management import delete_run
from ..runs.run import Run
from ..workspace.trash import Deleted
from .study import Study, list_studies


def own_runs(study: Study) -> list[Run]:
    """Those that were made for its trials, and that no other study has."""
    keys = {trial.key for trial in study.trials()}
    reused_by_others = set[str]()
    for other in list_studies()[0]:
        if other.id != study.id:
            with suppress(InputError):  # a damaged study must not stop this one's deleting
                keys -= {trial.key for trial in other.trials()}
                reused_by_others.update(other.reused().values())
    runs = {run.id: run for run in study.runs().values() if run.about.trial in keys}
    return [run for run in runs.values() if run.id not in reused_by_others and not run.is_active]


def delete_with_runs(study: Study, shown: list[Run]) -> list[Deleted]:
    """The study first. Of the runs that were shown, those that no study has come to need since."""
    if not study.folder.exists():  # another tab has deleted it, with its runs or without
        return [study.delete()]
    ids = {run.id for run in shown}
    runs = [run for run in own_runs(study) if run.id in ids]
    return [study.delete(), *map(delete_run, runs)]
