"""Where a report may be written: never over a file of the user's own."""

from pathlib import Path

from ..errors import InputError
from ..workspace.storage import writing

# Every report so far has both, the second after its copy of plotly.js.
FIRST_LINE, SIGNATURE = b"<!doctype html>", b'<p class="made">Made with PathLens on '
SIGNATURE_WITHIN = 2**25


def make_room(path: Path, force: bool) -> None:
    """Refuse a place that holds anything but an empty file or an earlier report."""
    with writing(path):
        if path.exists() and not path.is_file():
            what = "This is a folder." if path.is_dir() else "This is not an ordinary file."
            raise InputError(str(path), what, "Give a file's name, such as report.html.")
        if path.exists() and path.stat().st_size and not (force or _is_report(path)):
            what = "This file exists, and is not a report, so it was left as it is."
            raise InputError(str(path), what, "Give another name, or --force to replace it.")
        path.parent.mkdir(parents=True, exist_ok=True)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(SIGNATURE_WITHIN)
    return start.startswith(FIRST_LINE) and SIGNATURE in start
