"""What a program gives as files: paths, or DataFrames that stand in for them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ..errors import InputError
from ..recipes.recipe import Origin
from ..tables.files import normalised

AnyPath = str | os.PathLike[str]
Frames = pd.DataFrame | Iterable[pd.DataFrame] | Mapping[str, pd.DataFrame]
Files = AnyPath | Iterable[AnyPath] | Frames


@contextmanager
def as_files(files: Files) -> Iterator[tuple[Origin, list[str]]]:
    """Where they are, and their names. A DataFrame is a Parquet file for so long."""
    given = _by_name(files)
    frames = {name: one for name, one in given.items() if isinstance(one, pd.DataFrame)}
    if not frames and all(isinstance(one, str | os.PathLike) for one in given.values()):
        yield Path(), [os.fspath(one) for one in given.values()]
        return
    if len(frames) < len(given):
        raise InputError("files", "These must be all paths, or all DataFrames.")
    with TemporaryDirectory() as folder:
        paths = {name: Path(folder, str(place)) for place, name in enumerate(frames)}
        for name, frame in frames.items():
            _storable(frame, name).to_parquet(paths[name])
        yield paths, list(paths)


def _by_name(files: Files) -> dict[str, Any]:
    if isinstance(files, Mapping):
        return {normalised(str(name)): one for name, one in files.items()}
    if isinstance(files, str | os.PathLike | pd.DataFrame):
        return {"DataFrame": files}
    return {f"DataFrame {place}": one for place, one in enumerate(files, 1)}


def _storable(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Parquet wants names that are distinct texts, and one type in a column."""
    frame = frame.set_axis(list(map(str, frame.columns.to_flat_index())), axis=1)
    if not frame.columns.is_unique:
        doubled = frame.columns[frame.columns.duplicated()][0]
        raise InputError(name, f"Two of its columns are called '{doubled}'.", "Rename one.")
    mixed = [column for column in frame if _is_mixed(frame[column])]
    return frame.astype(dict.fromkeys(mixed, "str"))


def _is_mixed(column: pd.Series) -> bool:
    return column.dtype == object and column.dropna().map(type).nunique() > 1
