"""Building one structure, by clicks or by typing. Each view follows the other."""

from dataclasses import dataclass, field

import streamlit as st

from core.data.networks.network import Network
from core.data.networks.profile import relation_table, type_table
from core.data.networks.structures.sketch import Offer, Sketch, offers
from core.errors import InputError
from core.models.workbench import SimilarityWorkbench, Workbench
from core.views.figures.schemas import schema
from core.wording import one

from ..shared import selection
from ..shared.advice import ask
from ..shared.components import network
from ..shared.controls import control
from ..shared.draft import Draft
from ..shared.text import plain

NOTATION = """
| Write | It means |
|---|---|
| `APA` | author, paper, author: two authors who share a paper |
| `APCPA` | their papers share a conference |
| `APA(C)PA` | their papers share an author *and* a conference |
| `A{PAP & PCP}A` | both paths hold, perhaps through different papers |
| `P[cites>]P[<cites]P` | a relation by name, with a direction |
"""
BRANCH = "A second way, of any length, from an earlier stop to this one. Both have to hold."


@dataclass
class Builder:
    bench: Workbench
    history: list[Sketch] = field(default_factory=list)  # the last is the current one
    mistake: tuple[str, InputError] | None = None  # the text stays in the box, to be corrected
    edited: str | None = None  # the structure of the set that this one is to replace
    box: str = ""  # the key of its text box
    addressed: str | None = None  # what it last put into the URL

    @property
    def sketch(self) -> Sketch:
        return self.history[-1] if self.history else Sketch.of("", *self._ground)

    @property
    def _ground(self) -> tuple[Network, str, bool]:
        return self.bench.graph, self.bench.start, isinstance(self.bench, SimilarityWorkbench)

    def go(self, sketch: Sketch) -> None:
        self.history += [sketch] if sketch != self.sketch else []
        self.mistake = None

    def type(self, text: str) -> None:
        try:
            self.go(Sketch.of(text, *self._ground))
        except InputError as problem:
            self.mistake = text, problem

    def begin(self, text: str = "", edited: str | None = None) -> None:
        self.type(text)
        self.edited = edited

    def shows(self, text: str) -> bool:
        """False once anything else is typed, even if the page has not been drawn again yet."""
        return not self.mistake and bool(st.session_state.get(self.box) == text)

    def undo(self) -> None:
        self.history = self.history if self.mistake else self.history[:-1]
        self.mistake = None


def current_builder(bench: Workbench) -> Builder:
    """A new visit takes the structure from the URL, and so does one from another screen."""
    builder: Builder | None = st.session_state.get("builder")
    if builder is None or builder.bench is not bench:
        is_new_visit = builder is None
        refused = builder.mistake[0] if builder and builder.mistake else None  # it may fit now
        builder = st.session_state["builder"] = Builder(bench)
        builder.type(refused or selection.chosen("structure") or "")
        builder.mistake = builder.mistake if is_new_visit else None
    elif selection.chosen("structure") != builder.addressed:
        builder.begin(selection.chosen("structure") or "")
    return builder


def build(builder: Builder, draft: Draft) -> None:
    graph = builder.bench.graph
    sketch = builder.sketch
    text = sketch.text(graph) if sketch.path(graph) else ""
    builder.addressed = text or None
    selection.choose("structure", builder.addressed)
    offered = offers(sketch, graph)
    steps = [offer for offer in offered if offer.kind == "step"]

    def walk_to(kind: str) -> None:
        ways = [offer for offer in steps if offer.sketch.here == kind]
        if len(ways) == 1:
            builder.go(ways[0].sketch)
        elif ways:
            st.toast("Several links lead there. Choose one of the buttons.")
        elif kind != sketch.here:
            st.toast(plain(f"No link leads from {one(sketch.here)} to {one(kind)}."))

    left, right = st.columns([5, 6], gap="medium")
    with left:
        reachable = {offer.sketch.here for offer in steps}
        drawing = schema(type_table(graph), relation_table(graph), sketch.here, reachable)
        network(drawing, "schema", 250 if len(graph.nodes) < 7 else 340, walk_to)
    with right:
        typed = control("structure", builder.mistake[0] if builder.mistake else text, builder.type)
        builder.box = typed["key"]
        st.text_input(
            "Click a path together, or type a meta-path or meta-graph",
            placeholder=", ".join(f"{letter} = {kind}" for kind, letter in graph.letters.items()),
            help=NOTATION,
            **typed,
        )
        if builder.mistake:
            ask(draft, builder.mistake[1])
        aim = f" This branch has to reach {one(sketch.goal)}." if sketch.goal else ""
        _row(builder, f"From the {sketch.here}, go to", steps)
        _row(builder, "Also require sharing", [o for o in offered if o.kind == "share"])
        with st.container(horizontal=True, vertical_alignment="center"):
            for offer in (offer for offer in offered if offer.kind in ("mirror", "join")):
                about = "Go back the way you came." if offer.kind == "mirror" else None
                key = f"{offer.kind}-{hash(offer.sketch)}"
                st.button(offer.label, key, help=about, on_click=builder.go, args=(offer.sketch,))
            branches = [offer for offer in offered if offer.kind == "branch"]
            if branches:
                with st.popover("Also require…", key=f"branches-{len(builder.history)}"):
                    _row(builder, BRANCH, branches)
            is_blank = not (builder.history or builder.mistake)
            st.button("Undo", type="tertiary", disabled=is_blank, on_click=builder.undo)
            st.button("Clear", type="tertiary", on_click=builder.begin)
        if aim:
            st.info(plain(aim))


def _row(builder: Builder, heading: str, offered: list[Offer]) -> None:
    if offered:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(plain(heading), width="content")
            for place, offer in enumerate(offered):
                key = f"{offer.kind}-{place}-{hash(offer.sketch)}"
                st.button(plain(offer.label), key=key, on_click=builder.go, args=(offer.sketch,))
