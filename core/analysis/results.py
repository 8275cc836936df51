"""What a trained run reports. Each task has its own type, which is checked on reading."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, model_validator

MODEL = "model"  # its key among the baselines' in `intervals`
ALONE = "alone"  # likewise of the neural model by itself, in a run that blends
WITHOUT_FEATURES = "without_features"  # in a breakdown: alone, with those switched off
TaskName = Literal["next item", "classification", "embedding", "links"]
Metric = Literal["ndcg@10", "macro_f1", "auc", "mrr"]
Baseline = Literal[
    "popularity",
    "transitions",
    "same_again",
    "largest_class",
    "logistic_regression",
    "vote",
    "features",
    "degree",
    "best_structure",
    "chance",
]
Signal = Literal[
    "model",
    "follows",
    "near",
    "alike",
    "again",
    "popularity",
    "lately",
    "features",
    "vote",
    "guesses",
]
BasketPart = Literal["all", "repeats", "new"]
Verdict = Literal["useful", "noise", "unclear"]
Grounds = Literal["vote", "shuffle", "both", "neither", "too few", "no labels", "slight"]
Interval = tuple[float, float]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


def _without_nulls(scores: object) -> object:
    """In the file, a metric that does not apply is null."""
    if not isinstance(scores, dict):
        return scores
    return {metric: score for metric, score in scores.items() if score is not None}


MetricName = Annotated[
    str,
    Field(
        pattern=r"^((sampled_)?(hit|ndcg)@\d+|basket_(hit|recall|precision)@10"
        r"|mrr|macro_f1|micro_f1|nmi|ari|auc)$"
    ),
]
Scores = Annotated[dict[MetricName, float], BeforeValidator(_without_nulls)]


class SignalResults(_Record):
    signal: Signal
    adds: float  # to the test's main metric
    low: float
    high: float


class Results(_Record):
    task: ClassVar[TaskName]
    epochs: int = Field(ge=0)
    best_epoch: int
    stopped: bool
    seconds: float
    seconds_per_epoch: float | None
    device: str
    metric: Metric
    validation: Scores
    test: Scores
    baselines: dict[Baseline, Scores]
    best_baseline: Baseline
    intervals: dict[str, Interval]
    leads: dict[Baseline, Interval]  # of the model over each baseline
    cases: int
    # The first runs have none of these four.
    alone: Scores | None = None
    blend: list[SignalResults] = []  # empty if the run answers with the model alone
    blend_lead: Interval | None = None  # over the model alone
    refitted: bool = False  # whether another model, trained on everything, gives the answers
    # None without attention, and in the first runs, whose explainer measures it.
    attention_changes: float | None = None
    test_set: str  # equal in two runs only if they were asked the same questions
    tables: list[Annotated[str, Field(pattern=r"^[a-z0-9_-]+$")]]

    @property
    def plain_metric(self) -> str:
        """The metric that a sentence can put as "so many times in 100"."""
        return self.metric

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for scores in (self.validation, self.test, *self.baselines.values()):
            if missing := {self.metric, self.plain_metric} - set(scores):
                raise ValueError(f"it lacks a score for {min(missing)}")
        has_intervals = {MODEL, *self.baselines} <= set(self.intervals)
        if not has_intervals or set(self.leads) != {self.best_baseline, *self.baselines}:
            raise ValueError("it lacks a baseline's interval")
        has_alone = self.metric in (self.alone or {}) and ALONE in self.intervals
        if self.blend and not (has_alone and self.blend_lead):
            raise ValueError("it lacks the score of the model alone")
        return self


class BasketScores(_Record):
    """Means over customers, of the ten recommendations."""

    customers: int  # whose next basket holds such an item
    with_a_hit: float | None
    recall: float | None
    precision: float | None


class NextItemResults(Results):
    task = "next item"
    metric: Literal["ndcg@10"]
    baskets: dict[BasketPart, BasketScores] | None = None

    @property
    def plain_metric(self) -> str:
        return "basket_hit@10" if self.baskets else "hit@10"


class StructureResults(_Record):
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
    structures: list[StructureResults] = Field(min_length=1)

    @property
    def has_verdicts(self) -> bool:
        return all(structure.verdict for structure in self.structures)


class WithoutEvidence(_Record):
    tested: int
    test_of_the_rest: Scores


class ClassificationResults(GraphResults):
    task = "classification"
    metric: Literal["macro_f1"]
    threshold: float | None  # only where a node can have several labels
    without_evidence: WithoutEvidence | None = None  # only if a test node has none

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


class EmbeddingResults(GraphResults):
    task = "embedding"
    metric: Literal["auc"]
    scored: Literal["embeddings", "projection"] = "projection"  # the latter in the first runs


class PathResults(_Record):
    structure: str
    sentence: str
    weight: float
    coverage: float  # of the training links
    mrr: float  # alone, on the training links
    verdict: Verdict
    is_telling: bool  # whether it clearly adds to the degree, on validation
    is_needed: bool  # whether the others clearly do worse without it


class LinkResults(Results):
    task = "links"
    metric: Literal["mrr"]
    structures: list[PathResults] = Field(min_length=1)
    degree_weight: float
    best_structure: str
    candidates: float  # how many targets a test link is ranked among, on average

    @property
    def plain_metric(self) -> str:
        return "hit@10"


_BY_METRIC: TypeAdapter[Results] = TypeAdapter(
    Annotated[
        NextItemResults | ClassificationResults | EmbeddingResults | LinkResults,
        Field(discriminator="metric"),
    ]
)


def check_results(content: dict[str, Any]) -> Results:
    return _BY_METRIC.validate_python(content)
