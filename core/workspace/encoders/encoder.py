"""Encoding texts, each only once for all the runs of a workspace."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...learning.memory import is_out_of_memory
from ...learning.stages import tracked
from ..presenting import is_presenting
from ..storage import reason_of, workspace
from . import hub
from .safety import WHERE

# Texts between two reports of progress, and so also the most that a stop loses.
CHUNK = 128
BATCH = 32
SECONDS_TO_WAIT = 30
TABLE = "CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB)"


class Encoder:
    """It is found at its first use, and loaded only for a text that is new to the workspace."""

    def __init__(self, name: str, find: Callable[[str], Path], device: str = "cpu") -> None:
        self.name = name
        self.find = find
        self.device = device

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text, of which at least one is not blank. A blank gets zeros."""
        distinct = [text for text in dict.fromkeys(texts) if text]
        with self._cache() as cache:
            vectors = dict(_remembered(cache, distinct))
            # Texts of one length need little padding.
            missing = sorted((text for text in distinct if text not in vectors), key=len)
            for chunk in tracked(_chunks(missing)):
                encoded = dict(zip(chunk, self._encode(chunk), strict=True))
                _remember(cache, encoded)
                vectors |= encoded
        vectors[""] = np.zeros_like(vectors[distinct[0]])
        return np.stack([vectors[text] for text in texts])

    @cached_property
    def folder(self) -> Path:
        return self.find(self.name)

    @cached_property
    def _model(self) -> Any:
        hub.client()
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        logging.disable_progress_bar()
        return SentenceTransformer(
            str(self.folder),
            device=self.device,
            trust_remote_code=False,
            local_files_only=True,
            token=False,
            model_kwargs={"use_safetensors": True},
        )

    def _encode(self, texts: list[str]) -> np.ndarray:
        try:
            encoded = self._model.encode(texts, batch_size=BATCH, show_progress_bar=False)
            return np.asarray_chkfinite(encoded, np.float32)
        except Exception as error:  # a damaged or foreign model fails in many ways
            if is_out_of_memory(error):
                raise
            what = f"'{self.name}' does not work as a sentence encoder ({reason_of(error)})."
            raise InputError(WHERE, what, "Copy it again, or choose another.") from error

    @contextmanager
    def _cache(self) -> Iterator[sqlite3.Connection]:
        """Where the workspace's cannot be used, one in memory."""
        path = workspace("meanings") / f"{_fingerprint(self.folder)}.sqlite"
        try:
            cache = _opened(":memory:" if is_presenting() else path)
        except sqlite3.Error:
            cache = _opened(":memory:")
        with closing(cache):
            yield cache


def _fingerprint(folder: Path) -> str:
    """Changes when any of the encoder's files does."""
    paths = sorted(path for path in [*folder.glob("*"), *folder.glob("*/*")] if path.is_file())
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def _opened(path: Path | str) -> sqlite3.Connection:
    cache = sqlite3.connect(path, SECONDS_TO_WAIT)
    try:
        cache.execute(TABLE)
    except sqlite3.Error:
        cache.close()
        raise
    return cache


def _remembered(cache: sqlite3.Connection, texts: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    with suppress(sqlite3.Error):
        for chunk in _chunks(texts):
            by_key = {_key(text): text for text in chunk}
            query = f"SELECT * FROM vectors WHERE text IN ({', '.join('?' for _ in chunk)})"
            for key, vector in cache.execute(query, list(by_key)).fetchall():
                yield by_key[key], np.frombuffer(vector, np.float32)


def _remember(cache: sqlite3.Connection, vectors: dict[str, np.ndarray]) -> None:
    rows = [(_key(text), vector.tobytes()) for text, vector in vectors.items()]
    with suppress(sqlite3.Error), cache:  # a full disk only costs the next run time
        cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:16]


def _chunks(texts: list[str]) -> list[list[str]]:
    return [texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK)]
