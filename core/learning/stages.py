"""The stages of a run: how long each takes, and how far the present one is.

Code marks its work with `stage`, `tracked`, `part` and `report_scored`.
Outside `timing`, they do nothing.
"""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

# Runs store the keys, so each must keep its meaning. They are in the order of a run.
STAGES = {
    "earlier": "Earlier attempts",  # of a release that did not time its stages
    "loading": "Loading",
    "download": "Downloading the text encoder",
    "encoding": "Reading the texts",
    "setup": "Setting up",
    "neighbours": "Finding neighbours",
    "baselines": "Scoring the baselines",
    "training": "Training",
    "validation": "Validating",
    "blend": "Fitting the blend",
    "interactions": "Fitting the signals' interactions",
    "signals": "Judging the blend's signals",
    "test": "Testing",
    "features": "Testing without features",
    "lists": "Fitting the lists and their chances",
    "ablation": "Leaving out each structure",
    "verdicts": "Judging the structures",
    "attention": "Checking attention",
    "refit": "Training on everything",
    "saving": "Saving",
}
LEARNING = ("training", "refit")
# What it takes to get the model that is tested.
FITTING = ("earlier", "neighbours", "training", "validation", "blend", "interactions")
SECONDS_BETWEEN_REPORTS = 1.0
# Reports thin out as a run goes on, so that the log of a long one stays short.
SHARE_BETWEEN_REPORTS = 0.005
Step = TypeVar("Step")


@dataclass(frozen=True)
class Moment:
    """Where a run stands."""

    stage: str
    seconds: dict[str, float]  # by stage, so far
    share: float | None = None  # of the stage, if that is known
    scored: tuple[int, int] | None = None  # how many cases of how many, if the stage is one pass


@dataclass
class _Visit:
    stage: str
    loops: list[tuple[int, int]] = field(default_factory=list)  # done and total, outermost first


class Stopwatch:
    """Each second counts for one stage: the innermost that is open, or else for saving."""

    def __init__(self, listener: Callable[[Moment], None]) -> None:
        self.listener = listener
        self.visits = [_Visit("saving")]
        self._seconds: dict[str, float] = {}
        self._started = time.perf_counter()
        self._counted_until = self._started
        self._reported_at = self._started
        self._reported = ""
        self._brief: set[str] = set()

    def add(self, seconds: Mapping[str, float]) -> None:
        for name, more in seconds.items():
            self._seconds[name] = self._seconds.get(name, 0.0) + more

    def seconds(self) -> dict[str, float]:
        self._count()
        known = {name: self._seconds[name] for name in STAGES if name in self._seconds}
        return known | self._seconds

    @contextmanager
    def visiting(self, name: str) -> Iterator[None]:
        entered = self._count()
        self.visits.append(_Visit(name))
        try:
            # Quick epochs would fill the log with stages that are over before anyone reads of them.
            if name not in self._brief:
                self._report()
            yield
        finally:
            left = self._count()
            self.visits.pop()
        if left - entered < SECONDS_BETWEEN_REPORTS:
            self._brief.add(name)
        else:
            self._brief.discard(name)
        if len(self.visits) > 1 and (self._reported == name or self._is_due()):
            self._report()

    def advance(self, scored: tuple[int, int] | None = None) -> None:
        if self._is_due():
            self._report(scored)

    def _count(self) -> float:
        now = time.perf_counter()
        self.add({self.visits[-1].stage: now - self._counted_until})
        self._counted_until = now
        return now

    def _is_due(self) -> bool:
        now = time.perf_counter()
        pause = max(SECONDS_BETWEEN_REPORTS, SHARE_BETWEEN_REPORTS * (now - self._started))
        return now - self._reported_at >= pause

    def _report(self, scored: tuple[int, int] | None = None) -> None:
        visit = self.visits[-1]
        share = scored[0] / scored[1] if scored else None
        for done, total in reversed(visit.loops):
            share = (done + (share or 0)) / total
        self._reported = visit.stage
        self._reported_at = time.perf_counter()
        self.listener(Moment(visit.stage, self.seconds(), share, None if visit.loops else scored))


_STOPWATCH: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)


@contextmanager
def timing(listener: Callable[[Moment], None]) -> Iterator[Stopwatch]:
    stopwatch = Stopwatch(listener)
    token = _STOPWATCH.set(stopwatch)
    try:
        yield stopwatch
    finally:
        _STOPWATCH.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """`name` is a key of STAGES. Any other is shown as it is."""
    stopwatch = _STOPWATCH.get()
    if stopwatch is None:
        yield
        return
    with stopwatch.visiting(name):
        yield


def tracked(steps: Collection[Step]) -> Iterator[Step]:
    """The steps, each as an equal part of the stage, or of the step of a loop around this one."""
    stopwatch = _STOPWATCH.get()
    if stopwatch is None:
        yield from steps
        return
    loops = stopwatch.visits[-1].loops
    depth = len(loops)
    try:
        for done, step in enumerate(steps):
            loops[depth:] = [(done, len(steps))]
            stopwatch.advance()
            yield step
    finally:
        del loops[depth:]


@contextmanager
def part(done: int, total: int) -> Iterator[None]:
    """Like one step of `tracked`, for work that is no loop: `done` parts have come before it."""
    stopwatch = _STOPWATCH.get()
    loops = stopwatch.visits[-1].loops if stopwatch else []
    depth = len(loops)
    loops.append((done, total))
    try:
        yield
    finally:
        del loops[depth:]


@contextmanager
def untracked() -> Iterator[None]:
    """For quick passes after a long one, whose progress would take the bar back."""
    token = _STOPWATCH.set(None)
    try:
        yield
    finally:
        _STOPWATCH.reset(token)


def report_scored(done: int, total: int) -> None:
    """From a pass over the validation or test cases."""
    stopwatch = _STOPWATCH.get()
    # A full bar would promise the end, though more passes may follow.
    if stopwatch and done < total:
        stopwatch.advance((done, total))


def report_share(share: float) -> None:
    """From work that has no steps of its own to track, such as a download."""
    stopwatch = _STOPWATCH.get()
    if stopwatch:
        stopwatch.visits[-1].loops[:] = [(int(1000 * min(share, 1)), 1000)]
        stopwatch.advance()


def learning_share(seconds: Mapping[str, float]) -> float:
    learning = sum(seconds.get(name, 0.0) for name in LEARNING)
    return learning / max(sum(seconds.values()), 1e-9)
