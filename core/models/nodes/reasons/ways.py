"""What a structure carries between nodes, split by the middle node that it passes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ....data.networks.similarity.in_time import ordered
from ....data.networks.similarity.middles import Middles
from ....data.networks.similarity.semsim import Similarity
from ....learning.cores import CPU
from ....learning.products import SparsePattern, as_tensor
from .attribution import Channel

TRIED_FOR_EACH = 2  # of the middles that are asked for, before the others' limits are looked at
ROUNDING = 1.001


@dataclass(frozen=True)
class Carrier:
    """A structure, and all that it carries."""

    middles: Middles
    similarity: Similarity
    channels: Sequence[Channel]


def strongest_middles(carriers: Sequence[Carrier], most: int) -> list[np.ndarray]:
    """What each carries through each of its middles, but 0 for some that are not among the `most`
    largest of all.

    An upper limit costs far less than the term itself, and rules out nearly every middle.
    """
    if not carriers or not most:
        return [np.zeros(0) for _ in carriers]
    limits_of_each = [_limits(one) for one in carriers]
    limits = np.concatenate(limits_of_each)
    starts = np.cumsum([len(one) for one in limits_of_each])[:-1]
    terms = np.zeros(len(limits))
    terms_of_each = np.split(terms, starts)

    def work_out(is_wanted: np.ndarray) -> None:
        wanted_of_each = np.split(is_wanted & (limits > 0), starts)
        for carrier, wanted, own in zip(carriers, wanted_of_each, terms_of_each, strict=True):
            if wanted.any():
                own[wanted] = _through(carrier, np.flatnonzero(wanted))

    is_likely = limits >= _nth_largest(limits, TRIED_FOR_EACH * most)
    work_out(is_likely)
    work_out(~is_likely & (limits >= _nth_largest(np.abs(terms), most)))
    return terms_of_each


def _nth_largest(sizes: np.ndarray, count: int) -> float:
    sizes = sizes[sizes > 0]
    return float(np.partition(sizes, -count)[-count]) if count <= len(sizes) else 0


def _limits(carrier: Carrier) -> np.ndarray:
    """What each middle would carry if all vectors pointed the same way, and all pairs counted.

    S divides by the mean of two totals, which is at least the root of their product.
    """
    middles = carrier.middles
    row_totals, column_totals = carrier.similarity.totals
    limits = np.zeros(middles.left.shape[1])
    for one in carrier.channels:
        receiving = np.zeros(len(row_totals))
        receiving[one.receivers] = _lengths(one.receiving[one.receivers], row_totals[one.receivers])
        sending = _lengths(one.sending, column_totals)
        limits += abs(one.weight) * (receiving @ middles.left) * (middles.senders @ sending)
    return ROUNDING * limits


def _lengths(vectors: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each divided by the root of its total. A node without a total has no link."""
    squares = np.einsum("nd,nd->n", vectors, vectors)
    return np.asarray(np.sqrt(squares / np.where(totals > 0, totals, np.inf)))


def _through(carrier: Carrier, columns: np.ndarray) -> np.ndarray:
    middles = carrier.middles.only(columns)
    terms = np.zeros(len(columns))
    for one in carrier.channels:
        terms += one.weight * _through_each_middle(
            middles, carrier.similarity, one.receivers, one.receiving, one.sending
        )
    return terms


def _through_each_middle(
    middles: Middles,
    similarity: Similarity,
    receivers: np.ndarray,
    receiving: np.ndarray,
    sending: np.ndarray,
) -> np.ndarray:
    """The sum of S(i,j) receiving_i · sending_j over the `receivers` i and j ≠ i, by middle."""
    if len(receivers) == 1:
        return _to_one_node(middles, similarity, int(receivers[0]), receiving, sending)
    moments = similarity.moments
    if moments is None:
        return _to_several(middles, similarity, receivers, receiving, sending)
    left, right, middle_of = ordered(middles.left, moments, middles.right, moments, np.inf)
    blocks = replace(middles, left=left, right=right)
    by_block = _to_several(blocks, similarity, receivers, receiving, sending)
    return np.bincount(middle_of, by_block, middles.left.shape[1])


def _to_several(
    middles: Middles,
    similarity: Similarity,
    receivers: np.ndarray,
    receiving: np.ndarray,
    sending: np.ndarray,
) -> np.ndarray:
    left = middles.left[receivers]
    used = np.flatnonzero(left.count_nonzero(axis=0))
    gathered = receiving[receivers]
    row_kernel, column_kernel = similarity.kernel
    arriving = _scaled_products(left.T.tocsr()[used], row_kernel[receivers], gathered)
    leaving = _scaled_products(middles.senders[used], column_kernel, sending)
    carried = np.zeros(len(used))
    for one, other in zip(arriving, leaving, strict=True):
        carried += np.einsum("kd,kd->k", one, other)
    sums = np.zeros(left.shape[1])
    sums[used] = carried
    # The factors also hold each node with itself, and the pairs that are held out.
    places = np.arange(len(receivers))
    others = receivers
    if similarity.held_out is not None:
        rows, columns = similarity.held_out[receivers].nonzero()
        places = np.append(places, rows)
        others = np.append(others, columns)
    terms = np.einsum("pr,pr->p", row_kernel[receivers[places]], column_kernel[others])
    terms *= np.einsum("pd,pd->p", gathered[places], sending[others])
    sums -= terms @ left[places].multiply(middles.right[others])
    return sums


def _to_one_node(
    middles: Middles, similarity: Similarity, node: int, receiving: np.ndarray, sending: np.ndarray
) -> np.ndarray:
    """With one receiver, what each node sends is a single number."""
    row_kernel, column_kernel = similarity.kernel
    sent = (column_kernel @ row_kernel[node]) * (sending @ receiving[node])
    sent[node] = 0
    sent[similarity.hidden_from(node)] = 0
    left = middles.left[[node]]
    sums = np.zeros(left.shape[1])
    sums[left.indices] = left.data * (middles.senders[left.indices] @ sent)
    return sums


def _scaled_products(
    matrix: sparse.csr_array, kernel: np.ndarray, values: np.ndarray
) -> Iterator[np.ndarray]:
    """matrix @ diag(k) @ values for each column k of the kernel."""
    pattern = SparsePattern(matrix.indices, matrix.indptr, CPU)
    dense = as_tensor(values, CPU)
    for column in kernel.T:
        yield pattern.times(as_tensor(matrix.data * column[matrix.indices], CPU), dense).numpy()
