"""Where new nodes go. Those that are drawn already never move."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from ...data.exploring.adjacency import Node
from .drawn import Place

# Labels are wide, so all is laid out on ellipses.
WIDENING = 1.6
GAP = 62
RINGS = (125, 185)
MOST_IN_ONE_RING = 8
COLUMN = 165
ROW = 74
# A sunflower's seeds: ever further from the middle, and evenly spread.
_TURNS = np.arange(4000)
SPIRAL = 12 * np.sqrt(_TURNS)[:, None] * np.c_[np.cos(2.4 * _TURNS), np.sin(2.4 * _TURNS)]


def free_places(wishes: Iterable[Sequence[float]], taken: Iterable[Place]) -> list[Place]:
    """For each wish in turn, the nearest place that keeps its distance from all others."""
    others = np.array(list(taken), float).reshape(-1, 2) / (WIDENING, 1)
    found = []
    for wish in wishes:
        for offsets in np.split(SPIRAL, 40):
            tried = np.divide(wish, (WIDENING, 1)) + offsets
            distances = np.linalg.norm(tried[:, None] - others, axis=2)
            is_free = distances.min(axis=1, initial=np.inf) >= GAP
            if is_free.any():
                break
        spot = tried[is_free.argmax()]
        others = np.vstack([others, spot])
        found.append((round(WIDENING * spot[0]), round(spot[1])))
    return found


def around(centre: Place, count: int, taken: Sequence[Place]) -> list[Place]:
    """All round a lone node, and else on the side that faces away from those near it."""
    offsets = (np.array(taken, float) - centre) / (WIDENING, 1)
    distances = np.linalg.norm(offsets, axis=1)
    is_near = (distances > 0) & (distances < 2 * RINGS[1])
    arc = 2 * math.pi
    facing = math.pi / 2
    if is_near.any():
        crowd = (offsets[is_near] / distances[is_near, None] ** 3).sum(axis=0)
        arc = min(0.5 * count, 1.15 * math.pi)
        facing = math.atan2(-crowd[1], -crowd[0])
    wishes = []
    for place in range(count):
        angle = facing + arc * ((place + 0.5) / count - 0.5)
        has_two_rings = count / arc > MOST_IN_ONE_RING / (2 * math.pi)
        reach = RINGS[place % 2 if has_two_rings else 0]
        x = centre[0] + WIDENING * reach * math.cos(angle)
        wishes.append((x, centre[1] + reach * math.sin(angle)))
    return free_places(wishes, taken)


def beside(taken: Sequence[Place]) -> Place:
    """With room for a new node's neighbours, and not in line with a row of paths."""
    if not taken:
        return (0, 0)
    right = max(x for x, _ in taken) + WIDENING * (RINGS[1] + GAP)
    return (round(right), round(fmean(y for _, y in taken) + GAP))


def in_columns(chains: Sequence[Sequence[Node]], share_an_end: bool) -> dict[Node, Place]:
    """From left to right. Chains that pass the same middle node lie next to each other."""
    longest = max(map(len, chains)) - 1
    turn: dict[Node, int] = {}
    for chain in chains:
        turn |= {node: len(turn) for node in chain if node not in turn}

    def from_the_middle(chain: Sequence[Node]) -> list[int]:
        order = sorted(range(len(chain)), key=lambda place: abs(place - len(chain) // 2))
        return [turn[chain[place]] for place in order]

    columns: dict[Node, float] = {}
    heights: dict[Node, list[int]] = {}
    tallest = max(len({chain[n] for chain in chains if chain[n:]}) for n in range(longest + 1))
    width = max(COLUMN * max(longest, 3), WIDENING * ROW * (tallest - 1))
    for height, chain in enumerate(sorted(chains, key=from_the_middle)):
        links = len(chain) - 1 if share_an_end else longest
        for place, node in enumerate(chain):
            columns.setdefault(node, width * place / links)
            heights.setdefault(node, []).append(height)
    places = {}
    for x in dict.fromkeys(columns.values()):
        own = [node for node in columns if columns[node] == x]
        own.sort(key=lambda node: fmean(heights[node]))
        for row, node in enumerate(own):
            places[node] = (round(x), round(ROW * (row - (len(own) - 1) / 2)))
    return places


def below(chain: Sequence[Node], places: dict[Node, Place]) -> dict[Node, Place]:
    """For the new nodes of one more chain between two drawn ones."""
    left = places[chain[0]][0]
    width = places[chain[-1]][0] - left
    y = max(y for _, y in places.values()) + ROW
    links = len(chain) - 1
    wishes = {
        node: (left + width * place / links, y)
        for place, node in enumerate(chain)
        if node not in places
    }
    return dict(zip(wishes, free_places(wishes.values(), places.values()), strict=True))


def by_springs(nodes: Sequence[Node], links: Iterable[tuple[Node, Node]]) -> dict[Node, Place]:
    import networkx

    graph = networkx.Graph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(links)
    size = 0.55 * GAP * math.sqrt(len(nodes))
    wishes = networkx.spring_layout(graph, seed=0, scale=size)
    spread = (wishes[node] * (WIDENING, 1) for node in nodes)
    return dict(zip(nodes, free_places(spread, []), strict=True))
