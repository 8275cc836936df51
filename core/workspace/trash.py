"""Deleted runs, data sets and studies, kept until the trash is emptied.

Each lies unchanged at `trash/PLACE/STAMP/ID`, beside a file with what it was called.
"""

import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from ..errors import InputError
from .pins import remove_pins
from .storage import beside, drafts_in, exclusively, remove, rename, workspace, write_bytes, writing
from .uploads import unneeded_uploads

Kind = Literal["run", "data set", "study"]
PLACES: dict[Kind, str] = {"run": "runs", "data set": "datasets", "study": "studies"}
LABEL_FILE = ".label"


@dataclass(frozen=True)
class Deleted:
    kind: Kind
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def stamp(self) -> str:
        """Tells two deletions of one thing apart."""
        return self.folder.parent.name

    @property
    def when(self) -> datetime:
        return datetime.fromtimestamp(int(self.stamp) / 1e9)

    @property
    def label(self) -> str:
        with suppress(OSError):
            return self.folder.with_name(LABEL_FILE).read_text(encoding="utf-8", errors="replace")
        return self.id

    def restore(self) -> str:
        """Move it back, and return its id. That is a new one if the old id has been taken since."""
        with exclusively("datasets"), writing(self.folder):
            home = workspace(PLACES[self.kind]) / self.id
            if not self.folder.exists():
                if home.exists():  # restored already, as by another tab
                    return self.id
                raise InputError(self.label, "It is gone, as the trash has been emptied.")
            if home.exists():
                home = home.with_name(self.id + secrets.token_hex(2))
            rename(self.folder, home)
            remove(self.folder.parent)
        return home.name


def move_to_trash(kind: Kind, folder: Path, label: str) -> Deleted:
    """What is in the trash already stays there, so a second click or tab changes nothing."""
    with exclusively("datasets"), writing(folder):
        if not folder.exists():
            earlier = find_deleted(kind, folder.name)
            if earlier:
                return earlier
            raise InputError(label, f"This {kind} has been deleted already.")
        deleted = Deleted(kind, _shelf(kind) / str(time.time_ns()) / folder.name)
        deleted.folder.parent.mkdir(parents=True)
        rename(folder, deleted.folder)
    with suppress(InputError):  # a full disk must not stop the deleting that will free it
        write_bytes(deleted.folder.with_name(LABEL_FILE), label.encode())
    return deleted


def copy_to_trash(kind: Kind, folder: Path, label: str) -> None:
    """Under a new id, so that it can be restored beside the original. The caller holds the lock."""
    stamped = _shelf(kind) / str(time.time_ns())
    draft = beside(stamped)
    shutil.copytree(folder, draft / secrets.token_hex(8))
    write_bytes(draft / LABEL_FILE, label.encode())
    rename(draft, stamped)


def list_trash() -> list[Deleted]:
    """Most recently deleted first."""
    found = [
        Deleted(kind, folder)
        for kind in PLACES
        for folder in _shelf(kind).glob("[0-9]*/[!.]*/")
        if folder.parent.name.isdecimal()
    ]
    return sorted(found, key=lambda deleted: -int(deleted.stamp))


def find_deleted(kind: Kind, wanted: str) -> Deleted | None:
    return next((one for one in list_trash() if (one.kind, one.id) == (kind, wanted)), None)


def trash_bytes() -> int:
    """What emptying would free, with the uploads that no data set outside the trash needs."""
    total = 0
    for path in [*workspace("trash").rglob("*"), *unneeded_uploads(_stored_datasets())]:
        with suppress(OSError):
            total += path.stat().st_size if path.is_file() else 0
    return total


def empty_trash(shown: Iterable[Deleted]) -> None:
    """Only what the user was shown goes: another tab may have deleted more since."""
    with exclusively("datasets"), writing(workspace("trash")):
        for stamped in filter(Path.exists, (deleted.folder.parent for deleted in shown)):
            rename(stamped, beside(stamped))  # so that nothing is ever listed half gone
        for kind in PLACES:
            for hidden in drafts_in(_shelf(kind)):
                remove(hidden)
        waiting = {workspace(PLACES[one.kind]) / one.id for one in list_trash()}
        # They hold names from the data.
        remove_pins(lambda pin: not all(one.exists() or one in waiting for one in pin.folders))
        restorable = [one.folder for one in list_trash() if one.kind == "data set"]
        for upload in unneeded_uploads([*_stored_datasets(), *restorable]):
            remove(upload)


def _shelf(kind: Kind) -> Path:
    return workspace("trash") / PLACES[kind]


def _stored_datasets() -> list[Path]:
    return list(workspace("datasets").glob("*/"))
