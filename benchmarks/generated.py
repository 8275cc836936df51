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


def people(folder: Path, seed: int, strength: float) -> Recipe:
    """A label shows in a person's club and in their desk mate's badge, with the chance `strength`.

    A desk mate's own label says nothing, so no vote can find that structure. Streets and rooms
    are noise.
    """
    rng = np.random.default_rng(seed)
    size = 600
    label = rng.integers(3, size=size)

    def hint(chance: float) -> np.ndarray:
        return np.where(rng.random(size) < chance, label, rng.integers(3, size=size))

    ids = np.arange(size)
    mates = ids ^ 1
    words = zip(hint(0.4), hint(strength)[mates], rng.integers(30, size=size), strict=True)
    table = {
        "id": ids,
        "label": label,
        "club": 3 * rng.integers(10, size=size) + hint(strength),
        "desk": ids // 2,
        "street": rng.integers(12, size=size),
        "room": rng.integers(150, size=size),
        "text": [f"own{own} badge{badge} word{word}" for own, badge, word in words],
    }
    pd.DataFrame(table).to_csv(folder / "people.csv", index=False)
    nodes = {"id": "person"} | {kind: kind for kind in ("club", "desk", "street", "room")}
    entry = {"file": "people.csv", "nodes": nodes, "label": "label", "features": ["text"]}
    settings = {
        "structures": ["PCP", "PDP", "PSP", "PRP"],
        "split": {"train": 250, "validation": 200},
        "dim": 16,
        "seed": seed,
    }
    return check_recipe({"data": {"tables": [entry]}, "settings": settings}).located(folder)


def authorship(folder: Path, seed: int, strength: float, papers: int = 400) -> Recipe:
    """Every paper has three authors, each from the paper's topic with the chance `strength`.

    An author's field is the topic that they write on. Years and towns are noise.
    """
    rng = np.random.default_rng(seed)
    authors = papers // 2
    topics = rng.integers(10, size=papers)
    teams = []
    for topic in topics:
        is_in_field = np.arange(authors) % 10 == topic
        chances = strength * is_in_field / is_in_field.sum() + (1 - strength) / authors
        teams.append(rng.choice(authors, 3, replace=False, p=chances))
    relations = {
        ("writes", "author", "paper"): (np.concatenate(teams), np.repeat(range(papers), 3)),
        ("works on", "author", "field"): (range(authors), np.arange(authors) % 10),
        ("is about", "paper", "field"): (range(papers), topics),
        ("appeared", "paper", "year"): (range(papers), rng.integers(10, size=papers)),
        ("lives in", "author", "town"): (range(authors), rng.integers(10, size=authors)),
        ("printed in", "paper", "town"): (range(papers), rng.integers(10, size=papers)),
    }
    tables = []
    for (name, *kinds), ends in relations.items():
        pd.DataFrame(dict(zip(kinds, ends, strict=True))).to_csv(
            folder / f"{name}.csv", index=False
        )
        nodes = {kind: kind for kind in kinds}
        tables.append({"file": f"{name}.csv", "nodes": nodes, "relation": name})
    settings = {"relation": "writes", "structures": ["AFP", "APYP", "ATP"], "seed": seed}
    content = {"model": "paths", "data": {"tables": tables}, "settings": settings}
    return check_recipe(content).located(folder)


def hubs(folder: Path, seed: int) -> Recipe:
    """Random authors, of whom most papers have one and a few have very many."""
    rng = np.random.default_rng(seed)
    sizes = rng.zipf(2.2, 600).clip(max=100)
    authors = np.concatenate([rng.choice(300, size, replace=False) for size in sizes])
    table = pd.DataFrame({"author": authors, "paper": np.repeat(range(len(sizes)), sizes)})
    table.to_csv(folder / "links.csv", index=False)
    entry = {"file": "links.csv", "nodes": {"author": "author", "paper": "paper"}}
    content = {"model": "paths", "data": {"tables": [entry]}, "settings": {"seed": seed}}
    return check_recipe(content).located(folder)
