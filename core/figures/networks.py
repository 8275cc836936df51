"""Networks as pyvis objects. Nodes have fixed places, so a drawing is the same every time."""

import json
import math
import textwrap
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence

import pandas as pd
from pyvis.network import Network as Drawing

from ..graphs.data.network import Network
from ..graphs.structures.description import how_linked
from ..graphs.structures.structure import Group, Step, Structure
from ..wording import counted, shortened
from .style import MUTED, colours

MOST_SPOKES = 24
ROW = 72
NOT_A_NODE = "#5B6770"  # no class has this colour
Loose = list[tuple[int, Step]]  # links that wait for their far end
LINE = {"color": MUTED, "opacity": 0.6}


def schema(
    types: pd.DataFrame, relations: pd.DataFrame, here: str = "", reachable: Collection[str] = ()
) -> Drawing:
    """While a structure is built, `here` is drawn large, and what is not `reachable` faint."""
    drawing, colour = Drawing(directed=True), colours(types["type"])
    ends = pd.concat([relations["source"], relations["target"]]).value_counts()
    centre = ends.index[0] if len(types) > 3 and len(ends) and ends.iloc[0] > 2 else None
    width = 280 if not here else 110 + 20 * len(types)
    around = [kind for kind in types["type"] if kind != centre]
    for kind, letter, nodes in types[["type", "letter", "nodes"]].to_numpy():
        x, y = (
            (0, 0)
            if kind == centre
            else _on_ellipse(around.index(kind) + 0.5, len(around), width, 0.55 * width)
        )
        label = f"{letter}: {shortened(counted(nodes, kind), 34)}"
        is_faint = here not in ("", kind) and kind not in reachable
        marks = {"size": 30 if kind == here else 18, "opacity": 0.25 if is_faint else 1}
        drawing.add_node(kind, label=label, color=colour[kind], x=x, y=y, **marks)
    for _, between in relations.groupby(["source", "target"], sort=False):
        source, target = between[["source", "target"]].iloc[0]
        named = len(between) > 1 or source == target
        lines = [
            f"{shortened(n, 20)}: " * named + f"{e:,}"
            for n, e in between[["name", "edges"]].to_numpy()
        ]
        drawing.add_edge(source, target, label="\n".join(lines), color=LINE, arrows="", width=2)
    return drawing


def diagram(structure: Structure, network: Network, names: Sequence[str] = ()) -> Drawing:
    """A structure from left to right, its branches parting and meeting.

    `names` are those of one instance's nodes, in the order of the structure's text.
    """
    drawing, colour = Drawing(directed=True), colours(network.nodes)
    spacing = 150 if names else 105

    def node(kind: str, x: float, y: float, arriving: Loose) -> int:
        number = len(drawing.nodes)
        name = names[number] if names else kind
        label = "\n".join(textwrap.wrap(name, 18, max_lines=2, placeholder="…")) or kind
        place = {"x": x * spacing, "y": y * ROW}
        drawing.add_node(number, label=label, title=name, color=colour[kind], size=11, **place)
        for start, step in arriving:
            arrow = {"forward": "to", "backward": "from"}.get(step.direction, "")
            is_named = bool(how_linked(step, network))
            drawing.add_edge(
                start,
                number,
                color=LINE,
                width=2,
                title=step.relation,
                label=shortened(step.relation, 16) if is_named else "",
                arrows=arrow if step.source == step.target else "",
            )
        return number

    def lay_out(parts: Structure, first: int, x: float, y: float, room: float) -> Loose:
        stretch = room / _width(parts)
        for place, part in enumerate(parts, start=1):
            width = _width((part,)) * stretch
            loose: Loose = [] if isinstance(part, Group) else [(first, part)]
            top = y - _height((part,)) / 2
            for branch in part.branches if isinstance(part, Group) else ():
                loose += lay_out(branch, first, x, top + _height(branch) / 2, width)
                top += _height(branch)
            x += width
            if place < len(parts):
                first = node(part.target, x, y, loose)
        return loose

    start, width = node(structure[0].source, 0, 0, []), _width(structure)
    node(structure[-1].target, width, 0, lay_out(structure, start, 0, 0, width))
    _bow_twins(drawing)
    return drawing


def _bow_twins(drawing: Drawing) -> None:
    """Links between the same two nodes would hide one another."""
    seen: Counter[tuple[int, int]] = Counter()
    for edge in drawing.edges:
        if before := seen[ends := (edge["from"], edge["to"])]:
            edge["smooth"] = {"enabled": True, "type": "curvedCW", "roundness": 0.3 * before}
        seen[ends] += 1


def diagram_height(structure: Structure) -> int:
    return 30 + ROW * _height(structure)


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


def drawn_of(reached: pd.DataFrame) -> pd.DataFrame:
    """The most influential at each distance, and the nodes on their way."""
    shown: set[Hashable] = set()
    for _, ring in reversed(list(reached.groupby("layers"))):
        shown |= {*ring.index[:3], *ring.index[~ring["direct"]][:3]}
        shown |= set(ring["through"][ring.index.isin(shown)])
    return reached[reached.index.isin(shown)]


def reach_drawing(centre: pd.Series, reached: pd.DataFrame, colour: Mapping[str, str]) -> Drawing:
    """A column for each number of CALs. A diamond is a node that no structure links directly."""
    strongest = max(reached["influence"].max(), 1e-30)
    drawing, heights = Drawing(directed=True), {centre.name: 0.0}
    look = {
        "label": shortened(centre["name"], 22),
        "color": colour.get(centre["prediction"], MUTED),
    }
    drawing.add_node(str(centre.name), title=centre["name"], size=20, x=0, y=0, **look)
    for depth, (_, ring) in enumerate(reached.groupby("layers"), start=1):
        ring = ring.iloc[ring["through"].map(heights).argsort()]
        for place, (key, node) in enumerate(ring.iterrows()):
            heights[key] = 56 * (place - (len(ring) - 1) / 2)
            drawing.add_node(
                str(key),
                label=shortened(node["name"], 22),
                title=f"{node['name']} · {node['prediction']} · {node['influence']:.2%}",
                color=colour.get(node["prediction"], MUTED),
                shape="dot" if node["direct"] else "diamond",
                size=10,
                x=260 * depth,
                y=heights[key],
            )
            width = 0.5 + 3 * node["influence"] / strongest
            drawing.add_edge(str(key), str(node["through"]), width=width, color=LINE, arrows="")
    return drawing


def as_json(drawing: Drawing) -> str:
    return json.dumps({"nodes": drawing.nodes, "edges": drawing.edges}, default=float)


def _on_ellipse(place: float, count: int, width: float, height: float) -> tuple[float, float]:
    angle = 2 * math.pi * place / count
    return width * math.sin(angle), -height * math.cos(angle)


def _width(structure: Structure) -> int:
    return sum(max(map(_width, p.branches)) if isinstance(p, Group) else 1 for p in structure)


def _height(structure: Structure) -> int:
    return max(sum(map(_height, p.branches)) if isinstance(p, Group) else 1 for p in structure)
