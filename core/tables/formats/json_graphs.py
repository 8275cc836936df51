"""The lists of nodes and links in parsed JSON."""

from typing import Any

Lists = dict[str, list[Any]]


def holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def graph_lists(whole: Any) -> Lists:
    """By the names that `read.sheet` takes. Empty for other JSON."""
    if not isinstance(whole, dict):
        return _elements(whole)
    outer = _named_lists(whole, ["nodes"])
    if outer:
        return _with_places_as_ids(outer)
    for inner in whole.values():
        lists = _named_lists(inner, ["nodes", "items"]) if isinstance(inner, dict) else {}
        if lists:
            return {name: list(map(_data_of, records)) for name, records in lists.items()}
    return _elements(whole.get("elements"))


def _named_lists(place: dict[str, Any], node_names: list[str]) -> Lists:
    links = {name: place[name] for name in ("links", "edges") if holds_records(place.get(name))}
    if not links:
        return {}
    for name in node_names:
        nodes = place.get(name, [])
        if isinstance(nodes, dict) and holds_records(list(nodes.values())):  # JSON Graph Format
            nodes = [{"id": key} | node for key, node in nodes.items() if isinstance(node, dict)]
        if holds_records(nodes):
            return {name: nodes} | links
    return {}


def _elements(elements: Any) -> Lists:
    """Cytoscape.js may keep nodes and edges in one list."""
    if not holds_records(elements):
        return {}
    lists: Lists = {"nodes": [], "edges": []}
    for element in elements:
        data = element.get("data") if isinstance(element, dict) else None
        if not isinstance(data, dict):
            return {}
        is_edge = "source" in data and "target" in data
        lists["edges" if is_edge else "nodes"].append(data)
    return lists if all(lists.values()) else {}


def _data_of(element: Any) -> Any:
    """Beside its data, an element of Cytoscape's has only what is needed to draw it."""
    return element.get("data", element) if isinstance(element, dict) else element


def _with_places_as_ids(lists: Lists) -> Lists:
    """In D3's older files, a link names its ends by their places among the nodes."""
    nodes = lists["nodes"]
    if "id" in nodes[0] or "links" not in lists:
        return lists
    are_objects = all(isinstance(node, dict) for node in nodes)
    if not are_objects or not str(lists["links"][0].get("source")).isdecimal():
        return lists
    return lists | {"nodes": [{"id": place} | node for place, node in enumerate(nodes)]}
