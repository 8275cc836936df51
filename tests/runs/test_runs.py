import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import nullcontext

import pytest
from filelock import FileLock

import core
from core import InputError
from core.jobs import queue
from core.learning import stages
from core.learning.devices import likely_device
from core.preparation import prepare
from core.runs import train
from core.runs.create import create_run
from core.runs.load import stored_problem, stored_weights
from core.runs.run import list_runs
from core.runs.train import claim_run
from core.workspace.storage import workspace
from tests.helpers import (
    CPU,
    ROOT,
    answer,
    cycles,
    files_in,
    finished_run,
    graph_recipe,
    sequence_recipe,
    wait_for,
)

ENDLESS = ("epochs=100000", "patience=100000")


def validated_again(run):
    task = run.model.make_trainable(stored_problem(run), CPU)
    task.module.eval().requires_grad_(False).load_state_dict(stored_weights(run))
    return task.validate().score


@pytest.mark.parametrize("make", [sequence_recipe, graph_recipe])
def test_a_run_opens_after_its_files_have_gone_and_it_has_moved(folder, tmp_path, make):
    run = core.train(make(folder), tmp_path / "run")
    results = run.results
    for path in folder.iterdir():
        path.unlink()
    moved = core.open_run(shutil.move(run.folder, tmp_path / "elsewhere"))
    assert (moved.state, moved.results["test"]) == ("finished", results["test"])
    assert validated_again(moved) == moved.progress().epochs[results["best_epoch"] - 1]["score"]
    assert {path.suffix for path in moved.folder.rglob("*.*")} == {
        ".json", ".jsonl", ".parquet", ".safetensors", ".toml",
    }  # fmt: skip


def test_a_run_without_labels_is_stored_whole(tmp_path):
    run = core.train(graph_recipe(tmp_path, labelled=False))
    assert validated_again(run) == run.results["validation"]["auc"]


def test_the_stored_recipe_has_every_guess_and_gives_the_same_run(tmp_path):
    run = core.train(sequence_recipe(tmp_path))
    assert (run.recipe.data.user, run.recipe.data.time) == ("user", "time")
    assert core.train(run.recipe.located(tmp_path)).results["test"] == run.results["test"]


def test_a_shared_run_of_the_tests_is_a_new_run_with_the_same_results(tmp_path):
    recipe = sequence_recipe(tmp_path)
    first = finished_run(recipe)
    copy = finished_run(recipe)
    fresh = core.train(recipe)
    assert copy.id != first.id
    assert copy.results["seconds"] == first.results["seconds"]  # so it was not trained
    assert files_in(copy.folder).keys() == files_in(fresh.folder).keys()
    assert copy.weights_file.read_bytes() == fresh.weights_file.read_bytes()
    other_data = finished_run(sequence_recipe(tmp_path, cycles(seed=1)))
    assert other_data.weights_file.read_bytes() != first.weights_file.read_bytes()


def test_a_folder_in_use_is_never_overwritten(tmp_path):
    with pytest.raises(InputError, match="here already"):
        core.train(sequence_recipe(tmp_path), tmp_path)
    assert (tmp_path / "events.csv").exists()


def test_a_refused_recipe_leaves_no_run_behind(tmp_path):
    with pytest.raises(InputError):
        core.train(graph_recipe(tmp_path, "structures=['FXF']"))
    assert list(workspace("runs").iterdir()) == []


def test_the_state_comes_from_files_and_the_lock(tmp_path):
    run = create_run(prepare(sequence_recipe(tmp_path)))
    assert run.state == "interrupted"
    with claim_run(run):
        assert run.state == "queued"
        run.record(stage="training")
        assert run.state == "running"
    with pytest.raises(InputError, match="Memory ran out"), claim_run(run):
        raise MemoryError
    assert run.state == "failed"


def test_progress_skips_a_cut_line_and_forgets_epochs_that_are_done_again(tmp_path):
    run = create_run(prepare(sequence_recipe(tmp_path)))
    figures = dict.fromkeys(("loss", "score", "seconds", "elapsed"), 0.5)
    for epoch in (1, 2, 3):
        run.record(epoch=epoch, **figures)
    with run.progress_file.open("a") as file:
        file.write('\n7\n{"epoch": 4, "loss": null}\n{"stage": 1}\n{"epoch": 4, "lo')
    assert len(run.progress().epochs) == 3
    run.record(stage="training", after_epoch=1)
    run.record(epoch=2, **figures)
    assert [epoch["epoch"] for epoch in run.progress().epochs] == [1, 2]


def test_a_damaged_or_newer_run_is_reported_and_the_others_still_list(tmp_path):
    sound, damaged, newer = (create_run(prepare(sequence_recipe(tmp_path))) for _ in range(3))
    damaged.about_file.write_text("{")
    newer.about_file.write_text(json.dumps({"format": 99}))
    runs, problems = list_runs()
    assert ([run.folder for run in runs], len(problems)) == ([sound.folder], 2)


def test_a_worker_queues_trains_stops_and_resumes(tmp_path):
    prepared = prepare(graph_recipe(tmp_path, *ENDLESS))
    with FileLock(workspace("locks") / likely_device("cpu")):
        run = queue.start(prepared, "cpu")
        assert run.state == "queued"
        assert queue.start(prepared, "cpu").folder == run.folder  # a double click
    try:
        wait_for(lambda: len(run.progress().epochs) > 2)
        assert run.state == "running"
        run.stop()
        wait_for(lambda: not run.is_active)
        done = run.results["epochs"]
        assert run.state == "stopped"
        assert run.results["test"]["macro_f1"] > 0
        queue.resume(run, "cpu")
        wait_for(lambda: len(run.progress().epochs) > done)
    finally:
        run.stop()
        wait_for(lambda: not run.is_active)
    epochs = [epoch["epoch"] for epoch in run.progress().epochs]
    assert epochs == list(range(1, len(epochs) + 1))


def test_a_worker_outlives_the_process_that_started_it(tmp_path):
    graph_recipe(tmp_path)
    script = (
        "import core, sys; from core import preparation; from core.jobs import queue; "
        "queue.start(preparation.prepare(core.load_recipe(sys.argv[1])), 'cpu'); "
        "assert 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", script, str(tmp_path / "haegnn.toml")]
    subprocess.run(command, cwd=ROOT, env=os.environ, check=True)
    (run,), _ = list_runs()
    wait_for(lambda: not run.is_active)
    assert run.state == "finished", run.log_file.read_text()


def test_only_our_own_processes_have_their_allocator_tuned(command, folder, monkeypatch):
    tuned = []
    monkeypatch.setattr(train, "reusing_memory", lambda: nullcontext(tuned.append(True)))
    core.train(folder / "haegnn.toml")
    assert tuned == []
    answer(command, "train", "haegnn.toml")
    assert tuned == [True, True]  # in training, and in the test


def test_progress_has_the_latest_sound_moment_of_this_attempt(tmp_path):
    run = create_run(prepare(sequence_recipe(tmp_path)))
    moment = {"stage": "test", "seconds": {"training": 5.0, "test": 1.0}, "share": 0.5}
    run.record(moment=moment, at=time.time() - 60)
    run.record(moment=moment | {"share": 7}, at=0)
    run.record(moment=moment | {"seconds": {"test": float("nan")}}, at=0)
    assert run.progress().moment.share == 0.5
    assert run.progress().seconds_by_now() == pytest.approx({"training": 5, "test": 61}, abs=20)
    run.record(stage="queued")
    assert run.progress().moment is None


def test_every_stage_of_haegnns_scoring_reports_its_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "SECONDS_BETWEEN_REPORTS", 0)
    monkeypatch.setattr(stages, "SHARE_BETWEEN_REPORTS", 0)
    run = create_run(prepare(graph_recipe(tmp_path)))
    moments = []
    with claim_run(run):
        train.train_run(run, "cpu", on_moment=moments.append)
    for name in ("test", "signals", "ablation", "verdicts"):
        shares = [one.share for one in moments if one.stage == name and one.share]
        assert len(shares) > 1
        assert shares == sorted(shares)


def test_the_command_lists_the_stages(command):
    status, output, _ = command("train", "haegnn.toml")
    assert status == 0
    assert "% of that was training." in output.partition("stages:")[2]
