"""Importing the slow libraries while the browser opens and a screen is being read."""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

# The core's own modules are left to the screens: two threads in one import cycle can deadlock.
FOR_EVERY_SCREEN = (
    "pandas",
    "pyarrow.parquet",
    "scipy.sparse",
    "scipy.optimize",
    "plotly.io.json",
)
# An import takes turns with a screen that is being drawn, so the slowest waits for a pause.
FOR_SOME_SCREENS = ("torch",)
PAUSE_SECONDS = 1.0
# At Python's own 700, a large import spends a quarter of its time looking for garbage.
OBJECTS_BETWEEN_COLLECTIONS = 50_000

_drawing: list[int] = []  # a thread is here twice while it draws a page and its view
_drawn = threading.Event()
_under_way = threading.Event()


def preload() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    _under_way.set()
    threading.Thread(target=_import_all, daemon=True).start()


def is_preloading() -> bool:
    return _under_way.is_set()


@contextmanager
def drawing() -> Iterator[None]:
    _drawing.append(threading.get_ident())
    try:
        yield
    finally:
        _drawing.remove(threading.get_ident())
        _drawn.set()


def _import_all() -> None:
    try:
        for name in FOR_EVERY_SCREEN:
            import_module(name)
        _drawn.wait()
        while _drawn.is_set() or _drawing:
            _drawn.clear()
            time.sleep(PAUSE_SECONDS)
        for name in FOR_SOME_SCREENS:
            import_module(name)
    finally:
        _under_way.clear()
