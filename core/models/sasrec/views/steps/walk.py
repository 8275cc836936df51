"""SASRec's formulas on one history, block by block."""

from collections.abc import Generator, Iterator

from .....data.histories.sequences import History
from .....views.walkthroughs.matrices import Matrix, applied
from .....views.walkthroughs.steps import Step, repeats
from .....wording import named
from ....sequential.explanations import SequenceExplainer
from .answer import answer_steps, guesses_so_far, scored
from .attention import MOST_HEADS, attention_steps
from .followed import Followed, titled
from .inputs import input_steps

USUAL_ITEMS = 5
MOST_ITEMS = 8


def sequence_steps(
    explainer: SequenceExplainer,
    history: History,
    drawn: int = USUAL_ITEMS,
    item: int | None = None,
) -> list[Step]:
    """The whole history is computed, and its last `drawn` items get a row each.

    The steps end on the best recommendations, and on the `item` that is asked about.
    """
    return list(_steps(Followed(explainer, history, drawn, item)))


def _steps(followed: Followed) -> Iterator[Step]:
    tokens = yield from input_steps(followed)
    for block in range(followed.settings.blocks):
        if block:
            tokens = yield from repeats(_block(followed, block, tokens), "guess")
            yield _again(followed, block, tokens)
        else:
            tokens = yield from _block(followed, block, tokens)
    yield from answer_steps(followed, tokens)


def _block(followed: Followed, block: int, tokens: Matrix) -> Generator[Step, None, Matrix]:
    gathered = yield from attention_steps(followed, block, tokens)
    tokens = yield from _feed_forward(followed, block, gathered)
    yield guesses_so_far(followed, block, tokens)
    return tokens


def _again(followed: Followed, block: int, tokens: Matrix) -> Step:
    state, _, scores = scored(followed, tokens)
    best = named((scores.rows or [""])[0])
    return Step(
        "guess",
        f"Block {block + 1} does it again",
        f"Block {block + 1} repeats those steps, with learned numbers of its own. Each row now "
        "holds what its item has heard, so listening again can pick up combinations of items, "
        f"and not only single ones. After it, the best guess is {best}.",
        [*followed.shares[:MOST_HEADS], "→", state, "→", scores],
        "the same formulas as in block 1",
        key=f"again-{block + 1}",
    )


def _feed_forward(followed: Followed, block: int, tokens: Matrix) -> Generator[Step, None, Matrix]:
    name = f"blocks.{block}"
    normal = followed.normalised(tokens, f"{name}.feed_forward.0")
    hidden = followed.linear(normal, f"{name}.feed_forward.1", "first layer")
    active = applied("relu", hidden).called("With negative numbers set to 0")
    change = followed.linear(active, f"{name}.feed_forward.3", "the change")
    updated, pictures = followed.updated(tokens, change, f"After block {block + 1}")
    yield Step(
        "guess",
        titled(block, "Each item is reworked"),
        "Each row is multiplied by a table of learned numbers, its negative results are set to "
        "0, and it is multiplied by a second table. Such a chain of learned sums is called a "
        "neural network. It can pick up combinations that a mere mixture cannot.",
        pictures,
        f"X ← {followed.residual}ReLU(norm(X) W₁ + b₁) W₂ + b₂",
    )
    return updated
