"""A view and its blocks. They are data, which a screen, a slide and a report each draw.

All their text is plain, and may be the user's own.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

from .address import Changes
from .controls import Choice, Control, Pick, in_words

if TYPE_CHECKING:
    import pandas as pd

    from ..analysis.projection import Projection
    from .figures.drawing import Drawing
    from .figures.figure import Figure


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["paragraph", "strong", "heading", "caption", "hint", "info", "warning"] = (
        "paragraph"
    )
    help: str | None = None


@dataclass(frozen=True)
class Bullets:
    sentences: Sequence[str]


@dataclass(frozen=True)
class Verdict:
    subject: str  # a structure's letters
    verdict: str  # one of `sentences.structures.FINDINGS`
    sentence: str

    @property
    def in_words(self) -> str:
        return f"{self.sentence} ({self.subject}): {self.verdict}."


@dataclass(frozen=True)
class Number:
    label: str
    value: str
    help: str | None = None


@dataclass(frozen=True)
class Column:
    label: str | None = None
    form: str | None = None  # of its numbers, as `format` takes it
    help: str | None = None
    width: Literal["medium", "large"] | int | None = None  # on a screen, if its texts are long


@dataclass(frozen=True)
class Table:
    name: str
    rows: "pd.DataFrame"
    columns: Mapping[str, Column] = field(default_factory=dict)
    caption: str | None = None
    on_tick: Callable[[int], Changes] | None = None  # gets the row's position
    ticked: str | None = None  # a tick goes when this changes by other means
    hint: str | None = None  # how to use it, which a report leaves out
    opens: str | None = None  # the screen that a tick leads to


@dataclass(frozen=True)
class Click:
    """On a chart: a click on one point, or a loop round several."""

    kind: Literal["click", "lasso"]
    rows: list[int]  # the points' custom data
    trace: int = 0
    place: Any = None  # within the trace: a number, or a heatmap's row and column


@dataclass(frozen=True)
class Chart:
    name: str
    figure: "Figure"
    caption: str | None = None
    numbers: "pd.DataFrame | Callable[[], pd.DataFrame] | None" = None  # to download
    on_click: Callable[[Click], Changes] | None = None
    revision: str | None = None  # the zoom stays for as long as this does
    legend: Mapping[str, str] = field(default_factory=dict)  # for a slide, which has no room below
    hint: str | None = None
    brief: "Callable[[], Figure] | None" = None  # for a slide, if the figure has too many rows


@dataclass(frozen=True)
class Gesture:
    """On a free drawing, or one of boxes. `second` is a click with Shift, or a long press."""

    kind: Literal["click", "second", "expand", "move", "link"]
    node: str = ""
    link: str = ""
    place: Sequence[float] = (0, 0)


@dataclass(frozen=True)
class Network:
    name: str
    drawing: "Drawing"
    height: int | None = None
    caption: str | None = None
    on_click: Callable[[str], Changes] | None = None  # gets the node's key
    hint: str | None = None
    on_gesture: Callable[[Gesture], Changes] | None = None


@dataclass(frozen=True)
class Steps:
    name: str
    content: str  # JSON, from `walkthroughs`
    first: int = 0
    key: str | None = "step"  # of the address, which then follows the open step


@dataclass(frozen=True)
class Link:
    """A button that changes the address, and may open another screen with it."""

    label: str
    changes: Changes | Callable[[], Changes] = field(default_factory=dict)  # a function, if slow
    screen: str | None = None
    key: str | None = None  # needed where a view has several with one label
    look: Literal["primary", "secondary", "tertiary"] = "secondary"
    is_disabled: bool = False

    def pressed(self) -> Changes:
        return self.changes() if callable(self.changes) else self.changes


@dataclass(frozen=True)
class Download:
    label: str
    name: str
    table: "pd.DataFrame | Callable[[], pd.DataFrame]"  # a function, if it is slow to make
    has_parquet: bool = False  # for a table that may be too long for a spreadsheet


@dataclass(frozen=True)
class Command:
    """The one that gives the same answer. A screen adds the run's folder and any later files."""

    name: str
    words: Sequence[str] = ()
    before_a_file: str = "--with"
    takes_only: bool = False  # whether a file of ids limits the answer, as `--only`


class SlowProjection(Protocol):
    @property
    def method(self) -> str: ...

    @property
    def is_active(self) -> bool: ...

    @property
    def result(self) -> "Projection | None": ...

    @property
    def log(self) -> str: ...

    @property
    def progress(self) -> float: ...

    def start(self) -> None: ...


@dataclass(frozen=True)
class Computing:
    """A screen starts this, and draws the view anew when it has ended."""

    projection: SlowProjection


@dataclass(frozen=True)
class Retrain:
    """A button that opens, or else starts, the same run with some other settings."""

    label: str
    name: str
    settings: Mapping[str, Any]
    help: str | None = None


@dataclass(frozen=True)
class Refit:
    """A sentence, and a button that opens, or else starts, the run with a second model."""

    sentence: str


@dataclass(frozen=True)
class Necessity:
    """Where a screen offers to train without each of so many structures."""

    structures: int


@dataclass(frozen=True)
class Group:
    """`columns` have the shares of `widths`. A `list` has no gaps, and a `line` never wraps."""

    layout: Literal["stack", "list", "row", "line", "columns", "card"]
    blocks: Sequence["Block"]
    widths: Sequence[int] | None = None


@dataclass(frozen=True)
class Folded:
    """A heading whose blocks are made only when it is opened, or printed."""

    title: str  # the product's own words, which tell it from the view's other folds
    make: Callable[[], Sequence["Block"]]
    # The keys of the address that hold a choice made in it. They open it, and go when it is closed.
    chosen: Sequence[str] = ()


Picture = Table | Chart | Network | Steps
Block = (
    Text | Bullets | Verdict | Number | Table | Chart | Network | Steps
    | Link | Download | Command | Computing | Retrain | Refit | Necessity | Group | Folded | Control
)  # fmt: skip


@dataclass(frozen=True)
class View:
    """Shown in this order. A view with nothing to show has only its headline, and a link."""

    headline: str
    tabs: Choice | None = None  # the other views of the same screen
    notes: Sequence[Block] = ()
    controls: Sequence[Control] = ()
    picture: Block | None = None
    blocks: Sequence[Block] = ()
    panel: Sequence[Block] = ()  # beside the picture, to work it with; only a screen shows it
    has_notes_aside: bool = False  # beside the picture, which they would push out of view
    inner_tabs: Choice | None = None  # the views behind the chosen one of `tabs`

    @property
    def notices(self) -> list[str]:
        """What the address asked for and did not get."""
        blocks = flattened([*self.controls, *self.blocks], unfolds=False)
        return [one.notice for one in blocks if isinstance(one, Choice | Pick) and one.notice]

    @property
    def choices_made(self) -> list[Block]:
        """What stands in for the controls: whom the view is about, and each unusual choice."""
        made = [one for one in self.controls if not (isinstance(one, Choice) and one.place == 0)]
        said = " · ".join(filter(None, map(in_words, made)))
        return [caption(said)] if said else []


def picture_key(picture: Picture) -> str:
    """What a pin calls it. A chart and its table may have one name."""
    return f"{type(picture).__name__.lower()}-{picture.name}"


def heading(text: str, help: str | None = None) -> Text:
    return Text(text, "heading", help)


def caption(text: str) -> Text:
    return Text(text, "caption")


def stack(*blocks: Block) -> Group:
    return Group("stack", blocks)


def row(*blocks: Block) -> Group:
    return Group("row", blocks)


def side_by_side(*blocks: Block, widths: Sequence[int] | None = None) -> Group:
    return Group("columns", blocks, widths=widths)


def dead_end(sentence: str, label: str, screen: str, tabs: Choice | None = None) -> View:
    return View(sentence, tabs, blocks=[Link(label, screen=screen, look="primary")])


def flattened(blocks: Iterable[Block | None], unfolds: bool = True) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Group):
            yield from flattened(block.blocks, unfolds)
        elif isinstance(block, Folded) and unfolds:
            yield from flattened([heading(block.title), *block.make()])
        elif block is not None:
            yield block
