"""Clearing the workspace of what killed processes have left half written, and of old copies."""

import time
from contextlib import suppress

from ..errors import InputError
from . import later_files
from .storage import drafts_in, exclusively, remove, workspace
from .uploads import clear_unfinished_uploads

# Runs and studies are drafted without a lock, so only its age tells that a draft is abandoned.
ABANDONED_AFTER_SECONDS = 24 * 3600


def clear_leftovers() -> None:
    with suppress(InputError, OSError), exclusively("datasets"):  # it may be read-only
        clear_unfinished_uploads()
        drafts = [draft for part in ("runs", "studies") for draft in drafts_in(workspace(part))]
        for path in [*drafts, *workspace("downloads").iterdir()]:
            if time.time() - path.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                remove(path)
        for path in workspace(later_files.PLACE).iterdir():
            if time.time() - path.stat().st_mtime > later_files.KEPT_DAYS * 24 * 3600:
                remove(path)
