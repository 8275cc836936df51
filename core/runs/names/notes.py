"""A run's notes under new names."""

import re
from collections.abc import Mapping

from ...tables.notes import Notes
from ...wording import quoted


def renamed_notes(notes: Notes, was_read: Notes, read: Notes, classes: Mapping[str, str]) -> Notes:
    """The notes of the new reading take the place of the earlier reading's."""
    return Notes(
        _renamed(notes.remarks, was_read.remarks, read.remarks, classes),
        _renamed(notes.warnings, was_read.warnings, read.warnings, classes),
    )


def _renamed(
    sentences: list[str], was_read: list[str], read: list[str], classes: Mapping[str, str]
) -> list[str]:
    withdrawn = set(was_read) - set(sentences)  # for one that the settings made more exact
    of_the_settings = [one for one in sentences if one not in was_read]
    return [
        *(one for one in read if one not in withdrawn),
        *(_with_classes(one, classes) for one in of_the_settings),
    ]


def _with_classes(sentence: str, classes: Mapping[str, str]) -> str:
    if not classes or "class" not in sentence:
        return sentence
    names = {quoted([old]): quoted([new]) for old, new in classes.items()}
    return re.sub("|".join(map(re.escape, names)), lambda found: names[found[0]], sentence)
