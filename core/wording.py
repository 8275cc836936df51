"""Small helpers for the sentences that PathLens writes about data."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

Key = TypeVar("Key")


def plural(noun: str) -> str:
    if noun.endswith(("series", "species", "news")):
        return noun
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if re.search(r"(s|x|z|(?<!epo)ch|sh)$", noun):
        return noun + "es"
    return noun + "s" if re.search(r"[a-zA-Z]$", noun) else noun


def singular(noun: str) -> str:
    if noun.endswith(("ss", "us", "is", "series", "species", "news")) or len(noun) < 4:
        return noun
    if noun.endswith("ies") and not noun.endswith(("movies", "cookies")):
        return noun[:-3] + "y"
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", noun)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def times_in_100(share: float) -> str:
    return f"{counted(round(100 * share), 'time')} in 100"


def one(noun: str) -> str:
    is_vowel = re.match(r"[aeio]|u(?!s[ae]|ni|rl)", noun, re.IGNORECASE)
    return f"{'an' if is_vowel else 'a'} {noun}"


def listed(words: Iterable[str], joiner: str = "and") -> str:
    *first, last = list(words) or [""]
    return f"{', '.join(first)} {joiner} {last}" if first else last


def quoted(words: Iterable[object], joiner: str = "and") -> str:
    return listed((f"'{shortened(str(word), 60)}'" for word in words), joiner)


def first_quoted(words: Iterable[object], most: int) -> str:
    """The first few, and how many more there are."""
    every = list(words)
    shown = [quoted([word]) for word in every[:most]]
    if len(every) > most:
        shown.append(f"{len(every) - most:,} more")
    return listed(shown)


def title_of(screen: str) -> str:
    return screen.replace("_", " ").capitalize()


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def tag(identity: str) -> str:
    """An id, short enough to read out."""
    return f"#{identity[-4:]}"


def distinct(labels: Mapping[Key, str]) -> dict[Key, str]:
    """The same labels, with a number after each that reads like an earlier one."""
    taken: set[str] = set()
    found = {}
    for key, label in labels.items():
        number = 1
        found[key] = label
        while _as_displayed(found[key]) in taken:
            number += 1
            found[key] = f"{label} ({number})"
        taken.add(_as_displayed(found[key]))
    return found


def in_bytes(size: int) -> str:
    for unit, factor in (("GB", 1e9), ("MB", 1e6), ("KB", 1e3)):
        if size >= factor:
            return f"{size / factor:.1f} {unit}"
    return counted(size, "byte")


def named(name: str, length: int = 60) -> str:
    return f"“{shortened(name, length)}”"


def decimals_for(numbers: Iterable[float]) -> int:
    """Two, or as many more as it takes to show two digits of the largest."""
    largest = max(map(abs, numbers), default=0.0)
    return min(max(2, 1 - math.floor(math.log10(largest))), 8) if largest else 2


def _as_displayed(label: str) -> str:
    """A browser shows several spaces as one."""
    return " ".join(label.split())
