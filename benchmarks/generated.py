"""Data of any size, with something in it to learn."""

from pathlib import Path

import numpy as np
import pandas as pd

from core.recipes.recipe import Recipe, check_recipe


def histories(folder: Path, users: int, items: int, length: int) -> Recipe:
    """Half of the events are of an item close to the one before; the others favour low numbers."""
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(users), 4 + rng.geometric(1 / (length - 4), users))
    fresh = (items * rng.random(len(owners)) ** 1.5).astype(np.int64)
    starts = np.maximum.accumulate(np.arange(len(owners)) * (rng.random(len(owners)) < 0.5))
    steps = np.cumsum(rng.integers(1, 4, len(owners)))
    events = pd.DataFrame({"user": owners, "item": (fresh[starts] + steps - steps[starts]) % items})
    events.to_csv(folder / "events.csv", index=False)
    data = {"events": "events.csv", "user": "user", "item": "item"}
    return check_recipe({"model": "sasrec", "data": data}).located(folder)


def network(folder: Path, size: int, groups: bool = True, classes: int = 3) -> Recipe:
    """Every target shares one of a few hubs, and with `groups` one of many small groups too."""
    rng = np.random.default_rng(0)
    label = rng.integers(classes, size=size)
    table = {
        "id": np.arange(size),
        "label": label,
        "hub": np.where(rng.random(size) < 0.7, label, rng.integers(classes, size=size)),
        "group": rng.integers(max(size // 10 // classes, 1), size=size) * classes + label,
        "feature": label + 2 * rng.normal(size=size),
    }
    nodes = {"id": "node", "hub": "hub"} | ({"group": "group"} if groups else {})
    entry = {"file": "nodes.csv", "nodes": nodes, "label": "label", "features": ["feature"]}
    settings = {"structures": ["NHN", "NGN"][: 1 + groups], "epochs": 8}
    pd.DataFrame(table).to_csv(folder / "nodes.csv", index=False)
    return check_recipe({"data": {"tables": [entry]}, "settings": settings}).located(folder)


def links(folder: Path, size: int, count: int) -> Recipe:
    """So many buyers and so many shops. Most links stay within a town of 200 of each."""
    rng = np.random.default_rng(0)
    buyers = rng.integers(size, size=count)
    near = buyers // 200 * 200 + rng.integers(200, size=count)
    shops = np.where(rng.random(count) < 0.8, near % size, rng.integers(size, size=count))
    pd.DataFrame({"buyer": buyers, "shop": shops}).to_csv(folder / "links.csv", index=False)
    entry = {"file": "links.csv", "nodes": {"buyer": "buyer", "shop": "shop"}}
    return check_recipe({"model": "paths", "data": {"tables": [entry]}}).located(folder)
