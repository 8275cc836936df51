"""Finding better settings: a study whose later trials follow from the earlier ones' validation."""

from typing import Any

from ..errors import InputError
from ..preparation import Prepared
from ..runs.identity import data_digest
from . import variants
from .proposals import Point, propose, round_size
from .space import search_space, size_of
from .study import Search, Study, Trial, store_study, trial_key

USUAL_RUNS = 12


def plan_search(prepared: Prepared, runs: int, **origin: str | None) -> Study:
    """`origin` is its runs' `About.origin`, and the `original` run if it starts from one."""
    if runs < 2:
        what = "A search takes two runs or more, since the first has the settings as given."
        raise InputError("The search", what, f"Try {USUAL_RUNS}.")
    variants.check_size(runs, "Ask for fewer.")
    space = search_space(prepared)
    settings = prepared.settings()
    size = size_of(space)
    if runs > size:
        what = f"{runs:,} runs are more than the {size:,} choices of settings that there are."
        raise InputError("The search", what, "Ask for fewer.")
    search = Search(runs=runs, space=space, start={key: getattr(settings, key) for key in space})
    given = prepared.recipe.as_dict().get("settings", {})
    first = variants.Variant(variant=variants.BASE, seed=settings.seed, settings=given)
    return store_study(prepared, [first], f"a search of {runs} runs", origin, search)


def next_round(study: Study, prepared: Prepared) -> list[Trial]:
    """Store and return the trials that follow from those so far, which have all ended.

    The first round is drawn at random, so it does not wait for the settings as given.
    """
    search = study.plan.search
    trials = study.trials()
    assert search is not None
    count = min(round_size(len(trials)), search.runs - len(trials))
    if count <= 0:
        return []
    scored = [(point_of(one, search), _score(one)) for one in study.outcomes()[: len(trials)]]
    first = trials[0]
    data = data_digest(study.base)
    proposed = list[Trial]()
    for point in propose(search.space, scored, count, first.seed):
        changes = {key: value for key, value in point.items() if value != search.start[key]}
        settings = variants.changed(first.settings, changes)
        key = trial_key(data, prepared.with_settings(settings))
        name = variants.try_name(len(trials) + len(proposed))
        proposed.append(Trial(variant=name, seed=first.seed, settings=settings, key=key))
    study.add_trials(proposed)
    return proposed


def point_of(outcome: dict[str, Any], search: Search) -> Point:
    return {key: outcome["settings"].get(key, given) for key, given in search.start.items()}


def _score(outcome: dict[str, Any]) -> float:
    """The validation score, never the test's. A failed run counts as the worst possible."""
    return float(outcome["validation"][outcome["metric"]]) if outcome["validation"] else 0.0
