"""A run's stages in words, for Train and the command line."""

from collections.abc import Mapping

from ...learning.stages import STAGES, Moment, learning_share
from ...wording import counted

LEAST_SECONDS = 0.05  # a shorter stage would read as 0.0 s


def stage_name(stage: str) -> str:
    return STAGES.get(stage, stage)


def stage_times(seconds: Mapping[str, float], present: str | None = None) -> dict[str, str]:
    """By stage, its name and time."""
    return {
        stage: f"{stage_name(stage)}: {_short_duration(taken)}"
        for stage, taken in seconds.items()
        if taken >= LEAST_SECONDS or stage == present
    }


def about_stages(seconds: Mapping[str, float]) -> str:
    whole = _short_duration(sum(seconds.values()))
    return f"The run took {whole}, and {learning_share(seconds):.0%} of that was training."


def about_moment(moment: Moment, case: str) -> str:
    """`case` is what the task scores, such as a user."""
    name = stage_name(moment.stage)
    if moment.scored:
        done, total = moment.scored
        return f"{name}: {done:,} of {counted(total, case)}"
    if moment.share is None:
        return name
    whole = " of this epoch" if moment.stage in ("training", "refit") else ""
    return f"{name}: {int(100 * moment.share)}%{whole}"


def _short_duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    if seconds < 600:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
