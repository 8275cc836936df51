"""Why a node got its class: its margin, split by node, by feature and by way, with names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from ....data.networks.similarity.middles import Middles
from ....tasks.classification.blend.blend import BALLOTS
from ....views.sentences.glossary import SIGNALS
from ....wording import listed, quoted
from ..inference import Inference
from .attribution import Attribution
from .ways import Carrier, strongest_middles

OWN = "its own features"
# In a blend, a node's ballots count as two more features.
BALLOT_NAMES = tuple(SIGNALS[signal][0].lower() for signal in BALLOTS)
# Relative to the largest term, what lies below this is rounding.
NEGLIGIBLE = 1e-4


class Way(NamedTuple):
    structure: str
    place: int  # of the structure
    middle: int  # a column of its `Middles`
    contribution: float


@dataclass(frozen=True)
class Reasons:
    """For one node, or the mean over several. Each split sums to `margin - constant`."""

    MOST_SUBJECTS: ClassVar[int] = 200

    inference: Inference
    middles: Callable[[int], Middles | None]  # of the structure at a place
    subjects: np.ndarray
    answer: str
    against: str | None  # None: the threshold, or for several nodes each one's runner-up
    margin: float
    constant: float
    attribution: Attribution

    @property
    def own(self) -> float:
        return float(self.attribution.direct_by_node[self.subjects].sum())

    @property
    def by_later_layers(self) -> float:
        """What other nodes contribute by no one structure: by attention or a later layer."""
        found = self.attribution
        return float(found.direct_by_node.sum()) - self.own - sum(found.attended.values())

    def nodes(self, most: int) -> pd.DataFrame:
        by_node = self.attribution.by_node
        rows = _descending(np.union1d(_largest(by_node, most), self.subjects[:1]), by_node)
        return self.inference.problem.nodes.take(rows).assign(contribution=by_node[rows])

    def features(self, most: int, of: int | None = None) -> pd.DataFrame:
        """The features that contribute most, summed over all nodes or taken `of` one node."""
        terms = self._by_feature if of is None else self._feature_terms(np.array([of]))
        terms = self.inference.problem.described.by_reason(terms)
        rows = _largest(terms, most)
        names = pd.array([self.feature_name(row) for row in rows], dtype="str")
        return pd.DataFrame(
            {"id": rows.astype(str), "name": names, "contribution": terms[rows]}, rows
        )

    def feature_name(self, column: int) -> str:
        described = self.inference.problem.described
        width = len(described.names)
        return described.reason(column)[0] if column < width else BALLOT_NAMES[column - width]

    def structures(self) -> pd.Series:
        texts = self.inference.problem.settings.structures
        carried = [(one.place, one.total) for one in self.attribution.channels]
        carried += self.attribution.attended.items()
        totals = pd.Series([size for _, size in carried], [texts[at] for at, _ in carried], float)
        return totals.groupby(level=0, sort=False).sum()

    def strongest_ways(self, most: int) -> list[Way]:
        """The middle nodes that carry most, of any structure."""
        if most not in self._ways_by_count:
            self._ways_by_count[most] = self._found_ways(most)
        return self._ways_by_count[most]

    @cached_property
    def _ways_by_count(self) -> dict[int, list[Way]]:
        return {}

    def _found_ways(self, most: int) -> list[Way]:
        texts = self.inference.problem.settings.structures
        carriers = self._carriers()
        by_middle = strongest_middles(list(carriers.values()), most)
        ways = [
            Way(texts[place], place, int(middle), float(terms[middle]))
            for place, terms in zip(carriers, by_middle, strict=True)
            for middle in _largest(terms, most)
        ]
        return [ways[row] for row in _largest(np.array([way.contribution for way in ways]), most)]

    def ways(self, most: int) -> pd.DataFrame:
        """The strongest, with their names."""
        columns = ["structure", "type", "id", "name", "contribution", "place", "middle", "phrase"]
        rows = [
            way._asdict() | self.middle_names(way.place, way.middle)
            for way in self.strongest_ways(most)
        ]
        return pd.DataFrame(rows, columns=columns).astype({"contribution": float})

    def touches(self, place: int, middle: int) -> bool:
        """Whether the middle node is next to an explained node, and not only to a neighbour."""
        middles = self.middles(place)
        return bool(middles and middle in middles.left[self.subjects].indices)

    def holders(self, feature: int, most: int) -> pd.DataFrame:
        """The nodes through which this feature contributes most."""
        inference = self.inference
        blended = self.attribution.blended
        terms = np.zeros(len(inference.problem.nodes))
        columns = [feature]
        if feature < len(inference.projection):
            columns = list(inference.problem.described.reason(feature)[1])
            slopes = self.attribution.gradient @ inference.projection[columns].T
            terms += (inference.problem.features[:, columns].toarray() * slopes).sum(axis=1)
        if blended is not None:
            terms += blended[:, columns].sum(axis=1)
        rows = _largest(terms, most)
        return inference.problem.nodes.take(rows).assign(contribution=terms[rows])

    def senders(self, place: int, middle: int, most: int) -> tuple[int, pd.DataFrame]:
        """Who receives through a middle, and the nodes that send it most.

        The receiver is the node itself, unless the middle reaches it only by way of a neighbour.
        """
        middles = self.middles(place)
        problem = self.inference.problem
        channels = [one for one in self.attribution.channels if one.place == place]
        assert middles is not None
        sides = middles.left, middles.right
        arriving, leaving = (side[:, [middle]].toarray().ravel() for side in sides)
        receiver = int(self.subjects[0])
        if not arriving[receiver]:
            receiver = int((arriving * np.linalg.norm(channels[0].receiving, axis=1)).argmax())
        row_kernel, column_kernel = problem.similarities[place].kernel
        terms = arriving[receiver] * leaving * (column_kernel @ row_kernel[receiver])
        terms *= sum(one.weight * (one.sending @ one.receiving[receiver]) for one in channels)
        terms[receiver] = 0
        terms[problem.similarities[place].hidden_from(receiver)] = 0
        rows = _largest(terms, len(terms))
        if terms.sum() < 0:  # those that pull the same way as the total come first
            rows = rows[::-1]
        rows = rows[:most]
        return receiver, problem.nodes.take(rows).assign(contribution=terms[rows])

    def as_dict(self, most: int) -> dict[str, Any]:
        """The `why` of `explain`."""
        problem = self.inference.problem
        ways = self.ways(most)
        node = problem.nodes["id"].iloc[self.subjects[0]]
        own = {"structure": None, "type": problem.target, "id": node, "name": OWN}
        rows = [
            own | {"contribution": self.own},
            *ways[[*own, "contribution"]].to_dict("records"),
        ]
        by_structure = self.structures().rename_axis("structure").reset_index(name="contribution")
        return {
            "answer": self.answer,
            "against": self.against,
            "margin": self.margin,
            "constant": self.constant,
            "nodes": self._with_rest(self.nodes(most).to_dict("records"), ["id", "name"]),
            "features": self._with_rest(self.features(most).to_dict("records"), ["id", "name"]),
            "ways": self._with_rest(sorted(rows, key=lambda way: -way["contribution"]), [*own]),
            "structures": by_structure.to_dict("records"),
            "by_later_layers": self.by_later_layers,
        }

    def _with_rest(self, rows: list[Any], keys: list[str]) -> list[dict[str, Any]]:
        """Add a row for all other terms. It is not taken from the margin, so that errors show."""
        rest = self.attribution.by_node.sum() - sum(row["contribution"] for row in rows)
        return [*rows, dict.fromkeys(keys) | {"name": "the rest", "contribution": float(rest)}]

    @cached_property
    def _by_feature(self) -> np.ndarray:
        has_terms = self.attribution.gradient.any(axis=1) | (self.attribution.by_node != 0)
        return self._feature_terms(np.flatnonzero(has_terms))

    def _feature_terms(self, nodes: np.ndarray) -> np.ndarray:
        gathered = self.inference.problem.features[nodes].T @ self.attribution.gradient[nodes]
        terms = np.asarray((gathered * self.inference.projection).sum(axis=1, dtype=np.float64))
        blended = self.attribution.blended
        if blended is None:
            return terms
        return np.asarray(np.pad(terms, (0, len(BALLOT_NAMES))) + blended[nodes].sum(axis=0))

    def _carriers(self) -> dict[int, Carrier]:
        """By the place of each structure whose middles can be told apart."""
        channels = self.attribution.channels
        carriers = {}
        for place in dict.fromkeys(one.place for one in channels):
            middles = self.middles(place)
            if middles:
                own = [one for one in channels if one.place == place]
                carriers[place] = Carrier(middles, self.inference.problem.similarities[place], own)
        return carriers

    def middle_names(self, place: int, middle: int) -> dict[str, str]:
        """A middle node's `type`, `id`, `name` and `phrase`. A meta-graph has several nodes."""
        if (place, middle) not in self._middle_names:
            self._middle_names[place, middle] = self._named_middle(place, middle)
        return self._middle_names[place, middle]

    @cached_property
    def _middle_names(self) -> dict[tuple[int, int], dict[str, str]]:
        return {}

    def _named_middle(self, place: int, middle: int) -> dict[str, str]:
        tables = self.inference.problem.network.nodes
        middles = self.middles(place)
        assert middles is not None
        nodes = list(zip(middles.kinds, middles.nodes[middle], strict=True))
        ids, names = ([tables[kind][key].iloc[n] for kind, n in nodes] for key in ("id", "name"))
        phrases = (
            f"the {k} {quoted([name])}" for k, name in zip(middles.kinds, names, strict=True)
        )
        parts = {"type": middles.kinds, "id": ids, "name": names}
        return {key: " & ".join(part) for key, part in parts.items()} | {"phrase": listed(phrases)}


def _largest(terms: np.ndarray, most: int) -> np.ndarray:
    """The places of the terms that are furthest from 0, the highest first."""
    sizes = np.abs(terms)
    places = np.flatnonzero(sizes > NEGLIGIBLE * sizes.max(initial=0))
    return _descending(places[np.argsort(-sizes[places], kind="stable")[:most]], terms)


def _descending(places: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return np.asarray(places[np.argsort(-terms[places], kind="stable")])
