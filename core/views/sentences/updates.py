"""Sentences about refitting, and about later files."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...analysis.results import MODEL
from .glossary import METHOD_NAMES

if TYPE_CHECKING:
    import pandas as pd

TESTED = (
    "This is the model that was tested, trained without the held-out cases. The answers on Why "
    "and Predict come from a second one, trained on everything."
)
EXAMPLES_AS_TESTED = (
    "These are the answers of the model that was tested. The other answers in this report come "
    "from a second one, trained on everything."
)
# These take later files, and after a refit they show the second model.
ANSWERING_SCREENS = ("why", "how_it_works", "attention", "playground", "predict")
REFITTED = (
    "This is the model that was trained on everything after the test. It has no score of its own: "
    "those on Results are of the first model."
)


def about_not_refitted(held_out: str) -> str:
    return (
        f"This model has not learned from {held_out}, which were kept for its test. A model "
        "that learns from them too usually gives better answers."
    )


FEW_CASES = 30

Backtest = dict[str, dict[str, float]]  # by method, its scores on what came later


def about_backtest(backtest: Backtest, in_words: Callable[[Backtest], str]) -> str:
    if not backtest:
        return "The files hold nothing on which the earlier run could be judged."
    said = in_words(backtest)
    if backtest[MODEL]["cases"] < FEW_CASES:
        said += " So few cases say little."
    return said


def backtest_table(before: Backtest) -> "pd.DataFrame":
    import pandas as pd  # not at the top, since Home is drawn without it

    names = METHOD_NAMES | {MODEL: "The earlier run"}
    table = pd.DataFrame(list(before.values()), [names[name] for name in before])
    return table.drop(columns="cases").reset_index(names="method")
