"""How items and their order become numbers."""

from collections.abc import Generator

import numpy as np

from .....views.walkthroughs.matrices import Matrix, given, total
from .....views.walkthroughs.steps import Step
from .followed import Followed


def input_steps(followed: Followed) -> Generator[Step, None, Matrix]:
    dim = followed.settings.dim
    vectors = followed.inputs[followed.window]
    undrawn = ""
    if followed.events.kinds is not None:
        vectors = vectors + followed.weights["kinds"][followed.events.kinds]
        undrawn = " A vector for the kind of event has been added to each."
    items = _with_earlier(followed, vectors, "The items' vectors", followed.names)
    if followed.earlier:
        undrawn += (
            f" The model reads the {followed.earlier_items} one by one too; the first row is "
            "their average."
        )
    yield Step(
        "map",
        "Items become numbers",
        f"An item's place on the map is a list of {dim} learned numbers, called its vector. "
        "Each row below is one item, and each stripe one number: blue if it is above zero, "
        f"orange if below.{undrawn}",
        [items],
        "E = the rows of the table of items, each with its features' vectors added, if it has any",
    )
    places = followed.inside.batch_of(followed.events).positions.numpy()
    positions = _with_earlier(
        followed,
        followed.inside.network.positions.numpy()[places],
        "Their places' vectors",
        [f"place {n + 1}" for n in range(followed.earlier, len(followed.window))],
    )
    tokens = total((dim**0.5, items), positions).called("Items in their places")
    order = (
        "The model also has a vector for each place in a history. Adding it tells the model "
        "which item came when."
    )
    if followed.settings.positions == "none":
        order = "This model was set to ignore the order, so every place adds only zeros."
    yield Step(
        "map",
        "Their order is added",
        f"{order} The items' numbers are first multiplied by {dim**0.5:.1f}, the square root "
        f"of {dim}, so that an item is not drowned out by its place.",
        [items, f"× {dim**0.5:.1f} +", positions, "=", tokens],
        f"X = √{dim} × E + P",
    )
    return tokens.part(slice(1, None)).called(tokens.title) if followed.earlier else tokens


def _with_earlier(followed: Followed, vectors: np.ndarray, title: str, names: list[str]) -> Matrix:
    """A row for each item that is drawn, after one for the average of the others."""
    if not followed.earlier:
        return given(vectors, title, names)
    rows = np.vstack([vectors[: followed.earlier].mean(axis=0), vectors[followed.earlier :]])
    return given(rows, title, [followed.earlier_items, *names])
