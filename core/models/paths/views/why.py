"""Why a link gets its score, and how it was counted."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....errors import InputError
from ....views.address import Address, Changes, Question, about
from ....views.answers import Attribution
from ....views.blocks import Block, Column, Folded, Network, Table, Text, View, side_by_side, stack
from ....views.controls import Pick, pick
from ....views.figures.networks import MOST_STACKED, instance_drawing
from ....views.sentences.glossary import TERMS
from ....views.sentences.reasons import THE_REST
from ....views.shared import reasons_to_open, rows_to_open
from ....views.walkthroughs.telling import told
from ....wording import named, plural
from ..entry import Run
from ..explanations import PathExplainer, Reasons
from .figures import reason_rows
from .sentences import READING_REASONS, about_pair
from .steps import link_steps
from .story import link_story

MOST_LIKELIEST = 10


def explain(run: Run, question: Question) -> Attribution:
    """If the question has no other end, the source's likeliest new link is explained."""
    if question.against or question.without or question.label:
        what = "--against, --without and --label are for classes, and this run predicts links."
        raise InputError("explain", what, "Leave them out.")
    explainer = run.explainer
    source_id = question.subject or explainer.sources["id"].iloc[explainer.telling_source]
    reasons = _reasons(run, *explainer.find_pair(source_id, question.other))

    def in_full() -> dict[str, Any]:
        return explainer.described(reasons)

    return Attribution(
        about_pair(explainer, reasons), reason_rows(explainer, reasons), "The pair's score", in_full
    )


def why_view(run: Run, address: Address) -> View:
    explainer = run.explainer
    source, target = _ends(run, address)
    if _is_a_loop(explainer, source, target):
        return _no_loops(explainer, source, target)
    attribution = explain(run, Question(source.id, other=target.id))
    reasons = _reasons(run, source.place, target.place)
    bars = attribution.reasons
    texts = explainer.problem.settings.structures
    is_followed = [of is not None and texts[of] == address.get("followed") for of in bars["of"]]
    picture = reasons_to_open(
        attribution,
        address,
        READING_REASONS,
        partial(_behind, explainer, reasons),
        usual=int(np.argmax(is_followed)),
        keys=("reason", "followed"),
    )
    links = partial(_likeliest_links, run, address, source, target)
    blocks = [Folded("The likeliest new links", links)]
    return View(attribution.sentence, controls=[source, target], picture=picture, blocks=blocks)


def how_it_works_view(run: Run, address: Address) -> View:
    explainer = run.explainer
    source, target = _ends(run, address)
    name = named(explainer.sources["name"].iloc[source.place])
    if _likeliest(run, source.place, 1).empty:
        return View(f"{name} has every link already. Choose another.", controls=[source])
    if _is_a_loop(explainer, source, target):
        return _no_loops(explainer, source, target)
    ends = source.place, target.place
    picture = told(
        run,
        address,
        ends,
        lambda: link_story(explainer, _reasons(run, *ends)),
        lambda: link_steps(explainer, *ends),
    )
    other = named(explainer.choices["name"].iloc[target.place])
    kind = explainer.links.question.source
    return View(
        f"How the model judges a link from the {kind} {name} to {other}.",
        controls=[source, target],
        picture=picture,
    )


def _ends(run: Run, address: Address) -> tuple[Pick, Pick]:
    explainer = run.explainer
    kinds = explainer.links.question
    source = pick(
        address, "node", kinds.source.capitalize(), explainer.sources, explainer.telling_source
    )
    usual = next(iter(_likeliest(run, source.place, 1).index), 0)
    return source, pick(address, "other", f"Linked {kinds.target}", explainer.choices, int(usual))


def _is_a_loop(explainer: PathExplainer, source: Pick, target: Pick) -> bool:
    return explainer.links.is_within_a_type and source.place == target.place


def _no_loops(explainer: PathExplainer, source: Pick, target: Pick) -> View:
    things = plural(explainer.links.question.target)
    return View(f"A link joins two different {things}. Choose another.", controls=[source, target])


def _reasons(run: Run, source: int, target: int) -> Reasons:
    return run.remembered(
        ("reasons", source, target), lambda: run.explainer.reasons(source, target)
    )


def _likeliest(run: Run, source: int, count: int) -> pd.DataFrame:
    asked = "likeliest", source, count
    return run.remembered(asked, lambda: run.explainer.likeliest(source, count))


def _likeliest_links(run: Run, address: Address, source: Pick, target: Pick) -> list[Block]:
    targets = _likeliest(run, source.place, MOST_LIKELIEST)
    sources = run.remembered(
        ("likeliest sources", target.place),
        lambda: run.explainer.likeliest_sources(target.place, MOST_LIKELIEST),
    )

    def to_source(row: int) -> Changes:
        return about(sources["id"].iloc[row]) | {"other": target.id}

    onward = _links_at(source, "from", rows_to_open(address, "likeliest", targets, "other"))
    back = _links_at(target, "to", Table("likeliest-sources", sources, on_tick=to_source))
    return [side_by_side(onward, back)]


def _links_at(end: Pick, way: str, table: Table) -> Block:
    name = named(end.rows["name"].iloc[end.place])
    if table.rows.empty:
        return Text(f"{name} has every link already.")
    return stack(
        Text(f"These are the likeliest new links {way} {name}."),
        replace(table, columns={"score": Column(form=".2f")}, hint="Tick a row to see why."),
    )


def _behind(explainer: PathExplainer, reasons: Reasons, bar: pd.Series) -> list[Block]:
    if bar["kind"] == "rest":
        return [Text(THE_REST)]
    if bar["kind"] == "degree":
        return [Text("This part depends only on how many links the far end has, not on any path.")]
    place = int(bar["of"])
    nodes, table = explainer.paths(reasons, place)
    shown = nodes[:MOST_STACKED]
    share = table["weight"].sum() / reasons.parts["count"][place]
    how_to_read = (
        f"The picture has the strongest {len(shown)}. Those in the table make up {share:.0%} of "
        f"this structure's damped count. {TERMS['Damped count']}"
    )
    drawing = instance_drawing(explainer.terms.structures[place], explainer.network, shown)
    return [
        Network("paths", drawing, caption=how_to_read),
        Table("paths", table, {"weight": Column(form=".3g")}),
    ]
