"""What structures are worth for a relation, and a set of them, judged on the training links."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ...data.networks.structures.description import as_a_way
from ...data.networks.structures.structure import (
    RelationKey,
    Structure,
    as_text,
    directed,
    steps_from,
    steps_in,
)
from ...errors import InputError
from ...tasks.links.links import Links
from ...wording import plural
from .copies import Copies
from .counting import MOST_WORK, PathCounter, TooCostly, is_of_the_relation
from .examples import Examples, training_examples
from .likelihood import likeliest_weights, log_likelihoods, promise
from .scoring import Terms

MOST_EXAMPLES = 800
MOST_TRIED = 150
MOST_CHOSEN = 12
MOST_LISTED = 20
SHORTLIST = 4
# Longer meta-paths are harder to read, and are tried only while the shorter ones are few.
SHORT = 3
FEW = 12
LONGEST = 5
MOST_WORK_TOGETHER = 2 * MOST_WORK
LEAST_GAIN = 3.0  # in log-likelihood; chance alone seldom gives more


def appraise(structure: Structure, counter: PathCounter) -> dict[str, Any]:
    cost = counter.work(structure)  # refuses before anything is built
    return _tried([structure], counter)[1][0] | {"cost": cost}


def repeats_the_relation(structure: Structure, counter: PathCounter) -> bool:
    return Copies(counter).are_in(structure)


def twins_of(counter: PathCounter) -> set[RelationKey]:
    """The other relations that hold the same links or a part of them, held-out ones too."""
    return {step.relation_key for step in Copies(counter).relations()}


def suggest(counter: PathCounter) -> pd.DataFrame:
    """The chosen ones come first, in the order of their choice."""
    links = counter.links
    structures = list(_affordable(_candidates(links, twins_of(counter)), counter))
    if not structures:
        source = plural(links.question.source)
        target = plural(links.question.target)
        what = f"No meta-path that can be counted leads from the {source} to the {target}."
        raise InputError("settings.structures", what, "Add other links, or drop some hubs.")
    examples, worths = _tried(structures, counter)
    table = pd.DataFrame(worths)
    is_fair = ~table["repeats"].to_numpy()
    is_short = np.array([len(one) <= SHORT for one in structures])
    # If none helps, the shortest shows that, which is a result too.
    chosen = _chosen(examples, [is_fair & is_short, is_fair]) or [int(is_fair.argmax())]
    rest = table.drop(index=chosen).sort_values("mrr", ascending=False, kind="stable")
    listed = pd.concat([table.loc[chosen].assign(chosen=True), rest.assign(chosen=False)])
    return listed.head(MOST_LISTED).reset_index(drop=True)


def _tried(
    structures: Sequence[Structure], counter: PathCounter
) -> tuple[Examples, list[dict[str, Any]]]:
    network = counter.links.network
    examples = training_examples(Terms.fitted(structures, counter), counter, MOST_EXAMPLES, 0)
    copies = Copies(counter)
    mrr_of_degree = examples.mrr_of(-1)
    return examples, [
        {
            "structure": as_text(one, network),
            "sentence": as_a_way(one, network),
            "coverage": examples.coverage_of(place),
            "mrr": examples.mrr_of(place),
            "mrr_of_degree": mrr_of_degree,
            "repeats": copies.are_in(one),
        }
        for place, one in enumerate(structures)
    ]


def _candidates(links: Links, twins: set[RelationKey]) -> list[Structure]:
    found: list[Structure] = []
    for length in range(1, LONGEST + 1):
        if length <= SHORT or len(found) < FEW:
            found += islice(_meta_paths(links, length, twins), MOST_TRIED - len(found))
    return found


def _meta_paths(links: Links, length: int, twins: set[RelationKey]) -> Iterator[Structure]:
    network = links.network
    question = links.question
    training = links.matrix(links.parts >= 0)
    has_direction = links.is_within_a_type and (training != training.T).nnz > 0
    onward = {
        kind: [
            way
            for step in steps_from(network, kind)
            if step.relation_key not in twins
            for way in (
                directed(step) if has_direction and is_of_the_relation(step, links) else [step]
            )
        ]
        for kind in network.nodes
    }
    leads_on = [{question.target}]  # the types from which so many steps reach the target
    for _ in range(length - 1):
        ends = leads_on[-1]
        leads_on.append({k for k in onward if any(step.target in ends for step in onward[k])})

    def extended(path: Structure, kind: str) -> Iterator[Structure]:
        if len(path) == length:
            yield path
            return
        for step in onward[kind]:
            if step.target in leads_on[length - len(path) - 1]:
                yield from extended((*path, step), step.target)

    for path in extended((), question.source):
        if length > 1 or not is_of_the_relation(next(steps_in(path)), links):
            yield path


def _affordable(structures: list[Structure], counter: PathCounter) -> Iterator[Structure]:
    """The shorter ones come first, and so get their share of the work first."""
    left = MOST_WORK_TOGETHER
    for structure in structures:
        with suppress(TooCostly):
            most = MOST_WORK if len(structure) <= SHORT else MOST_WORK / 10
            left -= counter.work(structure, min(left / 4, most))
            yield structure


def _chosen(examples: Examples, tiers: list[np.ndarray]) -> list[int]:
    """One at a time, the structure that makes the training links likeliest.

    A tier says which are allowed. The next one opens when no allowed structure adds enough.
    """
    chosen: list[int] = []
    weights = likeliest_weights(examples.with_terms([]))
    likelihood = log_likelihoods(examples.with_terms([]), weights).sum()
    for is_allowed in tiers:
        while len(chosen) < MOST_CHOSEN:
            order = np.argsort(-promise(examples, chosen, weights), kind="stable")
            trials = []
            for place in [int(n) for n in order if is_allowed[n] and n not in chosen][:SHORTLIST]:
                some = examples.with_terms([*chosen, place])
                fitted = likeliest_weights(some, np.insert(weights, -1, 0))
                trials.append((log_likelihoods(some, fitted).sum(), place, fitted))
            best = max(trials, key=lambda trial: trial[0], default=None)
            if best is None or best[0] - likelihood < LEAST_GAIN:
                break
            likelihood, place, weights = best
            chosen.append(place)
    return chosen
