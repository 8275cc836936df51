"""The steps of one block's attention."""

from collections.abc import Generator

import numpy as np
from scipy import special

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
from .....views.walkthroughs.steps import Step
from .....wording import named
from .followed import Followed, titled

MOST_HEADS = 4


def attention_steps(
    followed: Followed, block: int, tokens: Matrix
) -> Generator[Step, None, Matrix]:
    name = f"blocks.{block}"
    heads = followed.settings.heads
    width = followed.settings.dim // heads
    queries, keys, values = _projected(followed, tokens, name)
    parts = [slice(head * width, (head + 1) * width) for head in range(heads)]
    of_head = [f", head {head + 1}" if heads > 1 else "" for head in range(heads)]
    scores = [
        product(queries.part(columns=part), keys.part(columns=part).transposed, width**-0.5).called(
            f"How well they match{head}"
        )
        for part, head in zip(parts, of_head, strict=True)
    ]
    several = ""
    if heads > 1:
        several = f" The model does this {heads} times side by side, in so-called heads."
    yield Step(
        "listening",
        titled(block, "Each item asks the others"),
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
        titled(block, "The future is hidden"),
        "An item may not look at those that came after it, or the model could copy the answer "
        "while it learns. Those matches are struck out. This is the causal mask.",
        [scores[0], "→", *masked[:MOST_HEADS]],
        "scores(i, j) = −∞ wherever item j comes after item i",
    )
    earlier = [
        _earlier_as_one(followed, name, block, queries, part) for part in parts if followed.earlier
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
    followed.shares = shares
    last = shares[0].values[-1, -len(followed.read) :]
    most = "itself" if last.argmax() == len(last) - 1 else named(followed.names[last.argmax()])
    said = (
        f"Each row is turned into shares that add up to 100%, called attention. "
        f"{'In head 1, the' if several else 'The'} "
        f"last item, {followed.last}, gives {last.max():.0%} to {most}, the most of those drawn."
    )
    if earlier:
        said += f" The first column stands for the {followed.earlier_items} together."
    yield Step(
        "listening",
        titled(block, "Matches become attention"),
        said,
        [masked[0], "→", *shares[:MOST_HEADS]],
        "attention = softmax(scores), row by row",
    )
    by_head = []
    for head, (share, part) in enumerate(zip(shares, parts, strict=True)):
        drawn = share.part(columns=slice(-len(followed.read), None))
        mixture = product(drawn, values.part(columns=part))
        if earlier:
            contents = given(earlier[head][1], "The earlier items' contents, mixed", followed.names)
            mixture = total(mixture, times(share.part(columns=slice(1)), contents))
        by_head.append(mixture)
    gathered = side_by_side(*by_head).called("What each gathers")
    updated, pictures = followed.updated(tokens, gathered, "After attention")
    then = "is added to its own vector" if followed.settings.residuals else "replaces its vector"
    undrawn = ""
    if earlier:
        mixed = given(np.concatenate([contents[-1] for _, contents in earlier]))
        values = on_top(mixed, values).called(
            "Contents", rows=[followed.earlier_items, *followed.names]
        )
        undrawn = f" The first row has the {followed.earlier_items} as the last item mixes them."
    yield Step(
        "guess",
        titled(block, "Each item gathers"),
        "Each item also computes a third vector, its contents: what it passes on to those who "
        "listen. An item mixes the contents of the others in the shares of its attention. The "
        f"mixture {then}, which now says something about the history up to there.{undrawn}",
        [shares[0], "×", values, "→", *pictures],
        f"V = norm(X) Wv + bv;  X ← {followed.residual}attention × V",
    )
    return updated


def _projected(followed: Followed, tokens: Matrix, name: str) -> list[Matrix]:
    """The queries, keys and values."""
    dim = followed.settings.dim
    normal = followed.normalised(tokens, f"{name}.attention_norm")
    return [
        followed.linear(
            normal, f"{name}.attention.projections", title, slice(n * dim, (n + 1) * dim)
        )
        for n, title in enumerate(("queries", "keys", "contents"))
    ]


def _earlier_as_one(
    followed: Followed, name: str, block: int, queries: Matrix, head: slice
) -> tuple[Matrix, np.ndarray]:
    """One attention score and one value that stand for all the items that are not drawn."""
    _, keys, values = _projected(
        followed, given(followed.block_inputs[block][: followed.earlier]), name
    )
    own = queries.values[:, head]
    scores = own @ keys.values[:, head].T / own.shape[1] ** 0.5
    title = "The earlier items' matches, as one"
    match = given(
        special.logsumexp(scores, axis=1)[:, None], title, followed.names, [followed.earlier_items]
    )
    return match, special.softmax(scores, axis=1) @ values.values[:, head]
