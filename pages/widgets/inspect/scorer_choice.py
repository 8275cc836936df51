"""The switch between a blend and its model alone."""

from core.models.sasrec.explanations import SequenceExplainer
from core.views.sentences.glossary import TERMS

from ..shared.pickers import option


def chosen_scorer(explainer: SequenceExplainer) -> SequenceExplainer:
    if not explainer.scorer.blend:
        return explainer
    is_alone = option(
        "Answer with", ["The blend", "The model alone"], "scorer", help=TERMS["Blend"]
    )
    return explainer.alone if is_alone else explainer
