"""What each of HAEGNN's structures is worth."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ....tasks.classification.results import GraphResults, StructureResults
from ....views.address import Address
from ....views.blocks import (
    Block,
    Bullets,
    Chart,
    Download,
    Necessity,
    Number,
    Text,
    Verdict,
    View,
    caption,
)
from ....views.controls import buttons, choice
from ....views.figures.results import grouped_bars
from ....views.figures.training import structure_curves
from ....views.sentences.glossary import TERMS
from ....views.sentences.structures import meanings
from ....views.shared import rows_to_open, why_link
from ....views.structures import diagram, verdict_card
from ..entry import Run
from .figures import structure_bars, structure_table, vote_bars
from .sentences import (
    TAKING_OUT,
    about_grounds,
    about_small_weights,
    about_switching_off,
    about_verdicts,
)

MEANINGS = {
    "weight": (
        "Weight",
        ".1%",
        "The weight that the model learned for this structure. By itself it can mislead, since a "
        "structure with many links carries more at the same weight.",
    ),
    "share": (
        "Share",
        ".1%",
        "How much of what a node receives from its neighbours comes through this structure. A "
        "large share need not be a useful one.",
    ),
    "vote": ("Vote", ".2f", TERMS["Vote"]),
    "vote_by_chance": (
        "By chance",
        ".2f",
        "What the same votes would score if they were given to random nodes.",
    ),
    "shuffle_drop": (
        "Lost if shuffled",
        "z.3f",
        "How far the model's validation score falls when this structure's links are shuffled.",
    ),
}
HOW_TO_READ_VOTES = (
    f"{TERMS['Vote']} A structure helps if its bar reaches well beyond the orange mark. That mark "
    "is lower for a structure that connects few nodes, since the others get no vote."
)
NO_SCL = (
    f"{TERMS['SCL']} Only such a layer uses the weights. This model has none, so they stayed as "
    "they began."
)
MOST_CLASSES = 30


def weights_view(run: Run, address: Address) -> View:
    problem = run.problem
    results = run.results
    assert isinstance(results, GraphResults)
    judged = results.structures if results.has_verdicts else run.stored_explainer.structures
    names = ["Each structure", "Learned weights"]
    if len(judged) > 1:
        names += ["By class", "Switch one off"]
    tabs = buttons(address, "view", "View", names)
    if tabs.value == "Each structure":
        blocks = _each_structure(run, judged)
    else:
        if tabs.value == "Learned weights":
            blocks = _learned_weights(run, judged)
        elif tabs.value == "By class":
            blocks = _by_class(run.tables["by_class"])
        else:
            blocks = _switched_off(run, address)
        blocks.append(Bullets(meanings(problem.sentences)))
    return View(about_verdicts(judged, problem.target), tabs, picture=blocks[0], blocks=blocks[1:])


def _each_structure(run: Run, judged: Sequence[StructureResults]) -> list[Block]:
    problem = run.problem
    has_labels = problem.task == "classification"
    blocks: list[Block] = []
    if has_labels:
        table = structure_table(judged)
        blocks.append(Chart("votes", vote_bars(table), HOW_TO_READ_VOTES, table))
    for place, one in enumerate(judged):
        numbers = [
            Number(label, format(getattr(one, key), form), meaning)
            for key, (label, form, meaning) in MEANINGS.items()
            if getattr(one, key) is not None
        ]
        verdict = Verdict(one.structure, str(one.verdict), one.sentence)
        drawing = diagram(problem.structures[place], problem.network, f"structure-{place}")
        blocks.append(verdict_card(verdict, about_grounds(one, problem.target), drawing, numbers))
    if has_labels and len(judged) > 1:
        blocks.append(Necessity(len(judged)))
    return blocks


def _learned_weights(run: Run, judged: Sequence[StructureResults]) -> list[Block]:
    settings = run.problem.settings
    table = structure_table(judged)
    blocks: list[Block] = [Chart("weights", structure_bars(table), numbers=table)]
    remark = about_small_weights(judged) if "scl" in settings.layers else NO_SCL
    if remark:
        blocks.append(Text(remark, "info"))
    epochs = run.epochs
    for column in ("weights", "shares"):
        numbers = pd.DataFrame(epochs[column].tolist(), epochs["epoch"], settings.structures)
        curves = structure_curves(epochs, settings.structures, column)
        blocks.append(Chart(f"{column}-by-epoch", curves, numbers=numbers.reset_index()))
    return blocks


def _by_class(by_class: pd.DataFrame) -> list[Block]:
    panels = {"share": ("Share", ".0%"), "validation_drop": ("Score lost when taken out", ".3f")}
    blocks: list[Block] = []
    for key, panel in panels.items():
        table = by_class.pivot_table(key, "class", "structure", sort=False).head(MOST_CLASSES)
        if len(table):
            blocks.append(Chart(f"{key}-by-class", grouped_bars(table, *panel)))
    return [*blocks, caption(TAKING_OUT), Download("The numbers", "by-class", by_class)]


def _switched_off(run: Run, address: Address) -> list[Block]:
    off = choice(address, "off", "Structure to switch off", run.problem.settings.structures)
    without = run.tables["without"]
    answers = without["prediction"][without["structure"] == off.place].array
    both = run.tables["predictions"].assign(**{"without it": answers})
    changed = both[both["prediction"] != both["without it"]]
    changed = changed.drop(columns=["confidence", "evidence"], errors="ignore")
    has_labels = run.problem.task == "classification"
    return [
        off,
        Text(about_switching_off(off.value, changed, len(both), has_labels)),
        replace(rows_to_open(address, "changed", changed), caption=TAKING_OUT),
        *why_link(address, changed, "changed"),
        Download("Those that change", "changed", changed),
    ]
