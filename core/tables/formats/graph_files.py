"""A graph in one file, GraphML or GEXF, as a table of nodes and a table of edges.

The elements are walked here, since a graph library would merge edges and swap their ends.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from ...errors import InputError, offer
from .damage import explaining
from .delimited.reading import Parsed
from .markup import refuse_entities
from .records import from_records

PARTS = ["nodes", "edges"]
Attributes = Callable[[Element], dict[str, Any]]


def read_graph(content: bytes, name: str, part: str | None) -> Parsed:
    if part not in PARTS:
        raise InputError(name, "Set read.sheet to a part of it.", offer(part or "", PARTS))
    refuse_entities(content, name, "GraphML")
    with explaining(name, "GraphML or GEXF file"):
        root = fromstring(content)
        kind = part.removesuffix("s")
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
    _move_into(reader.NS_GRAPHML, root)
    declarations = Element("graphml")
    declarations.extend(_keys(root, kind, reader.NS_GRAPHML, reader.python_type))
    keys, defaults = reader.find_graphml_keys(declarations)
    usual = {
        keys[key]["name"]: value
        for key, value in defaults.items()
        if keys[key]["for"] in (kind, "all")
    }
    own = partial(reader.decode_data_elements, keys)
    return lambda element: usual | own(element)


def _move_into(namespace: str, root: Element) -> None:
    """Put the elements into the one namespace that NetworkX knows, whatever the file declares."""
    written = root.tag.rpartition("}")[0]
    for element in root.iter():
        own, _, tag = element.tag.rpartition("}")
        if own in (written, ""):
            element.tag = f"{{{namespace}}}{tag}"


def _keys(root: Element, kind: str, namespace: str, types: Collection[str]) -> list[Element]:
    """The `<key>` declarations, with missing ones and missing attributes filled in as text."""
    tag = f"{{{namespace}}}key"
    used = (data.attrib["key"] for data in root.iterfind(f".//{{{namespace}}}data[@key]"))
    keys = {key: Element(tag, id=key) for key in dict.fromkeys(used)}
    # Nodes and edges may use one id for two keys, so those of this kind come last, and count.
    for key in sorted(root.iter(tag), key=lambda key: key.get("for") == kind):
        keys[key.attrib["id"]] = key
    for key in keys.values():
        key.attrib.setdefault("attr.name", key.attrib["id"])
        key.attrib.setdefault("for", "all")
        if key.get("attr.type") not in types:
            key.set("attr.type", "string")
    return list(keys.values())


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
    """An edge's ends and attributes. An attribute with the name of an end is renamed."""
    return ends | {f"{k}_attribute" if k in ends else k: value for k, value in attributes.items()}
