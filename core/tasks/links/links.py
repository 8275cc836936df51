"""The links of the predicted relation, their split, and the network without some of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ...data.networks.network import Network
from ...data.networks.relations import Question, find_question, named_relations, relation_fixes
from ...errors import InputError
from ...wording import counted
from .settings import LinkSplitSettings

FEWEST_LINKS = 30
FEWEST_HELD_OUT = 2
# A training link's part is its fold, from 0.
VALIDATION = -1
TEST = -2


@dataclass(frozen=True)
class Links:
    """An undirected link has a row for each direction. Both are in the same part of the split."""

    network: Network
    question: Question
    table: pd.DataFrame  # source, target, part

    @classmethod
    def split(cls, network: Network, settings: LinkSplitSettings) -> Self:
        question = find_question(network, settings)
        stored = question.relation.links
        links = stored if question.source == question.relation.source else stored.T
        is_within = question.source == question.target
        links = (links.maximum(links.T) if is_within and not settings.directed else links).tocoo()
        table = pd.DataFrame({"source": links.row, "target": links.col}, dtype=np.int64)
        table = table[table["source"] != table["target"]] if is_within else table
        pairs, pair_of = np.unique(_pair_keys(table, network, question), return_inverse=True)
        order = np.random.default_rng(settings.seed).permutation(len(pairs))
        held = max(round(settings.held_out * len(pairs)), FEWEST_HELD_OUT)
        parts = np.where(order < held, TEST, VALIDATION)
        parts = np.where(order < 2 * held, parts, order % settings.folds).astype(np.int8)
        table = table.assign(part=parts[pair_of]).sort_values(["source", "target"])
        return cls(network, question, table.reset_index(drop=True))

    def check_size(self) -> None:
        count = len(np.unique(self._keys))
        if count < FEWEST_LINKS:
            relations = named_relations(self.network).items()
            larger = (name for name, one in relations if one.links.nnz >= 2 * FEWEST_LINKS)
            raise InputError(
                f"The relation '{self.question.relation.name}'",
                f"It has {counted(count, 'link')}. Learning and testing need {FEWEST_LINKS}.",
                "Choose another relation, or add links.",
            ).offering(*relation_fixes(larger))

    @property
    def shape(self) -> tuple[int, int]:
        return self.network.size(self.question.source), self.network.size(self.question.target)

    @property
    def is_within_a_type(self) -> bool:
        return self.question.source == self.question.target

    @property
    def parts(self) -> np.ndarray:
        return self.table["part"].to_numpy()

    def in_training(self, folds: int) -> Self:
        """The same links with nothing held out."""
        parts = np.where(self.parts < 0, self._keys % folds, self.parts).astype(np.int8)
        return replace(self, table=self.table.assign(part=parts))

    def matrix(self, kept: np.ndarray) -> sparse.csr_array:
        """Sources by targets: which of the kept links there are."""
        ends = self.table["source"].to_numpy()[kept], self.table["target"].to_numpy()[kept]
        return sparse.csr_array((np.ones(len(ends[0]), bool), ends), self.shape)

    def log_degrees(self, kept: np.ndarray) -> np.ndarray:
        """For each target, log(1 + how many of the kept links it has)."""
        targets = self.table["target"].to_numpy()[kept]
        return np.log1p(np.bincount(targets, minlength=self.shape[1]), dtype=np.float32)

    def network_of(self, kept: np.ndarray) -> Network:
        """The network in which the predicted relation has only the kept links."""
        relation = self.question.relation
        mask = self.matrix(kept)
        mask = mask if self.question.source == relation.source else mask.T
        links = sparse.csr_array(relation.links.multiply(mask))
        links.eliminate_zeros()
        others = self.network.relations
        thinned = [replace(one, links=links) if one is relation else one for one in others]
        return replace(self.network, relations=thinned)

    def between(self, source: int, target: int) -> np.ndarray:
        """Which links join these two nodes, either way."""
        pair = pd.DataFrame({"source": [source], "target": [target]})
        return np.asarray(self._keys == _pair_keys(pair, self.network, self.question)[0])

    @cached_property
    def _keys(self) -> np.ndarray:
        return _pair_keys(self.table, self.network, self.question)


def candidates_of(known: sparse.csr_array, sources: np.ndarray, is_within: bool) -> np.ndarray:
    """For each source, which targets it has no known link to. It is no candidate itself."""
    is_open = ~known[sources].toarray()
    if is_within:
        is_open[np.arange(len(sources)), sources] = False
    return np.asarray(is_open)


def _pair_keys(table: pd.DataFrame, network: Network, question: Question) -> np.ndarray:
    ends = table[["source", "target"]].to_numpy(np.int64)
    ends = np.sort(ends, axis=1) if question.source == question.target else ends
    return np.asarray(ends[:, 0] * network.size(question.target) + ends[:, 1])
