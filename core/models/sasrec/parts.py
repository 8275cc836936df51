"""What the registry asks of SASRec."""

from typing import TYPE_CHECKING, Any

from ...data.histories.histories import Histories
from ...learning.trained import Trained
from ...recipes.presets import check_heads, sequence_settings
from ...recipes.recipe import SequenceRecipe
from ...recipes.settings import SequenceSettings
from ...tables.notes import Notes
from ...tasks.next_item.problem import SequenceProblem, hold_out

if TYPE_CHECKING:
    import torch

    from .explanations import SequenceExplainer
    from .training import SequenceTraining

load_problem = SequenceProblem.from_tables


def resolve_settings(histories: Histories, settings: SequenceSettings) -> SequenceSettings:
    return sequence_settings(settings, *histories.size)


def define_problem(
    histories: Histories, recipe: SequenceRecipe, notes: Notes, split: object
) -> SequenceProblem:
    check_heads(settings := resolve_settings(histories, recipe.settings))
    return hold_out(histories, recipe.data, settings, notes)


def make_trainable(problem: SequenceProblem, device: "torch.device") -> "SequenceTraining":
    from .training import SequenceTraining

    return SequenceTraining(problem, device)


def make_explainer(problem: SequenceProblem, trained: Trained) -> "SequenceExplainer":
    from .explanations import SequenceExplainer

    return SequenceExplainer(problem, trained)


def ablations(problem: SequenceProblem) -> dict[str, dict[str, Any]]:
    """The rows of the paper's table IV."""
    settings = problem.settings
    rows: dict[str, dict[str, Any]] = {
        "No positions": {"positions": "none"},
        "Separate output embedding": {"shared_embedding": False},
        "No residuals": {"residuals": False},
        "No dropout": {"dropout": 0.0},
    }
    rows |= {f"Blocks: {n}": {"blocks": n} for n in range(4) if n != settings.blocks}
    heads = 2 if settings.heads == 1 else 1
    return rows | {f"Heads: {heads}": {"heads": heads}}


def search_space(settings: SequenceSettings) -> dict[str, list[Any]]:
    """Around the values in use, so the paper's preset keeps its loss and its lack of decay."""
    return {
        "dim": [settings.dim / 2, min(settings.dim * 2, max(settings.dim, 256))],
        "blocks": [1, 2, 3],
        "dropout": [settings.dropout + step for step in (-0.2, -0.1, 0.1, 0.2)],
        "learning_rate": [settings.learning_rate * times for times in (0.25, 0.5, 2, 4)],
        "weight_decay": [settings.weight_decay * times for times in (0.25, 4)],
    }
