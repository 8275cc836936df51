"""The facts behind a signal's part of a score, in words."""

from collections.abc import Mapping

import numpy as np

from ....analysis.results import Signal
from ....data.histories.sequences import History, Sequences
from ....wording import counted, days_ago
from .counts import Counts
from .signals import LATEST, RECENT

# These count much the same thing, so that one often takes back a part of the other.
OVERLAPPING: tuple[Signal, ...] = ("follows", "near")
# Their facts speak for an item, so only an overlap can give them a part below 0.
IN_FAVOUR: tuple[Signal, ...] = ("follows", "near", "alike")
OFTEN = 3
NAME_LENGTH = 40
TIMES = ["never", "once", "twice", "three times", "four times", "five times"]


def merged(parts: Mapping[Signal, float]) -> dict[Signal, float]:
    """The overlapping signals as one, called after the one that gives the sum its sign."""
    overlapping = {signal: parts[signal] for signal in OVERLAPPING if parts.get(signal)}
    others = {signal: size for signal, size in parts.items() if signal not in OVERLAPPING}
    if not overlapping:
        return others
    total = sum(overlapping.values())
    return {max(overlapping, key=lambda signal: overlapping[signal] * total): total} | others


def ground(signal: Signal, counts: Counts, history: History, item: int) -> str:
    """The fact behind a signal, as a clause. Its weights decide whether that helps the item."""
    match signal:
        case "again":
            return _again(counts, history, item)
        case "looked":
            return _looked(history, item)
        case "follows":
            return _follows(counts, history, item)
        case "near":
            return _near(counts, history, item)
        case "alike":
            return _alike(counts, history, item)
        case "together":
            return "it is on the shortlist, whose signals are also weighed together"
    lately = counts.latest if counts.recent is None else counts.recent
    place = int((lately > lately[item]).sum()) + 1
    where = "all" if np.array_equal(counts.ends, counts.histories.ends) else "training"
    times = times_in_words(int(counts.popularity[item]))
    return f"it is number {place:,} in popularity of late ({verb_of(counts)} {times} in {where})"


def _again(counts: Counts, history: History, item: int) -> str:
    places = np.flatnonzero((history.items == item) & Sequences.of(history).is_goal)
    if not len(places):
        return "it is new to this user"
    ago = len(history) - int(places[-1])
    when = "just now" if ago == 1 else f"{counted(ago, 'item')} ago"
    if history.days_ago is not None:
        when = days_ago(history.days_ago[places[-1]])
    latest = "most recently " if len(places) > 1 else ""
    return (
        f"this user has {verb_of(counts)} it {times_in_words(len(places))} before, {latest}{when}"
    )


def _looked(history: History, item: int) -> str:
    looks = Sequences.of(history).looked_at().history(0)
    kinds = looks[np.flatnonzero(looks.items == item)].kind_names
    if not kinds:
        return "this user has not looked at it"
    named_kinds = ", ".join(dict.fromkeys(kinds))
    is_all = len(kinds) == np.count_nonzero(history.items == item)
    since = "" if is_all else " since they last had it"
    return f"this user has looked at it {times_in_words(len(kinds))}{since} ({named_kinds})"


def _follows(counts: Counts, history: History, item: int) -> str:
    after_both = int(counts.pair_followers(Sequences.of(history))[0, item])
    times = max(int(counts.followers[history.items[-1], item]), after_both)
    last = name_of(counts, history.items[-1])
    if counts.histories.has_baskets:  # these counts are of one random order of each basket
        return f"it {'often comes' if times >= OFTEN else 'has come'} with or after {last}"
    follows = "often follows" if times >= OFTEN else "has followed"
    if after_both and after_both == times:
        return f"it {follows} {last} and the item before that ({times_in_words(times)})"
    both = f", of which {times_in_words(after_both)} after the last two items" if after_both else ""
    return f"it {follows} {last} ({times_in_words(times)}{both})"


def _near(counts: Counts, history: History, item: int) -> str:
    for matrix, most, said in (
        (counts.soon_after, LATEST, "people have had it soon after"),
        (counts.companions, RECENT, "people have had it together with"),
        (counts.soon_before, LATEST, "people have had it shortly before"),
    ):
        last, weights = _latest(history, most)
        strengths = matrix[last][:, [item]].toarray().ravel() * weights
        if strengths.any():
            other = last[strengths.argmax()]
            if other == item:
                return "it has come up again within a few steps"
            return f"{said} {name_of(counts, other)}"
    return "nobody has had it together with the latest items"


def _alike(counts: Counts, history: History, item: int) -> str:
    features = counts.histories.features
    last, weights = _latest(history, LATEST)
    vectors = counts.feature_vectors
    shared = vectors[last].toarray() * vectors[[item]].toarray() * weights[:, None]
    if not features or not shared.any():
        return "it shares no feature with the latest items"
    place, feature = np.unravel_index(shared.argmax(), shared.shape)
    if last[place] == item:
        return "it is itself among the latest items"
    return f"it shares {features.names[int(feature)]} with {name_of(counts, int(last[place]))}"


def _latest(history: History, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The last items, the latest first, and how much each weighs."""
    last = Sequences.of(history[-most:])
    return last.items[::-1], (~last.is_rejection / (1 + last.ago))[::-1]


def verb_of(counts: Counts) -> str:
    return "bought" if counts.histories.has_baskets else "had"


def times_in_words(count: int) -> str:
    return TIMES[count] if count < len(TIMES) else f"{count:,} times"


def name_of(counts: Counts, item: int) -> str:
    return f"“{counts.histories.label(item, NAME_LENGTH)}”"
