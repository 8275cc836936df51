"""Reading a map: which colouring it shows best, and what is typical of each of its regions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

NEAREST = 8
MOST_REGIONS = 8
FEWEST_IN_A_REGION = 12
# A trait is typical if this share of a region has it, and that is this many times the map's share.
LEAST_SHARE = 0.2
LEAST_LIFT = 1.4
LEAST_SURPRISE = 4.0


@dataclass(frozen=True)
class Traits:
    """Which things have which traits, such as a class, a word, or a link to one node."""

    held: sparse.csr_array
    names: list[str]

    @classmethod
    def of_columns(cls, columns: Mapping[str, pd.Series], size: int) -> "Traits":
        """A name is a pattern such as 'year {}'. A cell may list several values between bars."""
        blocks = [sparse.csr_array((size, 0))]
        names = []
        for pattern, cells in columns.items():
            values = cells.reset_index(drop=True).astype("str").str.split("|").explode().dropna()
            values = values[values != ""]
            codes, distinct = pd.factorize(values.to_numpy())
            marks = np.ones(len(codes)), (values.index.to_numpy(), codes)
            blocks.append(sparse.csr_array(marks, (size, len(distinct))))
            names += [pattern.replace("{}", str(value)) for value in distinct]
        return cls(sparse.hstack(blocks, format="csr"), names)

    def beside(self, other: "Traits") -> "Traits":
        return Traits(
            sparse.hstack([self.held, other.held], format="csr"), self.names + other.names
        )


def nearest_dots(points: np.ndarray) -> np.ndarray:
    """For each dot the nearest others, or none if there are too few."""
    from scipy.spatial import KDTree  # slow to import

    if len(points) <= NEAREST:
        return np.zeros((len(points), 0), int)
    return np.asarray(KDTree(points).query(points, NEAREST + 1)[1][:, 1:])


def clarity(near: np.ndarray, codes: np.ndarray) -> float:
    """How much more often than by chance a dot has the group of those `near` it, from 0 to 1.

    The group -1 matches nothing, so a colouring that leaves most dots grey is not clear.
    """
    if not near.size or codes.max() < 0:
        return 0.0
    agreeing = ((codes[near] == codes[:, None]) & (codes[:, None] >= 0)).mean()
    by_chance = ((np.bincount(codes[codes >= 0]) / len(codes)) ** 2).sum()
    return float((agreeing - by_chance) / max(1 - by_chance, 1e-9))


def regions(
    points: np.ndarray, rows: np.ndarray, traits: Traits, prominence: np.ndarray
) -> pd.DataFrame:
    """The largest first: x, y, size, landmark (a row), and name, share and overall of a trait.

    A region of which nothing is typical has no name. `again` says that a larger one has its name.
    """
    from scipy.cluster.vq import kmeans2  # slow to import

    count = min(MOST_REGIONS, len(np.unique(points, axis=0)) // FEWEST_IN_A_REGION)
    found = []
    if count > 1:
        _, members = kmeans2(points.astype(float), count, minit="++", rng=np.random.default_rng(0))
        held = sparse.csr_array(traits.held[rows] > 0)
        named = set[int]()
        overall = held.mean(axis=0)
        for region in pd.Series(members).value_counts().index:
            own = np.flatnonzero(members == region)
            x, y = np.median(points[own, :2], axis=0)
            share = held[own].mean(axis=0)
            typical = _most_typical(share, overall, len(own), named)
            is_named_again = not named.isdisjoint(typical)
            named |= set(typical)
            holders = own[held[own][:, typical].nonzero()[0]] if typical else own
            landmark = rows[holders[prominence[rows[holders]].argmax()]]
            trait = [(traits.names[one], share[one], overall[one]) for one in typical] or [
                ("", np.nan, np.nan)
            ]
            found.append((x, y, len(own), landmark, is_named_again, *trait[0]))
    return pd.DataFrame(
        found, columns=["x", "y", "size", "landmark", "again", "name", "share", "overall"]
    )


def _most_typical(share: np.ndarray, overall: np.ndarray, size: int, named: set[int]) -> list[int]:
    """One trait, or none. One that names no other region yet is preferred."""
    spread = np.sqrt((overall * (1 - overall) / size).clip(min=1e-18))
    is_typical = (share >= LEAST_SHARE) & (share >= LEAST_LIFT * overall)
    is_typical &= (share - overall >= LEAST_SURPRISE * spread) & (share * size >= 5)
    merit = np.where(is_typical, share * np.log((share + 1e-9) / (overall + 1e-9)), 0)
    merit[list(named)] /= 4
    return [int(merit.argmax())] if is_typical.any() else []
