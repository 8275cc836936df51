"""What a browser asks past Streamlit, which would draw the page again for each question.

`assets/pointing.js` says which option is pointed at, so that its view is made before the click,
and gets that view's picture.
`assets/controls/search.js` asks for the matches of what is typed.
`assets/charts/chart.js` fetches the stocks that it lacks.
"""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from core.views.address import Address, Changes, changed
from core.views.blocks import Chart, View, flattened
from core.views.controls import Choice, Control, Pick, row_of

from .preloading import drawing
from .text import plain

if TYPE_CHECKING:
    from core.views.figures.figure import Stock

TAB = "tab"
MOST_STOCKS = 12
NOT_KEPT = {"Cache-Control": "no-store"}


@dataclass(frozen=True)
class Offer:
    """The controls that a tab shows. `make_view` remembers its views, and calls no Streamlit."""

    controls: Sequence[Control]
    address: Address
    make_view: Callable[[Address], View]

    def prepare(self, label: str, option: str) -> list[Chart]:
        """Makes the view that the option leads to. Returns the charts of its main picture."""
        changes = self._changes(label, option)
        if changes is None:
            return []
        view = self.make_view(changed(self.address, changes))
        return [one for one in flattened([view.picture], unfolds=False) if isinstance(one, Chart)]

    def _changes(self, label: str, option: str) -> Changes | None:
        for one in self.controls:
            if isinstance(one, Choice) and plain(one.label) == label and option in one.options:
                place = one.options.index(option)
                return None if place == one.place else one.changes(place)
            if isinstance(one, Pick) and one.label == label:
                row = row_of(one.rows, option)
                return None if row in (None, one.row) else one.changes(row)
        return None


@dataclass
class Tab:
    token: str = field(default_factory=secrets.token_urlsafe)
    offer: Offer | None = None
    search_boxes: dict[str, Pick] = field(default_factory=dict)  # by their keys
    stocks: dict[str, "Stock"] = field(default_factory=dict)  # by their digests, the latest last

    def keep(self, stock: "Stock") -> str:
        """Returns the digest by which the browser can fetch it."""
        others = [one for one in self.stocks.items() if one[0] != stock.digest]
        self.stocks = dict([*others, (stock.digest, stock)][-MOST_STOCKS:])
        return stock.digest


_tabs: WeakValueDictionary[str, Tab] = WeakValueDictionary()  # each lives as long as its session


def this_tab() -> Tab:
    if TAB not in st.session_state:
        new = Tab()
        st.session_state[TAB] = _tabs[new.token] = new
    tab: Tab = st.session_state[TAB]
    return tab


def pointed_at(request: Request) -> Response:
    asked = request.query_params
    offer = _tab_of(request).offer
    figures = []
    if offer:
        # If it is chosen, the screen tries again, and says what failed.
        with drawing(), suppress(Exception):
            charts = offer.prepare(asked.get("label", ""), asked.get("option", ""))
            figures = [_figure_of(chart) for chart in charts]
    return JSONResponse(figures, headers=NOT_KEPT)


def _figure_of(chart: Chart) -> dict[str, object]:
    return {
        "name": chart.name,
        "figure": chart.figure.json_without_stocks,
        "digests": {role: one.digest for role, one in chart.figure.stocks.items()},
        "revision": chart.revision,
    }


def matches(request: Request) -> Response:
    from core.views.search import described, search  # starting the app need not wait for pandas

    asked = request.query_params
    box = _tab_of(request).search_boxes.get(asked.get("box", ""))
    if box is None:
        return Response(status_code=404, headers=NOT_KEPT)
    found = search(box.rows, asked.get("typed", ""))
    answer = {"options": described(box.rows, found.rows), "remark": found.remark}
    return JSONResponse(answer, headers=NOT_KEPT)


def stock(request: Request) -> Response:
    found = _tab_of(request).stocks.get(request.query_params.get("digest", ""))
    if found is None:
        return Response(status_code=404, headers=NOT_KEPT)
    return Response(found.json, headers=NOT_KEPT, media_type="application/json")


def _tab_of(request: Request) -> Tab:
    """An empty one, if no open tab has the request's token."""
    return _tabs.get(request.query_params.get("tab", "")) or Tab()
