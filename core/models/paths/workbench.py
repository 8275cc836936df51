"""What a structure is worth to Paths before any training, in figures and in words."""

from typing import Any

import pandas as pd

from ...data.networks.network import Network
from ...data.networks.structures.structure import Structure
from ...errors import InputError
from ...views.blocks import Text
from ...views.sentences.glossary import METRICS
from ...wording import decimals_for, one
from ..workbench import Figures, Suggestion, Workbench, Worth
from .problem import parse_beside, split_links
from .settings import PathRecipe
from .suggestions import appraise, suggest

REPEATS = (
    "This structure all but repeats the relation or a part of it, as a stored copy or inverse "
    "would, or it passes through such a copy. It gives held-out links away, so leave it out."
)
LOWER_THAN_A_TEST = (
    "This is measured on training links, which compete with the held-out links too, so it is lower "
    "than a test score."
)


class PathWorkbench(Workbench):
    """For structures that run beside the relation to predict."""

    def __init__(self, network: Network, recipe: PathRecipe) -> None:
        self.counter = split_links(network, recipe.settings)
        question = self.counter.links.question
        super().__init__(network, question.source, question.target)

    @property
    def purpose(self) -> str:
        way = f"a kind of path from {one(self.start)} to {one(self.end)}"
        return f"A structure is {way} that might hint at a missing link."

    @property
    def how_to_finish(self) -> str:
        return f"Go on until you reach {one(self.end)}."

    def parse(self, text: str) -> Structure:
        return parse_beside(text, self.counter.links)

    def suggest(self) -> pd.DataFrame:
        return suggest(self.counter)

    def _worth(self, structure: Structure) -> Worth:
        figures = appraise(structure, self.counter)
        remarks = [Text(_about_worth(figures), help=f"{METRICS['mrr'][1]} {LOWER_THAN_A_TEST}")]
        if figures["repeats"]:
            remarks.append(Text(REPEATS, "warning"))
        return Worth(_summary(figures), remarks=remarks)

    def _suggestion(self, figures: Figures) -> Suggestion:
        return Suggestion(figures["structure"], _summary(figures), figures["chosen"])


def measure_structure(
    network: Network, recipe: PathRecipe, text: str, pair: tuple[str, str] | None
) -> dict[str, Any]:
    if pair:
        raise InputError("--pair", "A pair's counts come with a run.", "Use `explain`.")
    counter = split_links(network, recipe.settings)
    return appraise(parse_beside(text, counter.links), counter)


def _about_worth(figures: Figures) -> str:
    places = decimals_for([figures["mrr"] or figures["mrr_of_degree"]]) + 1
    return (
        f"It joins the two ends of {figures['coverage']:.0%} of the training links. Alone it ranks "
        f"them with an MRR of {figures['mrr']:.{places}f}, where the targets' degrees reach "
        f"{figures['mrr_of_degree']:.{places}f}."
    )


def _summary(figures: Figures) -> str:
    said = f"{figures['sentence']}. {_about_worth(figures)}"
    return f"{said} {REPEATS}" if figures["repeats"] else said
