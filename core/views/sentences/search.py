"""Sentences about a search for better settings."""

from typing import Any

from ...wording import counted, listed, named
from .glossary import METRICS

CHOICE = (
    "Validation alone steers the search and chooses the best run. All runs have the same seed and "
    "the same test cases; the interval covers the choice of those cases, not the luck of the seed."
)


def about_choice(variant: str, runs: int, changes: dict[str, Any]) -> str:
    among = f"Of {counted(runs, 'run')}"
    if not changes:
        return f"{among}, the one with the settings as given validates best."
    values = (f"{setting_label(key)} {setting_value(value)}" for key, value in changes.items())
    return f"{among}, {named(variant)} validates best, with {listed(values)}."


def about_gain(metric: str, score: float, given: float | None, gain: dict[str, Any]) -> str:
    """The test scores of the chosen run and of the settings as given, and their comparison."""
    said = f"It scores {METRICS[metric][0]} {score:.3f} in the test"
    if gain["verdict"] == "as given":
        return f"{said}. The search found nothing better."
    if given is None or "difference" not in gain:
        why = "has no result" if given is None else "had other test cases"
        return f"{said}. The run with the settings as given {why}, so no gain can be measured."
    said += f", against {given:.3f} with the settings as given."
    places = 4 if 0 < min(abs(gain["low"]), abs(gain["high"])) < 0.001 else 3
    interval = f"(95% interval {gain['low']:+.{places}f} to {gain['high']:+.{places}f})"
    if gain["verdict"] == "better":
        return f"{said} The gain is beyond the noise {interval}."
    if gain["verdict"] == "worse":
        return f"{said} So it tests worse, and the loss is beyond the noise {interval}."
    if gain["difference"] > 0:
        return f"{said} The gain is within the noise {interval}."
    return f"{said} That is no gain, and the difference is within the noise {interval}."


def about_search_so_far(scores: list[float], runs: int) -> str:
    if not scores:
        return f"None of the search's {runs} runs has finished."
    return (
        f"The search has finished {len(scores)} of its {runs} runs. The best validation score so "
        f"far is {max(scores):.3f}."
    )


def about_failures(runs: int) -> str:
    return f" {counted(runs, 'run')} failed." if runs else ""


def setting_label(key: str) -> str:
    """A setting's name, as its control shows it."""
    return key.replace("_", " ").capitalize()


def setting_value(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return " ".join(map(str, value)).upper() if isinstance(value, list) else str(value)
