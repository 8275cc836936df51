"""A pin as a slide: plain data, which `assets/talk/` draws on every surface."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from ..errors import InputError
from ..views.address import Address
from ..views.blocks import (
    Block,
    Chart,
    Computing,
    Folded,
    Picture,
    Steps,
    Text,
    Verdict,
    View,
    flattened,
    picture_key,
)
from ..views.controls import Choice, Control, Pick, Several, in_words
from ..wording import shortened
from ..workspace.pins import TEXT, Pin
from .pictures import as_lists, as_shown, listed_points
from .sources import Sources

LONGEST_NOTE = 320
GONE = "The picture that was pinned is no longer on its screen."
# A full stop within quotation marks is part of a name.
FIRST_SENTENCE = re.compile(r"((?:“[^”]*”|[^“])+?[.?]) (?=[A-Z“])(.+)", re.DOTALL)


@dataclass(frozen=True)
class Slide:
    kind: str  # "title", "text" or "picture"
    headline: str
    picture: dict[str, Any] | None = None
    notes: Sequence[str] = ()  # what must be known beside it
    line: str = ""
    is_final: bool = True  # not while a better picture is being computed
    chosen: Sequence[tuple[str, str]] = ()  # on its screen: each control's label and value

    def worded_as(self, pin: Pin) -> "Slide":
        return replace(self, headline=pin.headline or self.headline, line=pin.line or self.line)

    @property
    def note(self) -> str:
        """A choice that the headline or the line names goes without saying."""
        said = f"{self.headline} {self.line}"
        chosen = [f"{label}: {value}" for label, value in self.chosen if f"“{value}”" not in said]
        return " · ".join(shortened(part, LONGEST_NOTE) for part in (*chosen, *self.notes) if part)

    def as_dict(self) -> dict[str, Any]:
        """The first sentence of a headline is set larger than the rest."""
        parts = FIRST_SENTENCE.fullmatch(self.headline) if self.kind == "picture" else None
        return {
            "kind": self.kind,
            "headline": parts.groups() if parts else [self.headline, ""],
            "picture": self.picture,
            "note": self.note,
            "line": self.line,
        }


@dataclass
class Passage:
    """The blocks of a view that stand under one sentence."""

    headline: str
    blocks: list[Block] = field(default_factory=list)


def slide_of(pin: Pin, sources: Sources) -> Slide:
    """What cannot be shown says why, so that one slide never stops a talk."""
    if pin.has_only_words:
        points = listed_points(pin.text.splitlines())
        return Slide(pin.screen, pin.headline, points, line=pin.line)
    try:
        view = sources.view(pin.screen, pin.view)
    except InputError as problem:
        why = listed_points([problem.what])
        return Slide(TEXT, "This slide cannot be shown", why, line=pin.line, is_final=False)
    return _of_a_view(view, pin).worded_as(pin)


def _of_a_view(view: View, pin: Pin) -> Slide:
    pictures = _pictures(view, unfolds=False)
    if pin.picture and pin.picture not in pictures:
        pictures = _pictures(view, unfolds=True)
    notes = [block for block in flattened(view.notes) if isinstance(block, Text)]
    said = [*view.notices, *(one.text for one in notes if one.style not in ("hint", "paragraph"))]
    if pin.picture and pin.picture not in pictures:
        said.insert(0, GONE)
    slide = Slide(
        "picture",
        view.headline,
        notes=said,
        is_final=not any(isinstance(block, Computing) for block in flattened(view.notes)),
        chosen=_in_words(one for one in view.controls if _is_telling(one, pin.view)),
    )
    if not pictures:
        return replace(slide, picture=as_lists(view))
    main = min(pictures.values(), key=lambda found: _is_a_switch(found[0]))
    block, passage = pictures.get(pin.picture, main)
    shown, left_out = as_shown(block)
    before = list(takewhile(lambda one: one is not block, passage.blocks))
    return replace(
        slide,
        headline=_with_its_sentence(passage.headline, before),
        picture=shown,
        notes=[*said, *(_what_if(view) if block is main[0] else []), left_out],
        line="" if isinstance(block, Steps) else block.caption or "",
        chosen=[*slide.chosen, *_in_words(one for one in before if isinstance(one, Control))],
    )


def _is_a_switch(picture: Picture) -> bool:
    """A small chart that is there to be clicked, and so has nothing to say or to download."""
    if not isinstance(picture, Chart):
        return False
    return bool(picture.on_click) and picture.caption is None and picture.numbers is None


def _with_its_sentence(headline: str, before: Sequence[Block]) -> str:
    """A heading names a topic, and the paragraph below it has the finding."""
    said = [one.text for one in before if isinstance(one, Text) and one.style == "paragraph"]
    if not said or len(said[0]) > LONGEST_NOTE:
        return headline
    return f"{headline}{'' if headline.endswith(('.', '?')) else '.'} {said[0]}"


def _pictures(view: View, unfolds: bool) -> dict[str, tuple[Picture, Passage]]:
    return {
        picture_key(block): (block, passage)
        for passage in _passages(view, unfolds)
        for block in passage.blocks
        if isinstance(block, Picture)
    }


def _passages(view: View, unfolds: bool) -> list[Passage]:
    passages = [Passage(view.headline)]
    for block in flattened([view.picture, *view.blocks, *view.panel], unfolds):
        if isinstance(block, Verdict):
            passages.append(Passage(block.in_words))
        elif isinstance(block, Text) and block.style == "heading":
            passages.append(Passage(block.text))
        else:
            passages[-1].blocks.append(block)
    return passages


def _is_telling(control: Control, address: Address) -> bool:
    """Whom the view is about, what a legend's colours stand for, and each choice but the first."""
    if control.key == "colour":
        return True
    is_the_first = isinstance(control, Choice) and control.place == 0
    return isinstance(control, Pick) or (control.key in address and not is_the_first)


def _in_words(controls: Iterable[Control]) -> list[tuple[str, str]]:
    said = ((one.label, in_words(one)) for one in controls)
    return [
        (label, words.removeprefix(f"{label}: ").removeprefix("Column: "))
        for label, words in said
        if words
    ]


def _what_if(view: View) -> list[str]:
    """What was switched off, and what came of it. It has no picture of its own."""
    said: list[str] = []
    for fold in flattened([view.picture, *view.blocks], unfolds=False):
        blocks = fold.make() if isinstance(fold, Folded) and fold.chosen else []
        switches = [one for one in blocks if isinstance(one, Several) and one.chosen]
        if switches:
            texts = [one for one in blocks if isinstance(one, Text)]
            said += filter(None, map(in_words, switches))
            said += [one.text for one in texts if one.style == "paragraph"]
    return said
