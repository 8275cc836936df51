"""Files that were dropped on the Predict screen. They are kept for a while, so that links work."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..tables import limits
from .storage import exclusively, read_json, workspace, write_json
from .uploads import Upload, store_uploads

PLACE, KEPT_DAYS = "later", 30


@dataclass(frozen=True)
class LaterFiles:
    id: str
    hashes: dict[str, str]  # by name

    @property
    def paths(self) -> dict[str, Path]:
        return {name: workspace(PLACE) / digest for name, digest in self.hashes.items()}


def store_later_files(uploads: Iterable[Upload], earlier: LaterFiles | None = None) -> LaterFiles:
    """A set never changes, so adding to one makes another. A file replaces one of its name."""
    with exclusively("datasets"):
        return _listed((earlier.hashes if earlier else {}) | store_uploads(uploads, PLACE))


def without_file(files: LaterFiles, name: str) -> LaterFiles | None:
    rest = {other: digest for other, digest in files.hashes.items() if other != name}
    return _listed(rest) if rest else None


def find_later_files(wanted: str) -> LaterFiles | None:
    """An id comes from a link, so it is checked before it becomes a path."""
    path = workspace(PLACE) / f"{wanted}.json"
    if not re.fullmatch("[0-9a-f]{16}", wanted) or not path.exists():
        return None
    files = LaterFiles(wanted, read_json(path))
    return files if all(map(Path.exists, files.paths.values())) else None


def _listed(hashes: dict[str, str]) -> LaterFiles:
    limits.check("The upload", len(hashes), limits.FILES, "files")
    files = LaterFiles(hashlib.sha256(repr(hashes).encode()).hexdigest()[:16], hashes)
    write_json(workspace(PLACE) / f"{files.id}.json", hashes)
    return files
