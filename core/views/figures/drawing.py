"""A network with a place for each node, which pyvis hands to vis-network in `assets/networks`."""

import json
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...wording import shortened
from .style import MUTED, PALETTE

SHAPES = ("dot", "square", "triangle", "diamond")
LINK_OPACITY = 0.8
ARROW = {"middle": {"enabled": True, "scaleFactor": 0.7}}
INTERACTION = {"hover": True, "hoverConnectedEdges": True, "tooltipDelay": 120}
OPTIONS = {
    "physics": False,
    "edges": {
        "smooth": False,
        "selfReference": {"size": 14},
        "selectionWidth": 0,
        "hoverWidth": 1,
    },
    "interaction": INTERACTION,
}
OPTIONS_OF_BOXES = OPTIONS | {"interaction": INTERACTION | {"zoomView": False, "dragView": False}}
Look = dict[str, Any]  # color, and perhaps shape


@dataclass
class Drawing:
    flows: bool = False  # whether it reads from left to right, and so downwards where it is narrow
    is_free: bool = False  # whether it is zoomed and panned, rather than stretched to fit
    has_boxes: bool = False  # whether its nodes are boxes of text, placed by their cells
    least_height: int = 0  # in pixels
    nodes: list[dict[str, Any]] = field(default_factory=list)
    edges: list[dict[str, Any]] = field(default_factory=list)
    legend: dict[str, Look] = field(default_factory=dict)

    def add_node(self, key: Hashable, x: float, y: float, **look: Any) -> None:
        """`look` has label, color and size.

        It may have title, shape, opacity, is_hollow, is_ringed, and a rank for its label's place.
        A box has lines, its `narrow` place on a phone, and perhaps is_round.
        """
        self.nodes.append({"id": key, "x": float(x), "y": float(y), **look})

    def add_edge(self, start: Hashable, end: Hashable, width: float = 2.0, **look: Any) -> None:
        """`look` may have id, label, title, color, opacity, dashes, bow, arrows ("to", "from").

        Between boxes it may have is_stressed, and labels, of which the first that fits is drawn.
        """
        self.edges.append({"from": start, "to": end, "width": float(width), **look})

    def explain_colours(self, colours: Mapping[str, str]) -> None:
        """Add to the legend those of these colours that a node has."""
        drawn = {node["color"] for node in self.nodes}
        self.legend |= {name: {"color": one} for name, one in colours.items() if one in drawn}

    def explain_types(self, looks: Mapping[str, Look], kinds: Iterable[str]) -> None:
        self.legend |= {kind: looks[kind] for kind in kinds}

    def as_dict(self) -> dict[str, Any]:
        from pyvis.network import Network  # it imports IPython, which is slow

        network = Network(directed=True)
        network.set_options(json.dumps(OPTIONS_OF_BOXES if self.has_boxes else OPTIONS))
        for node in self.nodes:
            look = {"title": node["label"]} | node | {"label": node["label"] or " "}
            network.add_node(str(look.pop("id")), **look)
        for number, edge in enumerate(self.edges):
            ends = [str(edge["from"]), str(edge["to"])]
            if edge.get("arrows") == "from":
                ends.reverse()
            network.add_edge(*ends, **_for_vis(edge, number))
        nodes, edges, *_, options = network.get_network_data()
        return {
            "nodes": nodes,
            "edges": edges,
            "options": json.loads(options),
            "flows": self.flows,
            "is_free": self.is_free,
            "has_boxes": self.has_boxes,
            "least_height": self.least_height,
            "legend": [{"label": shortened(name, 40)} | one for name, one in self.legend.items()],
        }


def type_looks(kinds: Iterable[str]) -> dict[str, Look]:
    """By place in the list. When the colours run out, they come again in another shape."""
    looks = {}
    for place, kind in enumerate(kinds):
        turn, colour = divmod(place, len(PALETTE))
        looks[kind] = {"color": PALETTE[colour], "shape": SHAPES[turn % len(SHAPES)]}
    return looks


def _for_vis(edge: dict[str, Any], number: int) -> dict[str, Any]:
    colour = edge.get("color", MUTED)
    states = dict.fromkeys(("color", "highlight", "hover"), colour)
    look = {
        "id": edge.get("id", str(number)),
        "width": edge["width"],
        "color": states | {"opacity": edge.get("opacity", LINK_OPACITY)},
        "arrows": ARROW if edge.get("arrows") else "",
    }
    optional = {
        "note": edge.get("label"),  # vis-network would draw a `label` wherever it falls
        "title": edge.get("title") or edge.get("label"),
        "dashes": edge.get("dashes") and [4 + edge["width"], 4 + 2 * edge["width"]],
        "labels": edge.get("labels"),
        "is_stressed": edge.get("is_stressed"),
    }
    if edge.get("bow"):
        optional["smooth"] = {"enabled": True, "type": "curvedCW", "roundness": 0.25 * edge["bow"]}
    return look | {key: value for key, value in optional.items() if value}
