import numpy as np
import pytest

import core
from core import InputError
from core.cli import serving
from core.jobs.projections import Job
from tests.helpers import finished_run, graph_recipe, wait_for


@pytest.mark.parametrize(("method", "dimensions"), [("t-SNE", 3), ("UMAP", 2)])
def test_a_slow_projection_runs_apart_keeps_clusters_and_is_cached(method, dimensions, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # compiling takes longer than so few points do
    groups = np.arange(60) % 2
    vectors = np.random.default_rng(0).normal(size=(60, 8)) + 20 * np.eye(8)[groups]
    job = Job.of(vectors, method, dimensions)
    job.start()
    assert (job.is_active, job.result) == (True, None)
    wait_for(lambda: not job.is_active, 400)
    points = Job.of(vectors.copy(), method, dimensions).result.points
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert (groups[np.argsort(distances)[:, 1]] == groups).mean() > 0.9
    assert job.progress > 0.3


def test_presenting_starts_the_map_that_a_run_lacks(tmp_path, monkeypatch):
    run = finished_run(graph_recipe(tmp_path))
    started = []
    monkeypatch.setattr(Job, "start", lambda job: started.append(job.folder))
    serving._prepare_maps()
    assert started == [Job.of(run.array("embeddings"), "t-SNE", 2).folder]


def test_too_few_points_are_refused():
    with pytest.raises(InputError, match="Use PCA"):
        Job.of(np.ones((3, 4)), "t-SNE", 2)


def test_a_run_keeps_frames_up_to_its_best_epoch(tmp_path):
    run = core.train(graph_recipe(tmp_path, "epochs=12"))
    frames = run.array("frames")
    epochs = run.array("frame_epochs")
    assert (frames.shape[1:], epochs[0], epochs[-1]) == ((150, 2), 1, run.results["best_epoch"])
    assert not np.allclose(frames[0], frames[-1])
    assert not run.frames_folder.exists()
