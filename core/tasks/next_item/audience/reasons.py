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
    for user, tie in zip(users, _related(signals, model, item, block, users), strict=True):
        if block.is_had[user, 0]:
            times = int(signals.times[pairs[user]])
            last = when(signals.pair_ages[pairs[user]], "last")
            tie = f"Had it {'once' if times == 1 else counted(times, 'time')}{last}."
        elif has_looked[user]:
            tie = "Has shown interest in it lately."
        items = counted(int(signals.items_had[user]), "item")
        found.append(f"{tie} Has had {items}{when(signals.idle[user], 'last seen')}.".lstrip())
    return found


def _related(
    signals: Signals, model: ChanceModel, item: int, block: Block, users: Indices
) -> list[str]:
    """For each user, a sentence on the item of theirs that raises the chance most, if any does."""
    items = np.array([item])
    together, follows = (
        model.new.by_term[term] * block.terms[term][users, 0] for term in ("together", "follows")
    )
    companions = _strongest(signals.tastes[users], signals.companions(items)[:, 0])
    forerunners = _strongest(signals.last_steps[users], signals.forerunners(items)[:, 0])
    is_next = follows > together
    lifts = np.where(is_next, block.terms["follows"][users, 0], block.terms["together"][users, 0])
    is_notable = (np.maximum(together, follows) > NOTABLE) & (lifts > 0)
    others = np.where(is_next, forerunners, companions)
    histories = signals.histories
    names = {other: named(histories.label(other, 40)) for other in np.unique(others[is_notable])}
    had = "Met" if histories.has_goal else "Had"  # it may only have been viewed
    sentences = [""] * len(users)
    for row in np.flatnonzero(is_notable):
        name = names[others[row]]
        if is_next[row]:
            sentences[row] = f"{had} {name} last, and this often comes next."
        else:
            sentences[row] = f"{had} {name}, which goes with it."
    return sentences


def _strongest(histories: sparse.csr_array, strengths: np.ndarray) -> Indices:
    """The item that adds most to each row's product with the strengths. No row is empty."""
    rows = np.repeat(np.arange(histories.shape[0]), np.diff(histories.indptr))
    order = np.lexsort((-histories.data * strengths[histories.indices], rows))
    return np.asarray(histories.indices[order[histories.indptr[:-1]]], np.int64)
