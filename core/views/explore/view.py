"""The view of Explore."""

from collections import Counter
from dataclasses import replace
from functools import partial

from ...data.exploring.adjacency import Node
from ...wording import counted, listed, named
from ..address import Address, Changes
from ..blocks import Block, Link, Text, View, row
from ..controls import Control, Pick, choice
from . import actions
from .canvas import canvas
from .drawn import KEY, MOST_DRAWN, Drawn, Opening, unpacked
from .explored import Explored
from .inquiries import about_selection, inquiry_panel, selection_panel
from .nodes import about_node, list_panel, node_panel
from .scene import Scene

BY_TYPE = "Type"
DAMAGED = "The drawing in this address is damaged, so this is a new one."
FULL = f"A drawing holds at most {MOST_DRAWN} nodes. Hide some, or clear it, to go on."
HINT = (
    "Click a node for its details, and double click it for its neighbours. Shift-click a "
    "second one, or keep a finger on it, to connect the two. Click links to select a path."
)
EMPTY = "The canvas is empty. Type a name to begin."


def explore_view(explored: Explored, address: Address, undo: Changes | None = None) -> View:
    """`undo` brings back the drawing before this one."""
    drawn, warnings = _drawn_at(explored, address)
    scene = Scene(explored, drawn)
    headline, panel = _panel(scene)
    controls: list[Control] = [_search(scene, is_first=KEY not in address)]
    tint = choice(address, "tint", "Colour by", [BY_TYPE, *explored.tints])
    if explored.tints:
        controls.append(tint)
    if len(drawn.places) >= MOST_DRAWN:
        warnings.append(FULL)
    return View(
        headline,
        notes=[Text(warning, "warning") for warning in warnings],
        controls=controls,
        picture=canvas(scene, explored.tints.get(tint.value)),
        panel=[_tools(scene, undo), *selection_panel(scene), *panel, Text(HINT, "hint")],
    )


def _drawn_at(explored: Explored, address: Address) -> tuple[Drawn, list[str]]:
    adjacency = explored.adjacency
    found = unpacked(address[KEY], adjacency) if KEY in address else None
    if found is None:
        first, warnings = _first_node(explored, address)
        return actions.together(adjacency, [first]), [DAMAGED] if KEY in address else warnings
    drawn = actions.together(adjacency, found.unplaced) if found.unplaced else found.drawn
    lost = f"This data lacks {counted(found.lost, 'node')} of the drawing in the address."
    return drawn, [lost] if found.lost else []


def _first_node(explored: Explored, address: Address) -> tuple[Node, list[str]]:
    """The one that other screens are about, or else the one with the most links."""
    adjacency = explored.adjacency
    kind = explored.subject
    wanted = address.get("item" if explored.is_of_histories else "node")
    for node in adjacency.with_ids(kind, [wanted] if wanted else []).values():
        return node, []
    warnings = [f"No {kind} has the id {named(wanted)}."] if wanted else []
    return Node(kind, int(adjacency.degrees(kind).argmax())), warnings


def _panel(scene: Scene) -> tuple[str, list[Block]]:
    """With the headline that belongs to it."""
    drawn = scene.drawn
    answer = inquiry_panel(scene)
    node = drawn.focus
    if node is None:
        sizes = Counter(one.kind for one in drawn.places)
        things = listed(counted(size, kind) for kind, size in sizes.items())
        said = f"The drawing has {things}." if sizes else EMPTY
        return answer or (about_selection(scene) or said, [])
    blocks = (
        list_panel(scene, Opening(node, drawn.listed)) if drawn.listed else node_panel(scene, node)
    )
    if answer is None:
        return about_selection(scene) or about_node(scene, node), blocks
    back = scene.button("Back to the answer", "back", partial(actions.focused, drawn, None))
    return answer[0], [replace(back, look="tertiary"), *blocks]


def _search(scene: Scene, is_first: bool) -> Pick:
    """The drawing that Explore opens with was nobody's choice, so the first search replaces it."""
    adjacency = scene.adjacency

    def add(place: int | None) -> Changes:
        assert place is not None
        drawn = Drawn() if is_first else scene.drawn
        return scene.showing(actions.added(adjacency, drawn, adjacency.node_at(place)))

    return Pick("explored", "Find anything by name", adjacency.everyone, None, add)


def _tools(scene: Scene, undo: Changes | None) -> Block:
    drawn = scene.drawn
    node = drawn.focus

    def hide() -> Drawn:
        return actions.without(drawn, node) if node else drawn

    hidden = scene.key_of(node) if node else ""
    return row(
        Link("Undo", undo or {}, key="explore-undo", is_disabled=undo is None),
        scene.button("Hide", f"hide-{hidden}", hide, is_disabled=node is None),
        scene.button("Clear", "clear", Drawn, is_disabled=not drawn.places),
    )
