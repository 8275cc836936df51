import numpy as np
import pytest

from core.analysis import intervals
from core.analysis.intervals import compare, interval, mean_score, tally_table
from core.tasks.classification import metrics


def tally_of(values):
    return np.column_stack([values, np.ones(len(values))])


def test_an_interval_holds_the_middle_95_percent():
    assert interval(500, np.arange(1001)) == pytest.approx([25, 975])


def test_the_interval_of_a_mean_is_the_normal_one():
    values = np.random.default_rng(0).normal(0.5, size=400)
    found = compare({"model": tally_of(values), "other": tally_of(values)}, mean_score)
    error = 1.96 * values.std() / np.sqrt(400)
    expected = [values.mean() - error, values.mean() + error]
    assert found["intervals"]["model"] == pytest.approx(expected, abs=error / 8)


def test_leads_are_paired_so_noise_that_all_share_cancels():
    noise = np.random.default_rng(0).normal(0.5, size=50)
    levels = {"model": 0.5, "weak": 0.1, "strong": 0.6}
    found = compare({name: tally_of(noise + level) for name, level in levels.items()}, mean_score)
    assert found["leads"] == {"weak": pytest.approx([0.4] * 2), "strong": pytest.approx([-0.1] * 2)}
    assert (found["best_baseline"], found["cases"]) == ("strong", 50)


def test_each_resample_is_divided_by_its_own_number_of_cases():
    assert mean_score(np.array([[1, 2], [3, 12]])).tolist() == [0.5, 0.25]


def test_two_runs_tallies_line_up_whatever_the_order_of_their_cases():
    cases = np.array([7, 3, 5])
    tally = tally_of([0.7, 0.3, 0.5])
    np.testing.assert_array_equal(tally_table(cases, tally), tally_table(cases[::-1], tally[::-1]))


@pytest.mark.parametrize(("classes", "nodes", "skew"), [(3, 300, 0), (40, 300, 0), (40, 800, 1)])
def test_macro_f1s_interval_holds_its_score_and_covers_the_truth(monkeypatch, classes, nodes, skew):
    monkeypatch.setattr(intervals, "RESAMPLES", 200)
    rng = np.random.default_rng(0)
    one_hot = np.eye(classes, dtype=bool)
    shares = 1 / np.arange(1, classes + 1) ** skew

    def tally(size):
        truth, guess = rng.choice(classes, (2, size), p=shares / shares.sum())
        return metrics.tally(
            one_hot[truth], one_hot[np.where(rng.random(size) < 0.8, truth, guess)]
        )

    true_score = metrics.macro_f1(tally(200_000).sum(axis=0))
    covered = []
    widths = []
    scores = []
    for _ in range(100):
        tallies = dict.fromkeys(("model", "twin"), tally(nodes))
        low, high = intervals.compare(tallies, metrics.macro_f1)["intervals"]["model"]
        scores.append(metrics.macro_f1(tallies["model"].sum(axis=0)))
        assert low < scores[-1] < high
        covered.append(low <= true_score <= high)
        widths.append(high - low)
    assert np.mean(covered) >= 0.9
    assert np.mean(widths) < 1.6 * 2 * 1.96 * np.std(scores)


@pytest.mark.parametrize("won", [1, 2, 3])
def test_a_few_cases_never_make_a_clear_lead(won):
    other = (np.arange(100) < 11).astype(float)
    own = other + (np.arange(100) >= 100 - won)
    for seed in range(10):
        found = compare({"model": tally_of(own), "other": tally_of(other)}, mean_score, seed)
        assert found["leads"]["other"][0] <= 0
