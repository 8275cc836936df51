"""What a map says of its selections: who is in them, and what sets them apart."""

import numpy as np
import pandas as pd

from ..analysis.contrasts import contrasts
from ..wording import counted
from .address import Changes
from .blocks import Block, Bullets, Chart, Download, Link, Text, caption, heading, row
from .dots import Dots
from .explore.drawn import MOST_OPENED_WITH, opening
from .figures.colourings import SELECTIONS
from .figures.maps import contrast_bars
from .selections import CLEARED
from .sentences.maps import HOW_CONTRASTS_ARE_FOUND, about_contrasts
from .shared import rows_to_open

THE_REST = "The rest"
DRAW_ANOTHER = "Draw a second loop to compare the two."


def summary_blocks(dots: Dots, drawn: np.ndarray) -> list[Block]:
    """Short enough to stand beside the map, which has the rows `drawn`."""
    selections = dots.selections
    kind = dots.embedded.kind
    sizes = [counted(len(rows), kind) for rows in selections.rows]
    sentences = about_contrasts(_contrasts(dots), _names(dots))
    clear = Link("Clear the selection", CLEARED)
    explore = [_to_explore(dots, place) for place in range(len(sizes))]
    notes = []
    undrawn = len(np.setdiff1d(np.concatenate(selections.rows), drawn))
    if undrawn:
        notes.append(caption(f"This picture has no dot for {undrawn:,} of them."))
    if len(sizes) == 1:
        title = heading(f"In the loop: {sizes[0]}")
        return [title, Bullets(sentences), *notes, Text(DRAW_ANOTHER, "hint"), row(*explore, clear)]
    shared = len(np.intersect1d(selections.rows[0], selections.rows[1]))
    if shared:
        notes.append(caption(f"Both have {counted(shared, kind)} in common, counted on each side."))
    keep = Link("Keep only B", selections.only(selections.rows[1]))
    title = heading(f"{sizes[0]} in A, {len(selections.rows[1]):,} in B")
    return [title, Bullets(sentences), *notes, row(*explore, clear, keep)]


def detail_blocks(dots: Dots) -> list[Block]:
    found = _contrasts(dots)
    names = _names(dots)
    blocks: list[Block] = []
    if len(found):
        numbers = found.set_axis(["trait", *names], axis=1)
        figure = contrast_bars(found, names, dots.embedded.kind, names[1] == THE_REST)
        blocks.append(heading("What sets them apart"))
        blocks.append(Chart("contrasts", figure, HOW_CONTRASTS_ARE_FOUND, numbers))
    for place, rows in enumerate(dots.selections.rows):
        blocks += _members(dots, rows, names[place], "-second" if place else "")
    return blocks


def central_first(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """By their likeness to the mean of them all."""
    own = vectors[rows]
    directions = own / np.maximum(np.linalg.norm(own, axis=1, keepdims=True), 1e-12)
    return np.asarray(rows[np.argsort(-directions @ directions.mean(axis=0), kind="stable")])


def _to_explore(dots: Dots, place: int) -> Link:
    """Explore opens on the most typical few."""

    def changes() -> Changes:
        embedded = dots.embedded
        rows = dots.selections.rows[place]
        if embedded.stand_ins:
            return opening(*embedded.stand_ins(rows))
        first = central_first(dots.vectors, rows)[:MOST_OPENED_WITH]
        return opening(embedded.kind, embedded.things["id"].take(first).tolist())

    which = f" {'AB'[place]}" if dots.selections.rows[1:] else ""
    of_which = f" of{which}" if which else ""
    is_whole = len(dots.selections.rows[place]) <= MOST_OPENED_WITH
    if dots.embedded.stand_ins:
        label = f"Open the favourites{of_which} in Explore"
    elif is_whole:
        label = f"Open{which} in Explore"
    else:
        label = f"Open {MOST_OPENED_WITH} typical ones{of_which} in Explore"
    return Link(label, changes, "explore")


def _members(dots: Dots, rows: np.ndarray, name: str, suffix: str) -> list[Block]:
    things = dots.embedded.things.take(central_first(dots.vectors, rows))
    return [
        heading(f"{name}, the most typical first"),
        rows_to_open(dots.address, f"lasso{suffix}", things, dots.key),
        row(Download(name, f"selection{suffix}", things)),
    ]


def _names(dots: Dots) -> tuple[str, str]:
    return SELECTIONS if dots.selections.rows[1:] else ("The selection", THE_REST)


def _contrasts(dots: Dots) -> pd.DataFrame:
    def compare() -> pd.DataFrame:
        first, *second = dots.selections.rows
        rest = np.setdiff1d(np.arange(dots.selections.size), first)
        return contrasts(dots.traits, first, second[0] if second else rest)

    return dots.remembered(("contrasts", dots.selections.written), compare)
