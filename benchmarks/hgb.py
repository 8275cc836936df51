"""HAEGNN on HGB's split of DBLP: `python -m benchmarks.hgb DATA [--seeds N]`.

DATA holds the folder DBLP, and HGB/label.dat (see docs/benchmarks.md).
Folds within HGB's labelled authors choose among the candidates, since a blend is fitted to its
validation authors. Only the default and the choice meet HGB's test.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedKFold

from .graphs import SEEDS, public_recipe
from .harness import Targets, results_of

LEAST = 0.953
FOLDS = 6
REPEATS = 3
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


def hgb_authors(data: Path) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the labelled authors and of the test's. HGB numbers them by their rank."""
    authors, ranks = (
        pd.read_csv(data / file, sep="\t", header=None, usecols=[0])[0]
        for file in ("DBLP/author_label.txt", "HGB/label.dat")
    )
    labelled = np.sort(authors)[ranks]
    return labelled, np.setdiff1d(authors, labelled)


def macro_f1(data: Path, name: str, labelled: np.ndarray, test: np.ndarray, seed: int) -> float:
    shuffled = np.random.default_rng(seed).permutation(labelled)
    validation, train = np.split(shuffled, [round(VALIDATION_SHARE * len(labelled))])
    with TemporaryDirectory() as folder:
        shutil.copytree(data / "DBLP", folder, dirs_exist_ok=True)
        for part, ids in {"train": train, "validation": validation, "test": test}.items():
            pd.DataFrame({"id": ids}).to_csv(Path(folder, f"{part}.csv"), index=False)
        recipe = public_recipe(data, "DBLP").located(Path(folder))
        run = results_of(recipe, SPLIT, f"seed={seed}", *CANDIDATES[name])
    return float(run["test"]["macro_f1"])


def best_on_folds(data: Path, labelled: np.ndarray) -> str:
    folds = list(RepeatedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0).split(labelled))
    means = {}
    for name in CANDIDATES:
        scores = [
            macro_f1(data, name, labelled[known], labelled[held_out], seed)
            for seed, (known, held_out) in enumerate(folds)
        ]
        means[name] = float(np.mean(scores))
        print(f"{name}: folds {means[name]:.4f}", flush=True)
    return max(means, key=means.__getitem__)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    parser.add_argument("--seeds", type=int, default=SEEDS)
    given = parser.parse_args()
    labelled, test = hgb_authors(given.data)
    chosen = best_on_folds(given.data, labelled)
    tested = {}
    for name in dict.fromkeys(["default", chosen]):
        scores = [macro_f1(given.data, name, labelled, test, seed) for seed in range(given.seeds)]
        tested[name] = pd.Series(scores)
        print(f"{name}: test {tested[name].mean():.4f} ± {tested[name].std():.4f}", flush=True)
    targets = Targets()
    targets.at_least(f"Macro-F1, {chosen}", tested[chosen].mean(), LEAST)
    targets.finish()


if __name__ == "__main__":
    main()
