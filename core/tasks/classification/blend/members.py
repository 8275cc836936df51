"""A model's logits blended with the simple methods, from the fit to the test."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ....learning.stages import stage
from ..baselines import Linear, naive_bayes
from ..evaluation import Baselines
from .blend import MODEL_TERM, Blend, Term, votes_among
from .fitting import Judged, Weighting, fit_weighting, what_each_adds
from .taught import taught_regressions


@dataclass(frozen=True)
class Members:
    """What a blend is made of. None of it has seen a label but those of the training nodes."""

    baselines: Baselines
    logits: np.ndarray  # the model's

    def weigh(self) -> tuple[Weighting, list[dict[str, Any]]]:
        """The weights, fitted on validation, and what each signal adds to the test score."""
        validation, test = self._held_out_terms()
        simple_methods: list[Term] = [
            ("features", self.baselines.best_regression[0]),
            ("vote", self.baselines.best_similarity.text),
        ]
        found = fit_weighting(validation, list(validation.terms), simple_methods)
        weighting = Weighting(dict.fromkeys(validation.terms, 0.0) | found.weights, found.constants)
        with stage("signals"):
            return weighting, what_each_adds(validation, test, weighting, simple_methods)

    def blend(self, weighting: Weighting) -> Blend:
        problem = self.baselines.problem
        linear = weighting.merged(self._linears)
        return Blend(weighting.weights, linear, problem.labels, problem.split["train"])

    def _held_out_terms(self) -> tuple[Judged, Judged]:
        """Every term's values for the validation nodes, and for the test nodes."""
        problem = self.baselines.problem
        labels = problem.labels
        validation = problem.split["validation"]
        test = problem.split["test"]
        votes = votes_among(problem.similarities, self.logits, labels, problem.split["train"])
        terms = chain(
            [(MODEL_TERM, self.logits)],
            ((term, one.scores(problem.features)) for term, one in self._linears.items()),
            ((vote.term, vote.shares()) for vote in votes),
        )
        validated = {}
        tested = {}
        # One term at a time, so that only its labelled rows stay in memory.
        for term, values in terms:
            validated[term] = values[validation]
            tested[term] = values[test]
        return (
            Judged(validated, labels.truth[validation], labels.is_multilabel),
            Judged(tested, labels.truth[test], labels.is_multilabel),
        )

    @cached_property
    def _linears(self) -> dict[Term, Linear]:
        problem = self.baselines.problem
        bayes = naive_bayes(problem.features, problem.labels, problem.split["train"])
        linears = self.baselines.regressions | {"naive Bayes": bayes}
        linears |= taught_regressions(problem, self.logits)
        return {("features", name): one for name, one in linears.items()}
