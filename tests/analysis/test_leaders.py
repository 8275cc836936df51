import numpy as np
import pytest

from core.analysis.leaders import Leaders


@pytest.mark.parametrize("height", [7, 30, 130, 500])
@pytest.mark.parametrize("decimals", [0, 6])  # whole numbers give ties
def test_the_leaders_are_a_stable_sorts_first(decimals, height):
    scores = (np.random.default_rng(0).normal(size=(500, 7)) * 3 - 6).round(decimals) + 0.25
    scores = scores.astype(np.float32)
    scores[3:, 0] = -np.inf
    scores[:, 1] = -np.inf
    scores[:, 2] = np.arange(500)
    scores[:, 3] = 1
    scores[::2, 4] = np.nan
    leaders = Leaders(7, 10)
    for first in range(0, 500, height):
        leaders.offer(scores[first : first + height])
    rows, best = leaders.table()
    is_filled = best > -np.inf
    expected = np.argsort(-scores.T, axis=1, kind="stable")[:, :10]
    assert is_filled.sum(axis=1).tolist() == [3, 0, 10, 10, 10, 10, 10]
    np.testing.assert_array_equal(rows[is_filled], expected[is_filled])
    np.testing.assert_array_equal(best[is_filled], np.take_along_axis(scores.T, rows, 1)[is_filled])


def test_scores_that_keep_rising_are_not_all_kept():
    leaders = Leaders(3, 5)
    for first in range(0, 6000, 60):
        leaders.offer(np.arange(first, first + 60, dtype=np.float32).repeat(3).reshape(-1, 3))
    assert sum(len(places) for places, _ in leaders._passed) < 500
    assert leaders.table()[0].tolist() == [[5999, 5998, 5997, 5996, 5995]] * 3
