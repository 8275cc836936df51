"""Some users' best items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....analysis.leaders import best_by_owner


class Top(NamedTuple):
    """Each is (users, places), best first. A place with the score -inf is empty."""

    items: np.ndarray
    scores: np.ndarray

    @classmethod
    def stacked(cls, parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> "Top":
        return cls(*(np.concatenate(part) for part in zip(*parts, strict=True)))

    @classmethod
    def ordered(cls, items: np.ndarray, scores: np.ndarray) -> "Top":
        order = np.argsort(-scores, axis=1, kind="stable")
        return cls(np.take_along_axis(items, order, 1), np.take_along_axis(scores, order, 1))

    @property
    def is_filled(self) -> np.ndarray:
        return np.asarray(self.scores > -np.inf)

    def of_users(self, rows: np.ndarray) -> "Top":
        return Top(self.items[rows], self.scores[rows])

    def first(self, most: int) -> "Top":
        return Top(self.items[:, :most], self.scores[:, :most])

    def joined(self, rows: np.ndarray, items: np.ndarray, scores: np.ndarray) -> "Top":
        """As many places, for which these other items of these users compete too."""
        users, places = self.items.shape
        owners = np.append(np.repeat(np.arange(users), places), rows)
        entries = np.append(self.items, items), np.append(self.scores, scores)
        return Top(*best_by_owner(owners, *entries, users, places))

    def after(self, others: "Top") -> "Top":
        """As many places, of which the others' items take the first, with infinite scores."""
        theirs = np.where(others.is_filled, others.items, -1)
        is_theirs = (self.items[:, :, None] == theirs[:, None]).any(axis=2)
        rest = Top(self.items, np.where(is_theirs, -np.inf, self.scores))
        rows, _ = others.is_filled.nonzero()
        return rest.joined(rows, others.items[others.is_filled], np.full(len(rows), np.inf))

    def places_of(self, targets: np.ndarray) -> np.ndarray:
        """Of one item for each user, which loses every tie. Infinite where it is not listed."""
        own = np.where(self.items == targets[:, None], self.scores, -np.inf).max(axis=1)
        return np.where(own > -np.inf, (self.scores >= own[:, None]).sum(axis=1), np.inf)
