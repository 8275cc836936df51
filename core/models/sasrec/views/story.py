"""How SASRec gets from one history to its recommendation, without a formula."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from ....analysis.projection import sampled_rows
from ....analysis.results import Signal
from ....data.histories.sequences import Sequences
from ....tasks.next_item.blend.blend import Blend
from ....tasks.next_item.blend.grounds import merged
from ....views.figures.networks import chain
from ....views.figures.style import ACCENT, MUTED, PALETTE
from ....views.walkthroughs.story import Bars, Crowd, Map, Mark, Row, Scene, balance, percent, short
from ....wording import counted, in_place, listed, named, plural
from ...sequential.views.case import Case
from ...sequential.views.sentences import when_had
from ..attention import Inside

GUESS = PALETTE[1]
CROWD = 300
NAMED_ON_THE_MAP = 3
FAVOURITES = 12
NAMED_FAVOURITES = 4
AMONG = {"next": "", "new": " that the user has not had", "again": " that the user has had"}
NEAREST_RING = 0.3
GOLDEN_ANGLE = 2.39996
# Unless some item gets this many times an even share, none is said to be preferred.
PREFERRED = 1.25


def sequence_story(case: Case, noun: str, drawn: int) -> list[Scene]:
    """`noun` is what the data calls an item. The case must have a recommendation."""
    return list(_Story(case, noun, drawn).scenes())


class _Story:
    def __init__(self, case: Case, noun: str, drawn: int) -> None:
        self.case = case
        self.noun = noun
        self.nouns = plural(noun)
        self.drawn = drawn
        self.explainer = case.explainer
        self.inside = Inside(case.explainer)
        self.settings = self.inside.settings
        self.window = case.explainer.window(case.history).items
        self.sequences = Sequences.of(case.history)
        self.network = case.explainer.scorer.alone
        self.winner = int(case.recommended.index[0])
        self.favourites, self.scores = self._favourites(self.sequences)
        self.unheard, self.unheard_scores = self._favourites(Sequences.of(case.history[-1:]))
        self.crowd = sampled_rows(len(case.explainer.histories.items), CROWD)
        self.plane = self._plane()

    def scenes(self) -> Iterator[Scene]:
        yield self._map()
        if self.settings.blocks:
            yield self._listening()
        yield self._guess()
        yield self._nearest()
        blend = self.explainer.scorer.blend
        if blend and len(self.case.recommended) > 1:
            yield self._balance(blend)
        yield self._answer()

    def _name(self, item: int) -> str:
        return str(self.explainer.histories.known_items["name"].iloc[item])

    def _favourites(self, read: Sequences) -> tuple[np.ndarray, np.ndarray]:
        """The network's best items and their scores, when it reads only this."""
        vectors = self.network.vectors(read)
        (items,), (scores,) = self.network.best(self.sequences, FAVOURITES, vectors)
        is_allowed = np.isfinite(scores)
        return items[is_allowed], scores[is_allowed].astype(float)

    def _directions(self, items: np.ndarray) -> np.ndarray:
        """An item that cannot be recommended has only the vector by which it is read."""
        inputs, outputs = (one.numpy() for one in self.network.item_vectors)
        vectors = inputs[items]
        is_scored = items < len(outputs)
        vectors[is_scored] = outputs[items[is_scored]]
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12))

    def _plane(self) -> np.ndarray:
        """The two directions in which the catalogue, and this story's items, differ most."""
        groups = self.crowd, np.concatenate([self.window, self.favourites, self.unheard])
        spread = sum(np.atleast_2d(np.cov(self._directions(one).T, bias=True)) for one in groups)
        axes = np.linalg.eigh(spread).eigenvectors[:, ::-1][:, :2]
        return np.pad(axes, [(0, 0), (0, 2 - axes.shape[1])])

    def _places(self, items: np.ndarray) -> np.ndarray:
        return np.asarray(self._directions(items) @ self.plane, float).round(3)

    def _history_marks(self, labelled: int) -> list[Mark]:
        """The latest item first."""
        latest = np.array(list(dict.fromkeys(self.window[::-1])))
        marks = []
        for back, (x, y) in enumerate(self._places(latest)):
            name = short(self._name(latest[back]))
            label = name if back else f"Last: {name}"
            marks.append(Mark(x, y, ACCENT, 5 if back else 8, label * (back < labelled), name))
        return marks

    @property
    def _crowds(self) -> list[Crowd]:
        return [Crowd.at(self._places(np.setdiff1d(self.crowd, self.window)), MUTED)]

    @property
    def _legend(self) -> dict[str, str]:
        is_whole = len(self.window) == len(self.case.history)
        read = "This history" if is_whole else f"The last {len(self.window)}, which the model reads"
        return {read: ACCENT, f"Some other {self.nouns}": MUTED}

    def _map(self) -> Scene:
        catalogue = counted(len(self.explainer.histories.items), self.noun)
        return Scene(
            "map",
            "A map",
            f"Which {self.noun} comes next, after this history of "
            f"{counted(len(self.case.history), self.noun)}? The model has learned a map with a "
            f"point for each of the {catalogue}, on which those that it treats alike lie close "
            "together.",
            Map(self._history_marks(NAMED_ON_THE_MAP), self._crowds),
            f"The real map has {self.settings.dim} dimensions, so this flat copy is only rough.",
            self._legend,
        )

    def _listening(self) -> Scene:
        weights = self.inside.attention(self.case.history).weights
        shares = weights[0, :, -1].mean(axis=0).astype(float)
        last = len(shares) - 1
        loudest = np.argsort(-shares, kind="stable")[:2].tolist()
        has_preference = shares.max() * len(shares) >= PREFERRED
        loudest = [place for place in loudest if has_preference and shares[place] * len(shares) > 1]
        shown = sorted({*loudest, *range(len(shares))[-self.drawn :]})
        rows = [
            Row(
                short(self._name(self.window[place])),
                shares[place],
                percent(shares[place]) if last else "100%",
                ACCENT,
                when_had(last - place, self.case.history.days_ago),
                place in loudest,
            )
            for place in reversed(shown)
        ]
        rest = np.delete(shares, shown)
        if len(rest):
            label = f"Each of the {len(rest)} other {self.nouns}"
            together = f"on average; {percent(rest.sum())} together"
            if len(rest) == 1:
                label = f"The one other {self.noun}"
                together = ""
            rows.append(Row(label, rest.mean(), percent(rest.mean()), MUTED, together))
        read = "the history" if len(shares) == len(self.case.history) else f"the last {len(shares)}"
        last_name = named(self._name(self.window[-1]))
        heard = (
            "itself" if one == last else named(self._name(self.window[one])) for one in loudest
        )
        whom = f"It listens most to {listed(heard, 'and to')}."
        if not has_preference:
            whom = "Here it listens to all about evenly." if last else "Here there is only itself."
        note = "How much it listens to each is called its attention."
        if self.settings.blocks > 1:
            note += f" This is the first of {self.settings.blocks} rounds of listening."
        return Scene(
            "listening",
            "Listening",
            f"To guess what comes next, the last {self.noun}, {last_name}, looks back over "
            f"{read}. {whom}",
            Bars(rows),
            note,
        )

    def _guess(self) -> Scene:
        before = named(self._name(self.unheard[0]))
        x, y = special.softmax(self.scores) @ self._places(self.favourites)
        marks = [Mark(x, y, GUESS, 15, "The guess", shape="star")]
        has_heard = bool(self.settings.blocks) and len(self.window) > 1
        if has_heard:
            x, y = special.softmax(self.unheard_scores) @ self._places(self.unheard)
            marks.append(Mark(x, y, GUESS, 12, "Before listening", shape="hollow star"))
        if not has_heard:
            how = f"Here it rests on the last {self.noun} alone, and favours {before}."
        elif self.unheard[0] == self.favourites[0]:
            how = (
                f"From the last {self.noun} alone it would favour {before}; listening moves it, "
                "but the favourite stays the same."
            )
        else:
            how = (
                f"From the last {self.noun} alone it would favour {before}, but listening to the "
                "earlier ones moves it to another favourite."
            )
        return Scene(
            "guess",
            "The guess",
            f"The model's guess is a spot on the same map. {how}",
            Map([*marks, *self._history_marks(1)], self._crowds, (1, 0) if has_heard else None),
            f"The star stands amid the {self.nouns} that the guess favours. The next step looks "
            "more closely.",
            self._legend,
        )

    def _nearest(self) -> Scene:
        """A flat map would misstate what is nearest, so each distance here is a gap in score."""
        items = self.favourites.tolist()
        scores = self.scores.tolist()
        ranks = list(range(1, len(items) + 1))
        if self.winner not in items:
            every = self.network.scores(self.sequences)
            self.network.keep_to_list(every, self.sequences)
            items.append(self.winner)
            scores.append(float(every[0, self.winner]))
            ranks.append(max(int((every > scores[-1]).sum()), len(ranks)) + 1)
        gaps = scores[0] - np.array(scores)
        distances = NEAREST_RING + (1 - NEAREST_RING) * gaps / max(gaps.max(), 1e-9)
        marks = []
        rings = []
        for place, (item, rank) in enumerate(zip(items, ranks, strict=True)):
            name = in_place(rank, short(self._name(item)))
            is_named = place < NAMED_FAVOURITES or item == self.winner
            x = round(distances[place] * np.cos(GOLDEN_ANGLE * place), 4)
            y = round(distances[place] * np.sin(GOLDEN_ANGLE * place), 4)
            colour = MUTED if place else GUESS
            marks.append(Mark(x, y, colour, 7 if is_named else 4, name * is_named, name))
            if is_named:
                rings.append(float(distances[place]))
        marks.append(Mark(0, 0, GUESS, 15, name="The guess", shape="star"))
        first, *others = (named(self._name(item)) for item in items[:2])
        among = AMONG[self.network.kind if self.explainer.problem.allows_repeats else "new"]
        then = "".join(f", and then {other}" for other in others)
        said = f"Of all {self.nouns}{among}, {first} lies nearest to the guess{then}."
        if self.explainer.scorer.blend:
            said += " By itself, the model would recommend the nearest."
        note = "A close-up of the star, in which nearer always means a better fit."
        if self.winner != items[0]:
            note += f" Keep an eye on number {ranks[items.index(self.winner)]:,}."
        return Scene("nearest", "The nearest", said, Map(marks, rings=rings), note)

    def _balance(self, blend: Blend) -> Scene:
        history = self.case.history
        is_overruled = self.favourites[0] != self.winner
        rival = int(self.favourites[0] if is_overruled else self.case.recommended.index[1])
        pair = np.array([self.winner, rival])
        (scores,) = self.network.scores(self.sequences)
        lead = blend.model_weight * float(scores[self.winner] - scores[rival])
        nearer = named(self._name(pair[scores[pair].argmax()]), 28)
        leads: dict[Signal, tuple[float, str]] = {
            "model": (lead, f"the model itself: {nearer} lies nearer to its guess")
        }
        parts = self.explainer.scorer.parts(history, pair)
        differences = {signal: float(own - other) for signal, (own, other) in parts.items()}
        for signal, difference in merged(differences).items():
            sizes = parts[signal]
            weightier = int(np.abs(sizes).argmax())
            fact = blend.ground(signal, history, pair[weightier])
            against = ", which here counts against it" if sizes[weightier] < 0 else ""
            detail = f"{named(self._name(pair[weightier]), 28)}: {fact}{against}"
            leads[signal] = difference, detail
        opening = "Simple counts of what people have done are added to the model's opinion."
        return balance(opening, self._name(self.winner), self._name(rival), leads, is_overruled)

    def _answer(self) -> Scene:
        case = self.case
        said = f"So the first recommendation is {named(self._name(self.winner))}."
        if case.item is not None and case.item != self.winner:
            order = case.recommended.index.tolist()
            place = f"number {order.index(case.item) + 1}" if case.item in order else "further down"
            said += f" The one that was asked about, {named(self._name(case.item))}, is {place}."
        runners_up = [named(self._name(item), 40) for item in case.recommended.index[1:3]]
        names = [short(self._name(item)) for item in [*case.history.items[-3:], self.winner]]
        return Scene(
            "answer",
            "The answer",
            said,
            chain(names),
            f"Next on the list: {listed(runners_up)}." if runners_up else "",
            {"The end of the history": ACCENT, "The recommendation": GUESS},
        )
