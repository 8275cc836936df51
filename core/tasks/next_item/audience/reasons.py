"""Why each user is in an audience, in words."""

import numpy as np
from scipy import sparse

from ....data.histories.sequences import Indices
from ....wording import counted, days_ago, named
from .fitting import ChanceModel
from .horizon import Horizon
from .signals import Block, Signals

# A related item is named if its term raises the odds by a tenth.
NOTABLE = np.log(1.1)
LOOKED_LATELY = 0.25
TIES = {
    "together": ", which has gone with it for {users}.",
    "follows": " last, which this has followed before.",
    "alike": ", which is like it.",
}


def reasons(
    signals: Signals, horizon: Horizon, model: ChanceModel, item: int, block: Block, users: Indices
) -> list[str]:
    """`block` is that of all users and this item. First the tie to it, then how busy they are."""
    pairs = np.full(len(signals.histories.users), -1)
    of_item = np.flatnonzero(signals.pairs.items == item)
    pairs[signals.pairs.users[of_item]] = of_item
    looked = block.terms.get("looked", np.zeros(block.is_had.shape))[:, 0]
    has_looked = (looked > np.log1p(LOOKED_LATELY)) & (model.new.by_term.get("looked", 0) > 0)

    def when(age: float, words: str) -> str:
        return f", {words} {days_ago(age * horizon.days)}" if horizon.days else ""

    found = []
    ties = _related(signals, model, item, block, users, _shared_users(signals, of_item))
    for user, tie in zip(users, ties, strict=True):
        if block.is_had[user, 0]:
            times = int(signals.times[pairs[user]])
            last = when(signals.pair_ages[pairs[user]], "last")
            tie = f"Had it {'once' if times == 1 else counted(times, 'time')}{last}."
        elif has_looked[user]:
            tie = "Has shown interest in it lately."
        items = counted(int(signals.items_had[user]), "item")
        if signals.histories.goal:
            items += f" {signals.histories.goal.in_words}"
        found.append(f"{tie} Has had {items}{when(signals.idle[user], 'last seen')}.".lstrip())
    return found


def _shared_users(signals: Signals, of_item: Indices) -> np.ndarray:
    """For each item, how many users have both it and the item of these pairs."""
    holders = signals.pairs.users[of_item[signals.tastes.data[of_item] > 0]]
    return np.asarray(signals.tastes[holders].count_nonzero(axis=0))


def _related(
    signals: Signals,
    model: ChanceModel,
    item: int,
    block: Block,
    users: Indices,
    shared_users: np.ndarray,
) -> list[str]:
    """For each user, a sentence on the item of theirs that raises the chance most, if any does."""
    items = np.array([item])
    ties = {
        "together": (signals.tastes, signals.companions),
        "follows": (signals.last_steps, signals.forerunners),
        "alike": (signals.tastes, signals.look_alikes),
    }
    terms = [term for term in ties if term in block.terms]
    lifts = np.stack([block.terms[term][users, 0] for term in terms])
    weights = np.array([[model.new.by_term[term]] for term in terms])
    parts = weights * lifts * (lifts > 0)
    histories = signals.histories
    had = "Met" if histories.has_looks else "Had"  # it may only have been viewed
    sentences = [""] * len(users)
    for place, term in enumerate(terms):
        rows = np.flatnonzero((parts.argmax(axis=0) == place) & (parts[place] > NOTABLE))
        theirs, strengths = ties[term]
        others = _strongest(theirs[users[rows]], strengths(items)[:, 0])
        names = {other: named(histories.label(other, 40)) for other in np.unique(others)}
        for row, other in zip(rows, others, strict=True):
            tie = TIES[term].format(users=counted(int(shared_users[other]), "user"))
            sentences[row] = f"{had} {names[other]}{tie}"
    return sentences


def _strongest(histories: sparse.csr_array, strengths: np.ndarray) -> Indices:
    """The item that adds most to each row's product with the strengths. No row is empty."""
    rows = np.repeat(np.arange(histories.shape[0]), np.diff(histories.indptr))
    order = np.lexsort((-histories.data * strengths[histories.indices], rows))
    return np.asarray(histories.indices[order[histories.indptr[:-1]]], np.int64)
