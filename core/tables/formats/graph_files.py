"""A graph in one file, GraphML or GEXF, as a table of nodes and a table of edges.

The elements are walked here, since a graph library would merge edges and swap their ends.
"""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from ...errors import InputError, offer
from .damage import explaining
from .delimited import Parsed
from .records import from_records

PARTS = ["nodes", "edges"]
Attributes = Callable[[Element], dict[str, Any]]


def is_graph(content: bytes) -> bool:
    return bool(re.search(rb"<(graphml|gexf)\b", content[:2000]))


def read_graph(content: bytes, name: str, part: str | None) -> Parsed:
    if part not in PARTS:
        raise InputError(name, "Set read.sheet to a part of it.", offer(part or "", PARTS))
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise InputError(name, "It defines XML entities.", "Export it again as plain GraphML.")
    with explaining(name, "GraphML or GEXF file"):
        root, kind = fromstring(content), part.removesuffix("s")
        if root.find(".//{*}hyperedge") is not None:
            raise InputError(name, "It has hyperedges.", "Export each as a node with edges.")
        of = (_gexf_attributes if root.tag.endswith("gexf") else _graphml_attributes)(root, kind)
        edges = [
            (one, one.attrib["source"], one.attrib["target"]) for one in root.iterfind(".//{*}edge")
        ]
        if kind == "edge":
            records = [_with_ends(of(one), source=a, target=b) for one, a, b in edges]
        else:
            nodes = {one.attrib["id"]: one for one in root.iterfind(".//{*}node")}
            unlisted = {end: Element("node") for _, *ends in edges for end in ends}
            nodes |= {key: one for key, one in unlisted.items() if key not in nodes}
            records = [_with_ends(of(one), id=key) for key, one in nodes.items()]
    return from_records(dict(enumerate(records, start=1)), name)


def _graphml_attributes(root: Element, kind: str) -> Attributes:
    from networkx.readwrite.graphml import GraphMLReader  # slow to import

    reader = GraphMLReader()
    for element in root.iter():  # some programs leave the namespace out
        if not element.tag.startswith("{"):
            element.tag = f"{{{reader.NS_GRAPHML}}}{element.tag}"
    with warnings.catch_warnings(action="ignore"):  # about keys without a type, which are text
        keys, defaults = reader.find_graphml_keys(root)
    usual = {keys[k]["name"]: v for k, v in defaults.items() if keys[k]["for"] in (kind, "all")}
    own = partial(reader.decode_data_elements, keys)
    return lambda element: usual | own(element)


def _gexf_attributes(root: Element, kind: str) -> Attributes:
    declared = root.findall(f".//{{*}}attributes[@class='{kind}']/{{*}}attribute")
    titles = {one.get("id"): one.get("title") or one.attrib["id"] for one in declared}
    usual = {titles[one.get("id")]: one.findtext("{*}default") for one in declared}

    def of(element: Element) -> dict[str, Any]:
        own = {key: element.get(key) for key in ("label", "kind", "weight") if element.get(key)}
        values = {
            titles[one.get("for", one.get("id"))]: one.get("value")
            for one in element.iterfind("{*}attvalues/{*}attvalue")
        }
        return {key: value for key, value in usual.items() if value} | own | values

    return of


def _with_ends(attributes: dict[str, Any], **ends: str) -> dict[str, Any]:
    """An attribute that happens to be called `source` must not replace the edge's own."""
    return ends | {f"{k}_attribute" if k in ends else k: value for k, value in attributes.items()}
