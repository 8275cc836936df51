import numpy as np
import pytest

from core.analysis.leaders import Leaders


@pytest.mark.parametrize("decimals", [0, 6])  # whole numbers give ties
def test_the_leaders_are_a_stable_sorts_first(decimals):
    scores = (np.random.default_rng(0).normal(size=(500, 7)) * 3 - 6).round(decimals) + 0.25
    scores = scores.astype(np.float32)
    scores[3:, 0] = -np.inf
    scores[:, 1] = -np.inf
    scores[:, 2] = np.arange(500)
    leaders = Leaders(7, 10)
    for first in range(0, 500, 30):
        some = scores[first : first + 30].ravel()
        leaders.offer(7 * first + np.arange(len(some)), some, -some)
    rows, is_filled, values = leaders.table()
    expected = np.argsort(-scores.T, axis=1, kind="stable")[:, :10]
    assert is_filled.sum(axis=1).tolist() == [3, 0, 10, 10, 10, 10, 10]
    np.testing.assert_array_equal(rows[is_filled], expected[is_filled])
    np.testing.assert_array_equal(
        values[is_filled], -np.take_along_axis(scores.T, rows, 1)[is_filled]
    )
