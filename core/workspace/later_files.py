"""Files that were dropped on the Predict screen. They are kept for a while, so that links work."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath

from ..fixes import Fix
from ..recipes.data import LaterOptions
from ..tables import limits
from ..tables.files import is_clutter
from .storage import exclusively, read_json, reading, workspace, write_json
from .uploads import Upload, store_uploads

PLACE = "later"
KEPT_DAYS = 30


@dataclass(frozen=True)
class LaterFiles:
    """A set of later files with the user's answers. It is immutable: methods return a new one."""

    hashes: dict[str, str]  # by name
    options: LaterOptions = field(default_factory=LaterOptions)
    # By file, the earlier one whose name it came under, until the user says whether both stay.
    undecided: dict[str, str] = field(default_factory=dict)

    @property
    def id(self) -> str:
        said = repr(self.hashes) + (repr(self._choices) if self._choices else "")
        return hashlib.sha256(said.encode()).hexdigest()[:16]

    @property
    def paths(self) -> dict[str, Path]:
        return {name: workspace(PLACE) / digest for name, digest in self.hashes.items()}

    def without(self, name: str) -> "LaterFiles | None":
        rest = {other: digest for other, digest in self.hashes.items() if other != name}
        undecided = {new: old for new, old in self.undecided.items() if name not in (new, old)}
        return LaterFiles(rest, undecided=undecided).stored() if rest else None

    def decided(self, name: str, replaces: bool) -> "LaterFiles":
        hashes = dict(self.hashes)
        undecided = dict(self.undecided)
        earlier = undecided.pop(name)
        if replaces:
            hashes[earlier] = hashes.pop(name)
        return LaterFiles(hashes, undecided=undecided).stored()

    def answered(self, fix: Fix | None) -> "LaterFiles":
        """The same files with one more answer; without a fix, with all answers forgotten."""
        from .drafting.mending import (
            mended,
        )  # loads pandas, which starting the app need not wait for

        options = mended(self.options.model_dump(exclude_defaults=True), fix) if fix else {}
        return LaterFiles(
            self.hashes, LaterOptions.model_validate(options), self.undecided
        ).stored()

    def stored(self) -> "LaterFiles":
        limits.check("The upload", len(self.hashes), limits.FILES, "files")
        if self._choices:
            write_json(_choices_file(self.id), self._choices)
        write_json(workspace(PLACE) / f"{self.id}.json", self.hashes)
        return self

    @property
    def _choices(self) -> dict[str, object]:
        options = self.options.model_dump(mode="json", exclude_defaults=True)
        choices = {"options": options, "undecided": self.undecided}
        return {key: value for key, value in choices.items() if value}


def store_later_files(uploads: Iterable[Upload], earlier: LaterFiles | None = None) -> LaterFiles:
    """A file with an earlier one's name gets a number, until the user says which of them stay."""
    hashes = dict(earlier.hashes) if earlier else {}
    undecided = dict(earlier.undecided) if earlier else {}
    uploads = list(uploads)
    with exclusively("datasets"):
        # One at a time, since two that are dropped together may share a name too.
        for upload in [one for one in uploads if not is_clutter(one[0])] or uploads:
            for name, digest in store_uploads([upload], PLACE).items():
                free = next(one for one in _numbered(name) if hashes.get(one, digest) == digest)
                if free != name and free not in hashes:
                    undecided[free] = name
                hashes[free] = digest
        return LaterFiles(hashes, undecided=undecided).stored()


def find_later_files(wanted: str) -> LaterFiles | None:
    """An id comes from a link, so it is checked before it becomes a path."""
    path = workspace(PLACE) / f"{wanted}.json"
    if not re.fullmatch("[0-9a-f]{16}", wanted) or not path.exists():
        return None
    choices = read_json(_choices_file(wanted)) if _choices_file(wanted).exists() else {}
    with reading(path):
        options = LaterOptions.model_validate(choices.get("options", {}))
    files = LaterFiles(read_json(path), options, choices.get("undecided", {}))
    is_whole = files.id == wanted and all(map(Path.exists, files.paths.values()))
    return files if is_whole else None


def _choices_file(identity: str) -> Path:
    return workspace(PLACE) / f"{identity}.choices.json"


def _numbered(name: str) -> Iterable[str]:
    yield name
    ending = "".join(PurePosixPath(name).suffixes[-2 if name.endswith(".gz") else -1 :])
    for number in count(2):
        yield f"{name.removesuffix(ending)} ({number}){ending}"
