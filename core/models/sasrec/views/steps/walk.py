"""SASRec's formulas on one history."""

from collections.abc import Generator, Iterator

import numpy as np
from scipy import special

from .....data.histories.sequences import History, Sequences
from .....views.sentences.glossary import SIGNALS
from .....views.walkthroughs.matrices import (
    Matrix,
    applied,
    given,
    on_top,
    product,
    side_by_side,
    times,
    total,
)
from .....views.walkthroughs.steps import Step, labels, repeats
from .....wording import counted, listed, named
from ....sequential.explanations import SequenceExplainer
from ...attention import Inside

USUAL_ITEMS = 5
MOST_ITEMS = 8
GUESSES = 5
MOST_HEADS = 4


def sequence_steps(
    explainer: SequenceExplainer,
    history: History,
    drawn: int = USUAL_ITEMS,
    item: int | None = None,
) -> list[Step]:
    """The whole history is computed, and its last `drawn` items get a row each.

    The steps end on the best recommendations, and on the `item` that is asked about.
    """
    return list(_Walk(explainer, history, drawn, item).steps())


class _Walk:
    def __init__(
        self, explainer: SequenceExplainer, history: History, drawn: int, item: int | None
    ) -> None:
        self.explainer = explainer
        self.history = history
        self.item = item
        self.inside = Inside(explainer)
        self.settings = self.inside.settings
        self.events = explainer.window(history)
        self.window = self.events.items
        self.read = self.window[-drawn:]
        self.earlier = len(self.window) - len(self.read)
        self.block_inputs = self.inside.block_inputs(self.events)
        self.weights = {name: one.numpy() for name, one in explainer.trained.weights.items()}
        self.inputs = explainer.scorer.item_vectors.inputs.numpy()
        self.outputs = explainer.scorer.item_vectors.outputs.numpy()
        self.all_names = explainer.histories.known_items["name"].to_numpy()
        self.names = labels(self.all_names[self.read])
        self.last = named(self.all_names[history.items[-1]])
        self.shares: list[Matrix] = []  # the attention of the latest block, by head

    def steps(self) -> Iterator[Step]:
        tokens = yield from self._input()
        for block in range(self.settings.blocks):
            if block:
                tokens = yield from repeats(self._block(block, tokens), "guess")
                yield self._again(block, tokens)
            else:
                tokens = yield from self._block(block, tokens)
        yield from self._answer(tokens)

    def _input(self) -> Generator[Step, None, Matrix]:
        dim = self.settings.dim
        vectors = self.inputs[self.window]
        undrawn = ""
        if self.events.kinds is not None:
            vectors = vectors + self.weights["kinds"][self.events.kinds]
            undrawn = " A vector for the kind of event has been added to each."
        items = self._with_earlier(vectors, "The items' vectors", self.names)
        if self.earlier:
            undrawn += (
                f" The model reads the {self._earlier_items} one by one too; the first row is "
                "their average."
            )
        yield Step(
            "map",
            "Items become numbers",
            f"An item's place on the map is a list of {dim} learned numbers, called its vector. "
            "Each row below is one item, and each stripe one number: blue if it is above zero, "
            f"orange if below.{undrawn}",
            [items],
            "E = the rows of the table of items, each with its features' vectors added, if it "
            "has any",
        )
        places = self.inside.batch_of(self.events).positions.numpy()
        positions = self._with_earlier(
            self.inside.network.positions.numpy()[places],
            "Their places' vectors",
            [f"place {n + 1}" for n in range(self.earlier, len(self.window))],
        )
        tokens = total((dim**0.5, items), positions).called("Items in their places")
        order = (
            "The model also has a vector for each place in a history. Adding it tells the model "
            "which item came when."
        )
        if self.settings.positions == "none":
            order = "This model was set to ignore the order, so every place adds only zeros."
        yield Step(
            "map",
            "Their order is added",
            f"{order} The items' numbers are first multiplied by {dim**0.5:.1f}, the square root "
            f"of {dim}, so that an item is not drowned out by its place.",
            [items, f"× {dim**0.5:.1f} +", positions, "=", tokens],
            f"X = √{dim} × E + P",
        )
        return tokens.part(slice(1, None)).called(tokens.title) if self.earlier else tokens

    def _with_earlier(self, vectors: np.ndarray, title: str, names: list[str]) -> Matrix:
        """A row for each item that is drawn, after one for the average of the others."""
        if not self.earlier:
            return given(vectors, title, names)
        rows = np.vstack([vectors[: self.earlier].mean(axis=0), vectors[self.earlier :]])
        return given(rows, title, [self._earlier_items, *names])

    def _block(self, block: int, tokens: Matrix) -> Generator[Step, None, Matrix]:
        gathered = yield from self._attention(block, tokens)
        tokens = yield from self._feed_forward(block, gathered)
        yield self._guesses_so_far(block, tokens)
        return tokens

    def _again(self, block: int, tokens: Matrix) -> Step:
        state, _, scores = self._scored(tokens)
        best = named((scores.rows or [""])[0])
        return Step(
            "guess",
            f"Block {block + 1} does it again",
            f"Block {block + 1} repeats those steps, with learned numbers of its own. Each row now "
            "holds what its item has heard, so listening again can pick up combinations of items, "
            f"and not only single ones. After it, the best guess is {best}.",
            [*self.shares[:MOST_HEADS], "→", state, "→", scores],
            "the same formulas as in block 1",
            key=f"again-{block + 1}",
        )

    @property
    def _earlier_items(self) -> str:
        return counted(self.earlier, "earlier item")

    def _normalised(self, tokens: Matrix, name: str) -> Matrix:
        standard = applied("standardise", tokens).called("Each row brought to a standard size")
        scale = given(self.weights[f"{name}.weight"], "Learned scale")
        shift = given(self.weights[f"{name}.bias"], "Learned shift")
        return total(times(standard, scale), shift).called("Normalised")

    def _linear(self, inputs: Matrix, name: str, title: str, rows: slice = slice(None)) -> Matrix:
        weights = given(self.weights[f"{name}.weight"][rows].T, f"Learned weights: {title}")
        constants = given(self.weights[f"{name}.bias"][rows], f"Learned constants: {title}")
        return total(product(inputs, weights), constants).called(title.capitalize())

    def _updated(
        self, tokens: Matrix, change: Matrix, title: str
    ) -> tuple[Matrix, list[Matrix | str]]:
        if not self.settings.residuals:
            return change, [change]
        updated = total(tokens, change).called(title)
        return updated, [tokens, "+", change, "=", updated]

    def _projected(self, tokens: Matrix, name: str) -> list[Matrix]:
        """The queries, keys and values."""
        dim = self.settings.dim
        normal = self._normalised(tokens, f"{name}.attention_norm")
        return [
            self._linear(
                normal, f"{name}.attention.projections", title, slice(n * dim, (n + 1) * dim)
            )
            for n, title in enumerate(("queries", "keys", "contents"))
        ]

    def _earlier_as_one(
        self, name: str, block: int, queries: Matrix, head: slice
    ) -> tuple[Matrix, np.ndarray]:
        """One attention score and one value that stand for all the items that are not drawn."""
        _, keys, values = self._projected(given(self.block_inputs[block][: self.earlier]), name)
        own = queries.values[:, head]
        scores = own @ keys.values[:, head].T / own.shape[1] ** 0.5
        title = "The earlier items' matches, as one"
        match = given(
            special.logsumexp(scores, axis=1)[:, None], title, self.names, [self._earlier_items]
        )
        return match, special.softmax(scores, axis=1) @ values.values[:, head]

    def _attention(self, block: int, tokens: Matrix) -> Generator[Step, None, Matrix]:
        name = f"blocks.{block}"
        heads = self.settings.heads
        width = self.settings.dim // heads
        queries, keys, values = self._projected(tokens, name)
        parts = [slice(head * width, (head + 1) * width) for head in range(heads)]
        of_head = [f", head {head + 1}" if heads > 1 else "" for head in range(heads)]
        scores = [
            product(
                queries.part(columns=part), keys.part(columns=part).transposed, width**-0.5
            ).called(f"How well they match{head}")
            for part, head in zip(parts, of_head, strict=True)
        ]
        several = ""
        if heads > 1:
            several = f" The model does this {heads} times side by side, in so-called heads."
        yield Step(
            "listening",
            _titled(block, "Each item asks the others"),
            "One round of listening, with the reworking that follows it, is called a block. From "
            "its vector, each item first computes two more: a query, which says what it is looking "
            "for, and a key, which says what it has to offer. A number in the table says how well "
            f"the query of its row matches the key of its column.{several}",
            [queries, "×", keys, "=", *scores[:MOST_HEADS]],
            f"Q = norm(X) Wq + bq;  K = norm(X) Wk + bk;  scores = Q Kᵀ / √{width}",
        )
        masked = [
            applied("mask", one).called(f"Without later items{h}")
            for one, h in zip(scores, of_head, strict=True)
        ]
        yield Step(
            "listening",
            _titled(block, "The future is hidden"),
            "An item may not look at those that came after it, or the model could copy the answer "
            "while it learns. Those matches are struck out. This is the causal mask.",
            [scores[0], "→", *masked[:MOST_HEADS]],
            "scores(i, j) = −∞ wherever item j comes after item i",
        )
        earlier = [
            self._earlier_as_one(name, block, queries, part) for part in parts if self.earlier
        ]
        if earlier:
            masked = [
                side_by_side(match, own).called(f"With the earlier items{head}")
                for (match, _), own, head in zip(earlier, masked, of_head, strict=True)
            ]
        shares = [
            applied("softmax", one).called(f"Attention{head}", "share")
            for one, head in zip(masked, of_head, strict=True)
        ]
        self.shares = shares
        last = shares[0].values[-1, -len(self.read) :]
        most = "itself" if last.argmax() == len(last) - 1 else named(self.names[last.argmax()])
        said = (
            f"Each row is turned into shares that add up to 100%, called attention. "
            f"{'In head 1, the' if several else 'The'} "
            f"last item, {self.last}, gives {last.max():.0%} to {most}, the most of those drawn."
        )
        if earlier:
            said += f" The first column stands for the {self._earlier_items} together."
        yield Step(
            "listening",
            _titled(block, "Matches become attention"),
            said,
            [masked[0], "→", *shares[:MOST_HEADS]],
            "attention = softmax(scores), row by row",
        )
        by_head = []
        for head, (share, part) in enumerate(zip(shares, parts, strict=True)):
            drawn = share.part(columns=slice(-len(self.read), None))
            mixture = product(drawn, values.part(columns=part))
            if earlier:
                contents = given(earlier[head][1], "The earlier items' contents, mixed", self.names)
                mixture = total(mixture, times(share.part(columns=slice(1)), contents))
            by_head.append(mixture)
        gathered = side_by_side(*by_head).called("What each gathers")
        updated, pictures = self._updated(tokens, gathered, "After attention")
        then = "is added to its own vector" if self.settings.residuals else "replaces its vector"
        undrawn = ""
        if earlier:
            mixed = given(np.concatenate([contents[-1] for _, contents in earlier]))
            values = on_top(mixed, values).called(
                "Contents", rows=[self._earlier_items, *self.names]
            )
            undrawn = f" The first row has the {self._earlier_items} as the last item mixes them."
        yield Step(
            "guess",
            _titled(block, "Each item gathers"),
            "Each item also computes a third vector, its contents: what it passes on to those who "
            "listen. An item mixes the contents of the others in the shares of its attention. The "
            f"mixture {then}, which now says something about the history up to there.{undrawn}",
            [shares[0], "×", values, "→", *pictures],
            f"V = norm(X) Wv + bv;  X ← {self._residual}attention × V",
        )
        return updated

    @property
    def _residual(self) -> str:
        """The residual connection's term in a formula."""
        return "X + " if self.settings.residuals else ""

    def _feed_forward(self, block: int, tokens: Matrix) -> Generator[Step, None, Matrix]:
        name = f"blocks.{block}"
        normal = self._normalised(tokens, f"{name}.feed_forward.0")
        hidden = self._linear(normal, f"{name}.feed_forward.1", "first layer")
        active = applied("relu", hidden).called("With negative numbers set to 0")
        change = self._linear(active, f"{name}.feed_forward.3", "the change")
        updated, pictures = self._updated(tokens, change, f"After block {block + 1}")
        yield Step(
            "guess",
            _titled(block, "Each item is reworked"),
            "Each row is multiplied by a table of learned numbers, its negative results are set to "
            "0, and it is multiplied by a second table. Such a chain of learned sums is called a "
            "neural network. It can pick up combinations that a mere mixture cannot.",
            pictures,
            f"X ← {self._residual}ReLU(norm(X) W₁ + b₁) W₂ + b₂",
        )
        return updated

    def _scored(
        self, tokens: Matrix, items: np.ndarray | None = None
    ) -> tuple[Matrix, Matrix, Matrix]:
        """The last hidden state, the vectors of `items` or else of the best, and their scores."""
        state = self._normalised(tokens.part(slice(-1, None)), "norm")
        state = state.called("The history so far", rows=["the last row"])
        if items is None:
            scores = self.outputs @ state.values[0]
            self.explainer.scorer.keep_to_list(scores[None], Sequences.of(self.history))
            items = np.argsort(-scores, kind="stable")[:GUESSES]
        vectors = given(
            self.outputs[items], "The best fitting items", labels(self.all_names[items])
        )
        return (
            state,
            vectors,
            product(vectors, state.transposed).called("Scores", columns=["score"]),
        )

    def _guesses_so_far(self, block: int, tokens: Matrix) -> Step:
        state, vectors, scores = self._scored(tokens)
        return Step(
            "guess",
            _titled(block, "The best guesses so far"),
            "The last row is the guess. If the model stopped here, it would compare that row with "
            "every item's vector, "
            f"and its best guess would be {named((vectors.rows or [''])[0])}.",
            [state, "×", vectors, "=", scores],
            "score of an item = its vector · norm(the last row of X)",
        )

    def _answer(self, tokens: Matrix) -> Iterator[Step]:
        found = self.explainer.recommend(self.history, GUESSES)
        blend = self.explainer.scorer.blend
        if found.empty:
            return
        items = found.index.to_numpy(copy=True)
        first = named(found["name"].iloc[0])
        favourite = int(self.explainer.alone.recommend(self.history, 1).index[0])
        for other in (self.item, favourite):
            if other is not None and other not in items:
                items = np.append(items, other)
        state, vectors, scores = self._scored(tokens, items)
        asked = ""
        if self.item is not None and self.item != items[0]:
            row = items.tolist().index(self.item) + 1
            name = named(self.all_names[self.item])
            asked = f" The item that was asked about, {name}, is in row {row}."
        catalogue = counted(len(self.outputs), "item")
        which = f"Of the {catalogue}, these are the ones recommended, and {first} comes first."
        if blend:
            which = (
                "All the steps up to here are together called the neural network, and its own "
                f"favourite is {named(self.all_names[favourite])}. These scores are not final: the "
                "first rows are those that will lead once simple counts are added."
            )
            scores = scores.called("The neural network's scores")
        yield Step(
            "nearest",
            "The neural network's scores" if blend else "The final scores",
            "An item's vector and the guess are multiplied number by number, and the results added "
            f"up. The better the two fit, the higher that score. {which}{asked}",
            [state, "×", vectors, "=", scores],
            "score of an item = its vector · norm(the last row of X)",
        )
        if blend:
            parts = self.explainer.scorer.parts(self.history, items)
            names = [SIGNALS[signal][0] for signal in parts]
            meanings = listed(f"{SIGNALS[one][0].lower()} ({SIGNALS[one][1]})" for one in parts)
            counts = given(
                np.column_stack(list(parts.values())), "What counting adds", vectors.rows, names
            )
            added = product(counts, given(np.ones((len(names), 1))))
            final = total((blend.model_weight, scores), added).called("Final scores")
            yield Step(
                "balance",
                "The final scores",
                f"The neural network's score is multiplied by {blend.model_weight:.2f}, which says "
                "how far it is trusted. Simple counts are added, each with such a weight of its "
                f"own: {meanings}. The weights are those that worked best on cases kept out of "
                f"training. After these {counted(len(self.history), 'item')}, the first "
                f"recommendation is {first}.{asked}",
                [scores, f"× {blend.model_weight:.2f} +", counts, "=", final],
                f"final score = {blend.model_weight:.3g} × its score + the weighted counts",
            )


def _titled(block: int, title: str) -> str:
    return f"Block {block + 1}: {title}" if block else title
