"""Whatever goes wrong, nothing is lost, and a message says what to do."""

import errno
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import pytest
import torch
from filelock import FileLock

import core
from core import InputError
from core.learning import loop
from core.models.sequential.training import SequenceTraining
from core.preparation import prepare
from core.runs.create import create_run
from core.runs.run import list_runs
from core.runs.train import claim_run, train_run
from core.studies.runner import claim_study
from core.studies.study import plan_study
from core.workspace.datasets import store_dataset
from core.workspace.leftovers import clear_leftovers
from core.workspace.storage import beside, workspace
from tests.forked import dying_worker, exit_code_of
from tests.helpers import ROOT, answer, finished_run, graph_recipe, sequence_recipe, wait_for


def numbers(run):
    return run.results["test"], [epoch["loss"] for epoch in run.progress().epochs]


def resumed(run):
    with claim_run(run):
        train_run(run, "cpu")
    return run


@pytest.mark.parametrize(
    ("make", "file", "turn"),
    [
        (sequence_recipe, "checkpoint", 1),
        (sequence_recipe, "checkpoint", 3),
        (graph_recipe, "checkpoint", 2),
        (graph_recipe, "results.json", 1),
    ],
)
def test_a_killed_worker_is_interrupted_and_resumes_to_the_same_result(tmp_path, make, file, turn):
    run = create_run(prepare(make(tmp_path)))
    assert exit_code_of(dying_worker, run.folder, file, turn) == 9
    assert run.state == "interrupted"
    with pytest.raises(InputError, match="Finish it with `resume`"):
        _ = run.results
    assert numbers(resumed(run)) == numbers(finished_run(make(tmp_path)))
    assert list(run.folder.rglob("*.part")) == []


def test_a_resume_that_fails_or_comes_too_late_leaves_the_results(tmp_path):
    run = create_run(prepare(sequence_recipe(tmp_path)))
    with claim_run(run):
        train_run(run, "cpu", lambda epoch: run.stop())
    results = run.results
    run.checkpoint_file.write_bytes(b"damaged")
    with pytest.raises(InputError, match="checkpoint"):
        resumed(run)
    assert (run.state, run.results) == ("stopped", results)
    with pytest.raises(InputError, match="has finished"):
        resumed(finished_run(sequence_recipe(tmp_path)))


def test_two_apps_that_start_the_same_run_start_one(tmp_path):
    graph_recipe(tmp_path)
    script = "import core, sys; from core import preparation; from core.jobs import queue; "
    script += "print(queue.start(preparation.prepare(core.load_recipe(sys.argv[1])), 'cpu').folder)"
    command = [sys.executable, "-c", script, tmp_path / "haegnn.toml"]
    with FileLock(workspace("locks") / "cpu"), ThreadPoolExecutor() as pool:
        folders = set(pool.map(lambda _: subprocess.check_output(command, cwd=ROOT), range(2)))
        (run,), _ = list_runs()
        with pytest.raises(InputError, match="being trained already"), claim_run(run):
            pass
        run.stop()
    wait_for(lambda: not run.is_active)
    assert len(folders) == 1


def test_a_disk_that_fills_up_keeps_the_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(loop, "SHARE_OF_CHECKPOINTS", float("inf"))
    run = create_run(prepare(sequence_recipe(tmp_path)))
    write = Path.write_bytes

    def filling(path, content):
        if len(run.progress().epochs) > 1:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    with monkeypatch.context() as disk:
        disk.setattr(Path, "write_bytes", filling)
        with pytest.raises(InputError, match=r"No space left.*Free some space"):
            resumed(run)
        with pytest.raises(InputError, match="Free some space"):
            core.train(sequence_recipe(tmp_path))
    assert ([one.state for one in list_runs()[0]], run.checkpoint_file.exists()) == (
        ["interrupted"],
        True,
    )
    assert numbers(resumed(run)) == numbers(finished_run(sequence_recipe(tmp_path)))


def test_a_read_only_workspace_is_named_and_its_runs_still_open(command, monkeypatch):
    run = answer(command, "train", "haegnn.toml")["run"]
    study = plan_study(prepare(core.load_recipe("haegnn.toml")))

    def refuse(*arguments, **more):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    for owner, name in ((Path, "mkdir"), (Path, "write_bytes"), (FileLock, "acquire")):
        monkeypatch.setattr(owner, name, refuse)
    status, _, errors = command("train", "haegnn.toml")
    assert (status, "Read-only file system" in errors, "PATHLENS_HOME" in errors) == (2, True, True)
    assert [one.state for one in list_runs()[0]] == ["finished"]
    with pytest.raises(InputError, match="Read-only file system"), claim_study(study):
        pass
    assert answer(command, "explain", run, "f1")["neighbours"]


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (MemoryError(), "Lower dim or batch_size"),
        (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB"), "Lower dim"),
        (RuntimeError("MPS backend out of memory"), "Lower dim"),
        (None, "Lower learning_rate"),
    ],
)
def test_no_memory_or_no_number_fails_the_run_with_advice(tmp_path, monkeypatch, fault, advice):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(loop, "SHARE_OF_CHECKPOINTS", float("inf"))
    run = create_run(prepare(sequence_recipe(tmp_path)))
    losses = SequenceTraining.losses

    def failing(task, rng):
        is_late = len(run.progress().epochs) == 2
        if is_late and fault:
            raise fault
        return (loss * (torch.nan if is_late else 1) for loss in losses(task, rng))

    with monkeypatch.context() as broken:
        broken.setattr(SequenceTraining, "losses", failing)
        with pytest.raises(InputError, match=advice):
            resumed(run)
    assert (run.state, advice in run.failure) == ("failed", True)
    assert numbers(resumed(run)) == numbers(finished_run(sequence_recipe(tmp_path)))


def test_whichever_file_of_a_run_is_damaged_it_is_named(command, folder):
    run = core.open_run(answer(command, "train", "haegnn.toml")["run"])
    needed = [run.about_file, run.recipe_file, run.results_file, run.weights_file, run.arrays_file]
    for path in [
        *needed,
        run.table_file("data", "types"),
        run.table_file("results", "predictions"),
    ]:
        whole = path.read_bytes()
        path.write_bytes(b"[\x00" + whole[: len(whole) // 2])
        status, _, errors = command("explain", str(run.folder), "f1")
        assert (status, path.name in errors) == (2, True)
        assert sum(map(len, list_runs())) == 1
        path.write_bytes(whole)


def test_the_same_recipe_and_seed_give_the_same_numbers_in_another_process(command, folder):
    recipes = [str(folder / name) for name in ("sasrec.toml", "haegnn.toml")]
    script = "import core, sys\nfor one in sys.argv[1:]:"
    script += " core.train(one, f'{one}-a', 'cpu', settings={'epochs': 3})"
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, "-c", script, *recipes], cwd=ROOT, env=environment, check=True)
    for recipe in recipes:
        words = "train", recipe, "--set", "epochs=3", "--device", "cpu", "--out"
        answer(command, *words, f"{recipe}-b")
        answer(command, *words, f"{recipe}-c", "--set", "seed=1")
        a, b, c = (core.open_run(f"{recipe}-{name}").weights_file.read_bytes() for name in "abc")
        assert a == b != c


def test_resuming_leaves_a_users_own_files_in_the_runs_folder(tmp_path):
    run = create_run(prepare(sequence_recipe(tmp_path)))
    names = [".thesis.part", ".film.mkv.0123abcd.part", "mine/.results.json.0123abcd.part"]
    own = [run.folder / name for name in [*names, "frames/sketch.png"]]
    for path in [*own, beside(run.results_file)]:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    resumed(run)
    assert {*run.folder.rglob("*.part"), *run.frames_folder.iterdir()} == set(own)


def test_what_a_killed_upload_or_import_has_left_is_cleared():
    upload, old, new = (beside(workspace(part) / "x") for part in ("uploads", "runs", "runs"))
    upload.write_text("half")
    store_dataset([("a.csv", BytesIO(b"a"))])
    assert not upload.exists()
    upload.write_text("half")
    for draft in (old, new):
        (draft / "data").mkdir(parents=True)
    os.utime(old, (0, 0))
    clear_leftovers()
    assert [path.exists() for path in (upload, old, new)] == [False, False, True]


def test_a_damaged_frame_is_left_out_of_the_animation(tmp_path):
    run = create_run(prepare(sequence_recipe(tmp_path, None, "epochs=4")))

    def damage(epoch):
        if epoch["epoch"] == 2:
            (run.frames_folder / "1").write_bytes(b"damaged")

    with claim_run(run):
        train_run(run, "cpu", damage)
    assert (run.state, run.array("frame_epochs").tolist()) == ("finished", [2, 3, 4])


def test_a_resumed_run_reports_the_time_of_all_its_legs(tmp_path, monkeypatch):
    run = create_run(prepare(sequence_recipe(tmp_path)))
    clock = [0.0]
    losses = SequenceTraining.losses

    def hour_long(task, rng):
        yield from losses(task, rng)
        clock[0] += 3600

    monkeypatch.setattr(SequenceTraining, "losses", hour_long)
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    with claim_run(run):
        train_run(run, "cpu", lambda epoch: run.stop())
    assert (run.results["seconds"], resumed(run).results["seconds"]) == (3600, 3 * 3600)


@pytest.mark.parametrize("has_digest", [True, False])
@pytest.mark.parametrize(
    ("make", "words"), [(sequence_recipe, ("recommend", "i1")), (graph_recipe, ("explain", "f1"))]
)
def test_an_edited_or_shortened_recipe_gives_no_answer(command, folder, make, words, has_digest):
    run = finished_run(make(folder))
    if not has_digest:
        run.describe(run.about.model_copy(update={"recipe_digest": None}))
    whole = run.recipe_file.read_text()
    asked = (words[0], str(run.folder), words[1])
    right = answer(command, *asked)
    wrong = [whole.replace("dim = 16", "dim = 8"), whole[: whole.index("heads =")], ""]
    if has_digest:
        wrong.append(whole.replace("heads = ", "heads = 2 # "))
    for text in wrong:
        run.recipe_file.write_text(text)
        status, _, errors = command(*asked)
        assert (status, "recipe.toml" in errors) == (2, True)
    run.recipe_file.write_bytes(f"# Mine\n{whole}".replace("\n", "\r\n").encode())
    assert answer(command, *asked) == right
