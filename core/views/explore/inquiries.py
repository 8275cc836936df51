"""The panels for a question about the network, and for a selected path."""

from collections import Counter
from dataclasses import replace
from functools import partial

from pydantic import TypeAdapter

from ...data.exploring.adjacency import Adjacency, Node
from ...data.exploring.connections import Connection, Way
from ...data.exploring.examples import Example, example_of, loose_ends
from ...data.exploring.following import Followed
from ...data.exploring.walks import MetaPath, count_between
from ...data.networks.network import Network
from ...data.networks.structures.description import in_words
from ...data.networks.structures.structure import Structure, as_text
from ...errors import InputError
from ...wording import counted, listed, named, one, plural
from ..address import Changes, about
from ..blocks import Block, Bullets, Column, Group, Link, Table, Text, caption, row
from . import actions
from .scene import Scene

Ends = TypeAdapter(list[tuple[str, str]])  # each one's type and id
MOST_REACHED = 200
RANKING = (
    "The kinds of path are ranked by how much more of each the two have than is usual for two "
    "with as many links. A long kind needs more to rank high, since there are more of them."
)
NOT_A_PATH = (
    "The selected links are not one path, or several between the same two ends that do not cross. "
    "Click a link to add it or to take it out."
)


def inquiry_panel(scene: Scene) -> tuple[str, list[Block]] | None:
    """With its headline."""
    inquiry = scene.drawn.inquiry
    if inquiry and scene.connection:
        return _about_connection(scene, scene.connection), _ways(scene, scene.connection)
    if inquiry and scene.followed and scene.followed_steps:
        return _reached(scene, inquiry.node, scene.followed_steps, scene.followed)
    if inquiry and scene.painting:
        painting = scene.painting
        blocks: list[Block] = [caption(painting.how_to_read)]
        if scene.explored.has_why:
            blocks.append(Link("See why", about(scene.adjacency.id_of(inquiry.node)), "why"))
        return painting.sentence, [*blocks, Bullets([each.title for each in painting.influences])]
    return None


def selection_panel(scene: Scene) -> list[Block]:
    drawn = scene.drawn
    if not drawn.selected:
        return []
    forget = partial(replace, drawn, selected=())
    buttons = [scene.button("Deselect", "deselect", forget, look="tertiary")]
    example = _example(scene)
    if example is None:
        return [Group("card", [caption(NOT_A_PATH), *buttons])]
    network = scene.adjacency.network
    first, structure, last = example
    text = as_text(structure, network)
    try:
        count = scene.explored.answers.count(structure, first, last)
    except InputError as problem:
        return [Group("card", [caption(f"{problem.where}: {problem.what}"), *buttons])]
    said = f"{in_words(structure, network)}."
    ends = f"{scene.named(first, 30)} and {scene.named(last, 30)}"
    subject = scene.explored.subject
    if scene.explored.is_of_histories:
        counting = f"It has {instances(count)} between {ends}."
    elif first.kind != subject:
        counting = (
            f"It has {instances(count)} between {ends}. A structure starts at {one(subject)}."
        )
    else:
        counting = f"{text} has {instances(count)} between {ends}."
        ids = [(node.kind, scene.adjacency.id_of(node)) for node in (first, last)]
        changes = {"structure": text, "example": Ends.dump_json(ids).decode()}
        use = Link("Use as a structure", changes, "structures", f"explore-use-{text}", "primary")
        buttons.insert(0, use)
    return [Group("card", [Text(said), caption(counting), row(*buttons)])]


def about_selection(scene: Scene) -> str | None:
    example = _example(scene) if scene.drawn.selected else None
    if example is None:
        return None
    said = in_words(example.structure, scene.adjacency.network)
    ends = f"{scene.named(example.first, 30)} and {scene.named(example.last, 30)}"
    return f"The selected links join {ends}: {said[0].lower()}{said[1:]}."


def instances(count: float) -> str:
    """Links with weights can make a count that is no whole number."""
    if count.is_integer():
        return counted(int(count), "instance")
    return f"a weighted count of {count:,.6g}"


def _example(scene: Scene) -> Example | None:
    """It starts at a node that models give answers for, if an end is one."""
    drawn = scene.drawn
    touched = list(dict.fromkeys(node for hop in drawn.selected for node in (hop.start, hop.end)))
    subjects = [node for node in touched if node.kind == scene.explored.subject]
    loose = loose_ends(drawn.selected)
    # Two paths that part at an end leave it no loose one.
    likely = [*loose, *subjects, *touched]
    tried = [(likely[0], other) for other in likely[1:]]
    if drawn.inquiry and drawn.inquiry.other:
        tried.insert(0, (drawn.inquiry.node, drawn.inquiry.other))
    found = next(filter(None, (example_of(drawn.selected, *ends) for ends in tried)), None)
    if found and found.first not in subjects and found.last in subjects:
        return found.starting_at(found.last)
    return found


def _about_connection(scene: Scene, connection: Connection) -> str:
    way = scene.way
    if way is None:
        return connection.sentence
    drawn = f"{way.sentence[0].lower()}{way.sentence[1:]}"
    if way is connection.ways[0] and (way.times_usual or 0) > 1:
        return f"{connection.sentence} The most telling kind of path: {drawn}."
    if all(kind.times_usual is not None and kind.times_usual <= 1 for kind in connection.ways):
        return f"{connection.sentence} No kind of path is commoner than usual. Drawn: {drawn}."
    return f"{connection.sentence} Drawn: {drawn}."


def _ways(scene: Scene, connection: Connection) -> list[Block]:
    inquiry = scene.drawn.inquiry
    if inquiry is None or inquiry.other is None or not connection.ways:
        return []
    ends = inquiry.node, inquiry.other
    blocks: list[Block] = [Text("The kinds of path between them", "strong", RANKING)]
    for way in connection.ways:
        key = f"{scene.key_of(ends[0])}-{scene.key_of(ends[1])}-{way.structure}"
        draw = partial(actions.connected, scene.explored, *ends, way)
        require = partial(actions.with_second_path, scene.adjacency, scene.drawn, way)
        below: list[Block] = [caption(_figures(scene, way))]
        if way is not scene.way and scene.drawn.selected and not scene.explored.is_of_histories:
            below.append(scene.button("Require too", f"require-{key}", require, look="tertiary"))
        choose = scene.button(way.sentence, f"draw-{key}", draw, is_disabled=way is scene.way)
        blocks += [choose, Group("line", below)]
    return blocks


def _figures(scene: Scene, way: Way) -> str:
    parts = [] if scene.explored.is_of_histories else [way.structure]
    parts.append(instances(way.count))
    if way.times_usual is not None:
        times = way.times_usual
        parts.append(
            f"{times:,.0f} times the usual" if times >= 10 else f"{times:.2g} times the usual"
        )
    return " · ".join(parts)


def _reached(
    scene: Scene, start: Node, steps: MetaPath, followed: Followed
) -> tuple[str, list[Block]]:
    kind = steps[-1].target
    reached = followed.reached
    stops = ", then ".join(f"{plural(s.target)} {scene.how(s)}".strip() for s in steps[:-1])
    opening = f"Through {stops}, {scene.named(start)}" if stops else scene.named(start)
    other = "other " if kind == start.kind else ""
    if reached.empty:
        return f"{opening} reaches no {other}{kind}.", []
    first = reached.iloc[0]
    most = instances(float(first["instances"]))
    tied = int((reached["instances"] == first["instances"]).sum())
    headline = f"{opening} reaches {counted(len(reached), other + kind)}"
    if tied == 1:
        headline += f", most often {named(first['name'])} ({most})."
    elif tied == len(reached):
        headline += f", each by {most}."
    else:
        headline += f", {tied:,} of them most often, by {most} each."

    def draw_paths_to(place: int) -> Changes:
        end = Node(kind, int(reached.index[place]))
        ways = scene.explored.answers.connection(start, end).ways
        way = next((way for way in ways if way.steps == steps), None)
        return scene.showing(actions.connected(scene.explored, start, end, way))

    table = Table(
        "reached",
        reached.head(MOST_REACHED)[["name", "instances"]],
        {"instances": Column(form=".6g")},
        on_tick=draw_paths_to,
        hint="Tick one to see how the two are connected.",
    )
    return headline, [*_middles(scene, steps, followed), table]


def _middles(scene: Scene, steps: MetaPath, followed: Followed) -> list[Block]:
    if len(steps) < 2 or not followed.paths:
        return []
    middle = (len(steps) + 1) // 2 - 1
    ends = len({path[-1].end for path in followed.paths})
    said = f"The drawing has the strongest paths to the first {ends}"
    through = Counter(path[middle].end for path in followed.paths)
    if len(through) == len(followed.paths):
        return [caption(f"{said}.")]
    names = scene.adjacency.names(through)
    grouped = listed(named(names[node], 30) for node, _ in through.most_common(4))
    return [
        caption(f"{said}, grouped by the {steps[middle].target} that they pass, such as {grouped}.")
    ]


def about_example(network: Network, structure: Structure, example: str | None) -> list[Block]:
    """For Structures: the count between the two nodes that a structure was taken from."""
    try:
        ends = Ends.validate_json(example or "")
    except ValueError:
        return []
    if [kind for kind, _ in ends] != [structure[0].source, structure[-1].target]:
        return []
    adjacency = Adjacency(network)
    nodes = [node for kind, key in ends for node in adjacency.with_ids(kind, [key]).values()]
    if len(nodes) < 2:
        return []
    count = count_between(adjacency, structure, *nodes)
    names = listed(named(adjacency.name(node)) for node in nodes)
    return [caption(f"Between {names}, your example, it has {instances(count)}.")]
