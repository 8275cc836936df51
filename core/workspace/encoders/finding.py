"""From `settings.text_model`, a name or a folder, to a checked folder on this computer."""

import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ...errors import InputError
from ...learning.stages import stage
from ...tables.files import folder_named
from . import hub
from .safety import WHERE, check_folder

PUBLISHER = "sentence-transformers"
NAME = re.compile(r"(\w[\w.-]*/)?\w([\w.-]*\w)?", re.ASCII)
INSTALL = (
    "In a terminal in PathLens's folder, run `python launch.py install text`, and try again. If "
    "you installed PathLens with pip, run `pip install sentence-transformers` instead."
)


@dataclass(frozen=True)
class Offered:
    name: str
    languages: str
    size: int  # of the download, in bytes


OFFERED = (
    Offered("all-MiniLM-L6-v2", "English", 91_600_000),
    Offered("paraphrase-multilingual-MiniLM-L12-v2", "many languages", 484_800_000),
)


def is_installed() -> bool:
    return find_spec("sentence_transformers") is not None


def repository_of(name: str) -> str:
    return name if "/" in name else f"{PUBLISHER}/{name}"


def on_this_computer(name: str) -> Path | None:
    """None if it has to be downloaded. What could not be used is refused, without any request."""
    if not is_installed():
        what = "Reading text by meaning needs sentence-transformers, which is not installed."
        raise InputError(WHERE, what, INSTALL)
    folder = folder_named(name, Path())
    if folder is None:
        if not NAME.fullmatch(name) or ".." in name or "--" in name:
            what = f"'{name}' is no folder on this computer, and no model's name."
            raise InputError(WHERE, what, f"Give a folder, or a name such as {OFFERED[0].name}.")
        folder = hub.downloaded(repository_of(name))
    if folder:
        check_folder(folder, name)
    return folder


def check_within_reach(name: str) -> None:
    if on_this_computer(name) is None:
        hub.look_up(repository_of(name))


def fetched(name: str) -> Path:
    """Its folder, after a download if that is needed."""
    folder = on_this_computer(name)
    if folder is None:
        with stage("download"):
            folder = hub.download(hub.look_up(repository_of(name)))
        check_folder(folder, name)
    return folder
