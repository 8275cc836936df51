"""Which settings to try next, by Optuna's TPE. It keeps no state, and sees only what it is told."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .space import Space

Point = dict[str, Any]  # a value for each setting of a space
FIRST_ROUND = 4
MOST_REPEATS = 20


def round_size(done: int) -> int:
    """The trials in a round. Neither the workers nor the budget may change what is tried."""
    return FIRST_ROUND - done if done < FIRST_ROUND else max(FIRST_ROUND, done // 2)


def propose(
    space: Space, scored: Sequence[tuple[Point, float]], count: int, seed: int
) -> list[Point]:
    """Propose untried points, of which the space must have enough. Higher scores are better."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    # By their places, so that the sampler knows which values are neighbours.
    ranges: dict[str, optuna.distributions.BaseDistribution] = {
        key: optuna.distributions.IntDistribution(0, len(values) - 1)
        for key, values in space.items()
    }
    seed = int(np.random.default_rng([seed, len(scored)]).integers(2**31))
    guided = optuna.samplers.TPESampler(seed=seed, n_startup_trials=FIRST_ROUND)
    at_random = optuna.samplers.RandomSampler(seed)
    study = optuna.create_study(direction="maximize", sampler=guided)
    for point, score in scored:
        places = {key: values.index(point[key]) for key, values in space.items()}
        study.add_trial(optuna.trial.create_trial(params=places, distributions=ranges, value=score))
    points = [point for point, _ in scored]
    repeats = 0
    while len(points) < len(scored) + count:
        # Once the best corner is used up, TPE would go on proposing it.
        study.sampler = guided if repeats < MOST_REPEATS else at_random
        trial = study.ask(ranges)
        point = {key: values[trial.params[key]] for key, values in space.items()}
        if point in points:
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
            repeats += 1
        else:
            points.append(point)
            repeats = 0
    return points[len(scored) :]
