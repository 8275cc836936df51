"""Which talks there are, and the place in one that an address holds."""

import re
from dataclasses import dataclass

from ..runs.run import Run, list_runs
from ..workspace.pins import Pin, list_pins

OWN = "talk"  # of all pins
AUTOMATIC = "run"  # of the run in the address
STOP = re.compile(rf"({OWN}|{AUTOMATIC})-\d{{1,3}}(\.\d{{1,3}})?")


@dataclass(frozen=True)
class Stop:
    """Written as `talk-3`, or with a slide's own step as `talk-3.2`."""

    talk: str
    slide: int = 1

    @classmethod
    def read(cls, written: str | None) -> "Stop | None":
        if not STOP.fullmatch(written or ""):
            return None
        talk, slide, *_ = re.split(r"[-.]", str(written))
        return cls(talk, int(slide))

    def __str__(self) -> str:
        return f"{self.talk}-{self.slide}"


def pinned_talk() -> list[Pin]:
    """The pins of something that is deleted wait for its return."""
    listed = {run.id for run in list_runs()[0]}

    def is_there(pin: Pin) -> bool:
        runs = [folder.name for folder in pin.folders if folder.parent.name == "runs"]
        return listed.issuperset(runs) and all(folder.exists() for folder in pin.folders)

    return list(filter(is_there, list_pins()))


def title_of_talk(run: Run) -> str:
    """A run that was made from another is named only for what differs."""
    about = run.about
    is_a_variant = bool(about.original or about.trial)
    return f"{about.title}: {about.name}" if is_a_variant and about.name else run.label


def worth_a_talk(runs: list[Run]) -> list[Run]:
    """The runs of a study are left out. If data has no other, the best by validation stands in."""
    trained = [run for run in runs if run.is_trained]
    chosen = [run for run in trained if run.about.trial is None]
    for run in sorted(trained, key=_validation_score, reverse=True):
        if _subject(run) not in map(_subject, chosen):
            chosen.append(run)
    return chosen


def _subject(run: Run) -> tuple[str, str]:
    return run.about.title, run.about.model


def _validation_score(run: Run) -> float:
    results = run.evaluation
    return results.validation[results.metric]
