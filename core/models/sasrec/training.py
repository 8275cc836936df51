"""SASRec in the training loop."""

from typing import Any

from ...learning.stages import stage
from ..sequential.scorer import SequenceScorer
from ..sequential.training import SequenceTraining
from .attention import attention_changes


class SASRecTraining(SequenceTraining):
    def findings(self, answering: SequenceScorer) -> dict[str, Any]:
        with stage("attention"):
            return {"attention_changes": attention_changes(answering)}
