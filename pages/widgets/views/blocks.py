"""Each kind of block, in Streamlit."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import streamlit as st

from core.views import blocks
from core.views.blocks import Block
from core.views.sentences.structures import INFORMATIVE, NEEDED, NOISE, SPARE
from core.workspace.presenting import is_presenting

from ..shared import selection
from ..shared.components import chart, csv_button, download, network, table_height, walkthrough
from ..shared.controls import entered, showing, ticked_rows, when_changed
from ..shared.pickers import show_control
from ..shared.text import TOUR, bullets, plain
from . import training
from .command import show_command
from .fold import show_fold
from .lines import is_of_lines, show_lines
from .pinning import pin_button
from .projection import show_computing

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_ROWS = 1000
TABLE_HEIGHT = 390
BADGES = {NEEDED: "green", INFORMATIVE: "blue", SPARE: "blue", NOISE: "red"}


def show_blocks(some: Iterable[Block], in_a_row: bool = False) -> None:
    for block in some:
        match block:
            case blocks.Text():
                _text(block, in_a_row)
            case blocks.Bullets():
                bullets(block.sentences)
            case blocks.Verdict():
                colour = BADGES.get(block.verdict, "gray")
                badge = f":{colour}-badge[{plain(block.verdict.capitalize())}]"
                st.markdown(f"**{plain(block.sentence)}** ({plain(block.subject)}) {badge}")
            case blocks.Number():
                st.metric(block.label, block.value, help=block.help, width="content")
            case blocks.Table():
                _table(block)
            case blocks.Chart():
                _chart(block)
            case blocks.Network():
                _network(block)
            case blocks.Steps():
                _steps(block)
            case blocks.Link():
                _link(block)
            case blocks.Download():
                _download(block)
            case blocks.Command():
                show_command(block)
            case blocks.Computing():
                show_computing(block.projection)
            case blocks.Retrain():
                training.show_retrain(block)
            case blocks.Refit():
                training.show_refit(block)
            case blocks.Necessity():
                training.show_necessity(block.structures)
            case blocks.Group() if is_of_lines(block):
                show_lines(block)
            case blocks.Group():
                _group(block)
            case blocks.Folded():
                _folded(block)
            case _:
                show_control(block)


def _text(block: blocks.Text, in_a_row: bool) -> None:
    text = plain(block.text)
    width: dict[str, Any] = {"width": "stretch"} if in_a_row else {}
    match block.style:
        case "paragraph":
            st.markdown(text, help=block.help, **width)
        case "strong":
            st.markdown(f"**{text}**", help=block.help, **width)
        case "heading":
            st.subheader(text, help=block.help)
        case "caption" | "hint":
            st.caption(text, **width)
        case "info":
            st.info(text)
        case "warning":
            st.warning(text, icon=":material/warning:")


def _caption(*sentences: str | None) -> None:
    text = " ".join(filter(None, sentences))
    if text:
        st.caption(plain(text))


def _table(block: blocks.Table) -> None:
    shown = block.rows.head(MOST_ROWS)
    options: dict[str, Any] = {
        "column_config": {name: _column(column) for name, column in block.columns.items()},
        "height": table_height(
            len(shown), 285 if block.on_tick and not block.opens else TABLE_HEIGHT
        ),
    }
    on_tick = block.on_tick
    if on_tick:
        name = f"rows-{block.name}-{hash(tuple(shown.index))}"
        box = showing(name, block.ticked)  # a tick goes once another row is chosen elsewhere

        def choose(rows: list[int]) -> None:
            for row in rows:
                changes = on_tick(row)
                selection.change(changes)
                entered(name, next(filter(None, changes.values()), None))
                st.session_state[f"ticked-{block.name}"] = bool(block.opens)

        ticked = when_changed(lambda: ticked_rows(box, []), choose)
        options |= {"key": box, "on_select": ticked, "selection_mode": "single-row"}
    st.dataframe(_in_percent(shown, block.columns), hide_index=True, placeholder="", **options)
    if st.session_state.pop(f"ticked-{block.name}", False):
        st.switch_page(f"pages/{block.opens}.py")
    if len(block.rows) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(block.rows):,}.")
    _caption(block.caption, block.hint)
    pin_button(block)


def _in_percent(rows: "DataFrame", columns: Mapping[str, blocks.Column]) -> "DataFrame":
    """Streamlit's own percent format has ragged decimals, or else cuts them off unrounded."""
    shares = (name for name, column in columns.items() if (column.form or "").endswith("%"))
    return rows.assign(**{name: 100 * rows[name].astype(float) for name in shares if name in rows})


def _column(column: blocks.Column) -> Any:
    if column.form is None:
        return st.column_config.Column(column.label, help=column.help, width=column.width)
    form = "%" + column.form.replace("%", "f%%")
    return st.column_config.NumberColumn(column.label, help=column.help, format=form)


def _download(block: blocks.Download) -> None:
    table = block.table
    csv_button(block.label, table, block.name)

    def as_parquet() -> bytes:
        return (table() if callable(table) else table).to_parquet(index=False)

    if block.has_parquet:
        download("As Parquet", as_parquet, f"{block.name}.parquet")


def _chart(block: blocks.Chart) -> None:
    on_click = block.on_click

    def picked(event: dict[str, Any]) -> None:
        assert on_click is not None
        selection.change(on_click(blocks.Click(**event)))

    chart(block.figure, block.name, None, picked if on_click else None, block.revision)
    _caption(block.caption, block.hint)
    if block.numbers is None:
        pin_button(block)
        return
    with st.container(horizontal=True):
        pin_button(block)
        csv_button("The numbers", block.numbers, block.name)


def _network(block: blocks.Network) -> None:
    def pointed(at: Any) -> None:
        if block.on_gesture:
            selection.change(block.on_gesture(blocks.Gesture(**at)))
        elif block.on_click:
            selection.change(block.on_click(at))

    listens = block.on_gesture or block.on_click
    network(block.drawing, block.name, block.height, pointed if listens else None)
    _caption(block.caption, block.hint)
    pin_button(block)


def _steps(block: blocks.Steps) -> None:
    key = block.key
    listener = (lambda step: selection.choose(key, step)) if key else None
    walkthrough(block.content, block.name, block.first, listener)
    pin_button(block)


def _link(block: blocks.Link) -> None:
    if block.screen and is_presenting() and block.screen not in TOUR:
        return
    is_clicked = st.button(
        plain(block.label),
        block.key,
        type=block.look,
        disabled=block.is_disabled,
        on_click=lambda: selection.change(block.pressed()),
    )
    if is_clicked and block.screen:
        st.switch_page(f"pages/{block.screen}.py")


def _folded(block: blocks.Folded) -> None:
    def draw() -> None:
        show_blocks(block.make())

    show_fold(block.title, draw, block.chosen)


def _group(block: blocks.Group) -> None:
    match block.layout:
        case "columns":
            columns = st.columns(block.widths or len(block.blocks), gap="medium")
            for column, one in zip(columns, block.blocks, strict=True):
                with column:
                    show_blocks([one])
        case "row" | "line":
            wraps = block.layout == "row"
            with st.container(horizontal=True, vertical_alignment="center", wrap=wraps):
                show_blocks(block.blocks, in_a_row=True)
        case "card":
            with st.container(border=True):
                show_blocks(block.blocks)
        case "stack" | "list":
            with st.container(gap="small" if block.layout == "stack" else None):
                show_blocks(block.blocks)
