"""What a test of classes reports."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ...analysis.results import Record, Results, Scores, Verdict
from ...wording import counted, times_in_100

Grounds = Literal["vote", "shuffle", "both", "neither", "too few", "no labels", "slight"]
# The share of right answers misleads if one class has so many of the cases, or if it lies so far
# above Macro-F1.
MOST_IN_ONE_CLASS = 0.75
MOST_FLATTERY = 0.15


class StructureResults(Record):
    structure: str
    weight: float | None  # None if the model learns none
    share: float | None  # None unless the weights multiply the similarities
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
    def _has_its_scores(self) -> Self:
        if not self.is_multilabel and "nmi" not in self.test:
            raise ValueError("it lacks a score for nmi")
        if not all("micro_f1" in scores for scores in (self.test, *self.baselines.values())):
            raise ValueError("it lacks a score for micro_f1")
        return self

    @property
    def is_uneven(self) -> bool:
        """Whether ignoring the small classes would cost few right answers."""
        flattery = self.test.get("micro_f1", 0) - self.test.get("macro_f1", 0)
        is_lopsided = self._largest_share >= MOST_IN_ONE_CLASS
        return not self.is_multilabel and (is_lopsided or flattery >= MOST_FLATTERY)

    @property
    def plain_metric(self) -> str:
        return "micro_f1" if self.has_everyday_score else "macro_f1"

    @property
    def has_everyday_score(self) -> bool:
        return not (self.is_multilabel or self.is_uneven)

    @property
    def score_in_words(self) -> str:
        score = self.test[self.plain_metric]
        if self.has_everyday_score:
            often = times_in_100(score)
            return f"On {self.cases:,} cases that it had not seen, the model is right {often}."
        if self.is_multilabel:
            return (
                "Each thing can have several labels. On a scale from 0 to 1, the model recognises "
                f"them with a score of {score:.2f} (Macro-F1)."
            )
        return (
            "On a scale from 0 to 1, where a small class counts as much as a large one, the model "
            f"scores {score:.2f} (Macro-F1)."
        )

    @property
    def hidden_cases(self) -> str:
        return "latest labels" if self.split and self.split.kind == "time" else "labels"

    @property
    def caveat(self) -> str | None:
        return " ".join(filter(None, (self._about_uneven_classes(), self._about_guesses()))) or None

    @property
    def _largest_share(self) -> float:
        return self.baselines.get("largest_class", {}).get("micro_f1", 0)

    def _about_uneven_classes(self) -> str | None:
        if not self.is_uneven:
            return None
        return (
            f"The model is right {times_in_100(self.test['micro_f1'])}, but that hides how it does "
            "on the small classes. Always guessing the largest is right "
            f"{times_in_100(self._largest_share)}."
        )

    def _about_guesses(self) -> str | None:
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
