"""Beauty's items, held out whole: `python -m benchmarks.unsold DATA`.

A run is trained without their events, and `predict --only` ranks them for each user whose last
item was one of them. The method was chosen on groups 1 to 4; group 0 is the test.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from core.data.histories.catalogue import Catalogue
from core.data.histories.histories import Histories
from core.preparation import prepare
from core.recipes.recipe import check_recipe, with_overrides
from core.runs.api import train
from core.runs.load import stored_problem
from core.tasks.next_item.unsold.interest import Unsold
from core.tasks.next_item.unsold.trial import hits_of, word_similarities

from .beauty_titles import write_items
from .blends import recipe_of
from .harness import Targets

GROUPS = 20
# The model has no part in these answers, so it is as quick as can be.
QUICK = ["epochs=1", "blend=false", "dim=8", "blocks=1", "heads=1", "max_length=5"]


def measure(data: Path, group: int, targets: Targets) -> None:
    table_of_items = write_items(data)
    recipe = recipe_of(data, "beauty_titles")
    histories = prepare(recipe).data
    assert isinstance(histories, Histories)
    ids = histories.items["id"].to_numpy()
    size = len(ids) // GROUPS
    held_out = set(np.random.default_rng(0).permutation(ids)[group * size :][:size])
    lines = []
    answers = {}
    for user, *items in map(str.split, (data / "Beauty.txt").read_text().splitlines()):
        kept = [item for item in items if item not in held_out]
        if kept:
            lines.append(" ".join([user, *kept]))
        if kept and items[-1] in held_out:
            answers[user] = items[-1]
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "Beauty.txt").write_text("\n".join(lines))
        (folder / table_of_items.name).write_bytes(table_of_items.read_bytes())
        reduced = check_recipe(recipe.as_dict()).located(folder)
        run = train(with_overrides(reduced, QUICK), folder / "run", "cpu")
        lists = run.predict(only=held_out)
        catalogue = Catalogue.of(stored_problem(run).data)
    own = (lists["user"].map(answers) == lists["item"]).sum() / len(answers)

    unsold = np.sort(catalogue.histories.find_items(sorted(held_out)))
    users = pd.Index(catalogue.histories.users["id"]).get_indexer(pd.Index(list(answers)))
    right = unsold.searchsorted(catalogue.histories.find_items(list(answers.values())))
    similarities = word_similarities(Unsold(catalogue), unsold, users)
    simple = max(hits_of(scores, right, 10).mean() for scores in similarities)
    print(f"{size} items, {len(answers):,} users; word similarity has hit@10 {simple:.4f}")
    targets.at_least("hit@10 among the held-out items", own, 0.28)
    targets.at_least("lead over word similarity", own - simple, 0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--group", type=int, choices=range(GROUPS), default=0)
    given = parser.parse_args()
    targets = Targets()
    measure(given.data, given.group, targets)
    targets.finish()


if __name__ == "__main__":
    main()
