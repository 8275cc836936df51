"""The panel for one node, and for the list of its neighbours."""

from functools import partial

import pandas as pd

from ...data.exploring.adjacency import Node
from ...data.exploring.following import worth_following
from ...data.exploring.walks import MetaPath
from ...data.networks.structures.structure import Step, as_text
from ...wording import counted, distinct, listed, plural, shortened
from ..address import Changes, about
from ..blocks import Block, Bullets, Link, Table, Text, caption, row
from ..controls import Choice, Pick
from . import actions
from .drawn import Opening
from .scene import Scene

MOST_NAMED_RELATIONS = 3
MOST_VALUES = 6
MOST_LISTED = 200


def about_node(scene: Scene, node: Node) -> str:
    sizes = _sizes(scene, node)
    if not sizes:
        return f"{scene.named(node)} is linked to nothing."
    largest = sorted(sizes, key=lambda step: -sizes[step])
    parts = [scene.counted(sizes[step], step) for step in largest[:MOST_NAMED_RELATIONS]]
    rest = sum(sizes[step] for step in largest[MOST_NAMED_RELATIONS:])
    if rest:
        parts.append(counted(rest, "other thing"))
    return f"{scene.named(node)} is linked to {listed(parts)}."


def node_panel(scene: Scene, node: Node) -> list[Block]:
    adjacency = scene.adjacency
    key = scene.key_of(node)
    blocks: list[Block] = [
        Text(scene.names[node], "strong"),
        caption(f"{node.kind} · id {shortened(adjacency.id_of(node), 60)}"),
    ]
    relations = [
        scene.button(
            scene.counted(size, step),
            f"expand-{key}-{step}",
            partial(actions.expanded, adjacency, scene.drawn, node, step),
            is_disabled=not scene.undrawn(Opening(node, step)),
        )
        for step, size in _sizes(scene, node).items()
    ]
    if relations:
        blocks += [row(*relations), _following(scene, node)]
    blocks += _connecting(scene, node)
    blocks += _of_the_run(scene, node)
    facts = _facts(scene, node)
    return [*blocks, Bullets(facts)] if facts else blocks


def list_panel(scene: Scene, opening: Opening) -> list[Block]:
    """The neighbours that are not drawn, to pick from."""
    adjacency = scene.adjacency
    node, step = opening
    rows = actions.hidden_neighbours(adjacency, scene.drawn, opening)
    if not len(rows):
        return node_panel(scene, node)
    table = adjacency.network.nodes[step.target].take(rows)
    links = adjacency.degrees(step.target)[rows]
    key = f"{scene.key_of(node)}-{step}"

    def pick(place: int | None) -> Changes:
        assert place is not None
        return scene.showing(actions.with_neighbour(scene.drawn, opening, int(rows[place])))

    first = table.head(MOST_LISTED)[["name"]].assign(links=links[:MOST_LISTED])
    more = partial(actions.expanded, adjacency, scene.drawn, node, step)
    back = partial(actions.focused, scene.drawn, node)
    return [
        Text(f"Not drawn: {scene.counted(len(rows), step)} of {scene.named(node, 40)}", "strong"),
        row(scene.button("Draw a few more", f"more-{key}", more), scene.button("Close", key, back)),
        Pick(f"listed-{key}", f"Find one of the {plural(step.target)}", table, None, pick),
        Table("neighbours", first, on_tick=pick, hint="Tick one to draw it."),
    ]


def _sizes(scene: Scene, node: Node) -> dict[Step, int]:
    steps = scene.adjacency.steps(node.kind)
    sizes = {step: int(scene.adjacency.degrees_along(step)[node.row]) for step in steps}
    return {step: size for step, size in sizes.items() if size}


def _following(scene: Scene, node: Node) -> Choice:
    explored = scene.explored
    own = (scene.meta_path(text, node) for text in explored.structures)
    offered = list(dict.fromkeys([*filter(None, own), *worth_following(scene.adjacency, node)]))
    labels = distinct({steps: _as_stops(scene, steps) for steps in offered})

    def follow(place: int) -> Changes:
        return scene.showing(actions.followed(explored, node, offered[place - 1])) if place else {}

    options = ["Choose the way", *labels.values()]
    return Choice(f"follow-{scene.key_of(node)}", "Follow a structure", options, 0, follow)


def _as_stops(scene: Scene, steps: MetaPath) -> str:
    stops = " → ".join(f"{step.target} {scene.how(step)}".strip() for step in steps)
    if scene.explored.is_of_histories:
        return stops
    return f"{stops} ({as_text(steps, scene.adjacency.network)})"


def _connecting(scene: Scene, node: Node) -> list[Block]:
    adjacency = scene.adjacency
    key = scene.key_of(node)

    def connect(place: int | None) -> Changes:
        assert place is not None
        return scene.showing(actions.connected(scene.explored, node, adjacency.node_at(place)))

    search = Pick(f"connect-{key}", "How is it connected to…", adjacency.everyone, None, connect)
    earlier = scene.drawn.earlier
    if earlier is None:
        return [search]
    label = f"Connect {scene.named(earlier, 30)} to it"
    action = partial(actions.connected, scene.explored, earlier, node)
    return [search, scene.button(label, f"connect-{scene.key_of(earlier)}-{key}", action)]


def _of_the_run(scene: Scene, node: Node) -> list[Block]:
    explored = scene.explored
    if node.kind != explored.subject:
        return []
    key = scene.key_of(node)
    buttons = [
        scene.button(
            f"Draw its {which}", f"{which}-{key}", partial(actions.painted, explored, node, which)
        )
        for which in explored.paintings
    ]
    if explored.has_why:
        asking = about(scene.adjacency.id_of(node))
        buttons.append(Link("See why", asking, "why", f"explore-why-{key}"))
    return [row(*buttons)] if buttons else []


def _facts(scene: Scene, node: Node) -> list[str]:
    """What the run says of it, its labels, and its columns."""
    explored = scene.explored
    network = scene.adjacency.network
    facts: dict[str, list[object]] = {}
    if node.kind in network.labels:
        labels = network.labels[node.kind]
        own = labels["label"][labels["node"] == node.row]
        facts["Label"] = [explored.class_names.get(label, label) for label in own]
    if node.kind == explored.subject:
        for name, tint in explored.tints.items():
            facts.setdefault(name, [tint.groups.iat[node.row]])
    for column in network.columns:
        if column.encoding.owner == node.kind and column.encoding.method != "vectors":
            values = column.values
            facts[column.encoding.column] = list(values["value"][values["node"] == node.row])
    traits = network.traits.get(node.kind, pd.DataFrame())
    for name in traits.columns:
        facts.setdefault(name, [traits[name].iat[node.row]])
    written = {name: list(filter(None, map(_written, values))) for name, values in facts.items()}
    return [f"{name}: {_the_first(values)}" for name, values in written.items() if values]


def _written(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.10g}"
    return "" if value is None else shortened(str(value), 200)


def _the_first(values: list[str]) -> str:
    more = len(values) - MOST_VALUES
    return ", ".join(values[:MOST_VALUES]) + (f" and {counted(more, 'other')}" if more > 0 else "")
