"""What a structure carries between nodes, split by the middle node that it passes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from ....data.networks.similarity.in_time import ordered
from ....data.networks.similarity.middles import Middles
from ....data.networks.similarity.semsim import Similarity
from ....learning.products import SparsePattern, as_tensor
from ..inference import CPU


def through_each_middle(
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
