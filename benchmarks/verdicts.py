"""How often a verdict on a structure is false: `python -m benchmarks.verdicts [--runs FOLDER]`.

Runs that FOLDER holds already are not trained again. HAEGNN's are then judged anew.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import core
from core.learning.cores import CPU
from core.models.nodes.problem import GraphProblem
from core.models.nodes.training import GraphTraining
from core.recipes.recipe import Recipe, load_recipe, with_overrides
from core.runs.load import stored_problem, stored_weights
from core.runs.run import Run
from core.tasks.links.results import LinkResults

from . import generated
from .harness import Targets

SAMPLE = Path(__file__).parents[1] / "sample_data" / "bibliography" / "haegnn.toml"
# The rules were developed on the seeds below this one.
FIRST_SEED = 20


@dataclass(frozen=True)
class Case:
    recipe: Callable[[Path, int], Recipe]  # from a folder for its files, and a seed
    useful: list[str]
    noise: list[str]
    seeds: int = 60


def bibliography(folder: Path, seed: int) -> Recipe:
    return with_overrides(load_recipe(SAMPLE), [f"seed={seed}"])


CASES = {
    "bibliography": Case(bibliography, ["APA", "APCPA", "APA(C)PA"], ["APYPA"]),
    "clubs": Case(partial(generated.people, strength=0.3), ["PCP"], ["PSP", "PRP"]),
    "desks": Case(partial(generated.people, strength=1.0), ["PDP"], ["PRP"]),
    "teams": Case(partial(generated.authorship, strength=0.2), ["AFP"], ["APYP", "ATP"]),
    "hubs": Case(generated.hubs, [], ["APAP", "APAPAP"]),
}


def run_of(case: Case, seed: int, folder: Path) -> Run:
    if folder.exists():
        return core.open_run(folder)
    with TemporaryDirectory() as files:
        structures = f"structures={case.useful + case.noise}"
        recipe = with_overrides(case.recipe(Path(files), seed), [structures])
        return core.train(recipe, folder, "cpu")


def verdicts_of(run: Run) -> list[str]:
    results = run.evaluation
    if isinstance(results, LinkResults):
        return [one.verdict for one in results.structures]
    problem = stored_problem(run)
    assert isinstance(problem, GraphProblem)
    task = GraphTraining(problem, CPU)
    task.module.eval().requires_grad_(False).load_state_dict(stored_weights(run))
    return [one.as_dict()["verdict"] for one in task.judgements()]


def measure(name: str, runs: Path, targets: Targets) -> None:
    case = CASES[name]
    of_useful: Counter[str] = Counter()
    of_noise: Counter[str] = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + case.seeds):
        verdicts = verdicts_of(run_of(case, seed, runs / f"{name}-{seed}"))
        of_useful.update(verdicts[: len(case.useful)])
        of_noise.update(verdicts[len(case.useful) :])
    print(f"{name}: useful structures {dict(of_useful)}, noise {dict(of_noise)}")
    targets.at_most(f"{name}, noise called useful", of_noise["useful"] / of_noise.total(), 0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path)
    parser.add_argument("--only", action="append", choices=CASES)
    arguments = parser.parse_args()
    targets = Targets()
    with TemporaryDirectory() as folder:
        for name in arguments.only or CASES:
            measure(name, arguments.runs or Path(folder), targets)
    targets.finish()


if __name__ == "__main__":
    main()
