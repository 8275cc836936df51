"""A network whose nodes have fixed places. `assets/drawing.js` fits it to the page."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Drawing:
    flows: bool = False  # whether it reads from left to right, and so downwards where it is narrow
    nodes: list[dict[str, Any]] = field(default_factory=list)
    edges: list[dict[str, Any]] = field(default_factory=list)

    def add_node(self, key: Hashable, x: float, y: float, **look: Any) -> None:
        """`look` has label, color and size, and may have title, shape and opacity."""
        self.nodes.append({"id": key, "x": float(x), "y": float(y), **look})

    def add_edge(self, start: Hashable, end: Hashable, width: float = 2.0, **look: Any) -> None:
        """`look` may have label, title, arrows ("to" or "from") and bow."""
        self.edges.append({"from": start, "to": end, "width": float(width), **look})

    def as_dict(self) -> dict[str, Any]:
        return vars(self)
