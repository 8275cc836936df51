"""Small labelled matrices that remember how they were computed.

A browser can so mark the numbers that a number came from, and write its formula out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

Form = Literal["number", "share", "count"]
Labels = Sequence[str] | None
NORM_EPSILON = 1e-5
LEAK = 0.2


@dataclass(frozen=True, eq=False)
class Matrix:
    values: np.ndarray
    title: str = ""  # one without is never drawn
    rows: Labels = None
    columns: Labels = None
    form: Form = "number"
    operation: str = "given"
    inputs: tuple["Matrix", ...] = ()
    factors: tuple[float, ...] = ()

    def called(self, title: str, form: Form = "number", **labels: Labels) -> "Matrix":
        rows = labels.get("rows", self.rows)
        columns = labels.get("columns", self.columns)
        return replace(self, title=title, form=form, rows=rows, columns=columns)

    @property
    def transposed(self) -> "Matrix":
        return Matrix(self.values.T, "", self.columns, self.rows, self.form, "transpose", (self,))

    def part(self, rows: slice = slice(None), columns: slice = slice(None)) -> "Matrix":
        corner = tuple(
            cut.indices(size)[0]
            for cut, size in zip((rows, columns), self.values.shape, strict=True)
        )
        labels = self.rows and self.rows[rows], self.columns and self.columns[columns]
        return Matrix(self.values[rows, columns], "", *labels, self.form, "part", (self,), corner)


def given(
    values: ArrayLike,
    title: str = "",
    rows: Labels = None,
    columns: Labels = None,
    form: Form = "number",
) -> Matrix:
    return Matrix(np.atleast_2d(np.asarray(values, np.float64)), title, rows, columns, form)


def product(left: Matrix, right: Matrix, factor: float = 1.0) -> Matrix:
    values = factor * left.values @ right.values
    return Matrix(
        values, "", left.rows, right.columns, "number", "product", (left, right), (factor,)
    )


def total(*terms: Matrix | tuple[float, Matrix]) -> Matrix:
    """A sum, in which a matrix of one row or one column is broadcast."""
    factors, inputs = zip(
        *(one if isinstance(one, tuple) else (1.0, one) for one in terms), strict=True
    )
    values = sum(factor * one.values for factor, one in zip(factors, inputs, strict=True))
    return _by_element(np.asarray(values), "sum", inputs, factors)


def times(left: Matrix, right: Matrix) -> Matrix:
    return _by_element(left.values * right.values, "times", (left, right))


def quotient(left: Matrix, right: Matrix) -> Matrix:
    """0 where the divisor is 0."""
    values = left.values / np.where(right.values == 0, np.inf, right.values)
    return _by_element(values, "quotient", (left, right))


def side_by_side(*parts: Matrix) -> Matrix:
    is_labelled = all(part.columns for part in parts)
    columns = [name for part in parts for name in part.columns or []] if is_labelled else None
    values = np.hstack([part.values for part in parts])
    return Matrix(values, "", parts[0].rows, columns, parts[0].form, "join", parts)


def on_top(*parts: Matrix) -> Matrix:
    return side_by_side(*(part.transposed for part in parts)).transposed


# Those that look at a whole row are the last three.
FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda x: np.maximum(x, 0),
    "elu": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "leaky": lambda x: np.where(x > 0, x, LEAK * x),
    "sigmoid": special.expit,
    "arcsinh": np.arcsinh,
    "rsqrt": lambda x: x**-0.5,
    "mask": lambda x: np.where(np.tri(len(x)) > 0, x, -np.inf),
    "softmax": lambda x: special.softmax(x, axis=1),
    "standardise": lambda x: (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + NORM_EPSILON),
    "unit": lambda x: x / np.linalg.norm(x, axis=1, keepdims=True).clip(min=1e-12),
}


def applied(function: str, matrix: Matrix) -> Matrix:
    return _by_element(FUNCTIONS[function](matrix.values), function, (matrix,))


def _by_element(
    values: np.ndarray, operation: str, inputs: tuple[Matrix, ...], factors: tuple[float, ...] = ()
) -> Matrix:
    height, width = values.shape
    rows = next((one.rows for one in inputs if one.rows and len(one.rows) == height), None)
    columns = next(
        (one.columns for one in inputs if one.columns and len(one.columns) == width), None
    )
    return Matrix(values, "", rows, columns, "number", operation, inputs, factors)
