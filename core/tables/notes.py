"""The record of everything that was dropped or assumed on the way from files to data."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from ..errors import InputError
from ..fixes import Fix, Key

NOTABLE_LOSS = 0.05
# What differs when a warning about a column comes again for another file: its name, and a share.
OF_ONE_FILE = re.compile(r"^.*?(?=, column ')|\d+%")


@dataclass
class Notes:
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # By sentence. They are about a draft, so a run does not store them.
    fixes: Annotated[dict[str, tuple[Fix, ...]], Field(exclude=True)] = field(
        default_factory=dict, compare=False
    )

    def add(self, sentence: str, *fixes: Fix) -> None:
        if sentence not in self.remarks:
            self.remarks.append(sentence)
            if fixes:
                self.fixes[sentence] = fixes

    def warn(self, sentence: str, *fixes: Fix) -> None:
        """Record something that could make a result misleading."""
        if sentence not in self.warnings:
            self.warnings.append(sentence)
            self.fixes[sentence] = fixes

    def loss(self, sentence: str, share: float, fixes: Iterable[Fix] | None) -> None:
        """Record that a share of the data was dropped. With `fixes`, a large one is a warning."""
        if fixes is None or share <= NOTABLE_LOSS:
            self.add(sentence)
        else:
            self.warn(f"{sentence} That is {min(share, 0.99):.0%} of the table.", *fixes)

    @property
    def advice(self) -> list[str]:
        """The warnings, each followed by what to change in a recipe."""
        return [" ".join([one, *map(str, self.fixes.get(one, ()))]) for one in self.warnings]

    @property
    def advice_on_later_files(self) -> list[str]:
        """The warnings, each followed by the options that answer it. A run's recipe is fixed."""
        advice = []
        for warning in self.warnings:
            answers = [fix for fix in self.fixes.get(warning, ()) if not fix.is_about_the_recipe]
            advice.append(" ".join([warning, *map(str, answers)]))
        return advice

    def about_table(self, *path: Key, prefix: str = "") -> AbstractContextManager[None]:
        """The fixes that are offered meanwhile apply to the table at this place in the recipe."""
        return self.changing_fixes(lambda fix: fix.within(path, prefix))

    @contextmanager
    def changing_fixes(self, change: Callable[[Fix], Fix]) -> Iterator[None]:
        earlier = set(self.fixes)
        try:
            yield
        except InputError as problem:
            problem.offering(*map(change, problem.fixes))
            raise
        for warning in self.fixes.keys() - earlier:
            self.fixes[warning] = tuple(map(change, self.fixes[warning]))

    def copy(self) -> "Notes":
        return Notes(list(self.remarks), list(self.warnings), dict(self.fixes))

    def extend(self, other: "Notes") -> None:
        for sentence in other.remarks:
            self.add(sentence, *other.fixes.get(sentence, ()))
        for sentence in other.warnings:
            self.warn(sentence, *other.fixes.get(sentence, ()))

    def extend_with_later(self, later: "Notes") -> None:
        """As `extend`, without the warnings that an earlier file's column got already."""
        self.extend(Notes(later.remarks, [], later.fixes))
        for sentence in later.warnings:
            fixes = later.fixes.get(sentence, ())
            if not self._has_warned(sentence, fixes):
                self.warn(sentence, *fixes)

    def _has_warned(self, sentence: str, fixes: tuple[Fix, ...]) -> bool:
        """Other fixes mean another table. A stored run's warnings have none to compare."""
        if ", column '" not in sentence or not any(fix.is_about_the_recipe for fix in fixes):
            return False
        gist = OF_ONE_FILE.sub("", sentence)
        alike = (one for one in self.warnings if OF_ONE_FILE.sub("", one) == gist)
        return any(self.fixes.get(one, fixes) == fixes for one in alike)
