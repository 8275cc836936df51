"""FPMC: Rendle, Freudenthaler and Schmidt-Thieme, "Factorizing Personalized Markov Chains for
Next-Basket Recommendation", WWW 2010.

score(item) = <the user's taste, the item as liked> + <the last item as left, the item as reached>

The first half of each vector is for the taste, and the second for the chain. So the two products
are one.

Departures: the taste is no free vector for each user, but is pooled from the items of the history,
as in FISM and Fossil. So it follows an edit, and serves a user who came after training. The chain
starts from the last item, not from the mean of the last basket. The optimiser is Adam.
"""

import torch
from torch import Tensor

from ...learning.dropout import Dropout
from ...learning.products import ConstantMatrix
from ..sequential.batches import Batch
from ..sequential.network import SequenceNetwork
from .settings import FPMCSettings


class FPMC(SequenceNetwork):
    def __init__(
        self, items: int, settings: FPMCSettings, held: ConstantMatrix | None = None
    ) -> None:
        super().__init__(items, settings)
        halves = {"both": settings.dim // 2, "taste": settings.dim, "chain": 0}
        self.taste_dim = halves[settings.terms]
        self.dropout = Dropout(settings.dropout)
        self.add_features(held)

    def forward(self, batch: Batch, items: Tensor | None = None) -> Tensor:
        tokens = self.dropout(self.read(batch, items))
        tokens = tokens * tokens.shape[1] ** 0.5
        liked, left = tokens.tensor_split([self.taste_dim], dim=1)
        tastes = batch.tokens_of([_pooled(group) for group in batch.windows_of(liked)])
        return torch.cat([tastes, left], dim=1)


def _pooled(windows: Tensor) -> Tensor:
    """At each step, the sum of the items so far, over the root of their number."""
    counts = torch.arange(1, windows.shape[1] + 1, device=windows.device)
    return windows.cumsum(dim=1) / counts[:, None].sqrt()
