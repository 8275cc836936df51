"""What Results and a report show of a test of next items."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...analysis.results import ALONE, WITHOUT_FEATURES
from ...data.histories.sequences import History
from ...views.address import Address, Changes, held
from ...views.blocks import (
    Block,
    Chart,
    Column,
    Download,
    Folded,
    Link,
    Retrain,
    Table,
    Text,
    caption,
    row,
)
from ...views.controls import Choice, buttons
from ...views.figures.results import axis_title, breakdown_table, grouped_bars
from ...views.sentences.glossary import about_metric, method_names
from ...views.shared import rows_to_open
from ...views.trained_run import TrainedRun
from ...wording import counted, decimals_for, listed, named
from ..examples import draw_examples
from ..task import Example
from .edits import Edits
from .lists.kinds import LIST_NAMES, SCORES
from .lists.views import about_list, list_blocks, scores_of
from .problem import CUTOFF, Cases, NextItemProblem
from .results import NextItemResults
from .sentences import about_baskets, about_features, rows_of

Run = TrainedRun[NextItemProblem, object]
BASKET_PARTS = {"All items": "all", "Repeats": "repeats", "New items": "new"}
BASKET_METRICS = {"with_a_hit": "hit", "recall": "recall", "precision": "precision"}
AS_TESTED = "Each rank is from the history before that item. On Why, the whole history counts."
NO_FEATURES = {"item_features": False}


def details(run: Run, address: Address) -> list[Block]:
    results = run.results
    assert isinstance(results, NextItemResults)
    breakdown = run.tables["breakdown"]
    blocks: list[Block] = []
    if SCORES in run.tables:
        blocks.append(Folded("New items, and repeats", lambda: _lists(run)))
    if results.baskets:
        chosen = held(address, "basket")
        blocks.append(Folded("Customer by customer", lambda: _baskets(run, address), chosen))
    if (breakdown["method"] == WITHOUT_FEATURES).any():
        blocks.append(Folded("What the items' features add", lambda: _feature_gain(run)))
    way = buttons(address, "view", "By", list(breakdown["by"].unique()))
    return [
        *blocks,
        Folded("Where it does well", lambda: _breakdown(run, way), ["view"] if way.place else []),
        Folded("Where each user's true next item was ranked", lambda: _ranks(run, address)),
    ]


def examples(run: Run) -> list[Example]:
    histories = run.problem.histories
    cases = run.problem.cases("test")
    ranks = run.tables["predictions"]["rank"]
    names = histories.known_items["name"].to_numpy()
    came = "What came next was"
    if histories.has_baskets:
        came = "Its best guess of the next basket was"
    # Of a basket, the item that was ranked highest stands for it.
    of_each_user = ranks.groupby(cases.users).idxmin()
    found = []
    for case in draw_examples(ranks[of_each_user] <= CUTOFF):
        history, question = _as_tested(run, cases, case)
        latest = [
            f"{named(name)} ({kind})" if kind else named(name)
            for name, kind in zip(names[history.items[-3:]], history[-3:].kind_names, strict=True)
        ]
        place = "nowhere, as it was not new"
        if np.isfinite(ranks[case]):
            place = f"in place {ranks[case]:,.0f}"
        found.append(
            Example(
                question,
                before=f"User {named(question['node'])} last had {listed(latest)}.",
                after=f"{came} {named(names[cases.targets[case]])}, which it had {place}.",
            )
        )
    return found


def _lists(run: Run) -> list[Block]:
    blocks: list[Block] = []
    for kind in ("new", "again"):
        scores = scores_of(run, kind)
        if not scores.empty:
            blocks += [Text(LIST_NAMES[kind], "strong"), Text(about_list(scores, kind))]
            blocks += list_blocks(run, scores, kind)
    return blocks


def _baskets(run: Run, address: Address) -> list[Block]:
    results = run.results
    assert isinstance(results, NextItemResults)
    assert results.baskets is not None
    baskets = run.tables["baskets"]
    items = buttons(address, "basket", "Items", list(BASKET_PARTS))
    rows = baskets[baskets["items"] == BASKET_PARTS[items.value]]
    rows = rows.assign(method=rows["method"].map(method_names(results)))
    columns = {"method": Column("Method")}
    for key, metric in BASKET_METRICS.items():
        name, meaning = about_metric(f"basket_{metric}@10")
        columns[key] = Column(name, ".1%", meaning)
    who_counts = caption(
        "Hits and recall count the customers whose next basket held such an item, and precision "
        "those to whom one was recommended."
    )
    return [
        Text(about_baskets(results.baskets, baskets)),
        items,
        Table("baskets", rows[list(columns)], columns),
        row(who_counts, Download("The numbers", "baskets", baskets)),
    ]


def _feature_gain(run: Run) -> list[Block]:
    breakdown = run.tables["breakdown"]
    twin = run.variant(NO_FEATURES)
    other = twin.table("results", "breakdown") if twin and twin.is_trained else None
    if other is None:
        without = rows_of(breakdown, WITHOUT_FEATURES)
        called = "Features switched off"
    else:
        without = rows_of(other, ALONE)
        called = "Trained without features"
    rows = pd.concat([rows_of(breakdown, ALONE), without.assign(method=WITHOUT_FEATURES)])
    names = {ALONE: "With features", WITHOUT_FEATURES: called}
    table = breakdown_table(rows, "item popularity", "hit@10", names)
    blocks: list[Block] = [
        Text(about_features(breakdown, other)),
        Chart("features", grouped_bars(table, "Right within ten guesses", ".1%"), numbers=rows),
    ]
    if other is None:
        label = "Open the run without features" if twin else "Train without the features"
        about = "That run's figures then stand here."
        blocks.append(Retrain(label, "Without features", NO_FEATURES, about))
    return blocks


def _breakdown(run: Run, way: Choice) -> list[Block]:
    results = run.results
    breakdown = run.tables["breakdown"]
    table = breakdown_table(breakdown, way.value, results.metric, method_names(results))
    decimals = decimals_for(table.fillna(0).to_numpy().ravel())
    bars = grouped_bars(table, axis_title(results.metric), f".{decimals}f")
    return [
        replace(way, options=[name.capitalize() for name in way.options]),
        Chart("breakdown", bars, numbers=breakdown),
    ]


def _ranks(run: Run, address: Address) -> list[Block]:
    predictions = run.tables["predictions"]
    left_out = run.tables["not_evaluated"]
    is_barred = np.isinf(predictions["rank"])
    shown = predictions.assign(rank=predictions["rank"].mask(is_barred).astype("Int64"))
    table = rows_to_open(address, "ranks", shown.rename(columns={"user": "id"}))
    said = [AS_TESTED]
    if is_barred.any():
        said.append(
            f"A rank is blank in {counted(int(is_barred.sum()), 'case')}: the user had had or "
            "turned down the item before, so it is not recommended, and counts as a miss."
        )
    downloads = [Download("The ranks", "ranks", predictions)]
    if len(left_out):
        counts = left_out["reason"].value_counts()
        reasons = listed(f"{count:,} with {reason}" for reason, count in counts.items())
        said.append(f"{counted(len(left_out), 'user')} could not be tested: {reasons}.")
        downloads.append(Download("Who was not tested", "not-tested", left_out))
    everyone = Download("Recommendations for all users", "all-recommendations", run.predictions)
    table = replace(table, columns={"id": Column("user")}, caption=" ".join(said))
    return [table, *_as_tested_link(run, address), row(*downloads, everyone)]


def _as_tested_link(run: Run, address: Address) -> list[Link]:
    """To Playground for the chosen user, with the history that the test gave the model."""
    user_id = address.get("node")
    found = np.flatnonzero(run.tables["predictions"]["user"] == user_id)
    if not user_id or not len(found):
        return []

    def question() -> Changes:
        return _as_tested(run, run.problem.cases("test"), int(found[0]))[1]

    return [Link(f"See the history as tested: {named(user_id, 24)}", question, "playground")]


def _as_tested(run: Run, cases: Cases, case: int) -> tuple[History, dict[str, str]]:
    """A test case's history, and the address that asks about it."""
    histories = run.problem.histories
    user = int(cases.users[case])
    edits = Edits(histories, user)
    asked = run.problem.sequences(cases[case : case + 1]).history(0)
    history = replace(edits.own[: len(asked)], now=asked.now)
    return history, {
        "node": histories.users["id"].iloc[user],
        "history": str(edits.written(history)),
    }
