"""What a search has found: its best run by validation, tested against the settings as given."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from ..runs.run import Run
from ..views.sentences import search as narration
from ..wording import duration
from .comparison import measured_against
from .search import point_of
from .study import Study

Outcomes = list[dict[str, Any]]


@dataclass(frozen=True)
class Conclusion:
    run: Run
    variant: str
    changes: dict[str, Any]  # from the settings as given
    # `verdict`; and if the two were compared, `difference`, `low` and `high` of the test score.
    gain: dict[str, Any]
    sentence: str

    def as_dict(self) -> dict[str, Any]:
        return {
            "run": str(self.run.folder),
            "variant": self.variant,
            "settings": self.run.recipe.as_dict()["settings"],
            "changes": self.changes,
            **dict.fromkeys(("difference", "low", "high")),
            **self.gain,
            "sentence": self.sentence,
        }


def conclude(study: Study, outcomes: Outcomes) -> Conclusion | None:
    """None until all runs have ended, so that no test score can be a reason to stop a search."""
    search = study.plan.search
    finished = [one for one in outcomes if one["validation"]]
    if search is None or not finished or not all(map(has_ended, outcomes)):
        return None
    if study.stop_file.exists() and any(one["state"] == "interrupted" for one in outcomes):
        return None  # on a cluster, a stop leaves its runs so
    given = outcomes[0]
    # Of equals, max takes the first, and so the settings as given.
    best = max(finished, key=lambda one: one["validation"][one["metric"]])
    run = Run(Path(best["run"]))
    metric = best["metric"]
    changes = {k: value for k, value in point_of(best, search).items() if value != search.start[k]}
    gain: dict[str, Any] = {"verdict": "as given" if best is given else "not compared"}
    if best is not given and given["test"]:
        gain = measured_against(Run(Path(given["run"])), run)
    scores = best["test"][metric], given["test"] and given["test"][metric]
    said = narration.about_choice(best["variant"], len(finished), changes)
    said += f" {narration.about_gain(metric, *scores, gain)}{_about_failures(outcomes)}"
    return Conclusion(run, best["variant"], changes, gain, said)


def has_ended(outcome: dict[str, Any]) -> bool:
    return bool(outcome["state"] == "finished" or outcome["error"])


def about_the_wait(outcomes: Outcomes) -> str:
    taken = [one["seconds"] for one in outcomes if one["seconds"]]
    waiting = sum(not has_ended(one) for one in outcomes)
    if not taken or not waiting:
        return ""
    left = max(waiting * fmean(taken), 1)
    return f" At this pace, one after another, the rest take about {duration(left)}."


def about_unfinished(outcomes: Outcomes) -> str:
    """For a search without a conclusion."""
    scores = [one["validation"][one["metric"]] for one in outcomes if one["validation"]]
    return narration.about_search_so_far(scores, len(outcomes)) + _about_failures(outcomes)


def tried(study: Study, outcomes: Outcomes) -> pd.DataFrame:
    """A row for each run that has been proposed, best validation first, in the controls' words."""
    assert study.plan.search is not None
    rows = [
        {"Run": one["variant"]}
        | {part.title(): one[part] and one[part][one["metric"]] for part in ("validation", "test")}
        | {
            narration.setting_label(key): narration.setting_value(value)
            for key, value in point_of(one, study.plan.search).items()
        }
        for one in outcomes
        if one["settings"] is not None
    ]
    table = pd.DataFrame(rows).astype({"Validation": float, "Test": float})
    return table.sort_values("Validation", ascending=False, kind="stable", ignore_index=True)


def _about_failures(outcomes: Outcomes) -> str:
    return narration.about_failures(sum(bool(one["error"]) for one in outcomes))
