"""The problem of the next item, with SASRec's own settings."""

from dataclasses import dataclass

from ...data.histories.histories import Histories
from ...recipes.settings import check_heads
from ...tables.notes import Notes
from ...tasks.next_item import problem as next_item
from .settings import SequenceRecipe, SequenceSettings, sequence_settings


@dataclass(frozen=True)
class SequenceProblem(next_item.NextItemProblem):
    settings: SequenceSettings


def define_problem(histories: Histories, recipe: SequenceRecipe, notes: Notes) -> SequenceProblem:
    settings = sequence_settings(recipe.settings, *histories.size)
    check_heads(settings)
    problem = next_item.hold_out(histories, recipe.data, settings, notes)
    assert isinstance(problem.settings, SequenceSettings)
    return SequenceProblem(histories, problem.settings, problem.split)
