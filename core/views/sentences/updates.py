"""Sentences about refitting, later files, and how sure a run is."""

import pandas as pd

from ...analysis.results import MODEL
from ...wording import counted
from .glossary import METHOD_NAMES

TESTED = (
    "This is the model that was tested, trained without the held-out cases. The answers on Why "
    "and Predict come from a second one, trained on everything."
)
REFITTED = (
    "This is the model that was trained on everything after the test. It has no score of its own: "
    "those on Results are of the first model."
)
ABOUT_NINETY, FEW_CASES = "85 to 95%", 30


def about_backtest(before: dict[str, dict[str, float]]) -> str:
    if not before:
        return "The files hold nothing on which the earlier run could be judged."
    own, cases = before[MODEL], int(before[MODEL]["cases"])
    few = " So few cases say little." * (cases < FEW_CASES)
    if "macro_f1" in own:
        return (
            f"On {counted(cases, 'newly labelled node')}, the earlier run would have scored "
            f"{own['micro_f1']:.2f} (Micro-F1) and {own['macro_f1']:.2f} (Macro-F1).{few}"
        )
    if "best_structure" in before:
        return (
            f"Of {counted(cases, 'new link')} between known nodes, the earlier run had "
            f"{own['hit@10']:.0%} among its first ten guesses.{few}"
        )
    metric, step = ("basket_hit@10", "basket") if "basket_hit@10" in own else ("hit@10", "event")
    best = max((name for name in before if name != MODEL), key=lambda name: before[name][metric])
    return (
        f"Of the {counted(cases, 'known user')} who came back, {own[metric]:.0%} had one of the "
        f"earlier run's ten recommendations in their next {step}. For the best simple method, "
        f"{METHOD_NAMES[best].lower()}, it is {before[best][metric]:.0%}.{few}"
    )


def backtest_table(before: dict[str, dict[str, float]]) -> pd.DataFrame:
    names = METHOD_NAMES | {MODEL: "The earlier run"}
    table = pd.DataFrame(list(before.values()), [names[name] for name in before])
    return table.drop(columns="cases").reset_index(names="method")


def about_reliability(table: pd.DataFrame) -> str:
    """For the answers that are about 90% sure, or else for the commonest band."""
    ninety = table[(table["sure"] == ABOUT_NINETY) & (table["cases"] >= FEW_CASES // 3)]
    band = (ninety if len(ninety) else table.nlargest(1, "cases")).iloc[0]
    return (
        f"When it is {band['sure']} sure, it is right {band['right']:.0%} of the time. That was "
        f"measured on {counted(int(band['cases']), 'test case')}, where it said "
        f"{band['stated']:.0%} on average."
    )


def about_answers(table: pd.DataFrame) -> str:
    if table.empty:
        return "No answer passes the filters."
    if "source" in table and "rank" in table:
        sources = int((table["rank"] == 1).sum())
        return f"There are {counted(len(table), 'likely new link')} for {counted(sources, 'node')}."
    if "rank" in table:
        users = int((table["rank"] == 1).sum())
        return f"There are {counted(len(table), 'recommendation')} for {counted(users, 'user')}."
    said = f"The table has {counted(len(table), 'answer')}."
    guesses = int(table["confidence"].isna().sum()) if len(table.columns) > 4 else 0
    return said + f" Of those, {guesses:,} have nothing to go on, and so no confidence." * bool(
        guesses
    )
