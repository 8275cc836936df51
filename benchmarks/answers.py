"""A run at work: `python -m benchmarks.answers DATA [--only scale|week]`.

DATA holds onlineretail.csv (see docs/benchmarks.md).
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch

from core.cli.tables import write_table
from core.models.sasrec.settings import SASRecRecipe
from core.recipes.recipe import check_recipe, with_overrides
from core.runs.api import new_run, train
from core.runs.predicting import predictor, update_of
from core.runs.run import open_run
from core.runs.train import claim_run, train_run

from .blends import recipe_of
from .harness import Targets, measured

USERS = 400_000
ITEMS = 100_000
EVENTS = 4_000_000
DIM = 64
BLOCK = 256
RETAIL = "onlineretail.csv"
LAST_DAY = "2011-12-01"


def make_large_run(folder: Path) -> None:
    """It is stopped before its first step, since weights take as long whatever they are."""
    rng = np.random.default_rng(0)
    events = {
        "user": np.arange(EVENTS) % USERS,
        "item": rng.permutation(
            np.append(np.arange(ITEMS), ITEMS * rng.random(EVENTS - ITEMS) ** 2)
        ),
        "time": 1_700_000_000 + np.arange(EVENTS),
    }
    pd.DataFrame(events).astype(np.int64).to_csv(folder / "events.csv", index=False)
    content = {"data": {"events": "events.csv"}, "settings": {"split": "time", "held_out": 0.0005}}
    run = new_run(check_recipe(content).located(folder), folder / "run", "cpu")
    with claim_run(run):
        run.stop()
        train_run(run, "cpu")


def answer_everyone(folder: Path) -> None:
    write_table(open_run(folder / "run").predict(), folder / "answers.parquet")


def bare_product() -> float:
    users = torch.randn(USERS, DIM)
    items = torch.randn(ITEMS, DIM)
    room = torch.empty(BLOCK, ITEMS)
    started = time.perf_counter()
    for block in users.split(BLOCK):
        torch.mm(block, items.T, out=room[: len(block)])
    return time.perf_counter() - started


def scale(targets: Targets) -> None:
    with TemporaryDirectory() as name:
        measured(make_large_run, Path(name))
        bare = measured(bare_product).value
        ours = measured(answer_everyone, Path(name))
    print(
        f"From the run's folder to the file: {ours.seconds:.0f} s; the bare product: {bare:.0f} s"
    )
    targets.at_most("times as long as the bare product", ours.seconds / bare, 2)
    targets.at_most("GB", ours.gigabytes, 3)


def next_week(data: Path, seeds: int, targets: Targets) -> None:
    """Each returning customer's first invoice after the run's last day."""
    recipe = recipe_of(data, "retail")
    assert isinstance(recipe, SASRecRecipe)
    rules = [rule for rule in recipe.data.where if rule[0] != "InvoiceDate"]
    rows = pd.read_csv(data / RETAIL, dtype=str)
    found = []
    is_later = rows["InvoiceDate"].str[:10] > LAST_DAY
    for seed in range(seeds):
        with TemporaryDirectory() as name:
            folder = Path(name)
            rows[~is_later].to_csv(folder / RETAIL, index=False)
            rows[is_later].to_csv(folder / "week.csv", index=False)
            content = recipe.as_dict()
            content["data"]["where"] = rules
            settings = "refit=true", f"seed={seed}"
            run = train(
                with_overrides(check_recipe(content).located(folder), settings), folder / "run"
            )
            refitted = predictor(run)
            update = update_of(run, refitted, folder, ["week.csv"])
            scores = refitted.backtest(update)
            tested = predictor(run, tested=True)
            scores |= {"refit": scores.pop("model"), "no refit": tested.backtest(update)["model"]}
        found.append(pd.DataFrame(scores).T)
        print(f"Seed {seed}\n{found[-1].to_string()}", flush=True)
    means = pd.concat(found).groupby(level=0).mean()
    print(means)
    ndcg = means["ndcg@10"]
    targets.at_least("next week's NDCG@10 with refit", ndcg["refit"], ndcg["same_again"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    parser.add_argument("--only", choices=["scale", "week"])
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    targets = Targets()
    if arguments.only != "week":
        scale(targets)
    if arguments.only != "scale":
        next_week(arguments.data, arguments.seeds, targets)
    targets.finish()


if __name__ == "__main__":
    main()
