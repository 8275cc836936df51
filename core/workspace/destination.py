"""Where a command may write: never over a file of the user's own."""

from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from .storage import writing


def make_room(
    path: Path, force: bool, kind: str, example: str, is_of_kind: Callable[[Path], bool]
) -> None:
    """Refuse a place that holds anything but an empty file, or an earlier one of this kind."""
    with writing(path):
        if path.exists() and not path.is_file():
            what = "This is a folder." if path.is_dir() else "This is not an ordinary file."
            raise InputError(str(path), what, f"Give a file's name, such as {example}.")
        if path.exists() and path.stat().st_size and not (force or is_of_kind(path)):
            what = f"This file exists, and is not {kind}, so it was left as it is."
            raise InputError(str(path), what, "Give another name, or --force to replace it.")
        path.parent.mkdir(parents=True, exist_ok=True)
