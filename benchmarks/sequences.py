"""SASRec's scores, speed and memory: `python -m benchmarks.sequences DATA [--peer NAME=PYTHON]...`.

DATA holds Beauty.txt, Video.txt and ml1m.txt (see docs/benchmarks.md). NAME is RecTools or RePlay,
and PYTHON an interpreter that has it.
"""

import argparse
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import torch

from core.learning.loop import Hooks, fit
from core.learning.memory import reusing_memory
from core.models.sasrec.network import SASRec
from core.models.sequential.problem import SequenceProblem
from core.models.sequential.training import SequenceTraining
from core.preparation import define_problem, prepare
from core.recipes.recipe import Recipe, check_recipe, with_overrides
from core.tables.notes import Notes

from . import padded
from .harness import Targets, measured, results_of

SETS = {
    "Beauty": {"events": "Beauty.txt", "layout": "histories", "user": "1"},
    "MovieLens-1M": {"events": "ml1m.txt", "layout": "histories", "user": "#row"},
    "Games": {"events": "Video.txt", "user": "1", "item": "2", "time": ""},
}
LEAST_NDCG = {"Beauty": 0.055, "MovieLens-1M": 0.175}
PAPER_ON_GAMES = {"sampled_hit@10": 0.7410, "sampled_ndcg@10": 0.5360}
GOAL = 0.06
HEAD_START = 10


def public_recipe(data: Path, name: str, *settings: str) -> Recipe:
    recipe = check_recipe({"model": "sasrec", "data": SETS[name]}).located(data)
    return with_overrides(recipe, settings)


def problem_of(recipe: Recipe) -> SequenceProblem:
    problem = define_problem(prepare(recipe), Notes())
    assert isinstance(problem, SequenceProblem)
    return problem


def scores(data: Path, name: str, seed: int, targets: Targets) -> None:
    preset = f"preset={'paper' if name == 'Games' else 'default'}"
    run = results_of(public_recipe(data, name), preset, f"seed={seed}")
    for method, found in ({"SASRec": run["test"]} | run["baselines"]).items():
        print(f"{name}, {method}:", ", ".join(f"{k} {v:.4f}" for k, v in found.items()))
    print(f"{run['epochs']} epochs, {run['seconds']:.0f} s, interval {run['intervals']['model']}")
    if name in LEAST_NDCG:
        targets.at_least(f"{name} NDCG@10", run["test"]["ndcg@10"], LEAST_NDCG[name])
        return
    for metric, published in PAPER_ON_GAMES.items():
        targets.at_most(
            f"{name} {metric}, from the paper's", abs(run["test"][metric] - published), 0.02
        )


def epoch_speed(data: Path, targets: Targets) -> None:
    recipe = public_recipe(data, "Beauty", "preset=paper", "dim=64", "epochs=5")
    ours = measured(results_of, recipe).value["median_epoch"]
    stock = statistics.median(measured(padded.epoch_seconds, problem_of(recipe), 3).value)
    print(f"An epoch: {ours:.2f} s, against {stock:.2f} s padded")
    targets.at_least("times faster than nn.TransformerEncoder", stock / ours, 8)


def seconds_to_goal(problem: SequenceProblem) -> float:
    """With validation after every epoch, which the peers' times leave out."""
    started = time.perf_counter()
    reached = []

    def report(epoch: dict[str, Any]) -> None:
        if epoch["score"] >= GOAL:
            reached.append(time.perf_counter() - started)

    hooks = Hooks(report, should_stop=lambda: bool(reached))
    with reusing_memory():
        fit(SequenceTraining(SASRec, problem, torch.device("cpu")), problem.settings, hooks)
    return reached[0] if reached else np.inf


def race(data: Path, peers: dict[str, str], targets: Targets) -> None:
    problem = problem_of(public_recipe(data, "Beauty"))
    ours = measured(seconds_to_goal, problem).value
    targets.at_most(f"seconds to validation NDCG@10 {GOAL}", ours, 600)
    if not peers or np.isinf(ours):
        print("Not compared with RecTools or RePlay: give --peer.")
        return
    events = problem.histories.events.iloc[problem.training_events()]
    cases = problem.cases("validation")
    with TemporaryDirectory() as folder:
        np.savez(
            f"{folder}/cases.npz",
            owners=events["user"].to_numpy(np.int64),
            items=events["item"].to_numpy(np.int64),
            size=len(problem.histories.items),
            users=cases.users,
            targets=cases.targets,
        )
        for name, python in peers.items():
            script = str(Path(__file__).with_name("recommenders.py"))
            limits = str(GOAL), str(HEAD_START * ours)
            command = [python, "-P", script, name, "cases.npz", *limits]
            said = subprocess.check_output(command, cwd=folder, text=True).splitlines()[-1]
            epochs, seconds, best = map(float, said.split())
            print(f"{name}: {best:.4f} after {epochs:.0f} epochs and {seconds:.0f} s")
            targets.at_least(f"times sooner than {name}, at the least", seconds / ours, HEAD_START)


def write_events(path: Path) -> None:
    rng = np.random.default_rng(0)
    events = 10_000_000
    items = (100_000 * rng.random(events) ** 2).astype(np.int64)
    pd.DataFrame({"user": np.arange(events) // 25, "item": items}).to_csv(path, index=False)


def memory(targets: Targets) -> None:
    with TemporaryDirectory() as folder:
        measured(write_events, Path(folder, "events.csv"))
        data = {"events": "events.csv", "user": "user", "item": "item"}
        recipe = check_recipe({"model": "sasrec", "data": data}).located(Path(folder))
        run = measured(results_of, recipe, "epochs=1")
    print(f"10 million events: {run.value['median_epoch']:.0f} s an epoch, {run.seconds:.0f} s")
    targets.at_most("10 million events of 100,000 items, GB", run.gigabytes, 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["epoch", "race", "memory", *SETS])
    arguments = parser.parse_args()
    targets = Targets()
    peers = dict(peer.split("=", 1) for peer in arguments.peer)
    parts = {
        "epoch": lambda: epoch_speed(arguments.data, targets),
        "race": lambda: race(arguments.data, peers, targets),
        "memory": lambda: memory(targets),
    } | {name: partial(scores, arguments.data, name, arguments.seed, targets) for name in SETS}
    for name in [arguments.only] if arguments.only else parts:
        parts[name]()
    targets.finish()


if __name__ == "__main__":
    main()
