"""The forms that a scorer of items can take, and quick ways through very many scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...learning.products import on_device
from .problem import Cases
from .ranking.top import Top

GROUPS = 1280
Scorer = Callable[[Cases], np.ndarray]  # a new (cases, items) array of floats


def _nothing_added(cases: Cases) -> list[sparse.csr_array]:
    return []


@dataclass(frozen=True)
class Factored:
    """Scores are users' vectors times items' vectors, plus something for a few items.

    A blend also weights these products, and adds a score for each item that all users share.
    They are compared where the vectors are, so only two numbers a target come back from a GPU.
    """

    users: Callable[[Cases], Tensor]
    items: Tensor
    added: Callable[[Cases], list[sparse.csr_array]] = _nothing_added
    weight: float = 1.0  # above 0; it counts only beside `overall`
    overall: Tensor | None = None

    def __call__(self, cases: Cases) -> np.ndarray:
        products = self.users(cases) @ self.items.T
        if self.overall is not None:
            torch.add(self.overall, products, alpha=self.weight, out=products)
        scores = products.cpu().numpy()
        for added in self.added(cases):
            add_to(scores, added)
        return scores

    @property
    def factored(self) -> "Factored":
        """Itself, so that callers need not tell it from a `Reranked`."""
        return self

    @cached_property
    def weighted_items(self) -> Tensor:
        """Times `extended` users, the weighted products and the shared scores in one step."""
        if self.overall is None:
            return self.items
        return torch.column_stack([self.weight * self.items, self.overall])

    def extended(self, users: Tensor) -> Tensor:
        return users if self.overall is None else torch.nn.functional.pad(users, (0, 1), value=1.0)

    def products_of(self, users: Tensor, items: np.ndarray) -> np.ndarray:
        """`items` has a row for each of the users' vectors."""
        vectors = self.items.index_select(0, *on_device(users.device, items.ravel()))
        return (vectors.view(*items.shape, -1) @ users[:, :, None])[:, :, 0].cpu().numpy()

    def remembering(self, users: int) -> "Factored":
        """The same scorer, which keeps each user's vector until another history of theirs comes."""
        device = self.items.device
        vectors = self.items.new_zeros((users, self.items.shape[1]))
        ends = np.full(users, -1)

        def remembered(asked: Cases) -> Tensor:
            new = asked[np.flatnonzero(ends[asked.users] != asked.ends)]
            if len(new):
                (rows,) = on_device(device, new.users)
                vectors.index_copy_(0, rows, self.users(new))
                ends[new.users] = new.ends
            return vectors.index_select(0, *on_device(device, asked.users))

        return replace(self, users=remembered)

    def is_blend_of(self, other: object) -> bool:
        """Whether the other's scores are just this one's products."""
        return (
            isinstance(other, Factored)
            and other.users is self.users
            and other.items is self.items
            and other.added is _nothing_added
            and other.overall is None
        )


@dataclass(frozen=True)
class Reranked:
    """A factored scorer whose first few items get new scores, and stay the first."""

    factored: Factored
    places: int
    # From the cases, their vectors and those items: the same in their new order.
    rescored: Callable[[Cases, Tensor, Top], Top]
    of_all_items: Scorer

    def __call__(self, cases: Cases) -> np.ndarray:
        return self.of_all_items(cases)


@dataclass(frozen=True)
class Sparse:
    """Everyone has the same scores, but for a few items. Ranking needs no row of all items."""

    usual: np.ndarray
    own: Callable[[Cases], sparse.csr_array]  # in place of the usual scores; all above 0

    def __call__(self, cases: Cases) -> np.ndarray:
        scores = np.tile(self.usual, (len(cases), 1))
        own = self.own(cases).tocoo()
        scores[own.coords] = own.data
        return scores

    @cached_property
    def ascending(self) -> np.ndarray:
        return np.sort(self.usual)


def add_to(scores: np.ndarray, added: sparse.csr_array) -> None:
    places = np.repeat(np.arange(len(scores)) * scores.shape[1], np.diff(added.indptr))
    np.add.at(scores.reshape(-1, copy=False), places + added.indices, added.data)


def best_columns(scores: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best columns and their scores, best first."""
    table = torch.from_numpy(scores)
    rows, width = scores.shape
    if not most * 8 <= GROUPS <= width // 4:
        best, columns = table.topk(min(most, width))
        return columns.numpy(), best.numpy()
    # Column c is in group c % GROUPS. Only the groups with the highest maxima hold the best.
    whole = width // GROUPS * GROUPS
    maxima = table[:, :whole].unflatten(1, (-1, GROUPS)).amax(dim=1)
    maxima[:, : width - whole].clamp_(min=table[:, whole:])
    groups = maxima.topk(most, sorted=False).indices
    members = (groups[:, :, None] + torch.arange(0, width, GROUPS)).view(rows, -1)
    candidates = table.gather(1, members.clamp(max=width - 1)).masked_fill_(
        members >= width, -np.inf
    )
    best, places = candidates.topk(most)
    return members.gather(1, places).clamp_(max=width - 1).numpy(), best.numpy()
