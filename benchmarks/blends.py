"""Whether the default beats the simple methods: `python -m benchmarks.blends DATA [NAME]...`.

docs/benchmarks.md says what DATA holds.
"""

import argparse
from pathlib import Path

import pandas as pd

from core.recipes.recipe import Recipe, load_recipe
from core.workspace.samples import FOLDER

from .graphs import public_recipe
from .harness import Targets, results_of

RECIPES = Path(__file__).with_name("recipes")
HISTORIES = ("retail", "beauty", "beauty_titles", "clicks", "movies")
NETWORKS = ("yelp", "DBLP", "IMDB")
WITH_SEEN = "ndcg@10_with_seen"
LEAST = {"beauty": 0.062, "beauty_titles": 0.080, "DBLP": 0.94, "IMDB": 0.615}


def recipe_of(data: Path, name: str) -> Recipe:
    if name == "movies":
        return load_recipe(FOLDER / "movies" / "sasrec.toml")
    if name in ("DBLP", "IMDB"):
        return public_recipe(data, name)
    return load_recipe(RECIPES / f"{name}.toml").located(data)


def measure(data: Path, name: str, seeds: int, targets: Targets) -> None:
    rows = []
    for seed in range(seeds):
        run = results_of(recipe_of(data, name), f"seed={seed}")
        methods = {"blend": run["test"], "alone": run["alone"]} | run["baselines"]
        rows.append({method: scores[run["metric"]] for method, scores in methods.items()})
        if run["test"].get(WITH_SEEN):
            print(f"{name}, seed {seed}: {WITH_SEEN} {run['test'][WITH_SEEN]:.4f}")
        print(f"{name}, seed {seed}: {rows[-1]}, {run['seconds']:.0f} s", run.get("baskets") or "")
    table = pd.DataFrame(rows)
    means = table.mean()
    print(
        name,
        *(f"{key} {means[key]:.4f} ± {table[key].std():.4f}" for key in table.columns),
        sep=", ",
    )
    best = means.drop(["blend", "alone"]).max()
    least = max(LEAST.get(name, 0), best * (1.1 if name == "retail" else 1))
    targets.at_least(f"{name}, the blend", means["blend"], least)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    parser.add_argument("names", nargs="*", default=[*HISTORIES, *NETWORKS])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    targets = Targets()
    for name in arguments.names:
        measure(arguments.data, name, arguments.seeds, targets)
    targets.finish()


if __name__ == "__main__":
    main()
