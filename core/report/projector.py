"""Embeddings in the form of TensorFlow's Embedding Projector."""

import io
import re
import zipfile

import numpy as np
import pandas as pd

from ..workspace.presenting import refuse_if_presenting

BREAKS = re.compile(r"[\t\n-\r\x1c-\x1e\x85\u2028\u2029]")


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
