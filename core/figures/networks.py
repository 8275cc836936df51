"""Networks as pyvis objects. Nodes have fixed places, so a drawing is the same every time."""

import math
from collections.abc import Mapping

import pandas as pd
from pyvis.network import Network as Drawing

from ..graphs.structure import Group, Structure
from ..wording import counted, shortened
from .style import MUTED, colours

MOST_SPOKES = 24
LINE = {"color": MUTED, "opacity": 0.6}


def schema(types: pd.DataFrame, relations: pd.DataFrame) -> Drawing:
    drawing, colour = Drawing(directed=True), colours(types["type"])
    ends = pd.concat([relations["source"], relations["target"]]).value_counts()
    centre = ends.index[0] if len(types) > 3 and len(ends) and ends.iloc[0] > 2 else None
    around = [kind for kind in types["type"] if kind != centre]
    for kind, letter, nodes in types[["type", "letter", "nodes"]].to_numpy():
        x, y = (
            (0, 0)
            if kind == centre
            else _on_ellipse(around.index(kind) + 0.5, len(around), 280, 150)
        )
        label = f"{letter}: {shortened(counted(nodes, kind), 34)}"
        drawing.add_node(kind, label=label, color=colour[kind], size=18, x=x, y=y)
    for _, between in relations.groupby(["source", "target"], sort=False):
        source, target = between[["source", "target"]].iloc[0]
        named = len(between) > 1 or source == target
        lines = [
            f"{shortened(n, 20)}: " * named + f"{e:,}"
            for n, e in between[["name", "edges"]].to_numpy()
        ]
        drawing.add_edge(source, target, label="\n".join(lines), color=LINE, arrows="", width=2)
    return drawing


def diagram(structure: Structure, types: list[str]) -> Drawing:
    """A structure from left to right, its branches parting and meeting."""
    drawing, colour = Drawing(directed=True), colours(types)

    def node(kind: str, x: float, y: float) -> int:
        number = len(drawing.nodes)
        drawing.add_node(
            number, label=shortened(kind, 16), color=colour[kind], size=11, x=x * 105, y=y * 62
        )
        return number

    def lay_out(parts: Structure, first: int, last: int | None, x: float, y: float) -> None:
        for place, part in enumerate(parts, start=1):
            end = x + _width((part,))
            target = last if place == len(parts) and last is not None else node(part.target, end, y)
            if isinstance(part, Group):
                top = y - _height((part,)) / 2
                for branch in part.branches:
                    lay_out(branch, first, target, x, top + _height(branch) / 2)
                    top += _height(branch)
            else:
                arrow = {"forward": "to", "backward": "from"}.get(part.direction, "")
                own = (
                    {"label": part.relation, "arrows": arrow}
                    if part.source == part.target
                    else {"arrows": ""}
                )
                drawing.add_edge(first, target, color=LINE, width=2, **own)
            first, x = target, end

    lay_out(structure, node(structure[0].source, 0, 0), None, 0, 0)
    return drawing


def diagram_height(structure: Structure) -> int:
    return 20 + 62 * _height(structure)


def star(
    centre: str, centre_colour: str, spokes: pd.DataFrame, colour: Mapping[str, str]
) -> Drawing:
    """One node and those around it. `spokes` has name, group and strength, indexed by id."""
    drawing, spokes = Drawing(), spokes.head(MOST_SPOKES)
    drawing.add_node(
        "centre", label=shortened(centre, 30), title=centre, color=centre_colour, size=20, x=0, y=0
    )
    strongest = max(float(spokes["strength"].max()), 1e-9)
    for place, (key, spoke) in enumerate(spokes.iterrows()):
        # Two rings, so that neighbouring labels do not run into each other.
        reach = 1.0 if place % 2 == 0 or len(spokes) < 12 else 0.68
        x, y = _on_ellipse(place, len(spokes), 400 * reach, 230 * reach)
        drawing.add_node(
            str(key),
            label=shortened(spoke["name"], 22),
            title=" · ".join(filter(None, (spoke["name"], spoke["group"]))),
            color=colour.get(spoke["group"], MUTED),
            size=10,
            x=x,
            y=y,
        )
        width = 0.5 + 7 * spoke["strength"] / strongest
        drawing.add_edge("centre", str(key), width=width, color={"color": MUTED, "opacity": 0.4})
    return drawing


def _on_ellipse(place: float, count: int, width: float, height: float) -> tuple[float, float]:
    angle = 2 * math.pi * place / count
    return width * math.sin(angle), -height * math.cos(angle)


def _width(structure: Structure) -> int:
    return sum(max(map(_width, p.branches)) if isinstance(p, Group) else 1 for p in structure)


def _height(structure: Structure) -> int:
    return max(sum(map(_height, p.branches)) if isinstance(p, Group) else 1 for p in structure)
