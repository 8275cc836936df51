"""Testing scorers of links: each hidden link is ranked among the targets that its source lacks."""

from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np
import pandas as pd

from ...analysis.evaluation import Evaluation, Scored, compare_methods
from ...analysis.projection import sampled_rows
from ...analysis.ranks import Ranks, Ties
from ...analysis.results import MODEL
from ...learning.stages import report_scored
from .links import TEST, VALIDATION, Links, candidates_of

METRIC = "mrr"
METRICS = (METRIC, "hit@10", "ndcg@10")
# Most pairs have no path between them, so ties are the rule and say nothing against a scorer.
TIES: Ties = "random"
BLOCK_SCORES = 4_000_000
Scorer = Callable[[np.ndarray], np.ndarray]  # from distinct sources to (sources, targets) scores


class LinkProblem(Protocol):
    @property
    def links(self) -> Links: ...

    @property
    def most_ranked(self) -> int:
        """Of more held-out links than this, a random sample is ranked."""


def evaluate(problem: LinkProblem, scorers: Mapping[str, Scorer]) -> Evaluation:
    """`scorers` has MODEL, and any baselines of the model's own. Degree and chance are added."""
    links = problem.links
    validated = _held_out(problem, VALIDATION)
    validation = rank({MODEL: scorers[MODEL]}, links, validated, links.parts != TEST)[MODEL]
    tested = _held_out(problem, TEST)
    methods = {**scorers, **baseline_scorers(links, links.parts >= 0)}
    ranks = rank(methods, links, tested, np.ones(len(links.table), bool))
    listing = _named(links, tested).assign(rank=ranks[MODEL].places)
    evaluation = compare_methods(
        test={name: _scored(one) for name, one in ranks.items()},
        validation=_scored(validation),
        questions=listing[["source", "target"]],
    )
    candidates = float(ranks["chance"].tied.mean() + 1)
    return evaluation.extended({"candidates": candidates}, {"tested": listing})


def backtest(
    problem: LinkProblem, scorers: Mapping[str, Scorer], later: Links
) -> dict[str, dict[str, float]]:
    """By method, the scores on the `later` links that are new and join nodes that the run knew."""
    links = problem.links
    everything = np.ones(len(links.table), bool)
    sources, targets = links.shape
    table = later.table[(later.table["source"] < sources) & (later.table["target"] < targets)]
    is_known = links.matrix(everything)[table["source"].to_numpy(), table["target"].to_numpy()]
    new = table[~is_known]
    if new.empty:
        return {}
    new = new.iloc[sampled_rows(len(new), problem.most_ranked)]
    methods = {**scorers, "degree": baseline_scorers(links, everything)["degree"]}
    ranks = rank(methods, links, new, everything)
    return {name: {"cases": len(new)} | one.metrics(METRICS) for name, one in ranks.items()}


def baseline_scorers(links: Links, kept: np.ndarray) -> dict[str, Scorer]:
    """The target's degree among the `kept` links, and the same score for all targets."""

    def for_every_source(scores: np.ndarray) -> Scorer:
        return lambda sources: np.broadcast_to(scores, (len(sources), len(scores)))

    degrees = links.log_degrees(kept)
    return {
        "degree": for_every_source(degrees),
        "chance": for_every_source(np.zeros_like(degrees)),
    }


def rank(
    scorers: Mapping[str, Scorer], links: Links, asked: pd.DataFrame, known: np.ndarray
) -> dict[str, Ranks]:
    """By method, each link's rank among the targets that its source has no `known` link to."""
    found: dict[str, list[Ranks]] = {name: [] for name in scorers}
    linked = links.matrix(known)
    height = max(BLOCK_SCORES // links.shape[1], 1)
    for first in range(0, len(asked), height):
        block = asked.iloc[first : first + height]
        sources = block["source"].to_numpy()
        distinct, rows = np.unique(sources, return_inverse=True)
        own = (np.arange(len(block)), block["target"].to_numpy())
        is_negative = candidates_of(linked, sources, links.is_within_a_type)
        is_negative[own] = False
        for name, scorer in scorers.items():
            scores = scorer(distinct)[rows]
            found[name].append(Ranks.among(scores[own], scores, is_negative, TIES))
        report_scored(first + len(block), len(asked))
    return {name: Ranks.joined(parts) for name, parts in found.items()}


def _held_out(problem: LinkProblem, part: int) -> pd.DataFrame:
    rows = np.flatnonzero(problem.links.parts == part)
    return problem.links.table.take(rows[sampled_rows(len(rows), problem.most_ranked)])


def _scored(ranks: Ranks) -> Scored:
    return Scored.from_cases({metric: ranks.by_case(metric) for metric in METRICS}, METRIC)


def _named(links: Links, asked: pd.DataFrame) -> pd.DataFrame:
    nodes = links.network.nodes
    sources = nodes[links.question.source].take(asked["source"].to_numpy())
    targets = nodes[links.question.target].take(asked["target"].to_numpy())
    columns = {
        "source": sources["id"].array,
        "target": targets["id"].array,
        "source_name": sources["name"].array,
        "target_name": targets["name"].array,
    }
    return pd.DataFrame(columns)
