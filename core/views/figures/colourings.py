"""The ways in which points can be coloured."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...analysis.projection import Embedded
from .style import MUTED, PALETTE, colours

Colouring = tuple[pd.Series, list[str]]  # each point's group, and the groups in colour order
BANDS = 5
OTHER = "Other or none"
SELECTIONS = ("Selection A", "Selection B")
BY_SELECTION = "The selections"
MARKED = ["Neither", *SELECTIONS, "Both"]  # by a dot's mark


@dataclass(frozen=True)
class Paint:
    """A colouring of the dots that are drawn."""

    legend: dict[str, str]  # each group's colour
    groups: np.ndarray  # each dot's group, by its place in the legend


def selection_colours(marks: np.ndarray) -> dict[str, str]:
    """The legend of dots that are coloured by their marks."""
    return {MARKED[0]: MUTED} | colours(MARKED[1:] if marks.max() == 3 else SELECTIONS)


def painted(groups: pd.Series, order: list[str]) -> Paint:
    """If colours run out, the smallest groups share one."""
    if len(order) > len(PALETTE):
        known = set(order)
        order = [name for name in groups.value_counts().index if name in known][: len(PALETTE)]
    present = set(groups.unique())
    legend = {OTHER: MUTED} if present - set(order) else {}
    legend |= {name: colour for name, colour in colours(order).items() if name in present}
    return Paint(legend, pd.Index(list(legend)).get_indexer(pd.Index(groups)).clip(min=0))


def columns_to_colour_by(embedded: Embedded) -> dict[str, pd.Series]:
    """The run's own columns, then those of the user's table. An empty one is left out."""
    things = embedded.things.assign(**embedded.measures)
    traits = embedded.traits
    columns = {
        str(name).capitalize(): things[name] for name in things if name not in ("id", "name")
    }
    if "evidence" in things:
        said = things["evidence"].map({True: "Has evidence", False: "A guess"})
        columns["Evidence"] = said if said.nunique() > 1 else said.str[:0]  # empty: left out
    if embedded.outcomes is not None:
        columns["Right or wrong in the test"] = embedded.outcomes
    columns |= {f"Column: {name}": traits[name] for name in traits}
    return {name: cells for name, cells in columns.items() if (cells.notna() & (cells != "")).any()}


def colouring(values: pd.Series, classes: list[str]) -> Colouring:
    """Each row's group, and the groups' order. Numbers are cut into bands of equal size."""
    if values.dtype.kind in "iuf":
        if values.nunique() > 2 * BANDS:
            bands = pd.qcut(values.rank(method="min"), BANDS, labels=False, duplicates="drop")
        else:
            bands = values
        spans = values.groupby(bands).agg(["min", "max"])
        names = [" to ".join(dict.fromkeys(map(_short, span))) for span in spans.to_numpy()]
        return bands.map(dict(zip(spans.index, names, strict=True))).fillna(""), names
    found = sorted(set(values.dropna().unique()) - {""})
    extra = [name for name in found if name not in classes]
    return values.fillna(""), [*classes, *extra] if len(extra) < len(found) else found


def _short(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 1000 else f"{number:.3g}"
