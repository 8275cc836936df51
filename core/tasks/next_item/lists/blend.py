"""A list's own blend: the ordinary one's terms and some more, under weights of its own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....analysis.results import Signal
from ....data.histories.sequences import History, Indices, Sequences
from ....wording import counted, days_ago
from ..blend.blend import Blend
from ..blend.grounds import name_of, times_in_words, verb_of
from ..blend.signals import Personal, Term, overall_terms, personal_terms
from .evidence import Evidence
from .kinds import ListKind

LATELY = 14  # the days that a sentence counts


@dataclass(frozen=True)
class ListBlend(Blend):
    kind: ListKind
    evidence: Evidence

    def counted(self, sequences: Sequences) -> Personal:
        is_again = self.kind == "again"
        found = personal_terms(self.counts, sequences, allows_repeats=is_again)
        return [*found, self.evidence.due_terms(sequences)] if is_again else found

    def add_dense(self, scores: np.ndarray, sequences: Sequences) -> None:
        for term, values in self._dense(sequences).items():
            scores += np.float32(self.weights.get(term, 0)) * values

    def terms(
        self, sequences: Sequences, items: Indices, counted: Personal | None = None
    ) -> dict[Term, np.ndarray]:
        dense = self._dense(sequences)
        at_items = {term: np.take_along_axis(values, items, 1) for term, values in dense.items()}
        return super().terms(sequences, items, counted) | at_items

    def ground(self, signal: Signal, history: History, item: int) -> str:
        if signal == "tastes":
            return self._about_tastes(history, item)
        if signal == "due":
            return self._about_gaps(history, item)
        if signal == "popularity" and history.now is not None:
            return self._about_trends(history.now, item)
        return super().ground(signal, history, item)

    def popularity_at(self, history: History) -> np.ndarray:
        if history.now is None:
            return super().popularity_at(history)
        return self.evidence.trends.within(history.now, LATELY)

    def _dense(self, sequences: Sequences) -> dict[Term, np.ndarray]:
        terms = self.evidence.trend_terms(sequences)
        return terms | self.evidence.taste_terms(sequences) if self.kind == "new" else terms

    @cached_property
    def _overall(self) -> dict[Term, np.ndarray]:
        """With dates, the trends replace recent popularity, which knows only the data's end."""
        terms = overall_terms(self.counts)
        if self.counts.histories.has_dates:
            return {term: values for term, values in terms.items() if term[0] != "lately"}
        return terms

    def _about_tastes(self, history: History, item: int) -> str:
        cause = self.evidence.tastes.strongest_cause(Sequences.of(history), item)
        verb = verb_of(self.counts)
        if cause is None:
            return f"users with a similar history have seldom {verb} it"
        return f"users with a similar history, above all {name_of(self.counts, cause)}, {verb} it"

    def _about_gaps(self, history: History, item: int) -> str:
        repeats = self.evidence.repeats(Sequences.of(history))
        if item not in repeats.items:
            return "it is new to this user"
        entry = repeats.items.searchsorted(item)
        since = repeats.since[entry]
        unit = "step" if history.now is None else "day"
        ago = f"{counted(int(since), unit)} ago" if history.now is None else days_ago(since)
        said = f"it was last {verb_of(self.counts)} {ago}"
        if not self.evidence.gaps.is_known:
            return said
        usual = counted(max(round(self.evidence.gaps.usual(repeats)[entry]), 1), unit)
        if repeats.visits[entry] == 1:
            return f"{said}, and a repeat, if any, takes about {usual}"
        return f"{said}, and the usual gap is {usual}"

    def _about_trends(self, now: float, item: int) -> str:
        lately = self.evidence.trends.within(now, LATELY)
        verb = verb_of(self.counts)
        if not lately[item]:
            return f"nobody has {verb} it in the last {LATELY} days"
        place = int((lately > lately[item]).sum()) + 1
        times = times_in_words(int(lately[item]))
        return (
            f"all users together have {verb} it {times} in the last {LATELY} days "
            f"(number {place:,} of all items)"
        )
