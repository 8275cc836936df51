"""A graph in one file, as a table of nodes and a table of edges."""

from io import BytesIO
from typing import Any

from ...errors import InputError, offer
from .damage import explaining
from .delimited import Parsed
from .records import from_records

GRAPHML_PARTS = ["nodes", "edges"]


def read_graphml(content: bytes, name: str, part: str | None) -> Parsed:
    import networkx  # slow to import, and needed for this format alone

    if part not in GRAPHML_PARTS:
        raise InputError(name, "Set read.sheet to a part of it.", offer(part or "", GRAPHML_PARTS))
    if b"<!ENTITY" in content:
        raise InputError(name, "It defines XML entities.", "Export it again as plain GraphML.")
    with explaining(name, "GraphML file"):
        graph = networkx.read_graphml(BytesIO(content), force_multigraph=True)
    if part == "nodes":
        defaults = graph.graph.get("node_default", {})
        records = [
            _with_ends(defaults | attributes, id=n) for n, attributes in graph.nodes(data=True)
        ]
    else:
        defaults = graph.graph.get("edge_default", {})
        records = [
            _with_ends(defaults | attributes, source=source, target=target)
            for source, target, attributes in graph.edges(data=True)
        ]
    return from_records(dict(enumerate(records, start=1)), name)


def _with_ends(attributes: dict[str, Any], **ends: str) -> dict[str, Any]:
    """An attribute that happens to be called `source` must not replace the edge's own."""
    return ends | {f"{k}_attribute" if k in ends else k: value for k, value in attributes.items()}
