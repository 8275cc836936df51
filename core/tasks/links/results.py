"""What a test of missing links reports."""

from typing import Literal

from pydantic import Field

from ...analysis.results import Record, Results, Verdict
from ...wording import times_in_100


class PathResults(Record):
    structure: str
    sentence: str
    weight: float
    coverage: float  # of the training links
    mrr: float  # alone, on the training links
    verdict: Verdict
    is_telling: bool  # whether it clearly adds to the degree, on validation
    is_needed: bool  # whether the others clearly do worse without it


class LinkResults(Results):
    case = "link"
    methods = frozenset({"degree", "best_structure", "chance"})
    metrics = "mrr|(hit|ndcg)@10"
    metric: Literal["mrr"]
    structures: list[PathResults] = Field(min_length=1)
    degree_weight: float
    best_structure: str
    candidates: float  # how many targets a test link is ranked among, on average

    @property
    def plain_metric(self) -> str:
        return "hit@10"

    @property
    def score_in_words(self) -> str:
        return (
            f"Asked for a link that was hidden among about {self.candidates:,.0f} candidates, the "
            f"model has it in its first ten guesses {times_in_100(self.test[self.plain_metric])}."
        )

    @property
    def hidden_cases(self) -> str:
        return "links"

    @property
    def structure_sentences(self) -> dict[str, str]:
        return {one.structure: one.sentence for one in self.structures}
