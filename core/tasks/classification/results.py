"""What a test of classes reports."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ...analysis.results import Record, Results, Scores, Verdict
from ...wording import counted, times_in_100

Grounds = Literal["vote", "shuffle", "both", "neither", "too few", "no labels", "slight"]


class StructureResults(Record):
    structure: str
    weight: float
    share: float
    validation_drop: float | None
    vote: float | None
    coverage: float
    # The first runs have none of the rest.
    sentence: str = ""
    verdict: Verdict | None = None
    grounds: Grounds | None = None
    vote_by_chance: float | None = None
    shuffle_drop: float | None = None


class GraphResults(Results):
    """Of the tasks that are about a network's nodes."""

    case = "node"
    structures: list[StructureResults] = Field(min_length=1)

    @property
    def has_verdicts(self) -> bool:
        return all(structure.verdict for structure in self.structures)

    @property
    def structure_sentences(self) -> dict[str, str]:
        return {one.structure: one.sentence for one in self.structures if one.sentence}


class WithoutEvidence(Record):
    tested: int
    test_of_the_rest: Scores


class SplitResults(Record):
    kind: Literal["random", "files", "time"]
    by: str | None = None
    periods: dict[str, tuple[str, str]] = Field({}, description="By part, its first and last time.")


class ClassificationResults(GraphResults):
    naive_methods = ("largest_class",)
    methods = frozenset({"largest_class", "logistic_regression", "vote"})
    metrics = "macro_f1|micro_f1|nmi|ari"
    metric: Literal["macro_f1"]
    threshold: float | None  # only where a node can have several labels
    without_evidence: WithoutEvidence | None = None  # only if a test node has none
    split: SplitResults | None = None  # the runs of earlier releases have none, and none by time

    @property
    def is_multilabel(self) -> bool:
        return self.threshold is not None

    @model_validator(mode="after")
    def _has_its_clustering(self) -> Self:
        if not self.is_multilabel and "nmi" not in self.test:
            raise ValueError("it lacks a score for nmi")
        return self

    @property
    def plain_metric(self) -> str:
        return "micro_f1"

    @property
    def has_everyday_score(self) -> bool:
        return not self.is_multilabel

    @property
    def score_in_words(self) -> str:
        if self.is_multilabel:
            return (
                "Each thing can have several labels. On a scale from 0 to 1, the model recognises "
                f"them with a score of {self.test['macro_f1']:.2f} (Macro-F1)."
            )
        often = times_in_100(self.test[self.plain_metric])
        return f"On {self.cases:,} cases that it had not seen, the model is right {often}."

    @property
    def hidden_cases(self) -> str:
        return "latest labels" if self.split and self.split.kind == "time" else "labels"

    @property
    def caveat(self) -> str | None:
        lack = self.without_evidence
        if not lack:
            return None
        said = (
            f"The test has {counted(lack.tested, 'node')} with no feature and no neighbour, for "
            "which the model can only guess."
        )
        if lack.tested == self.cases:
            return said
        return (
            f"{said} Macro-F1 is {self.test['macro_f1']:.3f} with those, and "
            f"{lack.test_of_the_rest['macro_f1']:.3f} on the other {self.cases - lack.tested:,}."
        )
