"""Changes to a data set that come with an Undo button."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from core.workspace.datasets import Dataset
from core.workspace.drafting.corrections import Snapshot, undo

from . import notices


@contextmanager
def undoable(dataset: Dataset, sentences: list[str]) -> Iterator[None]:
    """The block may add to `sentences`. If it changes nothing, nothing is said."""
    before = Snapshot.of(dataset)
    yield
    after = Snapshot.of(dataset)
    if after != before:
        notices.tell(*sentences, undo=partial(undo, dataset, before, after))
