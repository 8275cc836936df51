"""The garbage collector's settings in the processes that are PathLens's own."""

import atexit
import gc

# At Python's own 700, a large import spends a quarter of its time looking for garbage.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # a process that ends need not search torch's objects first
