"""Formula 1's next results, beside the grid position alone: `python -m benchmarks.databases DATA`.

DATA is a folder with Ergast's tables. The last two seasons are the test, and the two before them
validate. Each side chooses on those whether to learn from all seasons or from the recent ones.
"""

import argparse
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import core
from core.analysis.intervals import compare
from core.recipes.recipe import Recipe, check_recipe
from core.tasks.classification import metrics

CLASSES = np.array(["podium", "points", "neither"])
FIRST_SEASONS = (1950, 2010)  # since 2010, the first ten have scored


def outcomes(data: Path) -> pd.DataFrame:
    results = pd.read_csv(data / "results.csv")
    years = pd.read_csv(data / "races.csv").set_index("raceId")["year"]
    is_on_podium = results["positionOrder"] <= 3
    outcome = np.select([is_on_podium, results["points"] > 0], list(CLASSES[:2]), CLASSES[2])
    return results.assign(outcome=outcome, year=results["raceId"].map(years))


def recipe_for(data: Path, folder: Path, first_season: int, test_from: int) -> Recipe:
    """Of a result, the model knows the grid position, the driver, the team and the race."""
    keys = {"raceId": "race", "driverId": "driver", "constructorId": "team"}
    tables: list[dict[str, Any]] = [
        {
            "file": "results.csv",
            "nodes": {"resultId": "result"} | keys,
            "label": "outcome",
            "derive": {"start": {"from": "grid", "cuts": list(range(1, 22))}},
            "features": ["grid", "start"],
        },
        {
            "file": "races.csv",
            "nodes": {"raceId": "race", "circuitId": "circuit"},
            "where": [["year", ">=", first_season]],
            "expect_dropped": ["year"],
        },
    ]
    split = {"by": "date", "validation_from": test_from - 2, "test_from": test_from}
    content = {"data": {"tables": tables}, "settings": {"link_features": True, "split": split}}
    files = {"results.csv": folder / "results.csv", "races.csv": data / "races.csv"}
    return check_recipe(content).located(files)


def by_grid(known: pd.DataFrame, asked: pd.DataFrame, balance: float) -> np.ndarray:
    """The commonest outcome of each grid position. `balance` favours the rare outcomes."""
    counts = pd.crosstab(known["grid"], known["outcome"])
    best = (counts / counts.sum() ** balance).idxmax(axis=1)
    return np.asarray(asked["grid"].map(best).fillna(CLASSES[2]))


def marks(names: Any) -> np.ndarray:
    return np.asarray(np.asarray(names)[:, None] == CLASSES)


def scores(rows: pd.DataFrame, answers: Any) -> dict[str, float]:
    return metrics.f1_scores(marks(rows["outcome"]), marks(answers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    results = outcomes(data)
    years = results["year"]
    test_from = int(years.max()) - 1
    validation = results[years.between(test_from - 2, test_from - 1)]
    test = results[years >= test_from]

    def grid(choice: tuple[int, float], asked: pd.DataFrame) -> np.ndarray:
        return by_grid(results[years.between(choice[0], test_from - 3)], asked, choice[1])

    choices = product(FIRST_SEASONS, (0.0, 0.5, 1.0))
    choice = max(choices, key=lambda one: scores(validation, grid(one, validation))["macro_f1"])
    with TemporaryDirectory() as name:
        folder = Path(name)
        results.drop(columns="year").to_csv(folder / "results.csv", index=False)
        runs = {
            first: core.train(
                recipe_for(data, folder, first, test_from), folder / str(first), "cpu"
            )
            for first in FIRST_SEASONS
        }
        validated = {first: run.evaluation.validation["macro_f1"] for first, run in runs.items()}
        first = max(validated, key=validated.__getitem__)
        run = runs[first]
        tested = run.table("results", "predictions").query("part == 'test'")
        answers = tested.set_index("id")["prediction"][test["resultId"].astype(str)]
        print(f"Validation Macro-F1, by first season: {validated}")
        print(f"HAEGNN learns from {first} on, and the grid position from {choice[0]} on.")
        print(f"Structures: {run.recipe.as_dict()['settings']['structures']}")
        print(f"The test has {len(test):,} results, from {test_from} on.")
        every = {"model": scores(test, answers), "grid alone": scores(test, grid(choice, test))}
        every |= {"without its blend": run.results["alone"], **run.results["baselines"]}
    for method, own in every.items():
        print(f"{method}: Macro-F1 {own['macro_f1']:.3f}, right {own['micro_f1']:.1%}")
    truth = marks(test["outcome"])
    tallies = {
        "model": metrics.tally(truth, marks(answers)),
        "grid": metrics.tally(truth, marks(grid(choice, test))),
    }
    low, high = compare(tallies, metrics.macro_f1)["leads"]["grid"]
    print(f"The model's lead in Macro-F1 over the grid: {low:+.3f} to {high:+.3f} (95%)")


if __name__ == "__main__":
    main()
