"""Does a higher order help? `python -m benchmarks.orders [DATA] [--seeds N]`.

On planted graphs, only a neighbour so many links away gives a label away. With DATA, the orders
are also compared on DBLP.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from core.recipes.recipe import Recipe, check_recipe

from .graphs import public_recipe
from .harness import Targets, results_of

ORDERS = (1, 2, 3, 4)
CLASSES = 3
LEAST_LEAD = 0.3


def planted(folder: Path, distance: int, people: int = 600, seed: int = 0) -> Recipe:
    """Each labelled person heads a chain of four others, who meet in pairs.

    Everyone wears a colour at random. The head's label is that of the one so many links away.
    """
    rng = np.random.default_rng(seed)
    length = max(ORDERS) + 1
    colours = rng.integers(CLASSES, size=(people, length))
    ids = np.arange(colours.size).reshape(colours.shape)
    labels = np.full(colours.shape, "", object)
    labels[:, 0] = [f"class {colour}" for colour in colours[:, distance]]
    # Without their place, no layer could tell whose colour to pass on.
    badges = [f"colour {one} at place {place}" for row in colours for place, one in enumerate(row)]
    table = {"person": ids.ravel(), "badge": badges, "label": labels.ravel()}
    pd.DataFrame(table).to_csv(folder / "people.csv", index=False)
    meetings = {"person": [*ids[:, :-1].ravel(), *ids[:, 1:].ravel()]}
    meetings["meeting"] = 2 * ids[:, :-1].ravel().tolist()
    pd.DataFrame(meetings).to_csv(folder / "meetings.csv", index=False)
    tables = [
        {
            "file": "people.csv",
            "nodes": {"person": "person"},
            "label": "label",
            "features": ["badge"],
        },
        {"file": "meetings.csv", "nodes": {"person": "person", "meeting": "meeting"}},
    ]
    settings = {"target": "person", "structures": ["PMP"], "link_features": False}
    return check_recipe({"data": {"tables": tables}, "settings": settings}).located(folder)


def by_order(recipe: Recipe, seeds: int, *settings: str) -> pd.Series:
    """The mean test Macro-F1 of the model alone."""
    means = {}
    for order in ORDERS:
        layers = f"layers={['scl'] + ['cal'] * (order - 1)}"
        runs = [
            results_of(recipe, layers, "blend=false", f"seed={n}", *settings) for n in range(seeds)
        ]
        means[order] = np.mean([run["test"]["macro_f1"] for run in runs])
    return pd.Series(means)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    targets = Targets()
    for distance in (2, 3):
        for preset in ("default", "paper"):
            with TemporaryDirectory() as folder:
                scores = by_order(planted(Path(folder), distance), given.seeds, f"preset={preset}")
            print(f"{distance} links away, {preset}:", scores.round(3).to_dict(), flush=True)
            lead = scores.loc[distance:].min() - scores.loc[: distance - 1].max()
            targets.at_least("The lead of the stacks that reach so far", lead, LEAST_LEAD)
    if given.data:
        recipe = public_recipe(given.data.absolute(), "DBLP")
        for settings in (["preset=default"], ["preset=paper", "neighbours=32"], ["preset=paper"]):
            scores = by_order(recipe, given.seeds, *settings)
            print(f"DBLP, {', '.join(settings)}:", scores.round(3).to_dict(), flush=True)
    targets.finish()


if __name__ == "__main__":
    main()
