"""A folder that is being worked in is known by its lock, which dies with the process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError
from .storage import cannot_write, read_json, write_json

LOCK_FILE = "lock"


@contextmanager
def holding(folder: Path, if_busy: InputError) -> Iterator[None]:
    try:
        lock = FileLock(folder / LOCK_FILE).acquire(timeout=2)
    except Timeout:
        raise if_busy from None
    except OSError as error:
        raise cannot_write(folder, error) from error
    with lock:
        yield


def is_held(folder: Path) -> bool:
    if not (folder / LOCK_FILE).exists():  # trying would make it, and bring a deleted folder back
        return False
    try:
        # Another reader may hold it for an instant; a worker holds it for good.
        with FileLock(folder / LOCK_FILE).acquire(timeout=0.01, poll_interval=0.002):
            return False
    except Timeout:
        return True
    except OSError:  # nobody can be working in a folder that cannot be written
        return False


@contextmanager
def recording_failure(path: Path, work: str) -> Iterator[None]:
    """Leaves the reason in a file, for whoever looks once this process has gone."""
    try:
        yield
    except Exception as error:
        is_foreseen = isinstance(error, InputError)
        message = str(error) if is_foreseen else f"{work} failed unexpectedly: {error!r}"
        with suppress(InputError):  # on a full disk, the work shows as interrupted
            write_json(path, {"message": message})
        raise


def recorded_failure(path: Path) -> str | None:
    return str(read_json(path).get("message")) if path.exists() else None
