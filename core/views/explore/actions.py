"""What each gesture makes of the canvas."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ...data.exploring.adjacency import Adjacency, Hop, Node, Path, nodes_on
from ...data.exploring.connections import Way
from ...data.exploring.examples import example_of
from ...data.exploring.walks import Between, MetaPath
from ...data.networks.structures.structure import Step, as_text, is_mirrored
from . import placing
from .drawn import FURTHEST, MOST_DRAWN, Drawn, Inquiry, Opening, Place
from .explored import Explored, Influence

FEW = 8  # of one relation
OF_ALL_RELATIONS = 12
FEWEST = 2
MOST_SHARED = 10
MOST_TRIED_PATHS = 20


def focused(drawn: Drawn, node: Node | None) -> Drawn:
    earlier = drawn.earlier if drawn.focus in (None, node) else drawn.focus
    return replace(drawn, focus=node, listed=None, earlier=None if earlier == node else earlier)


def added(adjacency: Adjacency, drawn: Drawn, node: Node) -> Drawn:
    if node not in drawn.places:
        if len(drawn.places) >= MOST_DRAWN:
            return drawn
        drawn = replace(drawn, places={**drawn.places, node: placing.beside(_taken(drawn))})
    return expanded(adjacency, replace(drawn, inquiry=None), node)


def together(adjacency: Adjacency, nodes: Sequence[Node]) -> Drawn:
    """Some nodes of one type, and the things that most of them are linked to."""
    if len(nodes) == 1:
        return added(adjacency, Drawn(), nodes[0])
    rows = np.array([node.row for node in nodes if node.kind == nodes[0].kind])
    shared: list[tuple[float, Node]] = []
    for step in adjacency.steps(nodes[0].kind):
        others, holders = np.unique(adjacency.links(step)[rows].indices, return_counts=True)
        # What is linked to everything says little about these.
        telling = (holders - 1) / np.sqrt(adjacency.degrees(step.target)[others] + 1)
        best = np.argsort(-telling, kind="stable")[:MOST_SHARED]
        shared += [(telling[n], Node(step.target, int(others[n]))) for n in best if telling[n]]
    every = list(dict.fromkeys([*nodes, *(one for _, one in sorted(shared)[::-1][:MOST_SHARED])]))
    links = [(hop.start, hop.end) for hop in adjacency.links_among(every)]
    return Drawn(placing.by_springs(every[:MOST_DRAWN], links))


def hidden_neighbours(adjacency: Adjacency, drawn: Drawn, opening: Opening) -> np.ndarray:
    """The strongest first."""
    rows = adjacency.strongest(*opening)
    return np.asarray(rows[~np.isin(rows, drawn.rows_of(opening.step.target))])


def expanded(adjacency: Adjacency, drawn: Drawn, node: Node, step: Step | None = None) -> Drawn:
    """With the strongest few of its neighbours that are not drawn yet."""
    openings = [Opening(node, one) for one in ([step] if step else adjacency.steps(node.kind))]
    hidden = {one: hidden_neighbours(adjacency, drawn, one) for one in openings}
    waiting = sorted((one for one in openings if len(hidden[one])), key=lambda o: len(hidden[o]))
    budget = FEW if step else OF_ALL_RELATIONS
    shares = {}
    for place, one in enumerate(waiting):
        share = max(min(budget // (len(waiting) - place), FEW), FEWEST)
        # A "1 more" node would take the same room as that one.
        shares[one] = len(hidden[one]) if len(hidden[one]) <= share + 1 else share
        budget -= shares[one]
    new: dict[Node | Opening, None] = {}
    room = MOST_DRAWN - len(drawn.places)
    for one in filter(shares.__contains__, openings):
        rows = hidden[one][: min(shares[one], room)].tolist()
        room -= len(rows)
        new |= dict.fromkeys(Node(one.step.target, row) for row in rows)
        if len(rows) < len(hidden[one]) and one not in drawn.opened:
            new[one] = None
    spots = placing.around(drawn.places[node], len(new), _taken(drawn))
    placed = dict(zip(new, spots, strict=True))
    places = {one: spot for one, spot in placed.items() if isinstance(one, Node)}
    opened = {one: spot for one, spot in placed.items() if isinstance(one, Opening)}
    drawn = replace(drawn, places={**drawn.places, **places}, opened={**drawn.opened, **opened})
    return focused(drawn, node)


def with_neighbour(drawn: Drawn, opening: Opening, row: int) -> Drawn:
    """One that was picked from the list, which stays open."""
    node = Node(opening.step.target, row)
    if node in drawn.places or len(drawn.places) >= MOST_DRAWN:
        return drawn
    wish = drawn.opened.get(opening, drawn.places[opening.node])
    (place,) = placing.free_places([wish], _taken(drawn))
    return replace(drawn, places={**drawn.places, node: place})


def listing(drawn: Drawn, opening: Opening) -> Drawn:
    return replace(focused(drawn, opening.node), listed=opening.step)


def moved(drawn: Drawn, what: Node | Opening, to: Sequence[float]) -> Drawn:
    x, y = np.clip(np.nan_to_num(to), -FURTHEST / 2, FURTHEST / 2).round().astype(int).tolist()
    if isinstance(what, Opening):
        return replace(drawn, opened={**drawn.opened, what: (x, y)})
    return replace(drawn, places={**drawn.places, what: (x, y)})


def without(drawn: Drawn, node: Node) -> Drawn:
    inquiry = drawn.inquiry
    return Drawn(
        {one: place for one, place in drawn.places.items() if one != node},
        {one: place for one, place in drawn.opened.items() if one.node != node},
        tuple(hop for hop in drawn.selected if node not in (hop.start, hop.end)),
        None if inquiry and node in (inquiry.node, inquiry.other) else inquiry,
    )


def toggled(drawn: Drawn, link: Hop) -> Drawn:
    others = tuple(hop for hop in drawn.selected if hop != link)
    return replace(drawn, selected=others if link in drawn.selected else (*others, link))


def connected(explored: Explored, first: Node, last: Node, way: Way | None = None) -> Drawn:
    """The paths of one kind between two nodes, of which the strongest is selected."""
    way = way or next(iter(explored.answers.connection(first, last).ways), None)
    inquiry = Inquiry("connect", first, last, way.structure if way else "")
    if way is None or len(way.steps) >= MOST_DRAWN:
        return Drawn({first: (0, 0), last: (2 * placing.COLUMN, 0)}, inquiry=inquiry)
    places = placing.in_columns(list(map(nodes_on, way.paths)), share_an_end=True)
    return Drawn(places, selected=_as_stored(way.paths[0]), inquiry=inquiry)


def with_second_path(adjacency: Adjacency, drawn: Drawn, way: Way) -> Drawn:
    """Of that kind, the path that shares most nodes with the selection joins it."""
    first = way.paths[0][0].start
    last = way.paths[0][-1].end
    on_selection = {node for hop in drawn.selected for node in (hop.start, hop.end)}

    def joined(path: Path) -> tuple[Hop, ...]:
        return tuple(dict.fromkeys((*drawn.selected, *_as_stored(path))))

    def fit(path: Path) -> tuple[bool, bool, int]:
        example = example_of(joined(path), first, last)
        reads_both_ways = example is not None and is_mirrored(example.structure)
        return example is not None, reads_both_ways, len(on_selection.intersection(nodes_on(path)))

    path = max(
        Between(adjacency, first, last).strongest_paths(way.steps, MOST_TRIED_PATHS), key=fit
    )
    places = {**drawn.places, **placing.below(nodes_on(path), dict(drawn.places))}
    if len(places) > MOST_DRAWN:
        return drawn
    return replace(drawn, places=places, selected=joined(path))


def followed(explored: Explored, start: Node, steps: MetaPath) -> Drawn:
    paths = explored.answers.followed(start, steps).paths
    inquiry = Inquiry("follow", start, which=as_text(steps, explored.adjacency.network))
    return Drawn(_laid_out(start, list(map(nodes_on, paths))), inquiry=inquiry)


def painted(explored: Explored, node: Node, which: str) -> Drawn:
    influences = explored.paintings[which](node).influences
    chains = list(chain.from_iterable(_chains(node, one) for one in influences))
    return Drawn(_laid_out(node, chains), inquiry=Inquiry("paint", node, which=which))


def _chains(node: Node, influence: Influence) -> list[list[Node]]:
    if not influence.paths:
        return [[node, influence.beyond]] if influence.beyond else []
    before = [node] if influence.beyond else []
    return [[*before, *nodes_on(path)] for path in influence.paths]


def _laid_out(start: Node, chains: list[list[Node]]) -> dict[Node, Place]:
    if any(len(one) > 2 for one in chains):
        places = placing.in_columns(chains, share_an_end=False)
        return {start: places[start]} | dict(list(places.items())[: MOST_DRAWN - 1])
    ends = list(dict.fromkeys(one[-1] for one in chains))
    return {start: (0, 0)} | dict(
        zip(ends, placing.around((0, 0), len(ends), [(0, 0)]), strict=True)
    )


def _as_stored(path: Path) -> tuple[Hop, ...]:
    return tuple(hop.as_stored() for hop in path)


def _taken(drawn: Drawn) -> list[Place]:
    return [*drawn.places.values(), *drawn.opened.values()]
