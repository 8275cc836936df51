"""Reading a map: which colouring it shows best, and what is typical of each of its regions."""

import numpy as np
import pandas as pd

from .traits import Traits

NEAREST = 8
MOST_REGIONS = 8
FEWEST_IN_A_REGION = 12
# A trait is typical if this share of a region has it, and that is this many times the map's share.
LEAST_SHARE = 0.2
LEAST_LIFT = 1.4
LEAST_SURPRISE = 4.0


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
    """The largest first: x, y, size, landmark (a row); a trait's name, phrase, share and overall.

    A region of which nothing is typical has no name. `again` says that a larger one has its name.
    """
    from scipy.cluster.vq import kmeans2  # slow to import

    distinct = len(np.unique(points[:, 0] + 1j * points[:, 1]))
    count = min(MOST_REGIONS, distinct // FEWEST_IN_A_REGION)
    found = []
    if count > 1:
        _, members = kmeans2(points.astype(float), count, minit="++", rng=np.random.default_rng(0))
        taken: set[str] = set()
        overall = traits.shares(rows)
        for region in pd.Series(members).value_counts().index:
            own = rows[members == region]
            x, y = np.median(points[members == region], axis=0)
            share = traits.shares(own)
            typical = _most_typical(traits, _merits(share, overall, len(own)), taken)
            about = ("", "", np.nan, np.nan)
            holders = own
            if typical is not None:
                trait = traits.trait(typical)
                about = (trait.name, trait.phrase, share[typical], overall[typical])
                holders = own[traits.held[own][:, [typical]].nonzero()[0]]
            landmark = holders[prominence[holders].argmax()]
            found.append((x, y, len(own), landmark, about[0] in taken, *about))
            taken.add(about[0])
    columns = ["x", "y", "size", "landmark", "again", "name", "phrase", "share", "overall"]
    return pd.DataFrame(found, columns=columns)


def _merits(share: np.ndarray, overall: np.ndarray, size: int) -> np.ndarray:
    """Of each trait; 0 for one that is not typical."""
    spread = np.sqrt((overall * (1 - overall) / size).clip(min=1e-18))
    is_typical = (share >= LEAST_SHARE) & (share >= LEAST_LIFT * overall)
    is_typical &= (share - overall >= LEAST_SURPRISE * spread) & (share * size >= 5)
    return np.where(is_typical, share * np.log((share + 1e-9) / (overall + 1e-9)), 0)


def _most_typical(traits: Traits, merits: np.ndarray, taken: set[str]) -> int | None:
    """One whose name no other region has yet is preferred."""
    names = {column: traits.trait(column).name for column in np.flatnonzero(merits).tolist()}
    worth = {
        column: merits[column] / (4 if name in taken else 1)
        for column, name in names.items()
        if name
    }
    return max(worth, key=lambda column: worth[column], default=None)
