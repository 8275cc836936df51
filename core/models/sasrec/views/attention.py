"""Where SASRec looks: in one history, and on average."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ....views.address import Address, Changes
from ....views.blocks import Block, Chart, Click, View, dead_end, heading
from ....views.controls import Choice, buttons, choice, slider
from ....views.figures import attention as figures
from ....views.sentences.glossary import TERMS
from ....views.shared import NO_ATTENTION, even_attention, head_choice
from ...sequential.entry import Run
from ...sequential.views.case import Case, about_a_stranger, asked_at
from ..attention import Inside
from ..patterns import Patterns, patterns, position_similarities
from ..settings import SASRecSettings
from . import sentences

ROWS = (
    "Each row is a moment of the history. The stronger a cell's blue, the more the model then "
    "looks at that earlier item."
)
NO_PROOF = (
    "Attention is not proof of cause. For the orange bars, each item is left out in turn. The bar "
    "is how far the model's part of the score falls, as on Why."
)
ENLARGE = "Click a small picture to see that block and head above."


def attention_view(run: Run, address: Address) -> View:
    if not _settings(run).blocks:
        return dead_end(NO_ATTENTION, "Go to Train", "train")
    views = {
        "One user": _one_user,
        "By distance": _by_distance,
        "Categories": _categories,
        "Positions": _positions,
    }
    tabs = buttons(address, "view", "View", list(views))
    view = views[tabs.value](run, address)
    changes = run.remembered("attention changes", Inside(run.stored_explainer).attention_changes)
    notes = [*view.notes, *even_attention(changes)]
    return replace(view, tabs=tabs, notes=notes)


def _one_user(run: Run, address: Address) -> View:
    stranger = about_a_stranger(run, address)
    if stranger:
        return stranger
    asked = asked_at(run, address)
    case = asked.case
    if not len(case.history):
        return asked.without_a_history()
    heads = _settings(run).heads
    block = _block_choice(run, address)
    which_head = head_choice(address, heads)
    count = slider(address, "drawn", "Latest items to draw", 5, 200, 20)
    attention = run.remembered(
        ("attention", case.question), lambda: Inside(case.explainer).attention(case.history)
    )
    guess = None if case.item is None else case.names[case.item]
    effects = run.remembered(("effects", case.question), lambda: _effects(case))
    items = attention.items[["id", "name"]].assign(attention=np.nan, effect=effects)
    names = items["name"].tail(count.value)
    first = len(case.history) - len(names) + 1  # as the Playground numbers them
    chosen = block.place, which_head.place - 1 if which_head.place else None
    weights = attention.of(*chosen)
    past = items.assign(attention=weights[-1])
    drawn = weights[-count.value :, -count.value :]

    def enlarge(click: Click) -> Changes:
        return {"layer": str(click.trace // heads + 1), "head": str(click.trace % heads + 1)}

    numbers = pd.DataFrame(drawn, names, names).reset_index(allow_duplicates=True)
    overview = figures.head_overview(attention.weights, chosen)
    blocks: list[Block] = [Chart("overview", overview, hint=ENLARGE, on_click=enlarge)]
    if guess:
        bars = figures.attention_and_effect(past.tail(count.value), guess, first)
        blocks.append(heading("Where it looks, and what makes a difference"))
        blocks.append(Chart("effects", bars, NO_PROOF, past))
    return View(
        sentences.about_history(past, count.value, guess, block.place, case.history.days_ago),
        notes=asked.notes,
        controls=[asked.who, block, which_head, count],
        picture=Chart("attention", figures.history_heatmap(drawn, names, first), ROWS, numbers),
        blocks=blocks,
    )


def _effects(case: Case) -> np.ndarray | float:
    """What the meant item's score loses without each item of the history."""
    if case.item is None:
        return np.nan
    return case.explainer.effects(case.history, np.array([case.item]))[:, 0]


def _by_distance(run: Run, address: Address) -> View:
    found = _patterns(run)
    block = _block_choice(run, address)
    curves = figures.distance_curves(found.by_distance)
    return View(
        sentences.about_distances(found.by_distance, block.place, found.users),
        controls=[block],
        picture=Chart("distances", curves, numbers=found.by_distance.reset_index()),
    )


def _categories(run: Run, address: Address) -> View:
    found = _patterns(run)
    block = _block_choice(run, address)
    ratios = found.by_category[block.place]
    if ratios.empty:
        return dead_end(
            "These items have no category. Choose a column for it.", "Go to Data", "data"
        )
    how_to_read = (
        "Each row is the category of an item that pays attention. A value of 1 is what an even "
        f"split would give. This is the average over {found.users:,} users, and a pair that is too "
        "rare is left blank."
    )
    numbers = ratios.reset_index(allow_duplicates=True)
    picture = Chart("categories", figures.flow_heatmap(ratios, True), how_to_read, numbers)
    return View(sentences.about_categories(ratios), controls=[block], picture=picture)


def _positions(run: Run, address: Address) -> View:
    likeness = position_similarities(run.stored_explainer)
    if _settings(run).positions == "none" or len(likeness) < 2:
        return dead_end("This model has no positions to compare.", "Go to Train", "train")
    picture = Chart("positions", figures.position_heatmap(likeness), numbers=likeness)
    return View(sentences.about_positions(likeness), picture=picture)


def _block_choice(run: Run, address: Address) -> Choice:
    blocks = [str(block + 1) for block in range(_settings(run).blocks)]
    return choice(address, "layer", "Block", blocks, help=TERMS["Block"])


def _patterns(run: Run) -> Patterns:
    return run.remembered("patterns", lambda: patterns(run.stored_explainer))


def _settings(run: Run) -> SASRecSettings:
    assert isinstance(run.problem.settings, SASRecSettings)
    return run.problem.settings
