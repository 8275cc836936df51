"""The weighted sum's best items for a history, which the interactions then put in a new order.

They only ever gain, so they stay ahead of all other items. A stored run names its weights by these
terms, so a term must keep its meaning for good.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import logsumexp
from torch import Tensor

from ....analysis.results import Signal
from ....data.histories.sequences import Indices, Sequences
from ..scorers import best_columns
from .blend import MODEL_TERM, Blend
from .lookup import Lookup
from .signals import LATEST, Personal, Term, weighted_last

SHORTLIST = 100
TOGETHER: Signal = "together"
# The most numbers in the dense vectors of the histories' latest items.
MOST_ENTRIES = 2**22


@dataclass(frozen=True)
class Shortlist:
    """Each array starts with the axes of the histories and of their items."""

    items: Indices
    is_allowed: np.ndarray  # not where a history has too few items that can be recommended
    sums: np.ndarray  # the weighted sum's scores
    terms: list[Term]
    values: np.ndarray


@dataclass(frozen=True)
class Reranker:
    blend: Blend
    item_vectors: Tensor

    def shortlist(
        self,
        sequences: Sequences,
        users: Tensor,
        items: Indices,
        is_allowed: np.ndarray,
        counted: Personal | None = None,
    ) -> Shortlist:
        blend = self.blend
        vectors = self._vectors.take(items, axis=0)
        products = (vectors @ users.cpu().numpy()[:, :, None])[:, :, 0]
        terms = {MODEL_TERM: products} | blend.terms(sequences, items, counted)
        sums = sum(np.float32(blend.weights.get(term, 0)) * one for term, one in terms.items())
        sums = np.where(is_allowed, sums, np.finfo(np.float32).min).astype(np.float32)
        level = (products * is_allowed).sum(axis=1) / is_allowed.sum(axis=1).clip(1)
        terms[MODEL_TERM] = products - level[:, None]
        terms |= self._further_terms(sequences, items, vectors)
        terms[TOGETHER, "share"] = np.where(is_allowed, sums - logsumexp(sums, 1, keepdims=True), 0)
        values = np.stack(np.broadcast_arrays(*terms.values()), axis=2, dtype=np.float32)
        return Shortlist(items, is_allowed, sums, list(terms), values)

    def gains(self, shortlist: Shortlist) -> np.ndarray:
        """What each item's score gains. It is 0 for the one that the interactions like least."""
        interactions = self.blend.interactions
        assert interactions is not None
        outputs = interactions(self._read(shortlist))
        least = np.where(shortlist.is_allowed, outputs, np.inf).min(axis=1, keepdims=True)
        return np.where(shortlist.is_allowed, outputs - least, np.float32(0))

    def among(
        self,
        sums: np.ndarray,
        barred: sparse.csr_array,
        sequences: Sequences,
        users: Tensor,
        counted: Personal | None = None,
    ) -> Shortlist:
        """From the weighted sums of all items."""
        entries = barred.nonzero()
        hidden = sums[entries]
        sums[entries] = -np.inf
        items, best = best_columns(sums, SHORTLIST)
        sums[entries] = hidden
        return self.shortlist(sequences, users, items, best > -np.inf, counted)

    def add_gains(self, sums: np.ndarray, shortlist: Shortlist) -> None:
        rows = np.arange(len(sums))[:, None]
        np.add.at(sums, (rows, shortlist.items), self.gains(shortlist))

    def parts(self, shortlist: Shortlist, items: Indices) -> dict[Signal, np.ndarray]:
        """Of one history: what each counted signal adds to these items' gains, and the rest."""
        interactions = self.blend.interactions
        assert interactions is not None
        is_same = (items[:, None] == shortlist.items) & shortlist.is_allowed
        values = self._read(shortlist)[0, is_same.argmax(axis=1)]
        signals = np.array([signal for signal, _ in interactions.terms])
        is_counted = ~np.isin(signals, [MODEL_TERM[0], TOGETHER])
        shares = interactions.shares(values, values * ~is_counted) * is_same.any(axis=1)[:, None]
        parts = {one: shares[:, signals == one].sum(axis=1) for one in signals[is_counted].tolist()}
        return parts | {TOGETHER: is_same @ self.gains(shortlist)[0] - shares.sum(axis=1)}

    def _read(self, shortlist: Shortlist) -> np.ndarray:
        """The values in the order of the interactions' terms. Later files may bring more."""
        assert self.blend.interactions is not None
        terms = list(self.blend.interactions.terms)
        if terms == shortlist.terms:
            return shortlist.values
        by_term = dict(zip(shortlist.terms, np.moveaxis(shortlist.values, 2, 0), strict=True))
        nothing = np.zeros(shortlist.items.shape, np.float32)
        return np.stack([by_term.get(term, nothing) for term in terms], axis=2)

    def _further_terms(
        self, sequences: Sequences, items: Indices, vectors: np.ndarray
    ) -> dict[Term, np.ndarray]:
        """Those that would cost too much for all items, or mean nothing in a weighted sum."""
        counts = self.blend.counts
        places = sequences.ends[:, None] - 1 - np.arange(LATEST)
        is_there = places >= sequences.starts[:, None]
        places = np.maximum(places, sequences.starts[:, None])
        latest = sequences.items[places]
        is_there &= ~sequences.is_rejection[places]
        before = weighted_last(counts, sequences, LATEST, lambda ago: 1 / (1 + ago))
        before = before @ counts.soon_before
        (soon_before,) = Lookup(items, counts.shape[1]).values(before, before.data)
        is_scored = latest < len(self._vectors)
        scales = is_scored / self._lengths[latest * is_scored]
        directions = self._vectors[latest * is_scored] * scales[:, :, None]
        cosines = vectors @ directions.mT / self._lengths[items][:, :, None]
        terms: dict[Term, np.ndarray] = {
            ("near", "soon before"): np.log1p(soon_before),
            (TOGETHER, "events"): np.log(sequences.lengths)[:, None],
            (TOGETHER, "last item's count"): np.log1p(
                counts.popularity[latest[:, :1] * is_scored[:, :1]] * is_scored[:, :1]
            ),
        }
        terms |= _summaries("model", cosines, is_there)
        if counts.histories.features:
            terms |= _summaries("alike", _cosines(counts.feature_vectors, items, latest), is_there)
        return terms

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self.item_vectors.cpu().numpy()

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.asarray(np.maximum(np.linalg.norm(self._vectors, axis=1), 1e-12))


def _summaries(signal: Signal, cosines: np.ndarray, is_there: np.ndarray) -> dict[Term, np.ndarray]:
    """`cosines` is (histories, items, latest items), the last one first."""
    by_step = np.ascontiguousarray(np.moveaxis(cosines * is_there[:, None], 2, 0))
    return {
        (signal, "like the last"): by_step[0],
        (signal, "like the last but one"): by_step[1],
        (signal, "like the likest"): by_step.max(axis=0),
        (signal, "like the latest"): by_step.sum(axis=0) / is_there.sum(axis=1).clip(1)[:, None],
    }


def _cosines(vectors: sparse.csr_array, items: Indices, latest: Indices) -> np.ndarray:
    """Each history gets its own copy of the features, so that one product serves many."""
    width = vectors.shape[1]
    height = max(MOST_ENTRIES // (width * LATEST), 1)
    found = []
    for first in range(0, len(items), height):
        some = items[first : first + height]
        own = vectors[some.ravel()]
        offsets = np.repeat(np.arange(len(some)) * width, np.diff(own.indptr[:: some.shape[1]]))
        parts = own.data, own.indices + offsets, own.indptr
        spread = sparse.csr_array(parts, (some.size, len(some) * width))
        theirs = vectors[latest[first : first + height].ravel()].tocoo()
        histories, steps = np.divmod(theirs.row, LATEST)
        dense = np.zeros((len(some) * width, LATEST), np.float32)
        dense[histories * width + theirs.col, steps] = theirs.data
        found.append((spread @ dense).reshape(*some.shape, LATEST))
    return np.concatenate(found)
