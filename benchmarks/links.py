"""The model of paths, beside PyKEEN: `python -m benchmarks.links DATA [--peer PYTHON]`.

PYTHON is that of an environment with pykeen.
"""

import argparse
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from core.models.paths.problem import split_links
from core.models.paths.settings import PathRecipe
from core.preparation import prepare
from core.recipes.recipe import Recipe, load_recipe, with_overrides
from core.tasks.links.links import TEST, VALIDATION

from . import generated
from .harness import Targets, measured, results_of

HERE = Path(__file__).parent
SEEDS = range(3)


def hetionet(recipe: Recipe, targets: Targets) -> None:
    runs = [measured(results_of, recipe, f"seed={seed}") for seed in SEEDS]
    for method in ("model", "best_structure", "degree", "chance"):
        scores = [run.value["baselines"].get(method, run.value["test"]) for run in runs]
        said = (f"{key} {[round(one[key], 3) for one in scores]}" for key in ("mrr", "hit@10"))
        print(f"{method}: {', '.join(said)}")
    targets.at_least("MRR", statistics.fmean(run.value["test"]["mrr"] for run in runs), 0.52)
    targets.at_most("seconds from files to results", max(run.seconds for run in runs), 60)


def export_split(recipe: Recipe, path: Path) -> None:
    """The whole network as triples, without the held-out links, and those beside it."""
    prepared = prepare(recipe)
    assert isinstance(prepared.recipe, PathRecipe)
    network: Any = prepared.data
    links = split_links(network, prepared.recipe.settings).links
    sizes = [network.size(kind) for kind in network.nodes]
    first = dict(zip(network.nodes, np.cumsum([0, *sizes]), strict=False))
    triples = []
    for number, one in enumerate(links.network_of(links.parts >= 0).relations):
        rows, columns = one.links.nonzero()
        ends = rows + first[one.source], np.full(len(rows), number), columns + first[one.target]
        triples.append(np.column_stack(ends))
    np.savez(
        path,
        triples=np.concatenate(triples),
        relation=[one is links.question.relation for one in network.relations].index(True),
        candidates=first[links.question.target] + np.arange(links.shape[1]),
        sources=first[links.question.source] + links.table["source"].to_numpy(),
        targets=links.table["target"].to_numpy(),
        is_validation=links.parts == VALIDATION,
        is_test=links.parts == TEST,
    )


def peer(recipe: Recipe, python: str) -> None:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{seed}.npz") for seed in SEEDS]
        for seed, path in enumerate(paths):
            export_split(with_overrides(recipe, [f"seed={seed}"]), path)
        started = time.perf_counter()
        subprocess.run([python, HERE / "link_peers.py", *paths], check=True)
        print(f"PyKEEN, with its tuning: {time.perf_counter() - started:.0f} s")


def on_generated(size: int) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        return results_of(generated.links(Path(folder), size, 20 * size))


def large(targets: Targets) -> None:
    run = measured(on_generated, 100_000)
    print(f"100,000 by 100,000 nodes: {run.seconds:.0f} s, {run.value['test']}")
    targets.at_most("with two million links, GB", run.gigabytes, 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    parser.add_argument("--peer")
    parser.add_argument("--only", action="append", choices=["hetionet", "large", "peer"])
    arguments = parser.parse_args()
    targets = Targets()
    recipe = load_recipe(HERE / "recipes" / "hetionet.toml").located(arguments.data)
    wanted = arguments.only or ["hetionet", "large", "peer"]
    if "hetionet" in wanted:
        hetionet(recipe, targets)
    if "large" in wanted:
        large(targets)
    if "peer" in wanted and arguments.peer:
        peer(recipe, arguments.peer)
    targets.finish()


if __name__ == "__main__":
    main()
