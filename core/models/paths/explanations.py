"""A trained model of paths at work: likely new links, and the reasons for a pair's score."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.projection import sampled_rows
from ...analysis.ranks import Ranks
from ...data.networks.structures.structure import inner_types, reverse
from ...data.networks.update import Update
from ...errors import InputError
from ...learning.predict_options import PredictOptions
from ...learning.trained import Trained
from ...tables.later.changes import Changes
from ...tasks.links.evaluation import TIES, backtest
from ...tasks.links.links import Links, candidates_of
from ...tasks.links.results import LinkResults
from .counting import PathCounter
from .problem import PathProblem
from .scoring import Terms, scorers_of, scores_of
from .strongest import strongest_paths

MOST_PATHS = 12
MOST_IN_AN_ANSWER = 3
SHOWN_SOURCES = 4
DEGREE = "degree"


@dataclass(frozen=True)
class Reasons:
    """Why a pair has its score. If the two are linked already, the DWPCs leave that link out."""

    source: int
    target: int
    is_known: bool
    rank: int
    candidates: int
    parts: pd.DataFrame  # reason, count, term, weight, contribution; the last row is the degree
    counter: PathCounter
    tied: int = 0  # how many other candidates have the same score

    @property
    def score(self) -> float:
        return float(self.parts["contribution"].sum())


class PathExplainer:
    """Its DWPCs use every known link, also those that were held out for the test."""

    def __init__(self, problem: PathProblem, trained: Trained, stored: int = 0) -> None:
        """`stored` is how many sources there were before later files brought more."""
        assert isinstance(trained.results, LinkResults)
        self.problem = problem
        self.trained = trained
        self.results = trained.results
        self.links = problem.links
        self.network = problem.data
        self.stored = stored
        self.sources = self.network.nodes[self.links.question.source]
        self.choices = self.network.nodes[self.links.question.target]
        self.weights = trained.weights.arrays["weights"][:, 0]
        self.terms = Terms(problem.structures, trained.array("means"))
        self.counter = problem.counter.keeping(np.ones(len(self.links.table), bool))
        self.categories: list[str] = []

    @property
    def subjects(self) -> pd.DataFrame:
        return self.sources

    def check(self) -> None:
        if not len(self.weights) - 1 == len(self.terms.means) == len(self.terms.structures):
            raise ValueError("the weights are of other structures")

    @cached_property
    def telling_source(self) -> int:
        """A source of ordinary size whose likeliest new link has paths behind it."""
        linked = np.unique(self.links.table["source"])
        some = linked[sampled_rows(len(linked), 30)]
        blocks = self.counter.blocks(some, self.terms.structures)
        tops = np.concatenate([self._best(block, 1, None)[1][:, 0] for block in blocks])
        return int(some[np.argsort(tops)[len(some) * 3 // 4]])

    @property
    def example(self) -> tuple[str, np.ndarray]:
        """A source, and some that share its targets."""
        source = self.telling_source
        known = self._known.astype(np.float32)
        shared = (known[[source]] @ known.T).toarray()[0]
        shared[source] = np.inf
        return self.links.question.source, np.argsort(-shared, kind="stable")[:SHOWN_SOURCES]

    def likeliest(self, source: int, count: int = 10) -> pd.DataFrame:
        """A source's likeliest new targets, with their id, name and score, indexed by target."""
        (targets,), (scores,) = self._best(np.array([source]), count, None)
        return self.choices.take(targets).assign(score=scores)[np.isfinite(scores)]

    def likeliest_sources(self, target: int, count: int = 10) -> pd.DataFrame:
        """The same from the other end. A structure walked backwards counts the same paths."""
        backwards = Terms([reverse(one) for one in self.terms.structures], self.terms.means)
        one = np.array([target])
        scores = np.full(len(self.sources), self.weights[-1] * self.counter.log_degrees[target])
        for weight, terms in zip(self.weights[:-1], backwards.rows(self.counter, one), strict=True):
            scores += weight * terms.toarray()[0]
        is_open = candidates_of(self._known.T.tocsr(), one, self.links.is_within_a_type)[0]
        candidates = np.flatnonzero(is_open)
        top = candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
        return self.sources.take(top).assign(score=scores[top])

    def linked(self, source: int) -> np.ndarray:
        """The targets that a source has already."""
        return np.asarray(self._known[[source]].nonzero()[1])

    def answers(self) -> pd.DataFrame:
        return self.predict(PredictOptions())

    def predict(self, options: PredictOptions) -> pd.DataFrame:
        options.refuse_those_of_histories()
        if options.kept or options.left_out:
            flag = "--category" if options.kept else "--not-category"
            raise InputError(flag, "Links have no categories.", "Use --only.")
        sources = np.arange(len(self.sources))
        if options.subjects is not None:
            sources = np.array(options.subjects, int)
        if options.new_only:
            sources = sources[sources >= self.stored]
        count = min(options.count, len(self.choices))
        allowed = options.allows(self.choices)
        targets = np.zeros((len(sources), count), int)
        scores = np.zeros((len(sources), count))
        for some in self.counter.blocks(np.arange(len(sources)), self.terms.structures):
            targets[some], scores[some] = self._best(sources[some], count, allowed)
            options.on_progress(int(some[-1]) + 1, len(sources))
        rows, ranks = np.nonzero(np.isfinite(scores))
        found = self.choices.take(targets[rows, ranks])
        asking = self.sources.take(sources[rows])
        columns = {
            "source": asking["id"].array,
            "rank": ranks + 1,
            "target": found["id"].array,
            "name": found["name"].array,
            "score": scores[rows, ranks],
            "source_name": asking["name"].array,
        }
        table = pd.DataFrame(columns)
        short = int((np.isfinite(scores).sum(axis=1) < options.count).sum())
        if short:
            table.attrs["short"] = [
                f"{options.short_lists(short, 'node', options.count)}, "
                "because every other target is linked to it already or does not pass the filters."
            ]
        return table

    def reasons(self, source: int, target: int) -> Reasons:
        own = self.links.between(source, target)
        one = np.array([source])
        counter = self.counter.keeping(~own) if own.any() else self.counter
        rows = list(self.terms.rows(counter, one))
        scores = scores_of(rows, self.weights, counter)
        is_negative = candidates_of(self._known, one, self.links.is_within_a_type)
        is_negative[0, target] = False
        terms = np.array([*(row[0, target] for row in rows), counter.log_degrees[target]], float)
        counts = np.append(np.sinh(terms[:-1]) * self.terms.means, round(np.expm1(terms[-1])))
        parts = {"reason": [*self.problem.settings.structures, DEGREE], "count": counts}
        parts |= {"term": terms, "weight": self.weights, "contribution": terms * self.weights}
        ranks = Ranks.among(scores[:, target], scores, is_negative, TIES)
        rank = int(ranks.above[0]) + 1
        tied = int(ranks.tied[0])
        is_known = bool(self._known[source, target])
        candidates = int(is_negative.sum()) + 1
        table = pd.DataFrame(parts)
        return Reasons(source, target, is_known, rank, candidates, table, counter, tied)

    def paths(
        self, reasons: Reasons, place: int, most: int = MOST_PATHS
    ) -> tuple[np.ndarray, pd.DataFrame]:
        """One structure's strongest paths: their nodes, and their names and weights."""
        structure = self.terms.structures[place]
        ends = (reasons.source, reasons.target)
        ways = strongest_paths(structure, reasons.counter, *ends, most)
        kinds = [structure[0].source, *inner_types(structure), structure[-1].target]
        nodes = np.array([(ends[0], *inside, ends[1]) for inside, _ in ways], int)
        nodes = nodes.reshape(-1, len(kinds))
        names = {
            f"{stop + 1}. {kind}": self.network.shown_names(kind, nodes[:, stop]).array
            for stop, kind in enumerate(kinds)
        }
        return nodes, pd.DataFrame(names).assign(weight=[weight for _, weight in ways])

    def find_pair(self, source_id: str, target_id: str | None) -> tuple[int, int]:
        """The places of two ids. Without a target, it takes the source's likeliest new one."""
        question = self.links.question
        source = self.network.find_node(question.source, source_id)
        if target_id is not None:
            return source, self.network.find_node(question.target, target_id)
        likeliest = self.likeliest(source, 1)
        if likeliest.empty:
            raise InputError(f"'{source_id}'", "It has every link already.", "Give a target.")
        return source, int(likeliest.index[0])

    def described(self, reasons: Reasons) -> dict[str, Any]:
        """What `explain` prints."""
        source = reasons.source
        target = reasons.target
        parts = reasons.parts.drop(columns="term").to_dict("records")
        for place, part in enumerate(parts[:-1]):
            rows = self.paths(reasons, place, MOST_IN_AN_ANSWER)[1].to_numpy().tolist()
            part["paths"] = [{"nodes": row[:-1], "weight": row[-1]} for row in rows]
        return {
            "source": self.sources["id"].iloc[source],
            "target": self.choices["id"].iloc[target],
            "name": self.choices["name"].iloc[target],
            "score": reasons.score,
            "rank": reasons.rank,
            "candidates": reasons.candidates,
            "known": reasons.is_known,
            "reasons": parts,
        }

    def with_later_files(self, update: Update) -> tuple["PathExplainer", Changes]:
        problem = replace(self.problem, links=Links.split(update.joined, self.problem.settings))
        return PathExplainer(problem, self.trained, len(self.sources)), update.changes

    def backtest(self, update: Update) -> dict[str, dict[str, float]]:
        """By method, the scores on the new links between nodes that the run knew."""
        later = self.with_later_files(update)[0].links
        best = self.problem.settings.structures.index(self.results.best_structure)
        scorers = scorers_of(self.terms, self.weights, best, self.counter)
        return backtest(self.problem, scorers, later)

    @cached_property
    def _known(self) -> Any:
        return self.links.matrix(self.counter.kept)

    def _best(
        self, sources: np.ndarray, count: int, allowed: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each source's best targets and their scores, which are -inf once no candidate is left."""
        scores = scores_of(list(self.terms.rows(self.counter, sources)), self.weights, self.counter)
        is_open = candidates_of(self._known, sources, self.links.is_within_a_type)
        scores[~is_open if allowed is None else ~(is_open & allowed)] = -np.inf
        top = np.argpartition(-scores, min(count, scores.shape[1]) - 1, axis=1)[:, :count]
        top = np.sort(top, axis=1)
        order = np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1, kind="stable")
        top = np.take_along_axis(top, order, axis=1)
        return top, np.take_along_axis(scores, top, axis=1)
