"""Views drawn as one HTML file that opens offline."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import jinja2

from ..views.blocks import (
    Block,
    Bullets,
    Chart,
    Network,
    Number,
    Steps,
    Table,
    Text,
    Verdict,
    View,
    caption,
    flattened,
)
from ..views.cells import in_a_cell
from ..views.controls import Control, in_words
from ..views.libraries import LIBRARIES, PICTURES, library_file

ASSETS = Path(__file__).parents[2] / "assets"
MOST_ROWS = 12
PRINTABLE = (Text, Bullets, Verdict, Number, Table, Chart, Network, Steps)


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence[Block] = ()
    code: str = ""
    most_rows: int | None = None  # of a table

    @classmethod
    def of(cls, heading: str, view: View) -> "Section":
        notices = [Text(notice, "warning") for notice in view.notices]
        picture = [view.picture] if view.picture else []
        blocks = [
            Text(view.headline),
            *notices,
            *view.notes,
            *view.choices_made,
            *picture,
            *view.blocks,
        ]
        return cls(heading, blocks, most_rows=MOST_ROWS)


def render(title: str, sections: list[Section]) -> str:
    """Every text is escaped."""
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True)
    environment.filters |= {
        "cell": in_a_cell,
        "printed": _printed,
        "kind": lambda one: type(one).__name__,
    }
    template = environment.get_template("report.html")
    libraries = [library_file(name).read_text(encoding="utf-8") for name in LIBRARIES]
    return template.render(
        title=title, sections=sections, today=date.today(), libraries=libraries, scripts=PICTURES
    )


def _printed(blocks: Iterable[Block]) -> list[Block]:
    """Paper has no controls, so what they chose is said, and a heading with nothing else goes."""
    flat = list(_without_controls(blocks))
    following = [*flat[1:], None]
    return [
        block
        for block, after in zip(flat, following, strict=False)
        if not _is_heading(block) or (after is not None and not _is_heading(after))
    ]


def _without_controls(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in flattened(blocks):
        if isinstance(block, Control):
            said = in_words(block)
            if said:
                yield caption(said)
        elif isinstance(block, Text) and block.style == "hint":
            continue
        elif isinstance(block, PRINTABLE):
            yield block


def _is_heading(block: Block) -> bool:
    return isinstance(block, Text) and block.style == "heading"
