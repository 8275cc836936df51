"""A model's logits blended with the simple methods, from the fit to the test."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from ....data.networks.labels import Labels
from ....data.networks.similarity.semsim import Similarity
from ..baselines import Linear, naive_bayes
from .blend import MODEL_TERM, Blend, Term, votes_among
from .fitting import Judged, Weighting, fit_weighting, what_each_adds


@dataclass(frozen=True)
class Members:
    """What a blend is made of beside the model, all of it fitted to the training nodes."""

    features: sparse.csr_array
    similarities: Sequence[Similarity]
    labels: Labels
    train: np.ndarray
    regressions: dict[str, Linear]

    def weigh(
        self, logits: np.ndarray, validation: np.ndarray, test: np.ndarray, baselines: list[Term]
    ) -> tuple[Weighting, list[dict[str, Any]]]:
        """With what each part adds to the test score."""
        votes = votes_among(self.similarities, logits, self.labels, self.train)
        terms = chain(
            [(MODEL_TERM, logits)],
            ((term, one.scores(self.features)) for term, one in self._linears().items()),
            ((vote.term, vote.shares()) for vote in votes),
        )
        # Only the labelled rows are kept, one term at a time.
        kept = {term: (values[validation], values[test]) for term, values in terms}
        validated, tested = (
            Judged(
                {term: parts[place] for term, parts in kept.items()},
                self.labels.truth[nodes],
                self.labels.is_multilabel,
            )
            for place, nodes in enumerate((validation, test))
        )
        found = fit_weighting(validated, list(kept), baselines)
        weighting = Weighting(dict.fromkeys(kept, 0.0) | found.weights, found.constants)
        return weighting, what_each_adds(validated, tested, weighting, baselines)

    def blend(self, weighting: Weighting) -> Blend:
        return Blend(weighting.weights, weighting.merged(self._linears()), self.labels, self.train)

    def _linears(self) -> dict[Term, Linear]:
        bayes = {"naive Bayes": naive_bayes(self.features, self.labels, self.train)}
        return {("features", name): one for name, one in (self.regressions | bayes).items()}
