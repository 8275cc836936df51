"""The switch between a blend and its model alone."""

from core.sequences.sasrec.explanations import SequenceExplainer

from ..shared.pickers import option

BLEND = "The blend is the model plus counted signals, such as what has followed what."


def chosen_scorer(explainer: SequenceExplainer) -> SequenceExplainer:
    if not explainer.scorer.blend:
        return explainer
    is_alone = option("Answer with", ["The blend", "The model alone"], "scorer", help=BLEND)
    return explainer.alone if is_alone else explainer
