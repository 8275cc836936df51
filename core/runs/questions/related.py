"""What goes with an item, follows it, or is like it."""

from collections.abc import Mapping

import pandas as pd

from ...errors import InputError
from ...recipes.data import LaterOptions
from ...tasks.task import Relates
from ..given_files import Files
from ..run import Run
from .asking import asked


def related(
    run: Run,
    item: object,
    files: Files,
    count: int,
    options: LaterOptions | Mapping[str, object] | None,
) -> pd.DataFrame:
    if count < 1:
        raise InputError("count", f"{count} items are too few.", "Ask for 1 or more.")
    question = asked(run, Relates, "has no items to relate", files, options)
    table = question.task.related(question.answering.problem, str(item), count, question.notes)
    return question.noted(table)
