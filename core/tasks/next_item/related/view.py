"""The question "What goes with it"."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ....data.histories.catalogue import Catalogue
from ....views.address import Address
from ....views.blocks import Block, Column, Command, Download, Table, Text, View
from ....views.controls import Choice, choice, pick
from ....views.hit_rates import best_simple, hit_chart
from ....views.questions import Tested, question_view
from ....views.trained_run import TrainedRun
from ....wording import counted, named, times_in_100
from ..problem import CUTOFF, NextItemProblem
from .relations import RELATIONS, Relation, Relations
from .trial import BESTSELLERS, OWN, before_the_test, held_out_cases, trial

Run = TrainedRun[NextItemProblem, Any]
FEWEST_CASES = 20
LABELS = ["With it", "After it", "Like it"]
COLUMNS = {
    "name": Column("Item"),
    "reason": Column("Why", width="large"),
    "score": Column("Score", ".3f"),
}


def what_goes_with_it(run: Run, address: Address) -> View:
    relations = run.remembered("relations", lambda: Relations(run.explainer.unsold.catalogue))
    catalogue = relations.catalogue
    rows = run.remembered("items to relate", lambda: _items_to_pick(catalogue))
    item = pick(address, "item", "Item", rows, int(catalogue.counts[: catalogue.sold].argmax()))
    kind = _relation_choice(address)
    relation = RELATIONS[kind.place]
    found = relations.table(item.place, relation, CUTOFF)
    lists = partial(relations.lists, item.place, CUTOFF)
    table = Table(
        f"related-{relation}",
        found[list(COLUMNS)],
        COLUMNS,
        _about_the_score(relations, item.place, relation),
        on_tick=lambda row: {"item": found["id"].iloc[row]},
        ticked=item.id,
        hint="Tick a row to ask about that item.",
    )
    return question_view(
        _headline(relations, item.place, relation, found),
        controls=[item, kind],
        picture=table if len(found) else None,
        tested=run.remembered(("related trial", relation), lambda: _tested(run, relation)),
        download=Download("All three lists", "related", lists),
        command=Command("related", ["--", item.id] if item.id.startswith("-") else [item.id]),
    )


def _items_to_pick(catalogue: Catalogue) -> pd.DataFrame:
    return catalogue.items[["id", "name"]].assign(weight=catalogue.counts)


def _relation_choice(address: Address) -> Choice:
    found = choice(address, "relation", "List", RELATIONS)
    return replace(found, options=LABELS, as_buttons=True)


def _headline(relations: Relations, item: int, relation: Relation, found: pd.DataFrame) -> str:
    if found.empty:
        return relations.why_empty(item, relation)
    name = named(relations.catalogue.histories.label(item, 60))
    first = named(found["name"].iloc[0])
    return {
        "together": f"{first} goes best with {name}.",
        "after": f"{first} follows {name} most clearly.",
        "alike": f"{first} is most like {name}.",
    }[relation]


def _about_the_score(relations: Relations, item: int, relation: Relation) -> str:
    if relation != "alike":
        nearer = "" if relations.has_baskets else " Nearer items count more."
        return f"The score is the share of the times that popularity does not explain.{nearer}"
    if relations.catalogue.is_described[item]:
        return "Rare shared features count most, and more so if the same users had both items."
    return "Nothing describes this item, so these are the items that the same users had."


def _tested(run: Run, relation: Relation) -> Tested:
    problem = run.problem
    cases = held_out_cases(problem, relation)
    if len(cases) < FEWEST_CASES:
        return Tested("Too few events were held out to test these lists.")
    relations = run.remembered("relations before the test", lambda: before_the_test(problem))
    result = trial(relations, relation, cases)
    best = best_simple(result.hits)
    what = "the item that came next"
    if problem.histories.has_baskets:
        what = "another item of the same basket"
        if relation != "together":
            what = "an item of the next basket that was new to the user"
    sentence = (
        f"In {counted(len(cases), 'held-out case')}, an item's list held {what} "
        f"{times_in_100(result.hits[OWN].mean())}. {best.sentence}"
    )
    shares = result.bestsellers
    if result.hits[OWN].any() and shares[best.name] > 2 * shares[OWN]:
        sentence += (
            f" That method leans on the most popular {BESTSELLERS:.0%} of the items: they fill "
            f"{shares[best.name]:.0%} of its lists, and {shares[OWN]:.0%} of these."
        )

    def blocks() -> list[Block]:
        how = (
            f"Lists of up to {CUTOFF} were made from the run's training events alone. Each case "
            "is one user's test event or basket. These lists leave out what is merely popular, "
            "which can cost hits."
        )
        return [Text(how), hit_chart("related-test", result.hits, f"A hit is {what}.")]

    return Tested(sentence, blocks, best.wins)
