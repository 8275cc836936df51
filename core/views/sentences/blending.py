"""Sentences about a blend, about baskets, and about what the items' features add."""

import pandas as pd

from ...analysis.results import ALONE, WITHOUT_FEATURES, BasketPart, BasketScores, Results
from ...wording import counted, listed
from .glossary import METRICS, SIGNALS

RARE = ("never in training", "rare")
PURCHASES: dict[BasketPart, str] = {
    "repeats": "something that they had before",
    "new": "something new",
}
HOW_MEASURED = (
    "Each bar shows how much of the test score is lost when the blend has to do without that part. "
    "One part can often make up for another, so the bars do not add up to the whole score."
)


def about_blend(results: Results) -> str:
    assert results.alone is not None
    assert results.blend_lead is not None
    (low, high), metric = results.blend_lead, results.metric
    standing = "clearly better" if low > 0 else "worse" if high < 0 else "not clearly different"
    said = (
        "This run answers with a blend: the model's score plus a few simpler signals, weighted on "
        f"the validation cases. The blend scores {results.test[metric]:.3f} ({METRICS[metric][0]}) "
        f"and the model alone {results.alone[metric]:.3f}, so the blend is {standing}."
    )
    needed = [one for one in sorted(results.blend, key=lambda one: -one.adds) if one.low > 0]
    if not needed:
        return f"{said} Without any one part, the score does not clearly fall."
    names = listed(SIGNALS[one.signal][0].lower() for one in needed)
    return f"{said} It gains more than chance could explain from {names}."


def what_mattered(results: Results) -> str:
    needed = [one for one in sorted(results.blend, key=lambda one: -one.adds) if one.low > 0]
    said = "The answers blend the model with simple counts."
    if not needed:
        return f"{said} No single part is clearly needed, since the others can make up for it."
    first, *others = (SIGNALS[one.signal][0].lower() for one in needed)
    return (
        f"{said} The part that matters most is {first}."
        + f" It also gains from {listed(others)}." * bool(others)
    )


def signal_meanings(results: Results) -> list[str]:
    return [f"{': '.join(SIGNALS[one.signal])}." for one in results.blend]


def about_baskets(kinds: dict[BasketPart, BasketScores], by_method: pd.DataFrame) -> str:
    said = []
    for kind, what in PURCHASES.items():
        if (scores := kinds[kind]).with_a_hit is not None:
            said.append(
                f"Of the {counted(scores.customers, 'customer')} whose next basket held {what}, "
                f"{scores.with_a_hit:.0%} had such an item recommended."
            )
    new = by_method[by_method["items"] == "new"].set_index("method")["with_a_hit"]
    if new["popularity"] > new["model"]:
        said.append(
            f"For new items, recommending what is popular does better ({new['popularity']:.0%}), "
            "as repeats take up places among the ten. Predict can leave the repeats out."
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
    return (
        f"{said} With the features switched off after training, it does in {without:.1%}. A model "
        "that never had them may make up much of the difference."
    )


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
