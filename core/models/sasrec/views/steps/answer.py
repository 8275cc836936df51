"""From the last row to the scores: after a block, and in the end."""

from collections.abc import Iterator

import numpy as np

from .....data.histories.sequences import Sequences
from .....views.sentences.glossary import SIGNALS
from .....views.walkthroughs.matrices import Matrix, given, product, total
from .....views.walkthroughs.steps import Step, labels
from .....wording import counted, listed, named
from .followed import Followed, titled

GUESSES = 5


def scored(
    followed: Followed, tokens: Matrix, items: np.ndarray | None = None
) -> tuple[Matrix, Matrix, Matrix]:
    """The last hidden state, the vectors of `items` or else of the best, and their scores."""
    state = followed.normalised(tokens.part(slice(-1, None)), "norm")
    state = state.called("The history so far", rows=["the last row"])
    if items is None:
        scores = followed.outputs @ state.values[0]
        followed.explainer.scorer.keep_to_list(scores[None], Sequences.of(followed.history))
        items = np.argsort(-scores, kind="stable")[:GUESSES]
    vectors = given(
        followed.outputs[items], "The best fitting items", labels(followed.all_names[items])
    )
    return (state, vectors, product(vectors, state.transposed).called("Scores", columns=["score"]))


def guesses_so_far(followed: Followed, block: int, tokens: Matrix) -> Step:
    state, vectors, scores = scored(followed, tokens)
    return Step(
        "guess",
        titled(block, "The best guesses so far"),
        "The last row is the guess. If the model stopped here, it would compare that row with "
        "every item's vector, "
        f"and its best guess would be {named((vectors.rows or [''])[0])}.",
        [state, "×", vectors, "=", scores],
        "score of an item = its vector · norm(the last row of X)",
    )


def answer_steps(followed: Followed, tokens: Matrix) -> Iterator[Step]:
    found = followed.explainer.recommend(followed.history, GUESSES)
    blend = followed.explainer.scorer.blend
    if found.empty:
        return
    items = found.index.to_numpy(copy=True)
    first = named(found["name"].iloc[0])
    favourite = int(followed.explainer.alone.recommend(followed.history, 1).index[0])
    for other in (followed.item, favourite):
        if other is not None and other not in items:
            items = np.append(items, other)
    state, vectors, scores = scored(followed, tokens, items)
    asked = ""
    if followed.item is not None and followed.item != items[0]:
        row = items.tolist().index(followed.item) + 1
        name = named(followed.all_names[followed.item])
        asked = f" The item that was asked about, {name}, is in row {row}."
    catalogue = counted(len(followed.outputs), "item")
    which = f"Of the {catalogue}, these are the ones recommended, and {first} comes first."
    if blend:
        which = (
            "All the steps up to here are together called the neural network, and its own "
            f"favourite is {named(followed.all_names[favourite])}. These scores are not final: the "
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
        parts = followed.explainer.scorer.parts(followed.history, items)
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
            f"training. After these {counted(len(followed.history), 'item')}, the first "
            f"recommendation is {first}.{asked}",
            [scores, f"× {blend.model_weight:.2f} +", counts, "=", final],
            f"final score = {blend.model_weight:.3g} × its score + the weighted counts",
        )
