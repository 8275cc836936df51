"""The question "A new item"."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....data.histories.catalogue import every_item
from ....errors import InputError
from ....tables.notes import Notes
from ....views.address import Address
from ....views.blocks import (
    Block,
    Column,
    Command,
    Download,
    Folded,
    Link,
    Table,
    Text,
    View,
    caption,
)
from ....views.controls import pick
from ....views.hit_rates import best_simple, hit_chart
from ....views.questions import ASK, Tested, question_view
from ....views.trained_run import TrainedRun
from ....wording import counted, named, per_100, times_in_100
from ..audience.views import (
    about_another_horizon,
    audience_as_tested,
    audience_table,
    audiences_of,
    count_choice,
)
from ..blend.grounds import times_in_words
from ..problem import NextItemProblem
from .interest import Unsold
from .trial import trial

Run = TrainedRun[NextItemProblem, Any]
SHOWN_LOOK_ALIKES = 10
KEPT_PLACES = "2"


def a_new_item(run: Run, address: Address) -> View:
    audiences = audiences_of(run)
    unsold = audiences.unsold
    if not len(unsold.items):
        if unsold.catalogue.features is None:
            return question_view(unsold.why_none(), blocks=[Link("Open Data", screen="data")])
        return question_view(unsold.why_none(), tested=_tested(run))
    rows = run.remembered("new items", lambda: _items_to_pick(run, unsold))
    chosen = pick(address, "unmet", "New item", rows)
    count = count_choice(audiences, address)
    item = int(rows.index[chosen.place])
    name = named(unsold.catalogue.histories.label(item, 60))
    notes = Notes()
    try:
        table = audiences.table(item, int(count.value), True, notes)
    except InputError:
        said = f"No feature and no event ties {name} to the run's items."
        return question_view(said, controls=[chosen])
    if table.empty:
        return question_view(f"Nobody is left to tell about {name}.", controls=[chosen])
    events = int(unsold.catalogue.counts[item])
    if audiences.has_events(item):
        notes.add(f"It has been had {times_in_words(events)} by now, and the chances go by that.")
        worth = audiences.tested(None, int(count.value), True)
        for sentence in worth.about_far_off_chances:
            notes.add(sentence)
        tested = audience_as_tested(worth)
    else:
        tested = _tested(run)
        if events:
            notes.add(
                f"It has been had {times_in_words(events)}, but the model has not learned it."
            )
    words = ["--count", count.value, "--new-only"]
    words = [*words, "--", chosen.id] if chosen.id.startswith("-") else [chosen.id, *words]
    remarks = [*table.attrs["warnings"], *notes.remarks]
    in_lists = {ASK: "next", "unsold": KEPT_PLACES}
    return question_view(
        f"Here {'is the user' if len(table) == 1 else f'are the {len(table):,} users'} likeliest "
        f"to want {name}.",
        controls=[chosen, count],
        notes=[*map(caption, remarks), *about_another_horizon(run)],
        picture=audience_table(table),
        blocks=[
            Folded("What it is like", partial(_look_alikes, unsold, item)),
            Link("Put new items into everyone's list", in_lists),
        ],
        tested=tested,
        download=Download(f"All {counted(len(table), 'user')}", "audience", table),
        command=Command("audience", words),
    )


def _items_to_pick(run: Run, unsold: Unsold) -> pd.DataFrame:
    """Indexed by item. Those of later files come first, and then those with a few events."""
    catalogue = unsold.catalogue
    rows = catalogue.items[["id", "name"]].take(unsold.items)
    is_later = ~rows["id"].isin(every_item(run.problem.histories)["id"]).to_numpy()
    counts = catalogue.counts[unsold.items]
    rows = rows.assign(weight=counts + is_later * (counts.max() + 1))
    return rows.sort_values("weight", ascending=False, kind="stable")


def _look_alikes(unsold: Unsold, item: int) -> list[Block]:
    catalogue = unsold.catalogue
    others, _ = unsold.look_alikes(item)
    others = others[others != item][:SHOWN_LOOK_ALIKES]
    if not len(others):
        return [Text("No item shares a feature with it, so only its own events count.")]
    rows = {
        "name": catalogue.items["name"].take(others).array,
        "shares": [catalogue.shared(item, other) for other in others],
        "events": catalogue.counts[others],
    }
    columns = {"name": Column("Item"), "shares": Column("Shares"), "events": Column("Events")}
    said = "Until it has events of its own, a new item borrows those of its look-alikes."
    return [Table("look-alikes", pd.DataFrame(rows), columns, said)]


def _tested(run: Run) -> Tested:
    return run.remembered("trial of new items", lambda: _trial_in_words(run))


def _trial_in_words(run: Run) -> Tested:
    catalogue = audiences_of(run).unsold.catalogue
    if catalogue.features is None:
        return Tested("Without features, this cannot be tested on items that nobody has had.")
    result = trial(catalogue)
    if result is None:
        return Tested("There are too few items or users to hold some out for a test.")
    hits: dict[str, np.ndarray] = {"By look-alikes": result.hits}
    hits["Word similarity"] = result.simple_hits
    best = best_simple(hits)
    first = f"in the first {result.cutoff}" if result.cutoff > 1 else "first"
    sentence = (
        f"With {counted(result.items, 'item')} held out whole, the one that a user went on to have "
        f"came {first} of them {times_in_100(result.hits.mean())}. {best.sentence}"
    )

    by_luck = result.cutoff / result.items
    sentence += f" A random order gets {per_100(by_luck)}."

    def blocks() -> list[Block]:
        how = (
            f"All events of these items were hidden. Each of the {len(result.hits):,} cases is a "
            "user just before they had one, without their later events. Word similarity compares "
            "an item's features with those of the last step, of the whole history or of a fading "
            "one, whichever does best. This tests the match of users and items, not the chances."
        )
        with_luck = hits | {"At random": np.array([by_luck])}
        said = f"A hit is the right item {first} of {result.items:,}."
        return [Text(how), hit_chart("unsold-test", with_luck, said)]

    return Tested(sentence, blocks, best.wins)
