"""The picture of Explore, and what pointing at it does."""

import math
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import cycle
from typing import Any

from ...data.exploring.adjacency import Hop, Node
from ...wording import counted, plural, shortened
from ..address import Changes
from ..blocks import Gesture, Network
from ..figures.drawing import Drawing
from ..figures.reasons import AGAINST, FOR
from ..figures.style import GRID, MUTED
from . import actions
from .drawn import Drawn, Opening
from .explored import Tint
from .scene import Scene

MOST_LINKS = 1000
LINKS_FOR_EACH_ITEM = 2
OTHER_SHAPES = ("square", "triangle", "diamond", "hexagon", "triangleDown", "star")
WIDEST = 11
SELECTED = "#D6336C"  # no type or class has this colour
FAINT = 0.3


def canvas(scene: Scene, tint: Tint | None) -> Network:
    picture = _Picture(scene, tint)
    return Network("explore", picture.drawing(), on_gesture=picture.answer)


class _Picture:
    def __init__(self, scene: Scene, tint: Tint | None) -> None:
        self.scene = scene
        self.drawn = scene.drawn
        self.tint = tint
        self.keys = {node: scene.key_of(node) for node in self.drawn.places}
        self.links = scene.adjacency.links_among(self.drawn.places)
        self.on_paths = {hop.as_stored() for path in scene.paths for hop in path}

    def drawing(self) -> Drawing:
        drawing = Drawing(is_free=True)
        self._add_nodes(drawing)
        self._add_links(drawing)
        self._add_more_nodes(drawing)
        self._add_unlinked_influences(drawing)
        left_out = len(self.links) - len(self.drawn_links)
        if left_out:  # in the legend, which slides and downloads have too
            said = f"Not drawn: {counted(left_out, 'link')} among these"
            drawing.legend[said] = {"color": GRID, "shape": "line"}
        return drawing

    def answer(self, gesture: Gesture) -> Changes:
        """A gesture on something that has gone by now does nothing."""
        drawn = self._after(gesture)
        return self.scene.showing(drawn) if drawn else {}

    def _after(self, gesture: Gesture) -> Drawn | None:
        drawn = self.drawn
        adjacency = self.scene.adjacency
        if gesture.kind == "link":
            link = {self._key_of_link(hop): hop for hop in self.drawn_links}.get(gesture.link)
            return actions.toggled(drawn, link) if link else None
        things: dict[str, Node | Opening] = {key: node for node, key in self.keys.items()}
        things |= {self._key_of_more(opening): opening for opening in drawn.opened}
        thing = things.get(gesture.node)
        if thing is None:
            return None
        if gesture.kind == "move":
            return actions.moved(drawn, thing, gesture.place)
        if isinstance(thing, Opening):
            if gesture.kind == "expand":
                return actions.expanded(adjacency, drawn, *thing)
            return actions.listing(drawn, thing)
        if gesture.kind == "expand":
            return actions.expanded(adjacency, drawn, thing)
        if gesture.kind == "second" and drawn.focus not in (None, thing):
            assert drawn.focus is not None
            return actions.connected(self.scene.explored, drawn.focus, thing)
        return actions.focused(drawn, thing)

    @cached_property
    def drawn_links(self) -> list[Hop]:
        """All, unless they are too many to read. Then the heaviest, and one for each node."""
        drawn = self.drawn
        # What follows what joins nearly any two popular items.
        is_dense = self.scene.explored.is_of_histories
        most = LINKS_FOR_EACH_ITEM * len(drawn.places) if is_dense else MOST_LINKS
        needed = self.on_paths | set(drawn.selected)
        centres = {opening.node for opening in drawn.opened} | {drawn.focus}

        def importance(hop: Hop) -> tuple[bool, bool, float]:
            return hop in needed, hop.start in centres or hop.end in centres, self.links[hop]

        ranked = sorted(self.links, key=importance, reverse=True)
        kept = dict.fromkeys(ranked[: max(most, len(needed))])
        reached = {node for hop in kept for node in (hop.start, hop.end)}
        for hop in ranked:
            joins_two_types = hop.step.source != hop.step.target
            if (is_dense and joins_two_types) or not {hop.start, hop.end} <= reached:
                kept[hop] = None
                reached |= {hop.start, hop.end}
        return list(kept)

    def _add_nodes(self, drawing: Drawing) -> None:
        scene = self.scene
        drawn = self.drawn
        ends = {drawn.inquiry.node, drawn.inquiry.other} if drawn.inquiry else set()
        centres = {opening.node for opening in drawn.opened}
        groups = self._groups()
        colours = self.tint.colours if self.tint else {}
        for node, place in drawn.places.items():
            name = scene.names[node]
            links = int(scene.adjacency.degrees(node.kind)[node.row])
            look = dict(scene.explored.looks[node.kind])
            kind = node.kind
            if self.tint:
                look["color"] = colours.get(groups.get(node, ""), MUTED)
                kind = groups[node] if groups.get(node) in colours else f"Any other {node.kind}"
                if node.kind != scene.explored.subject:
                    kind = node.kind
                    look["shape"] = self._shapes_of_other_types[node.kind]
            drawing.legend[kind] = look
            facts = filter(None, (node.kind, groups.get(node), counted(links, "link")))
            is_marked = node == drawn.focus or (node in ends and drawn.focus is None)
            drawing.add_node(
                self.keys[node],
                *place,
                label=shortened(name, 60),
                title=f"{name}\n{' · '.join(facts)}",
                size=min(7 + 1.1 * math.log2(1 + links), 18),
                rank=2 * is_marked + (node in centres or node in ends),
                is_ringed=is_marked,
                **look,
            )

    @cached_property
    def _shapes_of_other_types(self) -> dict[str, str]:
        """While colours stand for groups, shapes tell the other types apart."""
        explored = self.scene.explored
        others = [kind for kind in explored.looks if kind != explored.subject]
        return dict(zip(others, cycle(OTHER_SHAPES), strict=False))

    def _groups(self) -> dict[Node, str]:
        if self.tint is None:
            return {}
        own = (node for node in self.drawn.places if node.kind == self.scene.explored.subject)
        return {node: str(self.tint.groups.iat[node.row]) for node in own}

    def _add_links(self, drawing: Drawing) -> None:
        heaviest = max(self.links.values(), default=1.0)
        of_the_answer = {node for hop in self.on_paths for node in (hop.start, hop.end)}
        twins: Counter[frozenset[Node]] = Counter()
        for hop in self.drawn_links:
            weight = self.links[hop]
            start, end = self._ends_as_listed(hop)
            is_one_way = self._is_one_way(hop)
            title = f"{self.scene.names[start]}\n{hop.step.relation}\n{self.scene.names[end]}"
            look: dict[str, Any] = {"width": 1.6, "title": title}
            if heaviest != 1:
                look = {"width": 1.2 + 3 * weight / heaviest, "title": f"{title}\n{weight:,.6g}"}
            if hop not in self.on_paths and {start, end} <= of_the_answer:
                look["opacity"] = FAINT
            if hop in self._painted:
                look |= self._look_of(*self._painted[hop], drawing)
            if hop in self.drawn.selected:
                look |= {"color": SELECTED, "opacity": 1, "width": max(look["width"], 4)}
                drawing.legend["Selected"] = {"color": SELECTED, "shape": "line"}
            if self._needs_its_name(hop):
                look["label"] = shortened(hop.step.relation, 24)
            pair = frozenset((start, end))
            drawing.add_edge(
                self.keys[start],
                self.keys[end],
                id=self._key_of_link(hop),
                arrows="to" if is_one_way else "",
                bow=twins[pair],
                **look,
            )
            twins[pair] += 1

    def _is_one_way(self, hop: Hop) -> bool:
        if hop.step.source != hop.step.target:
            return False
        return hop.step.direction != "both" or not all(self._listed_ways(hop))

    def _ends_as_listed(self, hop: Hop) -> tuple[Node, Node]:
        is_turned = hop.step.direction == "both" and not self._listed_ways(hop)[0]
        return (hop.end, hop.start) if is_turned else (hop.start, hop.end)

    def _listed_ways(self, hop: Hop) -> tuple[bool, bool]:
        """Whether the data has a link within one type from its start, and from its end."""
        forward = replace(hop.step, direction="forward")
        weight = self.scene.adjacency.weight
        there = weight(Hop(hop.start, forward, hop.end))
        return bool(there), bool(weight(Hop(hop.end, forward, hop.start)))

    def _needs_its_name(self, hop: Hop) -> bool:
        explored = self.scene.explored
        return not explored.is_of_histories and bool(self.scene.how(hop.step))

    def _add_more_nodes(self, drawing: Drawing) -> None:
        for opening, place in self.drawn.opened.items():
            count = self.scene.undrawn(opening)
            if not count:
                continue
            step = opening.step
            things = step.target if count == 1 else plural(step.target)
            label = f"{count:,} more {things} {self.scene.how(step)}".strip()
            key = self._key_of_more(opening)
            look = dict(self.scene.explored.looks[step.target])
            if self.tint:
                look["color"] = MUTED
            title = f"{label}\nClick to pick from them."
            drawing.add_node(
                key, *place, label=label, title=title, size=12, rank=1, is_hollow=True, **look
            )
            drawing.add_edge(self.keys[opening.node], key, 1.2, dashes=True)

    @cached_property
    def _painted(self) -> dict[Hop, tuple[float, str]]:
        """A link that carries several influences has their sum."""
        painted: dict[Hop, tuple[float, str]] = {}
        for one in self.scene.painting.influences if self.scene.painting else ():
            for hop in {hop.as_stored() for path in one.paths for hop in path}:
                weight, title = painted.get(hop, (0.0, ""))
                painted[hop] = weight + one.weight, f"{title}\n{one.title}".strip()
        return painted

    def _add_unlinked_influences(self, drawing: Drawing) -> None:
        inquiry = self.drawn.inquiry
        for one in self.scene.painting.influences if self.scene.painting else ():
            if inquiry and one.beyond in self.keys:
                assert one.beyond is not None
                look = self._look_of(one.weight, one.title, drawing)
                drawing.add_edge(
                    self.keys[inquiry.node], self.keys[one.beyond], **look, dashes=True
                )

    def _look_of(self, weight: float, title: str, drawing: Drawing) -> dict[str, Any]:
        painting = self.scene.painting
        assert painting is not None
        sizes = [abs(one.weight) for one in painting.influences]
        largest = max(*sizes, *(abs(size) for size, _ in self._painted.values()), 1e-30)
        look = {"width": 0.8 + WIDEST * abs(weight) / largest, "title": title, "opacity": 0.9}
        if not painting.is_signed:
            return look
        name, colour = ("Counts for it", FOR) if weight >= 0 else ("Counts against it", AGAINST)
        drawing.legend[name] = {"color": colour, "shape": "line"}
        return look | {"color": colour}

    def _key_of_link(self, hop: Hop) -> str:
        return repr((self.keys[hop.start], hop.step.relation, self.keys[hop.end]))

    def _key_of_more(self, opening: Opening) -> str:
        step = opening.step
        return f"more {(self.keys[opening.node], step.relation, step.target, step.direction)!r}"
