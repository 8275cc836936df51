"""What reading text by meaning adds: `python -m benchmarks.text DATA [--only NAME]`.

DATA holds the folders IMDB and DBLP (see docs/benchmarks.md). It needs the extra `text`, and
downloads the encoder unless it is on this computer.
"""

import argparse
from pathlib import Path

import pandas as pd

from core.workspace.encoders.finding import OFFERED

from .graphs import SEEDS, public_recipe
from .harness import Targets, results_of

LEAST = {"IMDB": 0.67, "DBLP": 0.935}


def scores(data: Path, name: str, text_model: str, seeds: int) -> pd.DataFrame:
    recipe = public_recipe(data, name)
    rows = []
    for seed in range(seeds):
        run = results_of(recipe, f"text_model={text_model}", f"seed={seed}")
        rows.append(
            {
                "validation": run["validation"]["macro_f1"],
                "test": run["test"]["macro_f1"],
                "logistic regression": run["baselines"]["logistic_regression"]["macro_f1"],
            }
        )
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=list(LEAST))
    parser.add_argument("--encoder", default=OFFERED[0].name)
    parser.add_argument("--seeds", type=int, default=SEEDS)
    arguments = parser.parse_args()
    targets = Targets()
    for name in [arguments.only] if arguments.only else LEAST:
        for text_model in ("", arguments.encoder):
            table = scores(arguments.data.absolute(), name, text_model, arguments.seeds)
            said = (f"{key} {table[key].mean():.4f} ± {table[key].std():.4f}" for key in table)
            print(f"{name}, {text_model or 'words alone'}: {', '.join(said)}", flush=True)
        targets.at_least(f"{name} Macro-F1 with meaning", table["test"].mean(), LEAST[name])
    targets.finish()


if __name__ == "__main__":
    main()
