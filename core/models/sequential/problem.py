"""The problem of the next item, with the settings of a model of sequences."""

from dataclasses import dataclass

from ...data.histories.histories import Histories
from ...recipes.data import SequenceData
from ...tables.notes import Notes
from ...tasks.next_item import problem as next_item
from .settings import SequenceSettings


@dataclass(frozen=True)
class SequenceProblem(next_item.NextItemProblem):
    settings: SequenceSettings


def define_problem(
    histories: Histories, data: SequenceData, settings: SequenceSettings, notes: Notes
) -> SequenceProblem:
    problem = next_item.hold_out(histories, data, settings, notes)
    assert isinstance(problem.settings, SequenceSettings)
    return SequenceProblem(histories, problem.settings, problem.split)
