"""Slow work that is done ahead, while the browser opens and a screen is being read."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module

from core.garbage import collect_seldom

FOR_EVERY_SCREEN = (
    "pandas",
    "pyarrow.parquet",
    "scipy.sparse",
    "plotly.io.json",
)
# An import takes turns with a screen that is being drawn, so these wait for a pause. They are in
# the order in which a newcomer needs them: to open a sample, to see its results, and to ask why.
FOR_SOME_SCREENS = (
    "core.jobs.samples",
    "core.screens.screens",
    "torch",
)
WHEN_ALL_ELSE_IS_DONE = ("pyvis.network", "scipy.optimize")
PAUSE_SECONDS = 0.15
# At Python's own 0.005, a screen waits that long for its turn after every file that it looks at.
SECONDS_A_TURN = 0.0005

_ahead: deque[Callable[[], object]] = deque()
_is_work_waiting = threading.Event()
_drawing: list[int] = []  # a thread is here twice while it draws a page and its view
_drawn = threading.Event()
_under_way = threading.Event()


def preload() -> None:
    collect_seldom()
    sys.setswitchinterval(SECONDS_A_TURN)
    _under_way.set()
    threading.Thread(target=_work_ahead, daemon=True).start()


def do_ahead(steps: Iterable[Callable[[], object]]) -> None:
    """Each in a pause between two screens, in place of any that are still waiting."""
    _ahead.clear()
    _ahead.extend(steps)
    _is_work_waiting.set()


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


def _work_ahead() -> None:
    _import_all()
    last = deque[Callable[[], object]](partial(import_module, one) for one in WHEN_ALL_ELSE_IS_DONE)
    while True:
        while _ahead or last:
            _wait_for_a_pause()
            with suppress(Exception):  # the screen that needs it tries again, and says what failed
                (_ahead or last).popleft()()
        _is_work_waiting.wait()
        _is_work_waiting.clear()


def _import_all() -> None:
    try:
        for name in FOR_EVERY_SCREEN:
            import_module(name)
        _drawn.wait()
        for name in FOR_SOME_SCREENS:
            _wait_for_a_pause()
            import_module(name)
    finally:
        _under_way.clear()


def _wait_for_a_pause() -> None:
    while _drawn.is_set() or _drawing:
        _drawn.clear()
        time.sleep(PAUSE_SECONDS)
