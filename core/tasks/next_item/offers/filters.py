"""Which items may stand in a list, and why a list has come out short."""

import numpy as np
import pandas as pd

from ....data.histories.categories import Categories
from ....data.histories.histories import Histories
from ....errors import InputError, offer
from ....learning.predict_options import NOTHING_PASSES, PredictOptions
from ....wording import counted


def passing(histories: Histories, options: PredictOptions) -> np.ndarray:
    """Which of the `known_items` pass `--only` and the categories."""
    return passes(histories.known_items, histories.categories, options)


def passes(items: pd.DataFrame, categories: Categories, options: PredictOptions) -> np.ndarray:
    is_allowed = options.allows(items)
    if options.kept:
        is_allowed &= categories.having(options.kept)
    if options.left_out:
        is_allowed &= ~categories.having(options.left_out)
    return is_allowed


def check_categories(categories: Categories, options: PredictOptions) -> None:
    for flag, names in (("--category", options.kept), ("--not-category", options.left_out)):
        for name in names:
            if not categories.having([name]).any():
                remedy = offer(name, categories.names) or "The run's items have no categories."
                raise InputError(flag, f"No item has the category '{name}'.", remedy)


def why_short(lengths: np.ndarray, allowed: np.ndarray, options: PredictOptions) -> list[str]:
    """`lengths` are those of the lists, and `allowed` says which items pass the filters."""
    said = []
    left = int(allowed.sum())
    if not left:
        return [NOTHING_PASSES]
    if left < options.count:
        items = counted(left, "item")
        have = f"The run has only {items}" if allowed.all() else f"The filters leave only {items}"
        said.append(f"{have}, so no list has {options.count}.")
    longest = min(left, options.count)
    short = int((lengths < longest).sum())
    if short:
        others = (
            "the run's other items" if allowed.all() else "the other items that pass the filters"
        )
        have_had = "have never had" if options.again_only else "have already had"
        said.append(
            f"{options.short_lists(short, 'user', longest)}, because they {have_had} {others}."
        )
    return said
