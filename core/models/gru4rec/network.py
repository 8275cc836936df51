"""GRU4Rec: Hidasi et al., "Session-based Recommendations with Recurrent Neural Networks", ICLR
2016, with the shared item vectors and sampled losses of Hidasi and Karatzoglou, CIKM 2018.

A state takes in one item after another. An item's score is the state dotted with its vector.

Departures: the gradient flows through a whole window, not one step; the state is normalised, in
place of a bias for each item; the optimiser is Adam, not Adagrad.
"""

from torch import Tensor, nn

from ...learning.devices import without_autocast
from ...learning.dropout import Dropout
from ...learning.products import ConstantMatrix
from ..sequential.batches import Batch
from ..sequential.network import SequenceNetwork
from .settings import GRU4RecSettings


class GRU4Rec(SequenceNetwork):
    def __init__(
        self, items: int, settings: GRU4RecSettings, held: ConstantMatrix | None = None
    ) -> None:
        super().__init__(items, settings)
        dim = settings.dim
        self.dropout = Dropout(settings.dropout)
        self.layers = nn.ModuleList(
            nn.GRU(dim, dim, batch_first=True) for _ in range(settings.layers)
        )
        self.norm = nn.LayerNorm(dim)
        self.add_features(held)

    def forward(self, batch: Batch, items: Tensor | None = None) -> Tensor:
        tokens = self.read(batch, items)
        tokens = tokens * tokens.shape[1] ** 0.5
        for layer in self.layers:
            windows = batch.windows_of(self.dropout(tokens))
            # In bfloat16, the state's rounding would add up along a history.
            with without_autocast(tokens.device):
                tokens = batch.tokens_of([layer(group.float())[0] for group in windows])
        outputs: Tensor = self.norm(tokens)
        return outputs
