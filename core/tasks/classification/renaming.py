"""A test's stored tables under new names. No number in them changes."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...analysis.intervals import row_hashes
from ...data.networks.labels import Labels
from .evaluation import questions
from .predictions import LabelledProblem

OF_CLASSES = ("label", "prediction", "class")


def renamed_nodes(
    tables: Mapping[str, pd.DataFrame], nodes: pd.DataFrame, classes: Mapping[str, str]
) -> dict[str, pd.DataFrame]:
    """For both tasks about nodes. Without labels, the classes are the groups."""
    renamed = {}
    for name, table in tables.items():
        if name == "confusion":
            renamed[name] = table.rename(columns=classes)
        else:
            columns = [column for column in OF_CLASSES if column in table]
            renamed[name] = table.assign(**{one: _renamed(table[one], classes) for one in columns})
    renamed["predictions"] = renamed["predictions"].assign(name=nodes["name"].array)
    return renamed


def renamed_tables(
    tables: Mapping[str, pd.DataFrame], problem: LabelledProblem, classes: Mapping[str, str]
) -> dict[str, pd.DataFrame]:
    renamed = renamed_nodes(tables, problem.nodes, classes)
    return renamed | {"tally": _as_asked_now(tables, problem)}


def _as_asked_now(tables: Mapping[str, pd.DataFrame], problem: LabelledProblem) -> pd.DataFrame:
    """The tally with the cases of a run that is trained under the new names, so that they pair."""
    test = problem.split["test"]
    tested = tables["predictions"].take(test)
    before = row_hashes(questions(tested, list(tables["classes"]["class"])))
    tally = tables["tally"]
    if not np.array_equal(np.sort(before), tally["case"]):  # an earlier release asked otherwise
        return tally
    names = problem.labels.classes
    order = sorted(range(len(names)), key=names.__getitem__)
    labels = Labels(sorted(names), problem.labels.truth[test][:, order])
    now = row_hashes(questions(tested.assign(label=labels.names_of(labels.truth)), labels.classes))
    return tally.assign(case=now[np.argsort(before)]).sort_values("case")


def _renamed(answers: pd.Series, classes: Mapping[str, str]) -> pd.Series:
    """An answer may be several classes, as in `Comedy + Drama`."""
    longest_first = "|".join(map(re.escape, sorted(classes, key=len, reverse=True)))
    a_class = re.compile(rf"(?:^|(?<= \+ ))(?:{longest_first})(?=\Z| \+ )")
    names = {
        answer: a_class.sub(lambda found: classes[found[0]], answer) for answer in answers.unique()
    }
    return answers.map(names).astype("str")
