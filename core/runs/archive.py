"""A run as one zip file. What comes in is only ever parsed, as JSON, TOML, Parquet or tensors."""

import io
import json
import shutil
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import InputError
from ..tables import limits
from ..tables.files import is_clutter
from ..workspace.pins import (
    MOST_PINS,
    Pin,
    add_pins,
    as_stored,
    list_pins,
    moved_to,
    pins_about,
    read_pins,
)
from ..workspace.presenting import refuse_if_presenting
from ..workspace.storage import beside, read_json, reason_of, rename, writing
from .create import new_folder
from .run import MEMBER, Run, open_run

MOST_MEMBERS = 2000
MOST_IMPORTED_PINS = 2 * MOST_PINS  # an import may have filled a talk beyond its limit
MOST_PINS_BYTES = 10_000_000
TIES_TO_A_WORKSPACE = ("dataset", "source", "original", "necessity", "trial", "sample")
WORKING_FILES = ("lock", "stop", "worker.log")  # in a run's folder that was zipped by hand
TERMS_FILE = "TERMS.txt"  # for whoever opens the zip; the run itself has them in run.json
PINS_FILE = "pins.json"  # only in an export: a workspace keeps its pins together


def export_run(run: Run) -> bytes:
    refuse_if_presenting("Export")
    if run.is_active:
        raise InputError(run.label, "It is still being trained.", "Stop it, or wait.")
    return packed(run, pins_about(list_pins(), run.id, run.about.dataset))


def import_run(stream: IO[bytes], name: str) -> Run:
    """The run joins the workspace only once it has been opened from end to end."""
    folder = new_folder()
    draft = beside(folder)
    try:
        unpack(stream, draft, name)
        pins, first_id = _take_pins(draft, name)
        _check(draft, name)
        if first_id:
            run = Run(draft)
            run.describe(run.about.model_copy(update={"first_id": first_id}))
        with writing(folder):
            rename(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    if pins:
        add_pins(moved_to(folder.name, pins), may_exceed=True)
    return Run(folder)


def packed(run: Run, pins: Sequence[Pin] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for path in sorted(run.folder.rglob("*")):
            if run.owns(path):
                archive.write(path, path.relative_to(run.folder).as_posix())
        if run.about.terms:
            archive.writestr(TERMS_FILE, run.about.terms + "\n")
        if pins:
            stored = as_stored(pins) | {"first_id": run.first_id}
            archive.writestr(PINS_FILE, json.dumps(stored, indent=2))
    return buffer.getvalue()


def unpack(stream: IO[bytes], folder: Path, name: str, keep: str = "") -> None:
    """Results are written last, so that a run never has them without the rest.

    The file named `keep` stays as it is.
    """
    try:
        with zipfile.ZipFile(stream) as archive:
            limits.check(name, len(archive.infolist()), MOST_MEMBERS, "files")
            members = _members(archive)
            size = sum(member.file_size for member in members.values())
            limits.check(name, size, limits.UNPACKED_BYTES, "bytes once unpacked")
            members.pop(keep, None)
            for inner in sorted(members, key=lambda inner: inner == "results.json"):
                member = members[inner]
                path = folder / inner
                draft = beside(path)
                with writing(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(member) as source, draft.open("wb") as file:
                        shutil.copyfileobj(source, file)
                    rename(draft, path)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise _not_a_run(name, error) from error


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """By their place in the run, wherever in the archive its folder lies."""
    named = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
    files = [n for n in named if not n.endswith("/") and ("../" in n or not is_clutter(n))]
    tops = [n.removesuffix("run.json") for n in files if PurePosixPath(n).name == "run.json"]
    if len(tops) != 1:
        raise zipfile.BadZipFile("it holds several runs" if tops else "it holds no run.json")
    members = {name.removeprefix(tops[0]): named[name] for name in files}
    ignored = (*WORKING_FILES, TERMS_FILE)
    members = {name: member for name, member in members.items() if name not in ignored}
    strange = [name for name in members if name != PINS_FILE and not MEMBER.fullmatch(name)]
    if strange:
        raise zipfile.BadZipFile(f"it holds '{strange[0][:80]}'")
    return members


def _take_pins(folder: Path, name: str) -> tuple[list[Pin], str | None]:
    """With the id of the run that they were made on."""
    path = folder / PINS_FILE
    if not path.exists():
        return [], None
    where = f"{name}, {PINS_FILE}"
    limits.check(where, path.stat().st_size, MOST_PINS_BYTES, "bytes")
    try:
        pins = read_pins(path)
    except InputError as problem:
        raise InputError(where, problem.what, problem.remedy) from problem
    limits.check(where, len(pins), MOST_IMPORTED_PINS, "slides")
    first_id = read_json(path).get("first_id")
    path.unlink()
    return pins, first_id if isinstance(first_id, str) else None


def _check(folder: Path, name: str) -> None:
    from .load import explainer, prepared_from

    try:
        run = open_run(folder)
        prepared_from(run).summary()
        if run.results_file.exists():
            run.tables("results")
            for tested in {True, not run.evaluation.refitted}:
                explainer(run, tested).check()
        # It belongs to no data set and no study here, whatever it did where it came from.
        run.describe(run.about.model_copy(update=dict.fromkeys(TIES_TO_A_WORKSPACE)))
    except InputError as problem:
        part = Path(problem.where)
        where = f"{name}, {part.relative_to(folder)}" if folder in part.parents else name
        raise InputError(where, problem.what, problem.remedy) from problem
    except Exception as error:  # parts that do not fit together fail in many ways
        raise _not_a_run(name, error) from error


def _not_a_run(name: str, error: Exception) -> InputError:
    what = f"This is not a whole exported run ({reason_of(error)})."
    return InputError(name, what, "Export it again.")
