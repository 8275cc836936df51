import numpy as np
import pytest

from core.analysis.intervals import compare, mean_score, percentile_interval, tally_table


def tally_of(values):
    return np.column_stack([values, np.ones(len(values))])


def test_an_interval_holds_the_middle_95_percent():
    assert percentile_interval(np.arange(1001)) == pytest.approx([25, 975])


def test_the_interval_of_a_mean_is_the_normal_one():
    values = np.random.default_rng(0).normal(size=400)
    found = compare({"model": tally_of(values), "other": tally_of(values)}, mean_score)
    error = 1.96 * values.std() / np.sqrt(400)
    expected = [values.mean() - error, values.mean() + error]
    assert found["intervals"]["model"] == pytest.approx(expected, abs=error / 8)


def test_leads_are_paired_so_noise_that_all_share_cancels():
    noise = np.random.default_rng(0).normal(size=50)
    levels = {"model": 0.5, "weak": 0.1, "strong": 0.6}
    found = compare({name: tally_of(noise + level) for name, level in levels.items()}, mean_score)
    assert found["leads"] == {"weak": pytest.approx([0.4] * 2), "strong": pytest.approx([-0.1] * 2)}
    assert (found["best_baseline"], found["cases"]) == ("strong", 50)


def test_each_resample_is_divided_by_its_own_number_of_cases():
    assert mean_score(np.array([[1, 2], [3, 12]])).tolist() == [0.5, 0.25]


def test_two_runs_tallies_line_up_whatever_the_order_of_their_cases():
    cases, tally = np.array([7, 3, 5]), tally_of([0.7, 0.3, 0.5])
    np.testing.assert_array_equal(tally_table(cases, tally), tally_table(cases[::-1], tally[::-1]))
