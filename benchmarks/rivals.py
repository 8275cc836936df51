"""HAEGNN, GCN, GAT and HAN on the same splits: `python -m benchmarks.rivals DATA [--seeds N]`.

DATA holds the folders DBLP and IMDB (see docs/benchmarks.md). Each model answers alone, without its
blend.
"""

import argparse
import time
from pathlib import Path

import pandas as pd

from core.recipes.recipe import Recipe, check_recipe

from .graphs import public_recipe
from .harness import Targets, results_of

MODELS = ("haegnn", "gcn", "gat", "han")
PUBLISHED_HAN = 0.9224  # on DBLP, with a fifth of the labels in training


def scores_of(recipe: Recipe, model: str, seed: int, *settings: str) -> dict[str, float]:
    theirs = check_recipe(recipe.as_dict() | {"model": model}).located(recipe.origin)
    started = time.process_time()
    results = results_of(theirs, "blend=false", f"seed={seed}", *settings)
    scores = {key: results["test"][key] for key in ("macro_f1", "micro_f1", "nmi")}
    return scores | {"CPU seconds": time.process_time() - started}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--preset", choices=["default", "paper"], default="default")
    arguments = parser.parse_args()
    targets = Targets()
    for name in ("DBLP", "IMDB"):
        recipe = public_recipe(arguments.data.absolute(), name)
        for model in MODELS:
            table = pd.DataFrame(
                scores_of(recipe, model, seed, f"preset={arguments.preset}")
                for seed in range(arguments.seeds)
            )
            said = (f"{key} {table[key].mean():.4f} ± {table[key].std():.4f}" for key in table)
            print(f"{name}, {model}: {', '.join(said)}", flush=True)
            if (name, model) == ("DBLP", "han"):
                targets.at_least("HAN's Macro-F1 on DBLP", table["macro_f1"].mean(), PUBLISHED_HAN)
    targets.finish()


if __name__ == "__main__":
    main()
