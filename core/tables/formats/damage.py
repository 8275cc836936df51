"""One message for whatever a parser raises about a damaged file."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import InputError


@contextmanager
def explaining(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each parser has its own zoo of errors for a damaged file
        what = f"This is no readable {kind} ({error})."
        raise InputError(name, what, "Save it again, without a password.") from error
