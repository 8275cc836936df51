"""HAEGNN on HGB's split of DBLP: `python -m benchmarks.hgb DATA [--seeds N]`.

DATA holds the folder DBLP, and HGB/label.dat (see docs/benchmarks.md).
Validation chooses among the candidates, and only the default's and the choice's tests are shown.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from core.recipes.recipe import Recipe

from .graphs import SEEDS, public_recipe
from .harness import Targets, results_of

LEAST = 0.953
VALIDATION_SHARE = 0.2  # of the labelled authors, as in HGB's own code
SPLIT = "split={train = 'train.csv', validation = 'validation.csv', test = 'test.csv'}"
LONGER_PATHS = "structures=['APA', 'APCPA', 'APTPA', 'APAPA']"
CANDIDATES = {
    "default": [],
    "paths through terms and co-authors": [LONGER_PATHS],
    "those paths, and conferences as features": [LONGER_PATHS, "features_from=['APT', 'APC']"],
    "those, and the co-authors' conferences": [
        LONGER_PATHS,
        "features_from=['APT', 'APC', 'APAPC']",
    ],
}


def with_split(data: Path, folder: Path, seed: int) -> Recipe:
    """HGB numbers the authors by the rank of their ids."""
    shutil.copytree(data / "DBLP", folder, dirs_exist_ok=True)
    authors = pd.read_csv(folder / "author_label.txt", sep="\t", header=None, usecols=[0])[0]
    ranks = pd.read_csv(data / "HGB" / "label.dat", sep="\t", header=None, usecols=[0])[0]
    labelled = np.random.default_rng(seed).permutation(np.sort(authors)[ranks])
    validation, train = np.split(labelled, [round(VALIDATION_SHARE * len(labelled))])
    parts = {"train": train, "validation": validation, "test": np.setdiff1d(authors, labelled)}
    for name, ids in parts.items():
        pd.DataFrame({"id": ids}).to_csv(folder / f"{name}.csv", index=False)
    return public_recipe(data, "DBLP").located(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=SEEDS)
    given = parser.parse_args()
    targets = Targets()
    tables = {}
    for name, settings in CANDIDATES.items():
        rows = []
        for seed in range(given.seeds):
            with TemporaryDirectory() as folder:
                recipe = with_split(given.data.absolute(), Path(folder), seed)
                run = results_of(recipe, SPLIT, f"seed={seed}", *settings)
            rows.append({part: run[part]["macro_f1"] for part in ("validation", "test")})
        tables[name] = pd.DataFrame(rows)
        print(f"{name}: validation {tables[name]['validation'].mean():.4f}", flush=True)
    chosen = max(tables, key=lambda name: tables[name]["validation"].mean())
    for name in dict.fromkeys(["default", chosen]):
        print(f"{name}: test {tables[name]['test'].mean():.4f} ± {tables[name]['test'].std():.4f}")
    targets.at_least(f"Macro-F1, {chosen}", tables[chosen]["test"].mean(), LEAST)
    targets.finish()


if __name__ == "__main__":
    main()
