"""A racing league's tables, in which a signal can be planted."""

import numpy as np
import pandas as pd

from core.recipes.recipe import check_recipe, with_overrides

RACES = 40
DRIVERS = 12
DAYS = pd.date_range("2020-01-05", periods=RACES, freq="7D")
# With the usual shares, the first 24 races train, the next 8 validate, and the last 8 are tested.
VALIDATED = 24
TESTED = 32
CLASSES = np.array(["podium", "out"])
ENTRIES = {
    "results": {
        "nodes": {"id": "result", "race": "race", "driver": "driver", "team": "team"},
        "label": "outcome",
        "features": ["grid", "tyre"],
    },
    "races": {"nodes": {"id": "race", "circuit": "circuit"}},
    "reports": {"nodes": {"result": "result", "keyword": "keyword"}, "features": ["mood"]},
    "standings": {"nodes": {"id": "standing", "race": "race", "driver": "driver"}},
}


def league(planted="", seed=0):
    """Outcomes are coin tosses, unless the grid or the driver is `planted`.

    Each result has a report from before its race, and one from two days after it.
    """
    rng = np.random.default_rng(seed)
    race = np.repeat(np.arange(RACES), DRIVERS)
    driver = np.tile(np.arange(DRIVERS), RACES)
    size = len(race)
    outcome = rng.integers(2, size=size)
    team = rng.integers(4, size=size)
    if planted == "later labels":  # from the validation on, new teams each have one outcome
        team = np.where(race >= VALIDATED, 4 + 2 * (race // 4) + outcome, team)
    results = pd.DataFrame(
        {
            "id": [f"x{n}" for n in range(size)],
            "race": [f"r{n}" for n in race],
            "driver": [f"d{n}" for n in driver],
            "team": [f"t{n}" for n in team],
            "grid": rng.normal(size=size).round(2) + 2 * outcome * (planted == "grid"),
            "tyre": rng.choice(["soft", "hard"], size),
            "outcome": CLASSES[outcome],
        }
    )
    races = pd.DataFrame(
        {"id": [f"r{n}" for n in range(RACES)], "circuit": [f"c{n % 5}" for n in range(RACES)]}
    )
    reports = [
        pd.DataFrame(
            {
                "result": results["id"],
                "written": DAYS[race] + pd.Timedelta(days=days),
                "keyword": CLASSES[outcome if tells == "later links" else rng.permutation(outcome)],
                "mood": 9 * outcome * (tells == "later features") + rng.normal(size=size).round(2),
            }
        )
        for days, tells in ((-1, ""), (2, planted))
    ]
    if planted == "later links":
        reports[0]["keyword"] = "preview"
    return {
        "results": results,
        "races": races.assign(date=DAYS),
        "reports": pd.concat(reports, ignore_index=True),
        "standings": results[["race", "driver"]].assign(id=[f"s{n}" for n in range(size)]),
    }


def recipe_of(folder, tables, *settings, by="date", entries=ENTRIES):
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    data = {
        "tables": [{"file": f"{name}.csv"} | entries[name] for name in tables],
        "types": {"result": {"letter": "X"}},
    }
    chosen = {"structures": ["XDX", "XTX"], "dim": 16, "epochs": 12, "target": "result"}
    content = {"data": data, "settings": chosen | ({"split": {"by": by}} if by else {})}
    return with_overrides(check_recipe(content).located(folder), settings)
