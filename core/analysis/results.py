"""What a trained run reports. Each task has its own type, which is checked on reading."""

import re
from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MODEL = "model"  # its key among the baselines' in `intervals`
ALONE = "alone"  # likewise of the neural model by itself, in a run that blends
WITHOUT_FEATURES = "without_features"  # in a breakdown: alone, with those switched off
Signal = Literal[
    "model",
    "follows",
    "near",
    "alike",
    "again",
    "looked",
    "popularity",
    "lately",
    "tastes",
    "due",
    "together",
    "features",
    "vote",
    "guesses",
]
Verdict = Literal["useful", "noise", "unclear"]
Interval = tuple[float, float]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


def _without_nulls(scores: object) -> object:
    """In the file, a metric that does not apply is null."""
    if not isinstance(scores, dict):
        return scores
    return {metric: score for metric, score in scores.items() if score is not None}


MetricName = Annotated[str, Field(pattern=r"^[a-z0-9_]+(@\d+(_with_seen)?)?$")]
Scores = Annotated[dict[MetricName, float], BeforeValidator(_without_nulls)]


class SignalResults(Record):
    signal: Signal
    adds: float  # to the test's main metric
    low: float
    high: float


class Results(Record):
    """Each task has a subclass, which also says how its scores are put in words."""

    case: ClassVar[str]  # what a progress bar counts while the model is tested
    methods: ClassVar[frozenset[str]]  # the baselines that it may have
    metrics: ClassVar[str]  # a pattern for the names of the metrics that it may have
    epochs: int = Field(ge=0)
    best_epoch: int
    stopped: bool
    seconds: float
    seconds_per_epoch: float | None
    device: str
    metric: str
    validation: Scores
    test: Scores
    baselines: dict[str, Scores]
    best_baseline: str
    intervals: dict[str, Interval]
    leads: dict[str, Interval]  # of the model over each baseline
    cases: int
    # The first runs have none of these four.
    alone: Scores | None = None
    blend: list[SignalResults] = []  # empty if the run answers with the model alone
    blend_lead: Interval | None = None  # over the model alone
    refitted: bool = False  # whether another model, trained on everything, gives the answers
    # None without attention, and in the first runs, whose explainer measures it.
    attention_changes: float | None = None
    # Seconds by stage, which add up to `seconds`. Empty in the runs of earlier releases.
    stages: dict[str, Annotated[float, Field(ge=0)]] = {}
    test_set: str  # equal in two runs only if they were asked the same questions
    tables: list[Annotated[str, Field(pattern=r"^[a-z0-9_-]+$")]]

    @property
    def plain_metric(self) -> str:
        """The one that the opening sentence and the main chart go by."""
        return self.metric

    @property
    def has_everyday_score(self) -> bool:
        """Whether `plain_metric` is a share of the cases: "so many times in 100"."""
        return True

    @property
    @abstractmethod
    def score_in_words(self) -> str: ...

    @property
    @abstractmethod
    def hidden_cases(self) -> str:
        """What was held out, as in "the latest events"."""

    @property
    def is_like_a_coin(self) -> bool | None:
        """Whether the score is within the noise of 0.5. None unless guessing scores 0.5."""
        return None

    @property
    def caveat(self) -> str | None:
        return None

    @property
    def structure_sentences(self) -> dict[str, str]:
        """What the structures that it names mean."""
        return {}

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not {self.best_baseline, *self.baselines} <= self.methods:
            raise ValueError("it has a baseline that its task lacks")
        for scores in (self.validation, self.test, self.alone or {}, *self.baselines.values()):
            if not all(re.fullmatch(self.metrics, name) for name in scores):
                raise ValueError("it has a metric that its task lacks")
        for scores in (self.validation, self.test, *self.baselines.values()):
            missing = {self.metric, self.plain_metric} - set(scores)
            if missing:
                raise ValueError(f"it lacks a score for {min(missing)}")
        has_intervals = {MODEL, *self.baselines} <= set(self.intervals)
        if not has_intervals or set(self.leads) != {self.best_baseline, *self.baselines}:
            raise ValueError("it lacks a baseline's interval")
        has_alone = self.metric in (self.alone or {}) and ALONE in self.intervals
        if self.blend and not (has_alone and self.blend_lead):
            raise ValueError("it lacks the score of the model alone")
        return self
