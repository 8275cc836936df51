"""Which rows of an export an earlier export also has, though their times may have been cut off."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DAY = 86_400_000
# In milliseconds. A spreadsheet saves times to the second, the minute or the day.
PRECISIONS = (1000, 60_000, DAY)
# So many whole minutes in a row are no chance among times with seconds.
SHORTEST_RUN = 3
NEW = -1


def milliseconds(seconds: np.ndarray) -> NDArray[np.int64]:
    return np.asarray(np.round(seconds * 1000), np.int64)


def precisions_of(times: NDArray[np.int64]) -> NDArray[np.int32]:
    """The unit that each time was cut to. A table may have been pasted together from several."""
    places, distinct = pd.factorize(times, sort=True)
    precisions = np.ones(len(distinct), np.int32)
    for unit in PRECISIONS:
        is_whole = distinct % unit == 0
        runs = np.cumsum(~is_whole)
        run_lengths = np.bincount(runs, weights=is_whole)[runs]
        precisions[is_whole & (run_lengths >= min(SHORTEST_RUN, len(distinct)))] = unit
    return precisions[places]


def find_repeats(old: pd.DataFrame, new: pd.DataFrame) -> NDArray[np.int64]:
    """For each new row, the position of the old row that it repeats, or `NEW`.

    All columns must be equal, but a `time` only at the coarser `precision` of the two rows.
    """
    old = old.reset_index(drop=True)
    new = new.reset_index(drop=True)
    found = np.full(len(new), NEW)
    if "time" not in new:
        pairs = _paired(old, new)
        found[pairs["new"]] = pairs["old"]
        return found
    old = old[(old["time"] // DAY).isin(pd.unique(new["time"] // DAY))]
    for unit in np.union1d(old["precision"].unique(), new["precision"].unique()):
        for old_fits, new_fits in ((np.equal, np.less_equal), (np.less, np.equal)):
            pairs = _paired(
                _cut(old[old_fits(old["precision"], unit)], unit),
                _cut(new[new_fits(new["precision"], unit)], unit),
            )
            found[pairs["new"]] = pairs["old"]
            old = old.drop(pairs["old"])
            new = new.drop(pairs["new"])
    return found


def _cut(rows: pd.DataFrame, unit: int) -> pd.DataFrame:
    return rows.assign(time=rows["time"] // unit).drop(columns="precision")


def _paired(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The `old` and `new` index of equal rows. Two equal rows need two to match them."""
    if old.empty or new.empty:
        return pd.DataFrame({"old": [], "new": []}, dtype=np.int64)
    keys = list(new.columns)
    old = old.assign(turn=old.groupby(keys).cumcount(), old=old.index)
    new = new.assign(turn=new.groupby(keys).cumcount(), new=new.index)
    return new.merge(old, on=[*keys, "turn"])[["old", "new"]]
