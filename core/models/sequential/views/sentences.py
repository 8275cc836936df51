"""The Playground's sentences."""

import numpy as np
import pandas as pd

from ....views.sentences.reasons import capitalised
from ....wording import counted, days_ago, named

AS_A_WHOLE = "the history as a whole points to it"


def about_recommendations(found: pd.DataFrame) -> str:
    if found.empty:
        return "This history holds every item, so none is left to recommend."
    first = found.iloc[0]
    said = f"After this history the model expects {named(first['name'])}."
    return f"{said} One reason is that {first['reason']}." if first["reason"] else said


def reasons_in_words(found: pd.DataFrame) -> list[str]:
    return [f"{capitalised(reason or AS_A_WHOLE)}." for reason in found["reason"]]


def with_kind(name: str, kind: str) -> str:
    return f"{name}, {kind}" if kind else name


def about_earlier_items(unlisted: int, length: int, reads: int, may_repeat: bool) -> str:
    read = f"the last {reads:,} of the {length:,}" if reads < length else f"all {length:,}"
    said = f"The list leaves out {counted(unlisted, 'earlier item')}. The model reads {read}."
    return said if may_repeat else f"{said} Nothing that the user has had is recommended again."


def when_had(steps_back: int, days: np.ndarray | None) -> str:
    """`days` says how long ago each event of the history was, if it has dates."""
    if days is not None:
        return days_ago(days[-1 - steps_back])
    return f"{counted(steps_back, 'step')} before the last" if steps_back else "the last one"
