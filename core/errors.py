"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Self

from .fixes import Fix


class InputError(Exception):
    """A problem that the user can mend: where it is, what is wrong, and what to do."""

    def __init__(self, where: str, what: str, remedy: str = "") -> None:
        super().__init__(where, what, remedy)
        self.where = where
        self.what = what
        self.remedy = remedy
        self.fixes: tuple[Fix, ...] = ()

    def offering(self, *fixes: Fix) -> Self:
        """On a screen these stand in for the remedy, which speaks of a recipe's keys."""
        self.fixes = fixes
        return self

    def __str__(self) -> str:
        return f"{self.where}: {self.what} {self.remedy}".strip()


class Unreadable(InputError):
    """A folder of the workspace that does not open, and so can only be mended or deleted."""

    def __init__(self, folder: Path, problem: InputError) -> None:
        super().__init__(problem.where, problem.what, problem.remedy)
        self.folder = folder


class Outdated(InputError):
    """A run of the first release, which did not store something that later files need."""

    def __init__(self, lack: str) -> None:
        what = f"It was made by an earlier release of PathLens, which did not store {lack}."
        super().__init__("The run", what, "Train it again from its files, and use the new run.")


def offer(wrong: str, known: Iterable[str]) -> str:
    """A remedy that names the nearest known word, or else the first few."""
    by_folded = {word.casefold(): word for word in islice(known, 5000)}
    near = get_close_matches(wrong.casefold(), by_folded, n=1)
    if near:
        return f"Did you mean '{by_folded[near[0]]}'?"
    choices = ", ".join(f"'{word}'" for word in islice(by_folded.values(), 12))
    return f"Choose from {choices}{', ...' if len(by_folded) > 12 else '.'}" if choices else ""
