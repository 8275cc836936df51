"""Networks to draw. Nodes have fixed places, so a drawing is the same every time."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from ...data.networks.network import Network
from ...data.networks.structures.description import how_linked
from ...data.networks.structures.structure import Group, Step, Structure, inner_types
from ...wording import shortened
from .drawing import Drawing, type_looks
from .style import MUTED, PALETTE

MOST_SPOKES = 16
MOST_STACKED = 5
MOST_AROUND = 8
ROW = 72
OTHER_CLASS = "Any other class"
NOT_A_NODE = "#5B6770"  # no class has this colour
Loose = list[tuple[int, Step]]  # links that wait for their far end


def readable(name: str, kind: str) -> str:
    """A bare number beside a dot reads as a count."""
    return f"{kind} {name}" if name.isdecimal() else name


def diagram(structure: Structure, network: Network, names: Sequence[str] = ()) -> Drawing:
    """A structure from left to right, its branches parting and meeting.

    `names` are those of one instance's nodes, in the order of the structure's text.
    """
    drawing = Drawing(flows=True)
    looks = type_looks(network.nodes)
    spacing = 150 if names else 105

    def node(kind: str, x: float, y: float, arriving: Loose) -> int:
        number = len(drawing.nodes)
        name = names[number] if names else kind
        label = shortened(name, 44) or kind
        place = {"x": x * spacing, "y": y * ROW}
        title = f"{name} ({kind})" if names else kind
        drawing.add_node(number, label=label, title=title, size=11, **place, **looks[kind])
        drawing.explain_types(looks, [kind] if names else [])
        for start, step in arriving:
            arrow = {"forward": "to", "backward": "from"}.get(step.direction, "")
            is_named = bool(how_linked(step, network))
            drawing.add_edge(
                start,
                number,
                width=2,
                title=step.relation,
                label=shortened(step.relation, 24) if is_named else "",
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

    start = node(structure[0].source, 0, 0, [])
    width = _width(structure)
    node(structure[-1].target, width, 0, lay_out(structure, start, 0, 0, width))
    _bow_twins(drawing)
    return drawing


def _bow_twins(drawing: Drawing) -> None:
    """Links between the same two nodes would hide one another."""
    seen: Counter[tuple[int, int]] = Counter()
    for edge in drawing.edges:
        ends = (edge["from"], edge["to"])
        before = seen[ends]
        if before:
            edge["bow"] = before
        seen[ends] += 1


def diagram_height(structure: Structure) -> int:
    return 30 + ROW * _height(structure)


def star(
    centre: str, centre_colour: str, spokes: pd.DataFrame, colour: Mapping[str, str]
) -> Drawing:
    """One node and those around it. `spokes` has name, group, strength and perhaps id."""
    drawing = Drawing()
    spokes = spokes.head(MOST_SPOKES)
    drawing.add_node(
        "centre", label=shortened(centre, 30), title=centre, color=centre_colour, size=20, x=0, y=0
    )
    spokes = spokes.assign(name=_told_apart(spokes, centre))
    strongest = max(float(spokes["strength"].max()), 1e-9)
    for place, (key, spoke) in enumerate(spokes.iterrows()):
        # Two rings, so that neighbouring labels do not run into each other.
        reach = 1.0 if place % 2 == 0 or len(spokes) < 12 else 0.68
        x, y = on_ellipse(place, len(spokes), 400 * reach, 230 * reach)
        drawing.add_node(
            str(key),
            label=shortened(spoke["name"], 44),
            title=" · ".join(filter(None, (spoke["name"], spoke["group"]))),
            color=colour.get(spoke["group"], MUTED),
            size=10,
            x=x,
            y=y,
        )
        width = 0.5 + 7 * spoke["strength"] / strongest
        drawing.add_edge("centre", str(key), width=width)
    drawing.explain_colours({**colour, OTHER_CLASS: MUTED})
    return drawing


def _told_apart(nodes: pd.DataFrame, centre: str) -> pd.Series:
    """Their names, each with its id if another in the drawing has the same."""
    names = nodes["name"]
    if "id" not in nodes:
        return names
    repeats = names.duplicated(keep=False) | (names == centre)
    return names.mask(repeats, names + " (" + nodes["id"] + ")")


def drawn_of(reached: pd.DataFrame) -> pd.DataFrame:
    """The nodes to draw: the most influential at each distance, and those that lead to them."""
    shown: set[Hashable] = set()
    for _, ring in reversed(list(reached.groupby("layers"))):
        shown |= {*ring.index[:3], *ring.index[~ring["direct"]][:3]}
        shown |= set(ring["through"][ring.index.isin(shown)])
    return reached[reached.index.isin(shown)]


def reach_drawing(centre: pd.Series, reached: pd.DataFrame, colour: Mapping[str, str]) -> Drawing:
    """A column for each number of CALs. A diamond is a node that no structure links directly."""
    strongest = max(reached["influence"].max(), 1e-30)
    reached = reached.assign(name=_told_apart(reached, centre["name"]))
    drawing = Drawing(flows=True)
    heights = {centre.name: 0.0}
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
                label=shortened(node["name"], 44),
                title=f"{node['name']} · {node['prediction']} · {node['influence']:.2%}",
                color=colour.get(node["prediction"], MUTED),
                shape="dot" if node["direct"] else "diamond",
                size=10,
                x=260 * depth,
                y=heights[key],
            )
            width = 0.5 + 3 * node["influence"] / strongest
            drawing.add_edge(str(key), str(node["through"]), width=width)
    drawing.explain_colours({**colour, OTHER_CLASS: MUTED})
    return drawing


def instance_drawing(structure: Structure, network: Network, instances: np.ndarray) -> Drawing:
    """Several instances at once: where a structure has one node, this has a stack of real ones."""
    outline = diagram(structure, network)
    drawing = Drawing(flows=True)
    kinds = [structure[0].source, *inner_types(structure), structure[-1].target]
    looks = type_looks(network.nodes)
    drawing.explain_types(looks, kinds)
    for place, (spot, kind) in enumerate(zip(outline.nodes, kinds, strict=True)):
        nodes = np.array(list(dict.fromkeys(instances[:, place])))
        for rank, (node, name) in enumerate(
            zip(nodes, network.shown_names(kind, nodes), strict=True)
        ):
            y = spot["y"] * MOST_STACKED + ROW * (rank - (len(nodes) - 1) / 2)
            label = shortened(readable(name, kind), 44)
            look = {"label": label, "title": f"{name} ({kind})", "size": 8}
            drawing.add_node(f"{place}-{node}", spot["x"], y, **look, **looks[kind])
    for edge in outline.edges:
        for start, end in np.unique(instances[:, [edge["from"], edge["to"]]], axis=0):
            ends = f"{edge['from']}-{start}", f"{edge['to']}-{end}"
            drawing.add_edge(*ends, 1.5, arrows=edge["arrows"], title=edge["title"])
    return drawing


def surroundings(network: Network, kind: str, nodes: np.ndarray) -> Drawing:
    """Some nodes on the left, and on the right the things that most of them are linked to."""
    drawing = Drawing(flows=True)
    looks = type_looks(network.nodes)
    linked: list[tuple[str, int, np.ndarray]] = []
    for _, other, links in network.links_from(kind):
        held = links[nodes].sign()
        sizes = held.sum(axis=0) + held[[0]].toarray()[0] / 2
        top = np.argsort(-sizes, kind="stable")[
            : max(MOST_AROUND // len(network.links_from(kind)), 1)
        ]
        linked += [(other, int(one), held[:, [one]].nonzero()[0]) for one in top if sizes[one]]

    def add(key: str, of: str, node: int, x: float, y: float, size: int) -> None:
        name = network.shown_names(of, np.array([node])).iloc[0]
        label = shortened(readable(name, of), 44)
        drawing.add_node(key, x, y, label=label, title=f"{name} ({of})", size=size, **looks[of])
        drawing.explain_types(looks, [of])

    for place, node in enumerate(nodes):
        add(
            f"near-{place}", kind, node, 0, ROW * (place - (len(nodes) - 1) / 2), 9 if place else 14
        )
    for place, (other, node, holders) in enumerate(linked[:MOST_AROUND]):
        y = ROW * (place - (len(linked[:MOST_AROUND]) - 1) / 2) * 0.75
        add(f"far-{place}", other, node, 300, y, 8)
        for holder in holders:
            drawing.add_edge(f"near-{holder}", f"far-{place}", 1.5)
    return drawing


def chain(names: Sequence[str]) -> Drawing:
    """A history as a chain of items, which ends in the one to be guessed."""
    drawing = Drawing(flows=True)
    for place, name in enumerate(names):
        colour = PALETTE[1] if place == len(names) - 1 else PALETTE[0]
        drawing.add_node(place, 200 * place, 0, label=name, color=colour, size=14)
        if place:
            drawing.add_edge(place - 1, place, arrows="to")
    return drawing


def on_ellipse(place: float, count: int, width: float, height: float) -> tuple[float, float]:
    angle = 2 * math.pi * place / count
    return width * math.sin(angle), -height * math.cos(angle)


def _width(structure: Structure) -> int:
    return sum(max(map(_width, p.branches)) if isinstance(p, Group) else 1 for p in structure)


def _height(structure: Structure) -> int:
    return max(sum(map(_height, p.branches)) if isinstance(p, Group) else 1 for p in structure)
