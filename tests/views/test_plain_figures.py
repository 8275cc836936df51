import numpy as np
import pandas as pd
import pytest

from core.views.figures import comparisons, training
from core.views.figures.figure import Figure
from core.views.figures.results import confusion_matrix, count_bars
from tests.views.figures import received, validated


@pytest.mark.parametrize(
    "numbers",
    [
        np.arange(256),
        np.arange(257),
        np.arange(-1, 99),
        np.arange(100) * 2**40,
        np.arange(120, dtype=np.float32).reshape(10, 12).T / 7,
        np.append(np.arange(99) / 7, np.nan),
    ],
)
def test_a_long_array_is_packed_without_loss(numbers):
    figure = Figure([{"z": numbers}], {})
    assert "bdata" in figure.to_json()
    np.testing.assert_array_equal(received(figure)["data"][0]["z"], numbers)


def test_a_missing_number_is_null_and_a_name_ends_no_script():
    figure = Figure([{"x": pd.Series([1, np.nan]), "name": "</script>"}], {})
    assert received(figure)["data"] == [{"x": [1, None], "name": "</script>"}]
    assert "<" not in figure.to_json()


def test_another_layout_leaves_the_figure_as_it_was():
    figure = Figure([], {"height": 1, "margin": {"l": 2, "t": 3}})
    assert figure.with_layout(margin={"t": 4}).layout == {"height": 1, "margin": {"l": 2, "t": 4}}
    assert figure.layout["margin"]["t"] == 3


def test_plotly_accepts_the_figures_that_no_view_of_a_small_run_has():
    epochs = pd.DataFrame({"epoch": [1], "loss": 0.5, "score": 0.2, "shares": [[0.4, 0.6]]})
    runs = pd.DataFrame({"run": ["a"], "difference": 0.1, "low": 0.0, "high": 0.2})
    study = pd.DataFrame({"variant": ["a"], "runs": 1, "comparable": False, "validation": 0.5})
    study = study.assign(test=0.4, validation_spread=np.nan, test_spread=0.1)
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=70), "events": 1})
    figures = [
        training.learning_curves(epochs, "ndcg@10", {"popularity": 0.1}),
        training.learning_curves(epochs.head(0), "", {}),
        training.structure_curves(epochs, ["APA", "APCPA"], "shares"),
        comparisons.overlaid_curves({"a": epochs, "b": epochs}, "ndcg@10"),
        comparisons.difference_plot(runs, "ndcg@10"),
        comparisons.study_plot(study, "ndcg@10"),
        confusion_matrix(pd.DataFrame(np.ones((11, 11)))),
        count_bars(days.astype({"day": str}), by_class=True),
        count_bars(days),
    ]
    assert all(validated(figure).data for figure in figures)
    assert received(figures[-1])["data"][0]["x"][1].startswith("2020-01-02")
