"""The steps of a walkthrough, and the form in which a browser gets them."""

import json
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from ...wording import distinct, shortened
from ..figures.drawing import Drawing
from .matrices import Matrix

# Larger tables of weights are not sent, and a formula then names them without their numbers.
MOST_NUMBERS = 70_000
DIGITS = 6


@dataclass(frozen=True)
class Step:
    under: str  # the name of the story's scene whose numbers it has
    title: str
    sentence: str
    pictures: Sequence[Matrix | Drawing | str]  # a text is a sign between two pictures
    formula: str = ""
    # In an address. Steps without a key are numbered, and stored addresses rest on those numbers.
    key: str = ""
    is_repeat: bool = False  # of an earlier step, and so shown only if an address names it


def repeats(steps: Generator[Step, None, Matrix], under: str) -> Generator[Step, None, Matrix]:
    """The same steps and result, marked as repeating earlier ones."""
    while True:
        try:
            yield replace(next(steps), under=under, is_repeat=True)
        except StopIteration as end:
            result: Matrix = end.value
            return result


def labels(names: Iterable[object], length: int = 34) -> list[str]:
    return list(distinct(dict(enumerate(shortened(str(one), length) for one in names))).values())


def as_json(steps: Sequence[Step]) -> str:
    """For steps that stand by themselves, without a story."""
    return compact(as_content(steps))


def compact(content: object) -> str:
    return json.dumps(content, separators=(",", ":"))


def as_content(steps: Sequence[Step], scenes: Sequence[str] = ()) -> dict[str, Any]:
    """The steps in the order of the story's `scenes`, each with the place of its own.

    Each matrix comes after its inputs, and knows the first step that needs it.
    """
    places: dict[Matrix, int] = {}
    matrices: list[dict[str, Any]] = []

    def place_of(matrix: Matrix, step: int) -> int:
        if matrix not in places:
            inputs = [place_of(one, step) for one in matrix.inputs]
            places[matrix] = len(matrices)
            matrices.append(_described(matrix) | {"inputs": inputs, "step": step})
        return places[matrix]

    def picture(one: Matrix | Drawing | str, step: int) -> dict[str, Any]:
        if isinstance(one, Matrix):
            return {"matrix": place_of(one, step)}
        return {"sign": one} if isinstance(one, str) else {"drawing": one.as_dict()}

    numbers = count(1)
    described: list[dict[str, Any]] = []
    under = 0
    for step in steps:
        if step.under in scenes:  # a story may lack a scene, and its steps then join the one before
            under = scenes.index(step.under)
        described.append(vars(step) | {"under": under, "key": step.key or str(next(numbers))})
    described.sort(key=lambda step: step["under"])
    for place, fields in enumerate(described):
        fields["pictures"] = [picture(one, place) for one in fields["pictures"]]
    return {"steps": described, "matrices": matrices}


def _described(matrix: Matrix) -> dict[str, Any]:
    is_view = matrix.operation in ("transpose", "part", "join") and not matrix.title
    is_sent = not is_view and matrix.values.size <= MOST_NUMBERS
    return {
        "title": matrix.title,
        "shape": matrix.values.shape,
        "rows": matrix.rows if matrix.title else None,
        "columns": matrix.columns if matrix.title else None,
        "form": matrix.form,
        "operation": matrix.operation,
        "factors": [float(factor) for factor in matrix.factors],
        "values": [[_rounded(x) for x in row] for row in matrix.values.tolist()]
        if is_sent
        else None,
    }


def _rounded(number: float) -> float | None:
    """None is minus infinity, which JSON lacks."""
    return float(f"{number:.{DIGITS}g}") if np.isfinite(number) else None
