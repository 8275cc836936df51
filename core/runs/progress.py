"""A run's log of its stages and epochs, which is read while it is being written."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from ..learning.stages import LEARNING, Moment
from ..views.sentences.glossary import METHOD_NAMES, METRICS
from ..workspace.storage import writing

if TYPE_CHECKING:
    import pandas as pd


class _Stage(BaseModel):
    """One of the few large steps. The stages that are timed lie within these."""

    stage: Literal["queued", "preparing", "training", "evaluating", "refitting"]
    after_epoch: int | None = None  # later ones are about to be done again
    refitted: int = 0  # epochs
    device: str = ""
    metric: str | None = None
    baselines: dict[str, float] = {}

    @model_validator(mode="after")
    def _has_known_words(self) -> Self:
        if self.metric not in (None, *METRICS) or not self.baselines.keys() <= METHOD_NAMES.keys():
            raise ValueError("it names an unknown metric or baseline")
        return self


class _Epoch(BaseModel):
    model_config = ConfigDict(strict=True)

    epoch: int
    loss: float
    score: float
    seconds: float
    elapsed: float  # with its validation


class _Report(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    moment: Moment
    at: float  # seconds since 1970

    @model_validator(mode="after")
    def _has_a_share(self) -> Self:
        if not 0 <= (self.moment.share or 0) <= 1:
            raise ValueError("its share is not from 0 to 1")
        return self


@dataclass
class Progress:
    stage: str = "queued"
    device: str = ""
    metric: str = ""
    refitted: int = 0
    moment: Moment | None = None  # the latest
    reported_at: float = 0.0
    baselines: dict[str, float] = field(default_factory=dict)
    epochs: list[dict[str, Any]] = field(default_factory=list)

    @property
    def of_this_epoch(self) -> float:
        """The share that is done of the epoch after those that are recorded."""
        if self.moment is None:
            return 0.0
        if self.moment.stage == "validation":
            return 1.0
        return (self.moment.share or 0.0) if self.moment.stage in LEARNING else 0.0

    def seconds_by_now(self) -> dict[str, float]:
        """By stage, for a run that is still at the one which it reported last."""
        if self.moment is None:
            return {}
        seconds = dict(self.moment.seconds)
        since = max(time.time() - self.reported_at, 0)
        seconds[self.moment.stage] = seconds.get(self.moment.stage, 0) + since
        return seconds

    def table(self) -> "pd.DataFrame":
        """A row an epoch, with `epoch`, `loss`, `score` and whatever else the model records."""
        import pandas as pd  # not at the top: a worker must start, and take its lock, at once

        return pd.DataFrame(self.epochs, columns=None if self.epochs else list(_Epoch.model_fields))


def append_event(path: Path, event: dict[str, Any]) -> None:
    # The line break comes first, so that a line that a crash cut short spoils no other.
    with writing(path), path.open("a", encoding="utf-8") as file:
        file.write("\n" + json.dumps(event))


def read_progress(path: Path) -> Progress:
    """A line that is cut short or damaged is skipped."""
    progress = Progress()
    for line in path.read_bytes().splitlines() if path.exists() else []:
        try:
            event = json.loads(line)
            if "epoch" in event:
                _Epoch.model_validate(event)
                progress.epochs.append(event)
                continue
            if "moment" in event:
                report = _Report.model_validate(event)
                progress.moment = report.moment
                progress.reported_at = report.at
                continue
            stage = _Stage.model_validate(event)
        except (ValueError, TypeError):
            continue
        if stage.stage == "queued":
            progress.moment = None
        if stage.after_epoch is not None:
            del progress.epochs[stage.after_epoch :]
        vars(progress).update(stage.model_dump(exclude={"after_epoch"}, exclude_defaults=True))
    return progress
