"""Small helpers for the sentences that PathLens writes about data."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pluralizer import Pluralizer

Key = TypeVar("Key")
# The library has these wrong, or in a form that few would use.
PLURALS = {
    "epoch": "epochs",
    "lens": "lenses",
    "schema": "schemas",
    "specimen": "specimens",
    "virus": "viruses",
}


@lru_cache(maxsize=1024)
def plural(noun: str) -> str:
    """Its last word changes, unless that is a plural already."""
    last = re.search(r"(?:[A-Z]?[^\W\d_A-Z]*[a-z]|[A-Z]+)\Z", noun[-40:])
    if not last:
        return noun
    word = last[0]
    if word.isupper():  # an abbreviation, or a header in capitals
        return noun if word.endswith("S") else f"{noun}s"
    return noun.removesuffix(word) + _pluralizer().plural(word)


def possessive(plural_noun: str) -> str:
    return f"{plural_noun}'" if plural_noun.endswith("s") else f"{plural_noun}'s"


def singular(noun: str) -> str:
    """For matching the names of columns, in any language, so it only takes an ending off."""
    if noun.endswith(("ss", "us", "is", "series", "species", "news")) or len(noun) < 4:
        return noun
    if noun.endswith("ies") and not noun.endswith(("movies", "cookies")):
        return noun[:-3] + "y"
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", noun)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def days_ago(days: float) -> str:
    return f"{counted(round(days), 'day')} ago" if days >= 1 else "less than a day ago"


def times_in_100(share: float) -> str:
    times = per_100(share)
    return f"{times} {'time' if times == '1' else 'times'} in 100"


def per_100(share: float) -> str:
    """A whole number, unless that would say "never" or "always" when it is not so."""
    times = 100 * share
    if 0 < times < 1:
        return f"{times:.{-math.floor(math.log10(times))}f}".removesuffix(".0")
    if 99.5 <= times < 100:
        return f"{math.floor(10 * times) / 10:.1f}"
    return f"{times:.0f}"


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


def in_place(number: int, name: str) -> str:
    """An entry of a list. A bare number is quoted, or "1. 0" would read as one number."""
    return f"{number:,}. {f'“{name}”' if re.fullmatch(r'[-+0-9.,]+', name) else name}"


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


def duration(seconds: float) -> str:
    if seconds < 100:
        return counted(round(seconds), "second")
    if seconds < 6000:
        return counted(round(seconds / 60), "minute")
    return f"{seconds / 3600:.1f} hours"


def named(name: str, length: int = 60) -> str:
    return f"“{shortened(name, length)}”"


def decimals_for(numbers: Iterable[float]) -> int:
    """Two, or as many more as it takes to show two digits of the largest."""
    largest = max(map(abs, numbers), default=0.0)
    return min(max(2, 1 - math.floor(math.log10(largest))), 8) if largest else 2


def with_sign(number: float, decimals: int) -> str:
    """One that rounds to nothing has none."""
    return f"{number:+.{decimals}f}" if round(number, decimals) else f"{0:.{decimals}f}"


def _as_displayed(label: str) -> str:
    """A browser shows several spaces as one."""
    return " ".join(label.split())


@cache
def _pluralizer() -> "Pluralizer":
    from pluralizer import Pluralizer

    pluralizer = Pluralizer()  # type: ignore[no-untyped-call]
    for noun, several in PLURALS.items():
        pluralizer.add_irregular_rule(noun, several)
    return pluralizer
