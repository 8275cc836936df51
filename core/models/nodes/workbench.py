"""What a structure is worth before any training, in figures and in words."""

from typing import Any

import pandas as pd

from ...data.networks.network import Network
from ...data.networks.similarity.pairs import measure_pair
from ...data.networks.similarity.semsim import Similarity
from ...data.networks.structures.parsing import parse_structure
from ...data.networks.structures.structure import Structure
from ...data.networks.time.periods import in_time
from ...views.blocks import Number, Text
from ...views.sentences.glossary import TERMS
from ..workbench import Figures, SimilarityWorkbench, Suggestion, Worth
from .settings import NodeModelRecipe
from .suggestions.appraisal import appraise, measure, testbed_of
from .suggestions.ranking import suggest

LEAK = (
    "This structure nearly gives away the label. Use it only if these links are also known for "
    "things without a label."
)
COVERAGE = "The share of the nodes that this structure links to at least one other."
SCORE_WITH_LABELS = "How far its vote lies above chance."
SCORE_WITHOUT_LABELS = "High if it connects many nodes, each to few others."


class GraphWorkbench(SimilarityWorkbench):
    def __init__(self, network: Network, recipe: NodeModelRecipe) -> None:
        self.testbed = testbed_of(network, recipe)
        super().__init__(self.testbed.network, self.testbed.target)

    def suggest(self) -> pd.DataFrame:
        return suggest(self.testbed)

    def _worth(self, structure: Structure) -> Worth:
        figures = appraise(self.similarity(structure), structure, self.testbed)
        warnings = [Text(LEAK, "warning")] if figures["leak"] else []
        return Worth(_summary(figures), _numbers(figures), warnings)

    def _suggestion(self, figures: Figures) -> Suggestion:
        meaning = SCORE_WITHOUT_LABELS if figures["vote"] is None else SCORE_WITH_LABELS
        score = Number("Score", f"{figures['score']:z.2f}", meaning)
        return Suggestion(figures["structure"], _summary(figures), figures["chosen"], score)


def measure_structure(
    network: Network, recipe: NodeModelRecipe, text: str, pair: tuple[str, str] | None
) -> dict[str, Any]:
    """Unless the recipe names a target, the structure may start at any type."""
    structure = parse_structure(text, network, recipe.settings.target)
    similarity = Similarity.of(structure, in_time(network, recipe.settings.split))
    figures = measure(similarity, structure, network)
    if pair:
        first, second = (network.find_node(structure[0].source, node) for node in pair)
        figures |= measure_pair(similarity, first, second)
    return figures


def _summary(figures: Figures) -> str:
    said = f"{figures['sentence']}. It connects {figures['coverage']:.0%} of the nodes"
    if figures["vote"] is not None:
        said += f", and its vote scores {figures['vote']:.2f}"
    return f"{said}. {LEAK}" if figures["leak"] else f"{said}."


def _numbers(figures: Figures) -> list[Number]:
    numbers = [Number("Connects", f"{figures['coverage']:.0%}", COVERAGE), _neighbours(figures)]
    if figures["vote"] is not None:
        numbers.append(Number("Vote", f"{figures['vote']:.2f}", TERMS["Vote"]))
    return [*numbers, _cost(figures["cost"])]


def _neighbours(figures: Figures) -> Number:
    meaning = "How many neighbours a typical connected node has."
    if not figures["neighbours_sampled"]:
        return Number("Neighbours", f"{figures['neighbours']:,}", meaning)
    rounded = float(format(figures["neighbours"], ".2g"))
    meaning += " It is estimated from a random sample of them."
    return Number("Neighbours", f"about {rounded:,.0f}", meaning)


def _cost(cost: int) -> Number:
    meaning = f"Each training step works through {cost:,} numbers."
    if cost < 1e6:
        return Number("Cost", "Low", meaning)
    return Number("Cost", "Medium" if cost < 1e7 else "High", meaning)
