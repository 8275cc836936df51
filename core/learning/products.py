"""Moving arrays to a device, and multiplying by constant matrices on CUDA, MPS and the CPU."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

from .devices import DENSE_SPEEDUP


class SparsePattern:
    """Rows of column numbers. With a weight for each entry they are a sparse matrix."""

    def __init__(self, columns: np.ndarray, starts: np.ndarray, device: torch.device) -> None:
        self.columns = torch.from_numpy(columns.astype(np.int32, copy=False)).to(device)
        self.starts = torch.from_numpy(starts.astype(np.int32, copy=False)).to(device)

    def times(self, weights: Tensor, values: Tensor) -> Tensor:
        return F.embedding_bag(
            self.columns,
            values.detach().contiguous(),
            self.starts,
            mode="sum",
            per_sample_weights=weights,
            include_last_offset=True,
        )


class ConstantMatrix:
    """A matrix that needs no gradient of its own, stored densely or beside its transpose."""

    def __init__(self, matrix: sparse.csr_array | np.ndarray, device: torch.device) -> None:
        self.shape: tuple[int, int] = matrix.shape
        self.dense: Tensor | None = None
        self.sides: list[tuple[SparsePattern, Tensor]] = []
        if isinstance(matrix, np.ndarray):
            self.dense = as_tensor(matrix, device)
        elif matrix.nnz * DENSE_SPEEDUP >= matrix.shape[0] * matrix.shape[1]:
            self.dense = as_tensor(matrix.astype(np.float32).toarray(), device)
        else:
            for side in (matrix.tocsr(), matrix.T.tocsr()):
                pattern = SparsePattern(side.indices, side.indptr, device)
                self.sides.append((pattern, as_tensor(side.data, device)))

    def times(self, values: Tensor, transposed: bool = False) -> Tensor:
        if self.dense is not None:
            return (self.dense.T if transposed else self.dense) @ values
        product: Tensor = _SparseProduct.apply(values, self, transposed)  # type: ignore[no-untyped-call]
        return product

    def __matmul__(self, values: Tensor) -> Tensor:
        return self.times(values)


def as_tensor(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(np.require(array, np.float32, ["C", "W"])).to(device)


def on_device(device: torch.device, *arrays: np.ndarray) -> tuple[Tensor, ...]:
    """Move vectors of integers to the device in one copy, without waiting for it."""
    if device.type == "cpu":
        return tuple(torch.from_numpy(np.asarray(array, np.int64)) for array in arrays)
    joined = torch.from_numpy(np.concatenate(arrays, dtype=np.int64))
    # CUDA copies in the background only from pinned memory, which torch keeps until it is done.
    is_cuda = device.type == "cuda"
    moved = (joined.pin_memory() if is_cuda else joined).to(device, non_blocking=is_cuda)
    return tuple(moved.split([len(array) for array in arrays]))


class _SparseProduct(torch.autograd.Function):
    """Its backward pass uses the stored transpose. embedding_bag's would sort on every step."""

    @staticmethod
    def forward(context: Any, values: Tensor, matrix: ConstantMatrix, transposed: bool) -> Tensor:
        plain, transpose = matrix.sides
        pattern, weights = transpose if transposed else plain
        context.opposite = plain if transposed else transpose
        return pattern.times(weights, values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        pattern, weights = context.opposite
        return pattern.times(weights, gradient), None, None
