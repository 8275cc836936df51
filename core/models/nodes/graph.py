"""The target nodes with their features and structures, as tensors on a device."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...data.networks.similarity.semsim import Operator, Similarity
from ...learning.products import ConstantMatrix, as_tensor
from .attention import Attention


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
        return product.add_(right @ left.times(values, transposed=True))


@dataclass(frozen=True)
class Graph:
    """Everything about the target nodes that training does not change."""

    features: ConstantMatrix | Tensor  # (nodes, features)
    similarities: list[SimilarityProduct]
    row_sums: Tensor  # (structures, nodes)
    attention: list[Attention]  # none, one over all structures, or one for each
    kept: list[int]  # which of the model's structures these are

    @classmethod
    def of(
        cls,
        features: ConstantMatrix | Tensor,
        similarities: list[Similarity],
        attention: list[Attention],
        device: torch.device,
    ) -> Self:
        return cls(
            features,
            [SimilarityProduct(one.operator, one.mirrored, device) for one in similarities],
            as_tensor(np.stack([one.row_sums for one in similarities]), device),
            attention,
            list(range(len(similarities))),
        )

    def scale(self, structure_weights: Tensor) -> Tensor:
        """D^-1/2, as a column."""
        return (structure_weights[:, None] * self.row_sums).sum(dim=0).rsqrt()[:, None]

    def convolved(self, values: Tensor, structure_weights: Tensor) -> Tensor:
        """D^-1/2 A D^-1/2 values, where A is the weighted sum of the similarities."""
        scale = self.scale(structure_weights)
        messages = scale * values
        by_structure = [
            weight * (similarity @ messages)
            for weight, similarity in zip(structure_weights, self.similarities, strict=True)
        ]
        convolved: Tensor = scale * sum(by_structure[1:], by_structure[0])
        return convolved
