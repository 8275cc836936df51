"""Starting runs in workers that outlive whoever started them."""

from collections.abc import Sequence

from ..learning.devices import likely_device
from ..preparation import Prepared
from ..recipes.data import LaterOptions
from ..recipes.recipe import Origin
from ..runs.create import create_run, fingerprint
from ..runs.load import prepared_from
from ..runs.longer import can_go_on, create_longer, find_longer, ties_of_longer
from ..runs.refitting import create_refitted, find_refitted
from ..runs.run import Run, list_runs
from ..runs.train import check_resumable
from ..runs.updates import create_update, files_digest, find_update
from ..workspace.storage import exclusively
from .processes import spawn


def start(prepared: Prepared, device: str = "auto", **ties: str | None) -> Run:
    """Start a run, unless the very same one is under way, as after a double click.

    `ties` are the fields of `About` that say where in the workspace it comes from.
    """
    likely_device(device)
    with exclusively("start"):
        wanted = ties | {"fingerprint": fingerprint(prepared.recipe)}
        for run in list_runs()[0]:
            if run.about.model_dump(include=set(wanted)) == wanted and run.is_active:
                return run
        run = create_run(prepared, None, **ties)
        _spawn(run, device)
        return run


def start_longer(run: Run, epochs: int, device: str = "auto") -> Run:
    """Go on from a finished run's checkpoint, or start again if it has none.

    If that was done before, as by a double click or in another tab, this is the run made then.
    """
    likely_device(device)
    with exclusively("start"):
        longer = find_longer(run, epochs)
        if longer:
            return longer
        if can_go_on(run):
            longer = create_longer(run, epochs)
        else:
            prepared = prepared_from(run).with_settings(run.about.given | {"epochs": epochs})
            longer = create_run(prepared, None, **ties_of_longer(run, epochs))
        _spawn(longer, device)
        return longer


def start_refit(run: Run, device: str = "auto") -> Run:
    """If it was started before, as by a double click, this is the run made then."""
    likely_device(device)
    with exclusively("start"):
        refitted = find_refitted(run)
        if refitted is None:
            refitted = create_refitted(run)
            _spawn(refitted, device)
        return refitted


def start_update(
    run: Run,
    origin: Origin,
    names: Sequence[str],
    device: str = "auto",
    options: LaterOptions | None = None,
) -> Run:
    """Start a run on a run's data together with later files.

    If that was done before, as by a double click or in another tab, this is the run made then.
    """
    likely_device(device)
    with exclusively("start"):
        updated = find_update(run, files_digest(origin, names, options))
        if updated is None:
            updated = create_update(run, origin, names, None, options)
            _spawn(updated, device)
        return updated


def resume(run: Run, device: str = "auto") -> None:
    with exclusively("start"):
        if not run.is_active:
            check_resumable(run)
            _spawn(run, device)


def _spawn(run: Run, device: str) -> None:
    spawn("jobs.worker", [run.folder, device], run.log_file)
