"""Renaming and deleting runs, and their results in other programs' forms."""

import io
import re
import zipfile

import numpy as np
import pandas as pd

from ..errors import InputError
from ..workspace.presenting import refuse_if_presenting
from ..workspace.storage import exclusively
from ..workspace.trash import Deleted, move_to_trash
from .run import Run, list_runs

BREAKS = re.compile(r"[\t\n-\r\x1c-\x1e\x85\u2028\u2029]")


def rename_run(run: Run, name: str) -> None:
    run.describe(run.about.model_copy(update={"name": name.strip()}))


def delete_run(run: Run) -> Deleted:
    with exclusively("start"):
        if run.is_active:
            raise InputError(run.label, "It is still being trained.", "Stop it first.")
        return move_to_trash("run", run.folder, run.full_label)


def restore(deleted: Deleted) -> str:
    """Take something out of the trash, and return its id.

    An earlier release gave a deleted data set's id to a new upload of its files. Such a data set is
    restored under a new id, and the runs from before its deletion are tied to that id.
    """
    restored = deleted.restore()
    if deleted.kind == "data set" and restored != deleted.id:
        for run in list_runs()[0]:
            if run.about.dataset == deleted.id and run.about.created <= deleted.when.astimezone():
                run.describe(run.about.model_copy(update={"dataset": restored}))
    return restored


def projector_files(vectors: np.ndarray, metadata: pd.DataFrame) -> bytes:
    """A zip of the two TSV files that TensorFlow's Embedding Projector loads."""
    refuse_if_presenting("Export")
    rows = [list(metadata.columns), *metadata.astype("str").fillna("").to_numpy()]
    lines = ("\t".join(map(_tsv_cell, row)) + "\n" for row in rows)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("vectors.tsv", "w", force_zip64=True) as file:
            np.savetxt(file, vectors, "%.7g", "\t")
        archive.writestr("metadata.tsv", "".join(lines))
    return buffer.getvalue()


def _tsv_cell(text: str) -> str:
    """Text as a TSV cell. The Projector knows no quoting, so quotes are added only if needed.

    They are needed if the text starts with a quote, which other readers would misread.
    """
    text = BREAKS.sub(" ", text)
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text
