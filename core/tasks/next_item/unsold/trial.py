"""The test of `Unsold`: some items are held out whole, and must be told apart by their features."""

from dataclasses import dataclass

import numpy as np

from ....analysis.ranks import Ranks
from ....data.histories.catalogue import Catalogue
from ....data.histories.sequences import Indices
from ..problem import CUTOFF
from .interest import Unsold

SHARE = 0.05
USUAL_ITEMS = (50, 600)
FEWEST_ITEMS = 5
FEWEST_CASES = 20
MOST_CASES = 2000


@dataclass(frozen=True)
class UnsoldTrial:
    items: int  # held out
    cutoff: int
    # For each case, whether its item is among the first `cutoff` of the held-out ones.
    hits: np.ndarray
    simple_hits: np.ndarray  # by the likeness to the history alone


def trial(catalogue: Catalogue) -> UnsoldTrial | None:
    """None if the items or the users are too few."""
    rng = np.random.default_rng(0)
    described = np.flatnonzero(catalogue.is_described[: catalogue.sold])
    size = min(int(np.clip(SHARE * len(described), *USUAL_ITEMS)), len(described) // 5)
    if size < FEWEST_ITEMS:
        return None
    held_out = np.sort(rng.choice(described, size, replace=False))
    histories = catalogue.histories
    is_held_out = np.isin(histories.item_of, held_out)
    cases = _cases(catalogue, is_held_out, rng)
    if len(cases) < FEWEST_CASES:
        return None
    # What a tested user did afterwards would tell what the item goes with.
    users = catalogue.user_of[cases]
    ends = histories.ends.copy()
    ends[users] = histories.steps.searchsorted(histories.steps[cases])
    is_earlier = np.arange(len(is_held_out)) < ends[catalogue.user_of]
    unsold = Unsold(catalogue.with_only(is_earlier & ~is_held_out))
    answers = held_out.searchsorted(histories.item_of[cases])
    cutoff = min(CUTOFF, size // 5)
    simple = [hits_of(one, answers, cutoff) for one in word_similarities(unsold, held_out, users)]
    own = hits_of(unsold.interest(held_out, users), answers, cutoff)
    return UnsoldTrial(size, cutoff, own, max(simple, key=np.sum))


def word_similarities(unsold: Unsold, items: Indices, users: Indices) -> list[np.ndarray]:
    """(users, items): the likeness to the last step, to the whole history, and to a fading one."""
    catalogue = unsold.catalogue
    steps = catalogue.histories.steps
    is_last = steps == steps[catalogue.histories.ends[catalogue.user_of] - 1]
    profiles = unsold.profiles_of(is_last), unsold.profiles_of(np.ones(len(steps))), unsold.profiles
    vectors = catalogue.vectors
    return [(one[users] @ vectors @ vectors[items].T).toarray() for one in profiles]


def hits_of(scores: np.ndarray, answers: Indices, cutoff: int) -> np.ndarray:
    """Items that tie stand in random order."""
    own = scores[np.arange(len(answers)), answers]
    is_wrong = np.arange(scores.shape[1]) != answers[:, None]
    return Ranks.among(own, scores, is_wrong, "random").by_case(f"hit@{cutoff}")


def _cases(catalogue: Catalogue, is_held_out: np.ndarray, rng: np.random.Generator) -> Indices:
    """For up to half of the users, one event in which they first had a held-out item."""
    histories = catalogue.histories
    events = np.flatnonzero(is_held_out & histories.is_goal)
    pairs = catalogue.user_of[events] * len(catalogue.items) + histories.item_of[events]
    events = events[np.unique(pairs, return_index=True)[1]]
    others = np.append(0, np.cumsum(~is_held_out))
    before = others[histories.steps.searchsorted(histories.steps[events])]
    events = rng.permutation(events[before > others[histories.starts[catalogue.user_of[events]]]])
    events = events[np.unique(catalogue.user_of[events], return_index=True)[1]]
    return rng.permutation(events)[: min(MOST_CASES, len(histories.users) // 2)]
