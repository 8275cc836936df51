"""Finding answers in the table that `predict` writes, by whom they are for or by what they are."""

import pandas as pd

from .task import PredictionColumns


def ends_of(
    answers: pd.DataFrame, columns: PredictionColumns, choices: pd.DataFrame
) -> pd.DataFrame:
    """A table to search: the subjects, and the `choices` that answers are taken from.

    Of equally good matches, those that are given most often come first.
    """
    own = answers[~answers[columns.subject].duplicated()]
    names = own[columns.subject_name or columns.subject]
    subjects = pd.DataFrame({"id": own[columns.subject], "name": names})
    if columns.answer is None:
        return subjects.reset_index(drop=True)
    given = answers[columns.answer[0]].value_counts()
    ends = [
        _as_end(subjects, columns.subject).assign(weight=1),
        _as_end(choices, columns.answer[0]).assign(weight=choices["id"].map(given).fillna(0)),
    ]
    return pd.concat(ends, ignore_index=True)


def answers_at(answers: pd.DataFrame, columns: PredictionColumns, end: str) -> pd.DataFrame:
    """The rows with one of `ends_of`, the best first."""
    if columns.answer is None:
        return answers[answers[columns.subject] == end]
    column, _, own = end.partition(":")
    return answers[answers[column] == own].sort_values(["rank", "score"], ascending=[True, False])


def subjects_first(answers: pd.DataFrame, columns: PredictionColumns) -> pd.DataFrame:
    naming = [name for name in (columns.subject, columns.subject_name) if name]
    return answers[[*naming, *answers.columns.drop(naming)]]


def _as_end(things: pd.DataFrame, column: str) -> pd.DataFrame:
    """A user and an item may have the same id, and a node may stand at either end."""
    ids = things["id"].astype("str")
    return pd.DataFrame(
        {"id": f"{column}:" + ids, "name": things["name"], "detail": f"{column} · " + ids}
    )
