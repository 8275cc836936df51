"""SASRec's formulas on a short history."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ....views.sentences.glossary import SIGNALS
from ....views.walkthroughs.matrices import (
    Matrix,
    applied,
    given,
    product,
    side_by_side,
    times,
    total,
)
from ....views.walkthroughs.steps import Step, labels
from ....wording import counted, named

if TYPE_CHECKING:
    from ..explanations import SequenceExplainer

USUAL_ITEMS, MOST_ITEMS = 5, 8
GUESSES, MOST_HEADS = 5, 4


def sequence_steps(explainer: "SequenceExplainer", history: np.ndarray) -> list[Step]:
    """Every item that the model reads is drawn, so the history has to be short."""
    return list(_Walk(explainer, history).steps())


class _Walk:
    def __init__(self, explainer: "SequenceExplainer", history: np.ndarray) -> None:
        self.explainer, self.history, self.settings = explainer, history, explainer.settings
        self.read = explainer.window(history)
        self.weights = {name: one.numpy() for name, one in explainer.trained.weights.items()}
        self.inputs, self.outputs = (one.numpy() for one in explainer.scorer.item_vectors)
        self.all_names = explainer.histories.known_items["name"].to_numpy()
        self.names = labels(self.all_names[self.read])
        self.last = named(self.all_names[history[-1]])

    def steps(self) -> Iterator[Step]:
        dim, length = self.settings.dim, len(self.read)
        items = given(self.inputs[self.read], "The items' vectors", self.names)
        yield Step(
            "Input",
            "Items become numbers",
            f"The model has learned a list of {dim} numbers for every item, called its vector. "
            "Each row below is one item, and each stripe one number: blue if it is above zero, "
            "orange if below. Items that are used alike get similar rows.",
            [items],
            "E = the rows of the table of items, each with its features' vectors added, if it "
            "has any",
        )
        places = self.explainer.model.positions.numpy()[self._positions()]
        positions = given(
            places, "Their places' vectors", [f"place {n + 1}" for n in range(length)]
        )
        tokens = total((dim**0.5, items), positions).called("Items in their places")
        said = "The model also has a vector for each place in a history. Adding it tells the model"
        yield Step(
            "Input",
            "Their order is added",
            f"{said} which item came when."
            if self.settings.positions != "none"
            else "This model was set to ignore the order, so every place adds only zeros.",
            [items, f"× {dim**0.5:.1f} +", positions, "=", tokens],
            f"X = √{dim} × E + P",
        )
        for block in range(self.settings.blocks):
            stage, name = f"Block {block + 1}", f"blocks.{block}"
            gathered = yield from self._attention(stage, name, tokens)
            tokens = yield from self._feed_forward(stage, name, gathered)
            yield self._guesses_so_far(stage, tokens)
        yield from self._answer(tokens)

    def _positions(self) -> np.ndarray:
        return self.explainer.batch_of(self.read).positions.numpy()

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

    def _attention(self, stage: str, name: str, tokens: Matrix) -> Generator[Step, None, Matrix]:
        dim, heads = self.settings.dim, self.settings.heads
        normal, width = self._normalised(tokens, f"{name}.attention_norm"), dim // heads
        queries, keys, values = (
            self._linear(
                normal, f"{name}.attention.projections", title, slice(n * dim, (n + 1) * dim)
            )
            for n, title in enumerate(("questions", "keys", "contents"))
        )
        parts = [slice(head * width, (head + 1) * width) for head in range(heads)]
        of_head = [f", head {head + 1}" * (heads > 1) for head in range(heads)]
        scores = [
            product(
                queries.part(columns=part), keys.part(columns=part).transposed, width**-0.5
            ).called(f"How well they match{head}")
            for part, head in zip(parts, of_head, strict=True)
        ]
        several = f" The model does this {heads} times side by side, in so-called heads." * (
            heads > 1
        )
        yield Step(
            stage,
            "Each item asks the others",
            "From its vector, each item makes a question (query) and a key. A number in the table "
            f"says how well the question of its row matches the key of its column.{several}",
            [queries, "×", keys, "=", *scores[:MOST_HEADS]],
            f"Q = norm(X) Wq + bq;  K = norm(X) Wk + bk;  scores = Q Kᵀ / √{width}",
        )
        masked = [
            applied("mask", one).called(f"Without later items{h}")
            for one, h in zip(scores, of_head, strict=True)
        ]
        yield Step(
            stage,
            "The future is hidden",
            "An item may not look at those that came after it, or the model could copy the answer "
            "while it learns. Those matches are struck out. This is the causal mask.",
            [scores[0], "→", *masked[:MOST_HEADS]],
            "scores(i, j) = −∞ wherever item j comes after item i",
        )
        shares = [
            applied("softmax", one).called(f"Attention{h}", "share")
            for one, h in zip(masked, of_head, strict=True)
        ]
        last = shares[0].values[-1]
        most = "itself" if last.argmax() == len(last) - 1 else named(self.names[last.argmax()])
        yield Step(
            stage,
            "Matches become attention",
            f"Each row is turned into shares that add up to 100%. "
            f"{'In head 1, the' if several else 'The'} "
            f"last item, {self.last}, gives the largest share, {last.max():.0%}, to {most}.",
            [masked[0], "→", *shares[:MOST_HEADS]],
            "attention = softmax(scores), row by row",
        )
        by_head = (
            product(one, values.part(columns=part)) for one, part in zip(shares, parts, strict=True)
        )
        gathered = side_by_side(*by_head).called("What each gathers")
        updated, pictures = self._updated(tokens, gathered, "After attention")
        then = "is added to its own vector" if self.settings.residuals else "replaces its vector"
        yield Step(
            stage,
            "Each item gathers",
            f"Each item takes the contents of the items that it attends to, in those shares. The "
            f"mixture {then}, which now says something about the history up to there.",
            [shares[0], "×", values, "→", *pictures],
            f"V = norm(X) Wv + bv;  X ← {'X + ' * self.settings.residuals}attention × V",
        )
        return updated

    def _feed_forward(self, stage: str, name: str, tokens: Matrix) -> Generator[Step, None, Matrix]:
        normal = self._normalised(tokens, f"{name}.feed_forward.0")
        hidden = self._linear(normal, f"{name}.feed_forward.1", "first layer")
        active = applied("relu", hidden).called("With negative numbers set to 0")
        change = self._linear(active, f"{name}.feed_forward.3", "the change")
        updated, pictures = self._updated(tokens, change, f"After {stage.lower()}")
        yield Step(
            stage,
            "Each item is reworked",
            "A small neural network, the feed-forward layer, reworks each row by itself. It can "
            "pick up combinations that a mere mixture cannot.",
            pictures,
            f"X ← {'X + ' * self.settings.residuals}ReLU(norm(X) W₁ + b₁) W₂ + b₂",
        )
        return updated

    def _scored(
        self, tokens: Matrix, items: np.ndarray | None = None
    ) -> tuple[Matrix, Matrix, Matrix]:
        """The last row, the vectors of the items or else of the best ones, and their scores."""
        state = self._normalised(tokens.part(slice(-1, None)), "norm")
        state = state.called("The history so far", rows=["the last row"])
        if items is None:
            scores = self.outputs @ state.values[0]
            if not self.explainer.problem.allows_repeats:
                scores[self.history[self.history < len(scores)]] = -np.inf
            items = np.argsort(-scores, kind="stable")[:GUESSES]
        vectors = given(
            self.outputs[items], "The best fitting items", labels(self.all_names[items])
        )
        return (
            state,
            vectors,
            product(vectors, state.transposed).called("Scores", columns=["score"]),
        )

    def _guesses_so_far(self, stage: str, tokens: Matrix) -> Step:
        state, vectors, scores = self._scored(tokens)
        return Step(
            stage,
            "The best guesses so far",
            f"If the model stopped here, it would compare the last row with every item's vector, "
            f"and its best guess would be {named((vectors.rows or [''])[0])}.",
            [state, "×", vectors, "=", scores],
            "score of an item = its vector · norm(the last row of X)",
        )

    def _answer(self, tokens: Matrix) -> Iterator[Step]:
        found, blend = self.explainer.recommend(self.history, GUESSES), self.explainer.scorer.blend
        if found.empty:
            return
        items, first = found.index.to_numpy(copy=True), named(found["name"].iloc[0])
        state, vectors, scores = self._scored(tokens, items)
        catalogue = counted(len(self.outputs), "item")
        which = f"Of the {catalogue}, these are the ones recommended, and {first} comes first."
        if blend:
            which = (
                "The items shown here are those that will lead once simple counts are added in the "
                "next step, so they need not be the ones with the highest scores now."
            )
            scores = scores.called("The neural network's scores")
        yield Step(
            "Answer",
            "The final scores",
            f"The last row now stands for the whole history. The better an item's vector fits it, "
            f"the higher its score. {which}",
            [state, "×", vectors, "=", scores],
            "score of an item = its vector · norm(the last row of X)",
        )
        if blend:
            parts = blend.parts(self.history, items)
            names = [SIGNALS[signal][0] for signal in parts]
            counts = given(
                np.column_stack(list(parts.values())), "What counting adds", vectors.rows, names
            )
            added = product(counts, given(np.ones((len(names), 1))))
            final = total((blend.model_weight, scores), added).called("Final scores")
            yield Step(
                "Answer",
                "Counts are blended in",
                "Simple counts, such as how often an item has followed the last one, are added to "
                f"the model's score. After these {counted(len(self.history), 'item')}, the first "
                f"recommendation is {first}.",
                [scores, f"× {blend.model_weight:.2f} +", counts, "=", final],
                f"final score = {blend.model_weight:.3g} × the model's score + the weighted counts",
            )
