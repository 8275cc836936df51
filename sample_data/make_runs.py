"""Train the samples, and keep the runs that Home opens: `python -m sample_data.make_runs`."""

import argparse
import io
import os
import platform
import time
import zipfile
from tempfile import TemporaryDirectory

import safetensors.numpy

import core
from core.jobs.projections import Job
from core.jobs.samples import open_sample
from core.runs.archive import export_run
from core.runs.management import delete_run
from core.runs.run import Run
from core.screens.opened import OpenedRun
from core.workspace.samples import SAMPLES, Sample

from .pictures import PICTURES


def provenance(run: Run) -> str:
    created = run.about.created
    files = run.recipe.file_names()
    listed = " and ".join(filter(None, (", ".join(files[:-1]), files[-1])))
    return (
        f"This run came with PathLens. It was trained on {created.day} {created:%B %Y} on the "
        f"sample's {listed}, with a {run.results['device']} "
        f"({platform.system()}, {platform.machine()})."
    )


def compressed(run: Run) -> bytes:
    """Its export, without what only a longer run would need: that can start again instead."""
    left_out = (run.checkpoint_file.name, run.frames_file.name)
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(export_run(run))) as export,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive,
    ):
        for name in export.namelist():
            if name not in left_out:
                archive.writestr(name, export.read(name))
    return buffer.getvalue()


def projected(run: Run) -> bytes:
    """The map that Embeddings opens on."""
    job = Job.of(run.array("embeddings"), "t-SNE", 2)
    job.start()
    while job.is_active:
        time.sleep(0.2)
    if job.result is None:
        raise SystemExit(job.log)
    return safetensors.numpy.save({"points": job.result.points})


def keep(sample: Sample, run: Run) -> None:
    finished = sample.finished
    finished.folder.mkdir(parents=True, exist_ok=True)
    marks = {"sample": f"{sample.path} {run.about.created.isoformat()}"}
    run.describe(run.about.model_copy(update=marks | {"provenance": provenance(run)}))
    finished.archive.write_bytes(compressed(run))
    if "embeddings" in run.model.screens:
        finished.map_file.write_bytes(projected(run))
    delete_run(run)  # or it would be taken for the opened sample


def draw(sample: Sample) -> None:
    picture = PICTURES[sample.path](OpenedRun(open_sample(sample)))
    sample.finished.picture.write_bytes(picture.encode())


def main() -> None:
    samples = {sample.path: sample for sample in SAMPLES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", help=f"of {', '.join(samples)}; by default all")
    parser.add_argument("--pictures", action="store_true", help="only draw them again")
    given = parser.parse_args()
    for unknown in set(given.recipes) - samples.keys():
        parser.error(f"There is no sample '{unknown}'.")
    with TemporaryDirectory() as folder:
        os.environ["PATHLENS_HOME"] = folder
        for path in given.recipes or samples:
            sample = samples[path]
            if not given.pictures:
                keep(sample, core.train(sample.recipe, device="cpu"))
            draw(sample)
            print(f"{path}: {sample.finished.archive.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
