"""Sentences about baskets, and about what the items' features add."""

import pandas as pd

from ...analysis.results import ALONE, WITHOUT_FEATURES
from ...wording import counted
from .results import BasketPart, BasketScores

RARE = ("never in training", "rare")
PURCHASES: dict[BasketPart, str] = {
    "repeats": "something that they had before",
    "new": "something new",
}


def about_baskets(kinds: dict[BasketPart, BasketScores], by_method: pd.DataFrame) -> str:
    said = []
    for kind, what in PURCHASES.items():
        scores = kinds[kind]
        if scores.with_a_hit is not None:
            said.append(
                f"Of the {counted(scores.customers, 'customer')} whose next basket held {what}, "
                f"{scores.with_a_hit:.0%} had such an item recommended."
            )
    new = by_method[by_method["items"] == "new"].set_index("method")["with_a_hit"]
    if new["popularity"] > new["model"]:
        said.append(
            f"For new items, recommending what is popular does better ({new['popularity']:.0%}), "
            "as repeats take up places among the ten. Predict has a list without them."
        )
    return " ".join(said)


def about_features(breakdown: pd.DataFrame, trained_without: pd.DataFrame | None) -> str:
    """From a run's breakdown, and that of the same run trained without the features."""
    cases, with_them = _hits_on_rare_items(breakdown, ALONE)
    if not cases:
        return "No test case is of a rare item."
    said = (
        f"In {counted(cases, 'test case')}, the next item is a rare one. The model alone has it "
        f"among its ten guesses in {with_them:.1%} of them."
    )
    if trained_without is not None:
        without = _hits_on_rare_items(trained_without, ALONE)[1]
        return f"{said} Trained without the features, it does in {without:.1%}."
    without = _hits_on_rare_items(breakdown, WITHOUT_FEATURES)[1]
    said += f" With the features switched off after training, it does in {without:.1%}."
    if round(without, 3) >= round(with_them, 3):
        return said
    return f"{said} A model that never had them may make up much of the difference."


def rows_of(breakdown: pd.DataFrame, method: str) -> pd.DataFrame:
    """By the item's popularity. Without a blend, the model alone is the run's own method."""
    rows = breakdown[breakdown["by"] == "item popularity"]
    stored = method if (rows["method"] == method).any() else "model"
    return rows[rows["method"] == stored].assign(method=method)


def _hits_on_rare_items(breakdown: pd.DataFrame, method: str) -> tuple[int, float]:
    rows = rows_of(breakdown, method)
    rows = rows[rows["group"].isin(RARE)]
    cases = int(rows["cases"].sum())
    return cases, float(rows["hit@10"] @ rows["cases"] / max(cases, 1))
