"""HAEGNN's scores, speed and scaling: `python -m benchmarks.graphs DATA [--peer PYTHON]`.

DATA holds the folders DBLP and IMDB (see docs/benchmarks.md). PYTHON is an interpreter that has
torch_geometric.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.data.networks.labels import Labels
from core.data.networks.network import Network, Relation, assign_letters
from core.models.haegnn.settings import GraphRecipe
from core.models.nodes.problem import GraphProblem
from core.models.nodes.suggestions.appraisal import Testbed, testbed_of
from core.models.nodes.suggestions.ranking import suggest
from core.preparation import define_problem, prepare
from core.recipes.recipe import Recipe, load_recipe, with_overrides
from core.tables.notes import Notes
from core.workspace.samples import FOLDER

from .generated import network
from .harness import Targets, measured, results_of

SEEDS = 5
VARIANTS = {"default": [], "paper": ["preset=paper"], "one SCL": ["layers=['scl']", "blend=false"]}
TWO_PATHS = "structures=['APA', 'APCPA']"


def public_recipe(data: Path, name: str) -> Recipe:
    return load_recipe(FOLDER / "downloads" / f"{name.lower()}.toml").located(data / name)


def scores(data: Path, targets: Targets) -> None:
    recipes = {name: public_recipe(data, name) for name in ("DBLP", "IMDB")}
    recipes["movies"] = load_recipe(FOLDER / "movies" / "haegnn.toml")
    found = {}
    for name, recipe in recipes.items():
        for variant, settings in VARIANTS.items():
            runs = [results_of(recipe, *settings, f"seed={seed}") for seed in range(SEEDS)]
            table = pd.DataFrame([run["test"] for run in runs])
            for baseline in ("logistic_regression", "vote"):
                table[baseline] = [run["baselines"][baseline]["macro_f1"] for run in runs]
            found[name, variant] = table.mean()
            said = (f"{key} {table[key].mean():.4f} ± {table[key].std():.4f}" for key in table)
            print(f"{name}, {variant}: {', '.join(said)}", flush=True)
    targets.at_least("DBLP Macro-F1", found["DBLP", "default"]["macro_f1"], 0.935)
    targets.at_least("DBLP NMI", found["DBLP", "default"]["nmi"], 0.79)
    targets.at_least("IMDB Macro-F1", found["IMDB", "default"]["macro_f1"], 0.61)
    movies = found["movies", "default"]
    targets.at_least("movies Macro-F1", movies["macro_f1"], movies["logistic_regression"])


def suggestions(data: Path, targets: Targets) -> None:
    recipe = public_recipe(data, "DBLP")
    prepared = prepare(recipe)
    assert isinstance(prepared.data, Network)
    assert isinstance(prepared.recipe, GraphRecipe)
    started = time.perf_counter()
    found = suggest(testbed_of(prepared.data, prepared.recipe))
    targets.at_most("suggestions on DBLP, s", time.perf_counter() - started, 10)
    targets.at_least("conferences in the first", found["structure"][0].count("C"), 1)
    testbed = tangled_schema()
    started = time.perf_counter()
    suggest(testbed)
    targets.at_most(
        "suggestions on ten types and twenty relations, s", time.perf_counter() - started, 10
    )
    given, suggested = (
        np.mean([results_of(recipe, *more, f"seed={n}")["test"]["macro_f1"] for n in range(SEEDS)])
        for more in ([], ["structures=[]"])
    )
    targets.at_least("DBLP Macro-F1 of the suggested set", float(suggested), float(given) - 0.01)


def tangled_schema() -> Testbed:
    """Ten types of 20 to 10,240 nodes, and twenty relations of 30,000 random links each."""
    rng = np.random.default_rng(0)
    sizes = {kind: 10_240 // 2**place for place, kind in enumerate("abcdefghij")}
    kinds = list(sizes)
    relations = []
    for number in range(20):
        ends = kinds[number % 10], kinds[(number + 1 + 2 * (number // 10)) % 10]
        places = tuple(rng.integers(sizes[end], size=30_000) for end in ends)
        links = sparse.csr_array((np.ones(30_000), places), tuple(sizes[end] for end in ends))
        relations.append(Relation(f"r{number}", *ends, links.sign()))
    nodes = {kind: pd.DataFrame({"id": range(size)}) for kind, size in sizes.items()}
    network = Network(nodes, assign_letters(kinds, {}), relations, {}, {})
    truth = np.eye(4, dtype=bool)[rng.integers(4, size=sizes["a"])]
    return Testbed(network, "a", Labels(list("wxyz"), truth), np.arange(6000))


def write_for_peer(recipe: Recipe, path: Path) -> None:
    """The same nodes, features, labels and meta-paths, as HANConv wants them."""
    problem = define_problem(prepare(with_overrides(recipe, [TWO_PATHS])), Notes())
    assert isinstance(problem, GraphProblem)
    nodes = np.arange(len(problem.nodes))
    arrays: dict[str, Any] = {
        s.text: np.array(s.counts.rows(nodes).nonzero(), np.int64) for s in problem.similarities
    }
    arrays |= {"features": problem.features.toarray(), "train": problem.split["train"]}
    np.savez(path, classes=problem.labels.truth.argmax(axis=1), **arrays)


def speed(data: Path, peer: str | None, targets: Targets) -> None:
    recipe = public_recipe(data, "DBLP")
    with TemporaryDirectory() as folder:
        named = recipe.below(PurePosixPath((data / "DBLP").as_posix()))
        Path(folder, "dblp.toml").write_text(named.as_toml(), encoding="utf-8")
        command = [sys.executable, "-m", "core", "train", f"{folder}/dblp.toml", "--device", "cpu"]
        started = time.perf_counter()
        subprocess.run([*command, "--out", f"{folder}/run"], check=True, capture_output=True)
        targets.at_most("DBLP from files to results, s", time.perf_counter() - started, 60)

        ours = measured(results_of, recipe, TWO_PATHS, "epochs=30")
        paper = measured(results_of, recipe, TWO_PATHS, "epochs=10", "preset=paper")
        for name, run in (("default", ours), ("paper", paper)):
            print(f"{name}: {run.value['median_epoch']:.4f} s an epoch, {run.gigabytes:.2f} GB")
        if peer is None:
            print("Not compared with HANConv: give --peer.")
            return
        measured(write_for_peer, recipe, Path(folder, "dblp.npz"))
        script = Path(__file__).with_name("han.py")
        answer = subprocess.check_output([peer, "-P", str(script), f"{folder}/dblp.npz"], text=True)
    seconds, gigabytes = map(float, answer.split())
    print(f"HANConv: {seconds:.2f} s an epoch, {gigabytes:.2f} GB")
    targets.at_least("times faster than HANConv", seconds / ours.value["median_epoch"], 40)
    targets.at_most("share of HANConv's memory", ours.gigabytes / gigabytes, 0.25)


def on_generated_graph(size: int, groups: bool) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        return results_of(network(Path(folder), size, groups))


def scaling(targets: Targets) -> None:
    runs = {}
    for size, groups in ((90_000, False), (20_000, True), (200_000, True)):
        runs[size] = run = measured(on_generated_graph, size, groups)
        epoch = run.value["median_epoch"]
        print(
            f"{size:,} targets: {epoch:.3f} s an epoch, {run.seconds:.0f} s, {run.gigabytes:.2f} GB"
        )
    targets.at_most("90,000 targets on three hubs, GB", runs[90_000].gigabytes, 3)
    growth = runs[200_000].value["median_epoch"] / runs[20_000].value["median_epoch"]
    targets.at_most("an epoch for ten times the targets", growth, 15)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--only", choices=["scores", "speed", "scaling", "suggestions"])
    arguments = parser.parse_args()
    targets = Targets()
    if arguments.only in (None, "speed"):
        speed(arguments.data.absolute(), arguments.peer, targets)
    if arguments.only in (None, "scaling"):
        scaling(targets)
    if arguments.only in (None, "scores"):
        scores(arguments.data.absolute(), targets)
    if arguments.only in (None, "suggestions"):
        suggestions(arguments.data.absolute(), targets)
    targets.finish()


if __name__ == "__main__":
    main()
