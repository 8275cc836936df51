import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import MagicMock

import pytest

import core
from core import InputError
from core.jobs import cluster
from core.models.haegnn.settings import GraphSettings
from core.preparation import prepare
from core.runs.run import list_runs
from core.studies.own_runs import delete_with_runs, own_runs
from core.studies.runner import claim_study, run_study, start_study
from core.studies.study import plan_study
from core.studies.summary import summarise_study
from core.studies.variants import parse_grid
from core.views.sentences.comparisons import about_study
from tests.helpers import (
    ROOT,
    answer,
    finished_run,
    free_port,
    graph_recipe,
    sequence_recipe,
    wait_for,
)
from tests.studies.carrying import carried_out, without_workers


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("dim=8,16", [8, 16]),
        ("dim = [8, 16]", [8, 16]),
        ("preset=default, paper", ["default", "paper"]),
        ("split.train=0.2,0.4", [0.2, 0.4]),
        ("structures=APA,APA(C)PA", [["APA"], ["APA(C)PA"]]),
        ('layers=["scl"],["scl","cal"]', [["scl"], ["scl", "cal"]]),
    ],
)
def test_a_list_of_values_is_read_however_it_is_written(text, values):
    assert list(parse_grid([text], GraphSettings).values()) == [values]


def test_the_ablations_are_the_listed_ones_and_like_variants_share_a_run(tmp_path):
    trials = {
        t.variant: t for t in plan_study(prepare(graph_recipe(tmp_path)), ablation=True).plan.trials
    }
    assert trials["Order 4"].key == trials["As given"].key != trials["Order 3"].key
    assert trials["Meta-paths without meta-graphs"].settings["structures"] == ["FSF", "FWF"]
    assert trials["Without FSF"].settings["structures"] == ["FWF", "FS(W)F"]
    assert trials["CALs alone"].settings["layers"] == ["cal"] * 4
    assert len(trials) == 1 + 4 + 1 + 1 + 3 + 4
    study = plan_study(prepare(sequence_recipe(tmp_path)), seeds=2, ablation=True)
    assert len({trial.key for trial in study.plan.trials}) == 2 * 9


@without_workers()
def test_a_failed_run_ends_no_study_and_a_second_call_does_only_what_is_missing(command):
    words = "study", "sasrec.toml", "--set", "epochs=2", "--vary", "heads=3,1", "--seeds", "2"
    first = answer(command, *words)
    assert [run["state"] for run in first["runs"]] == ["failed", "finished"] * 2
    assert "multiple of heads" in first["errors"][0]
    kept, lost = (run for run in first["runs"] if run["run"])
    best = first["summary"][0]
    assert (best["variant"], best["runs"], first["summary"][1]["failed"]) == ("heads = 1", 2, 2)
    assert best["test"] == pytest.approx((kept["test"]["ndcg@10"] + lost["test"]["ndcg@10"]) / 2)
    written = core.open_run(kept["run"]).results_file.stat().st_mtime_ns
    shutil.rmtree(lost["run"])
    assert answer(command, *words)["summary"] == first["summary"]
    assert core.open_run(kept["run"]).results_file.stat().st_mtime_ns == written
    answer(command, "report", first["study"], "--out", "study.html")
    assert "heads = 3, seed 0" in Path("study.html").read_text(encoding="utf-8")


def test_a_killed_worker_counts_as_a_failed_run_until_it_is_resumed(command, monkeypatch):
    words = ("study", "haegnn.toml", "--seeds", "2")
    started = []
    popen = subprocess.Popen

    def recorded(*arguments, **more):
        started.append(popen(*arguments, **more))
        return started[-1]

    def kill_the_first():
        wait_for(lambda: any(run.progress().stage == "preparing" for run in list_runs()[0]))
        started[-1].kill()

    monkeypatch.setattr(subprocess, "Popen", recorded)
    threading.Thread(target=kill_the_first, daemon=True).start()
    status, output, errors = command(*words, "--json")
    found = json.loads(output)
    (summary,) = found["summary"]
    assert (status, summary["runs"], summary["failed"], "lacks 1 run" in errors) == (1, 1, 1, True)
    assert "was killed" in found["errors"][0]
    assert "only 1 of its 2 seeds" in about_study(summarise_study(found["runs"]), "macro_f1")
    assert answer(command, *words)["summary"][0]["runs"] == 2


def test_a_plan_is_what_its_names_say(tmp_path):
    prepared = prepare(sequence_recipe(tmp_path, None, "heads=3"))
    trials = plan_study(prepared, ["dim=12,12", "dim=24"]).plan.trials
    assert [trial.variant for trial in trials] == ["dim = 12", "dim = 24"]
    prepared = prepare(graph_recipe(tmp_path))
    trials = plan_study(prepared, ["structures=FSF,FWF"], ablation=True).plan.trials
    assert not [trial for trial in trials if "Without" in trial.variant]
    later = plan_study(prepare(graph_recipe(tmp_path, "seed=1"))).plan.trials[0]
    assert later.key == plan_study(prepared, seeds=2).plan.trials[1].key
    with pytest.raises(InputError, match="cannot vary"):
        plan_study(prepared, ["split.train=a.csv,b.csv"])


def test_looking_at_a_deleted_study_does_not_bring_its_folder_back(tmp_path):
    study = plan_study(prepare(graph_recipe(tmp_path)))
    study.delete()
    assert (study.is_active, study.folder.exists()) == (False, False)


def test_a_study_takes_to_the_trash_only_the_runs_that_nothing_else_needs(tmp_path):
    recipe = graph_recipe(tmp_path)
    finished_run(recipe)  # the user's own, which serves as the first seed
    study = carried_out(plan_study(prepare(recipe), seeds=4))
    shown = own_runs(study)
    assert sorted(run.recipe.settings.seed for run in shown) == [1, 2, 3]
    plan_study(prepare(recipe), seeds=2)  # since the screen was drawn
    other = plan_study(prepare(graph_recipe(tmp_path, "seed=9")))
    other.reuse(other.trials()[0].key, next(run for run in shown if run.recipe.settings.seed == 2))
    for _ in range(2):
        assert delete_with_runs(study, shown)[0].id == study.id
        assert sorted(run.recipe.settings.seed for run in list_runs()[0]) == [0, 1, 2]


def test_a_study_in_the_background_stops(tmp_path):
    study = plan_study(prepare(graph_recipe(tmp_path, "epochs=100000", "patience=100000")), seeds=2)
    start_study(study, "cpu")
    try:
        wait_for(lambda: any(run.progress().epochs for run in list_runs()[0]))
    finally:
        study.stop()
        wait_for(lambda: not study.is_active)
    assert [one["state"] for one in study.outcomes()] == ["stopped", "waiting"]


@pytest.mark.parametrize(("gap", "words"), [(0.01, "within the noise"), (0.2, "more than twice")])
def test_variants_are_ranked_by_validation_and_a_small_lead_is_called_noise(gap, words):
    outcomes = [
        {"variant": name, "state": "finished", "metric": "auc", "seed": luck, "error": None}
        | {"test_set": "other" if name == "c" else "usual"}
        | {"validation": {"auc": level + luck}, "test": {"auc": 1 - level}}
        for name, level in (("a", 0.5), ("b", 0.5 + gap), ("c", 0.9))
        for luck in (-0.02, 0, 0.02)
    ]
    summary = summarise_study(outcomes)
    assert summary["variant"].tolist() == ["b", "a", "c"]
    assert summary["validation_spread"].tolist() == pytest.approx([0.02] * 3)
    assert words in about_study(summary, "auc")


@pytest.fixture
def dask(tmp_path):
    """A scheduler, and two workers that each have a disk of their own."""
    from distributed import Client

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    processes = []

    def launch(name, *words):
        disk = tmp_path / f"machine-{len(processes)}"
        disk.mkdir()
        places = {"PATHLENS_HOME": str(disk), "TMPDIR": str(disk), "PYTHONPATH": str(ROOT)}
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{name}", *words, *local]
        processes.append(subprocess.Popen(command, cwd=disk, env=os.environ | places))

    try:
        launch("scheduler", "--port", str(port))
        for name in ("1", "2"):
            launch("worker", address, "--name", name, "--nthreads", "1", "--no-nanny")
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_queues_results(
    tmp_path, monkeypatch, request
):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    address, victim = request.getfixturevalue("dask")
    prepared = prepare(graph_recipe(tmp_path, "epochs=20"))
    results = []

    def kill_once_it_trains():
        wait_for(lambda: any((tmp_path / "machine-1").rglob("progress.jsonl")))
        victim.kill()

    killer = threading.Thread(target=kill_once_it_trains, daemon=True)
    killer.start()
    for home, scheduler in (("spread", address), ("local", "")):
        monkeypatch.setenv("PATHLENS_HOME", str(tmp_path / home))
        study = plan_study(prepared, seeds=3)
        with claim_study(study), without_workers():  # Dask has its own
            run_study(study, "cpu", scheduler, lambda: None)
        results.append([(one["state"], one["test"]) for one in study.outcomes()])
        assert all(run.array("embeddings").shape == (150, 16) for run in list_runs()[0])
    assert victim.poll() is not None
    assert results[0] == results[1]
    assert {state for state, _ in results[0]} == {"finished"}


def test_a_scheduler_without_workers_is_not_waited_for_in_silence(tmp_path, monkeypatch, command):
    from distributed import KilledWorker

    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
    client = MagicMock(**{"nthreads.return_value": {}})
    monkeypatch.setattr("distributed.Client", lambda *_, **__: client)
    (tmp_path / "r.toml").write_text(graph_recipe(tmp_path).as_toml())
    code, _, said = command("study", str(tmp_path / "r.toml"), "--scheduler", "127.0.0.1:1")
    assert (code, said.count(cluster.WAITING), "has had no worker" in said) == (2, 1, True)
    blame = str(cluster._failure_there("there", KilledWorker("task", MagicMock(), 3)))
    assert ("4 workers died" in blame, "nstall" in blame) == (True, False)


def test_a_scheduler_that_is_not_there_is_named_and_the_study_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    study = plan_study(prepare(graph_recipe(tmp_path)))
    with pytest.raises(InputError, match="cannot be reached"), claim_study(study):
        run_study(study, "cpu", f"127.0.0.1:{free_port()}", lambda: None)
    assert ("cannot be reached" in study.problem(), study.outcomes()[0]["state"]) == (
        True,
        "waiting",
    )
