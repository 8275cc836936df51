"""Products with a structure's similarities."""

import torch
from torch import Tensor

from ...data.networks.similarity.semsim import Operator
from ...learning.products import ConstantMatrix


class SimilarityProduct:
    """H -> S H for one structure."""

    def __init__(self, operator: Operator, symmetric: bool, device: torch.device) -> None:
        self.stored = ConstantMatrix(operator.stored, device)
        self.factors: tuple[ConstantMatrix, ConstantMatrix] | None = None
        if operator.left.nnz:
            left = ConstantMatrix(operator.left, device)
            same = symmetric and not (operator.left != operator.right).nnz
            self.factors = left, left if same else ConstantMatrix(operator.right, device)

    def __matmul__(self, values: Tensor) -> Tensor:
        product = self.stored @ values
        if self.factors is None:
            return product
        left, right = self.factors
        return product + left @ right.times(values, transposed=True)

    def transposed_times(self, values: Tensor) -> Tensor:
        product = self.stored.times(values, transposed=True)
        if self.factors is None:
            return product
        left, right = self.factors
        return product + right @ left.times(values, transposed=True)
