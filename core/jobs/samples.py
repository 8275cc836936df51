"""A sample as a run of the workspace: the finished one that comes with PathLens, or a new one."""

import safetensors.numpy

from ..preparation import prepare
from ..recipes.naming import with_naming
from ..recipes.recipe import check_recipe
from ..runs.archive import unpack
from ..runs.create import drafting, new_folder
from ..runs.run import Run, list_runs
from ..workspace.datasets import find_dataset
from ..workspace.samples import Finished, Sample
from ..workspace.storage import exclusively, reading
from .projections import Job
from .queue import start


def open_sample(sample: Sample) -> Run:
    """If it was opened before, as by a double click or in another tab, this is that run."""
    finished = sample.finished
    wanted = finished.about["sample"]
    with exclusively("start"):
        run = next((run for run in list_runs()[0] if run.about.sample == wanted), None)
        if run is None:
            run = _unpacked(sample)
        elif find_dataset(run.about.dataset) is None:
            _tie_to_its_data(run, sample)
    _keep_map(run, finished)
    return run


def train_sample(sample: Sample) -> Run:
    dataset = sample.as_dataset()
    recipe = sample.recipe
    return start(prepare(recipe), dataset=dataset.id, source=dataset.source(recipe))


def _unpacked(sample: Sample) -> Run:
    """Unlike an import, this does not try the model out, which would mean waiting for torch."""
    archive = sample.finished.archive
    folder = new_folder()
    with drafting(folder) as draft, archive.open("rb") as stream:
        unpack(stream, draft.folder, str(archive))
        _tie_to_its_data(draft, sample)
    return Run(folder)


def _tie_to_its_data(run: Run, sample: Sample) -> None:
    dataset = sample.as_dataset()
    recipe = sample.recipe
    if run.about.names:  # given in a data set that is gone; it now takes this one's
        recipe = check_recipe(with_naming(recipe.as_dict(), run.about.names.naming))
    ties = {"dataset": dataset.id, "source": dataset.source(recipe)}
    run.describe(run.about.model_copy(update=ties))


def _keep_map(run: Run, finished: Finished) -> None:
    if finished.map_file.exists():
        job = Job.of(run.array("embeddings"), "t-SNE", 2)
        if job.result is None:
            with reading(finished.map_file):
                job.keep(safetensors.numpy.load_file(finished.map_file)["points"])
