import numpy as np
import pytest
from plotly.graph_objects import Figure
from scipy.special import expit

from core.analysis.calibration import calibration_error, fit_logistic, reliability
from core.views.figures.chances import reliability_chart


def drawn(cases=20_000):
    rng = np.random.default_rng(0)
    values = rng.normal(3, 1, (cases, 2))
    return values, rng.random(cases) < expit(values @ [1.0, -0.5] - 4)


def test_the_weights_behind_some_outcomes_are_found():
    fitted = fit_logistic(*drawn())
    assert [*fitted.weights, fitted.intercept] == pytest.approx([1, -0.5, -4], rel=0.1)


def test_a_sample_of_the_misses_gives_the_chances_of_the_whole():
    values, hits = drawn()
    is_kept = hits | (np.arange(len(hits)) % 10 == 0)
    fitted = fit_logistic(values[is_kept], hits[is_kept], np.where(hits, 1.0, 10.0)[is_kept])
    assert fitted.chances(values).mean() == pytest.approx(hits.mean(), rel=0.05)


@pytest.mark.parametrize("cases", [0, 50])
def test_without_a_hit_the_chances_are_neither_0_nor_missing(cases):
    fitted = fit_logistic(drawn(cases)[0], np.zeros(cases, bool))
    assert 0 < fitted.chances(np.full(2, 3.0)) <= 1 / (cases + 2)


def test_reliability_sets_what_was_said_beside_what_happened():
    table = reliability(np.array([0.02, 0.02, 0.3, 0.5]), np.array([0, 0, 1, 0], bool))
    assert table.to_numpy().tolist() == [["1% to 3%", 2, 0.02, 0], ["30% to 60%", 2, 0.4, 0.5]]
    assert calibration_error(table) == pytest.approx(0.06)
    figure = reliability_chart("chances", table).figure
    assert Figure(list(figure.data), figure.layout).data[1].x.tolist() == [0, 0.5]
