"""Where a report may be written: never over a file of the user's own."""

from pathlib import Path

from ..workspace.destination import make_room

# Every report so far has both, the second after its copy of plotly.js.
FIRST_LINE = b"<!doctype html>"
SIGNATURE = b'<p class="made">Made with PathLens on '
SIGNATURE_WITHIN = 2**25


def make_room_for_report(path: Path, force: bool) -> None:
    make_room(path, force, "a report", "report.html", _is_report)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(SIGNATURE_WITHIN)
    return start.startswith(FIRST_LINE) and SIGNATURE in start
