"""Each paper's models on the same splits: `python -m benchmarks.rivals DATA [NAME]... [--seeds N]`.

docs/benchmarks.md says what DATA holds. Each model answers alone, without its blend.
"""

import argparse
from pathlib import Path

import pandas as pd

from core.models.registry import MODELS, alternatives
from core.recipes.recipe import Recipe, with_model

from .blends import recipe_of
from .harness import Targets, results_of

NAMES = ("DBLP", "IMDB", "movies", "beauty")
PUBLISHED_HAN = 0.9224  # on DBLP, with a fifth of the labels in training


def scores_of(recipe: Recipe, seed: int, *settings: str) -> dict[str, float]:
    results = results_of(recipe, "blend=false", f"seed={seed}", *settings)
    task = next(one for one in MODELS[recipe.model].tasks if one.metric == results["metric"])
    scores = {key: results["test"][key] for key in (task.metric, *task.paper_metrics)}
    return scores | {"seconds of training": results["training_seconds"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--preset", choices=["default", "paper"], default="default")
    arguments = parser.parse_args()
    targets = Targets()
    for name in arguments.names:
        recipe = recipe_of(arguments.data.absolute(), name)
        for model in alternatives(recipe.model):
            table = pd.DataFrame(
                scores_of(with_model(recipe, model), seed, f"preset={arguments.preset}")
                for seed in range(arguments.seeds)
            )
            said = (f"{key} {table[key].mean():.4f} ± {table[key].std():.4f}" for key in table)
            print(f"{name}, {model}: {', '.join(said)}", flush=True)
            if (name, model) == ("DBLP", "han"):
                targets.at_least("HAN's Macro-F1 on DBLP", table["macro_f1"].mean(), PUBLISHED_HAN)
    targets.finish()


if __name__ == "__main__":
    main()
