"""Which of a run's structures are needed: a study that trains without each."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..recipes.networks import StructureSettings
from ..runs.load import prepared_from
from ..runs.run import Run
from .study import Study, list_studies, store_study
from .variants import BASE, Variant

SEEDS = 3
LEAST_DROP = 0.01
WITHOUT = "Without "


def plan_necessity(run: Run) -> Study:
    """Plan a study that leaves out each structure in turn, and note it in the run."""
    settings = run.recipe.settings
    planned = []
    assert isinstance(settings, StructureSettings)
    texts = settings.structures
    sets = {BASE: texts} | {WITHOUT + text: [t for t in texts if t != text] for text in texts}
    for seed in range(settings.seed, settings.seed + SEEDS):
        for name, structures in sets.items():
            changed = run.about.given | {"seed": seed, "structures": structures}
            planned.append(Variant(variant=name, seed=seed, settings=changed))
    study = store_study(prepared_from(run), planned, "without each structure", run.about.origin)
    run.describe(run.about.model_copy(update={"necessity": study.id}))
    return study


def necessity_study(run: Run) -> Study | None:
    if run.about.necessity is None:
        return None
    return next((study for study in list_studies()[0] if study.id == run.about.necessity), None)


def has_settled(outcomes: list[dict[str, Any]]) -> bool:
    return bool(outcomes) and all(one["state"] == "finished" for one in outcomes)


def drops(outcomes: list[dict[str, Any]]) -> pd.DataFrame:
    """For a finished study: each structure's mean loss of validation score, and if it is `needed`.

    It is if a one-sided paired t-test over the seeds says so at 5%, and the loss is not tiny.
    """
    scores = pd.DataFrame(
        [(one["seed"], one["variant"], one["validation"][one["metric"]]) for one in outcomes],
        columns=["seed", "variant", "score"],
    ).pivot_table("score", "seed", "variant", sort=False)
    lost = scores.drop(columns=BASE).rsub(scores[BASE], axis=0)
    margin = stdtrit(len(lost) - 1, 0.95) * lost.std() / np.sqrt(len(lost))
    means = scores.mean()
    table = pd.DataFrame({"with": means[BASE], "without": means.drop(BASE), "drop": lost.mean()})
    table["needed"] = table["drop"] > margin.clip(LEAST_DROP)
    return table.rename(lambda name: name.removeprefix(WITHOUT)).reset_index(names="structure")
