"""The steps of a walkthrough, and the form in which a browser gets them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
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
    stage: str  # the box of the diagram that it stands in
    title: str
    sentence: str
    pictures: Sequence[Matrix | Drawing | str]  # a text is a sign between two pictures
    formula: str = ""


def labels(names: Iterable[object], length: int = 34) -> list[str]:
    return list(distinct(dict(enumerate(shortened(str(one), length) for one in names))).values())


def as_json(steps: Sequence[Step]) -> str:
    return json.dumps(as_content(steps), separators=(",", ":"))


def as_content(steps: Sequence[Step]) -> dict[str, Any]:
    """Each matrix comes after its inputs, and knows the first step that needs it."""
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

    described = [
        vars(step) | {"pictures": [picture(one, number) for one in step.pictures]}
        for number, step in enumerate(steps)
    ]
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
