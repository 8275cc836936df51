"""Home's picture of each finished sample: plain SVG, so that it needs no drawing library."""

from collections.abc import Callable, Iterable
from html import escape

import numpy as np

from core.jobs.projections import Job
from core.models.sequential.views.case import case_of
from core.screens.opened import OpenedRun
from core.views.address import Question
from core.views.figures.style import MUTED, PALETTE, colours
from core.wording import shortened

WIDTH = 400
HEIGHT = 134
INK = "#5F7082"
# Either ink can also be read on the other theme, should a browser tell the wrong one.
IN_THE_DARK = "<style>@media (prefers-color-scheme: dark) { svg { fill: #97A6B5 } }</style>"
BLUE = "#2584C0"
RED = "#D4503F"
BOLD = 'font-weight="bold"'
ROWS = (42, 77, 112)


def next_items(run: OpenedRun) -> str:
    """The end of the history that Why opens on, and the run's answer to it."""
    case = case_of(run, Question())
    histories = run.explainer.histories
    history = case.history.items[-len(ROWS) :]
    likeliest = case.recommended.head(len(ROWS))
    parts = [
        _text(0, 12, "One viewer's latest films", BOLD),
        _text(228, 12, "The likeliest next ones", BOLD),
    ]
    for y, item, name in zip(ROWS, history, likeliest["name"], strict=True):
        parts += [_curve(172, y, 200, ROWS[1]), _curve(200, ROWS[1], 228, y)]
        parts.append(_pill(0, y, 172, histories.label(item, 80), INK))
        parts.append(_pill(228, y, 172, name, PALETTE[0]))
    parts.append(_dot(200, ROWS[1], 7, BLUE))
    return _svg("A viewer's three latest films, and the three that the model expects next", parts)


def class_map(run: OpenedRun) -> str:
    """The map that Embeddings opens on, coloured by the true classes."""
    embedded = run.problem.embedded(run.tables)
    projection = Job.of(run.array("embeddings"), "t-SNE", 2).result
    assert projection is not None
    low = projection.points.min(axis=0)
    shares = (projection.points - low) / np.ptp(projection.points, axis=0)
    points = np.rint(3 + shares * [280, HEIGHT - 6]).astype(int)
    labels = embedded.things["label"].to_numpy()[projection.rows]
    parts = [_text(304, 12, "A dot is a film", BOLD)]
    for place, (name, colour) in enumerate(colours(embedded.classes).items()):
        dots = "".join(f"M{x} {y}h.01" for x, y in points[labels == name])
        look = f'stroke="{colour}" stroke-width="3" stroke-linecap="round" opacity=".85"'
        y = 38 + 24 * place
        parts += [f'<path d="{dots}" {look}/>', _dot(309, y, 5, colour), _text(320, y + 4, name)]
    return _svg("The model's map of the films, coloured by their true genres", parts)


def verdicts(run: OpenedRun) -> str:
    """How well a vote along each structure tells the class, as on Weights."""
    structures = sorted(run.run.results["structures"], key=lambda one: -one["vote"])
    parts = [_text(0, 12, "How well each kind of link tells an author's area", BOLD)]
    for place, structure in enumerate(structures):
        y = 36 + 28 * place
        colour = RED if structure["verdict"] == "noise" else BLUE
        parts.append(_text(0, y, structure["sentence"], 'font-size="12"'))
        parts.append(_text(WIDTH, y, structure["verdict"], f'text-anchor="end" fill="{colour}"'))
        parts.append(_bar(y + 4, 1, f'fill="{MUTED}" opacity=".2"'))
        parts.append(_bar(y + 4, structure["vote"], f'fill="{colour}"'))
    return _svg("Four kinds of link between authors, and the verdict on each", parts)


def paths(run: OpenedRun) -> str:
    """The strongest paths behind the link that Why opens on."""
    explainer = run.explainer
    source_id = explainer.sources["id"].iloc[explainer.telling_source]
    reasons = explainer.reasons(*explainer.find_pair(source_id, None))
    structure = int(reasons.parts["contribution"].iloc[:-1].idxmax())
    nodes, table = explainer.paths(reasons, structure, 12)
    kinds = [str(column).partition(" ")[2] for column in table.columns[:-1]]
    colour = colours(explainer.network.nodes)
    spots = {}
    for stop, x in enumerate(np.linspace(56, 208, len(kinds))):
        own = list(dict.fromkeys(nodes[:, stop]))
        for node, y in zip(own, np.linspace(20, HEIGHT + 4, len(own) + 2)[1:], strict=False):
            spots[stop, node] = x, y
    stops = range(len(kinds) - 1)
    links = {(stop, path[stop], path[stop + 1]) for path in nodes for stop in stops}
    parts = [_text(0, 12, "Paths that lead from a user to a suggested film", BOLD)]
    parts += [_curve(*spots[stop, a], *spots[stop + 1, b]) for stop, a, b in sorted(links)]
    parts += [_dot(x, y, 4, colour[kinds[stop]]) for (stop, _), (x, y) in spots.items()]
    middle = spots[0, nodes[0, 0]][1]
    parts.append(_pill(0, middle, 68, f"User {source_id}", colour[kinds[0]]))
    parts.append(_pill(202, middle, 198, table.iloc[0, -2], colour[kinds[-1]], "#16222E"))
    return _svg("Paths from a user, through films and other users, to a suggested film", parts)


def _svg(title: str, parts: Iterable[str]) -> str:
    size = f'viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}"'
    font = f'font-family="Arial, Helvetica, sans-serif" font-size="13" fill="{INK}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    named = f"<title>{escape(title, False)}</title>"
    return "\n".join([opening, named, IN_THE_DARK, *parts, "</svg>\n"])


def _text(x: float, y: float, text: str, look: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {look}>{escape(text, False)}</text>'


def _pill(x: float, y: float, width: int, text: str, colour: str, ink: str = "#FFF") -> str:
    """`y` is its middle."""
    box = f'<rect x="{x}" y="{y - 13:.0f}" width="{width}" height="26" rx="7" fill="{colour}"/>'
    look = f'text-anchor="middle" font-size="12" fill="{ink}"'
    return box + _text(x + width / 2, y + 4, shortened(text, int(width / 6.8)), look)


def _bar(y: float, share: float, look: str) -> str:
    return f'<rect y="{y}" width="{WIDTH * share:.0f}" height="6" rx="3" {look}/>'


def _dot(x: float, y: float, radius: int, colour: str) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius}" fill="{colour}"/>'


def _curve(x0: float, y0: float, x1: float, y1: float) -> str:
    middle = (x0 + x1) / 2
    way = f"M{x0:.0f} {y0:.0f}C{middle:.0f} {y0:.0f} {middle:.0f} {y1:.0f} {x1:.0f} {y1:.0f}"
    return f'<path d="{way}" fill="none" stroke="{MUTED}" opacity=".7"/>'


PICTURES: dict[str, Callable[[OpenedRun], str]] = {
    "movies/sasrec.toml": next_items,
    "movies/haegnn.toml": class_map,
    "bibliography/haegnn.toml": verdicts,
    "movies/paths.toml": paths,
}
