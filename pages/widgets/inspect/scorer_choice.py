"""The switch between a blend and its model alone."""

from core.narration.glossary import TERMS
from core.sequences.sasrec.explanations import SequenceExplainer

from ..shared.pickers import option


def chosen_scorer(explainer: SequenceExplainer) -> SequenceExplainer:
    if not explainer.scorer.blend:
        return explainer
    is_alone = option(
        "Answer with", ["The blend", "The model alone"], "scorer", help=TERMS["Blend"]
    )
    return explainer.alone if is_alone else explainer
