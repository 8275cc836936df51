"""Histories that are long if they start with an even item."""

from pathlib import Path

import numpy as np
import pandas as pd

from core.recipes.recipe import Recipe, check_recipe


def staying_recipe(folder: Path) -> Recipe:
    rng = np.random.default_rng(1)  # the split has seed 0, and would draw the same numbers
    events = []
    for user, first in enumerate(rng.integers(8, size=120)):
        length = 3 if first % 2 else 8
        items = [first, *rng.integers(8, 12, size=length - 1)]
        events += [(f"u{user}", f"i{item}", time) for time, item in enumerate(items)]
    table = pd.DataFrame(events, columns=["user", "item", "time"])
    table.to_csv(folder / "visits.csv", index=False)
    return check_recipe({"model": "first_items", "data": {"events": "visits.csv"}}).located(folder)
