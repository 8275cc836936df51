"""Putting events in order: by user, then by time, and otherwise as the file had them."""

import numpy as np
import pandas as pd

from ...tables.ids import Codes

# Few enough rows for a sort to stay inside the processor's cache.
BLOCK_ROWS = 2**14
SAMPLE_ROWS = 100_000
FEWEST_FALLS = 5


def event_order(
    users: Codes,
    times: np.ndarray | None,
    baskets: Codes | None,
    shuffle: np.random.Generator | None,
) -> Codes:
    rows = np.arange(len(users), dtype=np.int32)
    if shuffle and times is not None:
        shuffle.shuffle(rows)
    if baskets is not None:
        # A basket stays together, at the time of its first event.
        starts = pd.Series(rows if times is None else times).groupby([users, baskets])
        times = starts.transform("min").to_numpy()
        rows = _sorted_by(rows, baskets)
    rows = _sorted_by(rows, users)
    if times is not None:
        ends = np.cumsum(np.bincount(users))
        cuts = ends[np.flatnonzero(np.diff(ends // BLOCK_ROWS))]
        for block in np.split(rows, cuts):  # each holds whole histories
            block[:] = _sorted_by(_sorted_by(block, times), users)
    return rows


def runs_backwards(users: Codes, times: np.ndarray) -> bool:
    """Whether a file goes from the newest event to the oldest, as a whole or for each user."""
    users = users[:SAMPLE_ROWS]
    times = times[:SAMPLE_ROWS]
    by_user = np.argsort(users, kind="stable")
    changes = np.diff(times[by_user])[np.diff(users[by_user]) == 0]
    falls = int((changes < 0).sum())
    rises = int((changes > 0).sum())
    return bool((changes == 0).any()) and falls >= FEWEST_FALLS and rises <= falls / 20


def _sorted_by(rows: Codes, key: np.ndarray) -> Codes:
    """A stable sort. Key and place packed into one integer sort far faster than an argsort."""
    values = key[rows]
    bits = len(rows).bit_length()
    if values.dtype.kind != "i" or (int(values.max()) - int(values.min())) >> (63 - bits):
        return rows[np.argsort(values, kind="stable")]
    packed = np.subtract(values, values.min(), dtype=np.int64)
    packed <<= bits
    packed |= np.arange(len(rows), dtype=np.int32)
    packed.sort()
    packed &= (1 << bits) - 1
    return np.asarray(rows[packed])
