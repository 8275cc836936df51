"""The notes on a data set, with like ones joined, and the weightiest warnings first."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...fixes import Fix
from ...tables.notes import Notes
from ...wording import listed

# What a note is about: the file that it starts with, or else the first name in quotes.
TOPIC = re.compile(
    r"^[^:']*?\.[a-zA-Z]\w{1,7}(?:/[^:, ]+)?(?: \[[^\]]*\])?(?=[:, ])|(?<!\w)'[^']+'(?!\w)"
)
# A score without meaning, then wrong or missing links, then lost rows. All others follow.
BY_WEIGHT = (
    "gives away the label|and a network's model learns along links|come in baskets|"
    "holds kinds of event|everyone disliked|Are they doubled",
    "hardly match|have the same ids|hold the ids of|count as one|counts as one",
    "% of the table|have no link|nothing to go on",
)


@dataclass(frozen=True)
class Decision:
    sentence: str
    fixes: Sequence[Fix]


def decisions(notes: Notes) -> list[Decision]:
    """The warnings. The button of a joined one mends all that it stands for."""
    found = []
    for alike in _alike(notes.warnings):
        by_labels = defaultdict(list)
        for sentence in alike:
            by_labels[tuple(fix.label for fix in notes.fixes.get(sentence, ()))].append(sentence)
        for sentences in by_labels.values():
            answers = zip(*(notes.fixes.get(one, ()) for one in sentences), strict=True)
            found.append(Decision(_joined(sentences), list(map(_for_all, answers))))
    return sorted(found, key=lambda one: _weight(one.sentence))


def remarks(notes: Notes) -> list[str]:
    return [_joined(alike) for alike in _alike(notes.remarks)]


def _alike(sentences: Iterable[str]) -> list[list[str]]:
    """Groups that differ in their topic alone, so that joining them loses nothing."""
    groups = defaultdict(list)
    for sentence in sentences:
        groups[TOPIC.sub("\0", sentence, count=1)].append(sentence)
    return list(groups.values())


def _joined(sentences: list[str]) -> str:
    first, *others = sentences
    topics = [found[0] for found in map(TOPIC.search, others) if found]
    return f"{first} The same goes for {listed(topics)}." if others else first


def _for_all(fixes: Sequence[Fix]) -> Fix:
    if len(fixes) == 1:
        return fixes[0]
    edits = tuple(edit for fix in fixes for edit in fix.edits)
    return Fix(f"{fixes[0].label} ({'both' if len(fixes) == 2 else f'all {len(fixes)}'})", edits)


def _weight(sentence: str) -> int:
    fitting = (place for place, words in enumerate(BY_WEIGHT) if re.search(words, sentence))
    return next(fitting, len(BY_WEIGHT))
