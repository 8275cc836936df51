"""A pair's score: a weighted sum of its structures' DWPCs and its target's degree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ...analysis.projection import sampled_rows
from ...analysis.results import MODEL
from ...data.networks.structures.structure import Structure, steps_in
from ...tasks.links.evaluation import Scorer
from ...tasks.links.links import Links
from .counting import PathCounter, is_of_the_relation

MEAN_SOURCES = 1000


@dataclass(frozen=True)
class Terms:
    """What the weights multiply: arcsinh(DWPC / mean) of each structure, then the log degree."""

    structures: Sequence[Structure]
    means: np.ndarray

    @classmethod
    def fitted(cls, structures: Sequence[Structure], counter: PathCounter) -> Self:
        """Estimate each structure's mean DWPC, over all targets and a sample of linked sources."""
        linked = np.unique(counter.links.table["source"].to_numpy()[counter.kept])
        sources = linked[sampled_rows(len(linked), MEAN_SOURCES)]
        totals = [
            sum(counter.rows(one, some).data.sum() for some in counter.blocks(sources, [one]))
            for one in structures
        ]
        means = np.array(totals, float) / (len(sources) * counter.links.shape[1])
        return cls(structures, np.where(means > 0, means, 1.0))

    def rows(self, counter: PathCounter, sources: np.ndarray) -> Iterator[sparse.csr_array]:
        for structure, mean in zip(self.structures, self.means, strict=True):
            counts = counter.rows(structure, sources)
            # The matrix's own `astype` would sort every row, which takes longer than counting.
            counts.data = np.arcsinh(counts.data / mean).astype(np.float32)
            yield counts

    def lowest_weights(self, links: Links) -> np.ndarray:
        """0 for each term that grows with the target's degree, and -inf for the others.

        Hiding a link lowers its target's degree. Where every paper has three authors, a negative
        weight would find the hidden links by that alone, and no link that is really missing.
        """
        is_bounded = [_grows_with_the_degree(one, links) for one in self.structures]
        return np.where([*is_bounded, True], 0.0, -np.inf)


def _grows_with_the_degree(structure: Structure, links: Links) -> bool:
    """Whether a later step uses the predicted relation.

    The first step does not count: it takes the source's links, which all its candidates share.
    """
    later_steps = list(steps_in(structure))[1:]
    return any(is_of_the_relation(step, links) for step in later_steps)


def scores_of(
    rows: Sequence[sparse.csr_array], weights: np.ndarray, counter: PathCounter
) -> np.ndarray:
    scores = np.tile(weights[-1] * counter.log_degrees, (rows[0].shape[0], 1))
    for weight, terms in zip(weights[:-1], rows, strict=True):
        scores += (weight * terms).toarray()
    return scores


def scorers_of(
    terms: Terms, weights: np.ndarray, best: int, counter: PathCounter
) -> dict[str, Scorer]:
    """The model, and as a baseline the structure at the place `best` by itself."""
    single = Terms([terms.structures[best]], terms.means[[best]])

    def model(sources: np.ndarray) -> np.ndarray:
        blocks = counter.blocks(sources, terms.structures)
        rows = (list(terms.rows(counter, some)) for some in blocks)
        return np.vstack([scores_of(block, weights, counter) for block in rows])

    def best_structure(sources: np.ndarray) -> np.ndarray:
        blocks = counter.blocks(sources, single.structures)
        return np.vstack([next(single.rows(counter, some)).toarray() for some in blocks])

    return {MODEL: model, "best_structure": best_structure}
