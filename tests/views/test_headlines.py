"""Results' opening sentence, and the chart below it."""

import numpy as np
import pytest

from core.analysis.intervals import compare, mean_score
from core.tasks.classification.results import ClassificationResults
from core.tasks.next_item.results import NextItemResults
from core.views.results import results_view
from core.views.sentences.sentences import headline, verdict
from core.wording import times_in_100


def next_items(**hits):
    """A method has a hit in its first so many of 400 cases, or in those given."""
    cases = {name: np.arange(400) < own if np.isscalar(own) else own for name, own in hits.items()}
    tallies = {name: np.column_stack([own, np.ones(400)]) for name, own in cases.items()}
    scores = {name: {"hit@10": own.mean(), "ndcg@10": own.mean()} for name, own in cases.items()}
    return NextItemResults.model_construct(
        epochs=1,
        metric="ndcg@10",
        test=scores.pop("model"),
        baselines=scores,
        **compare(tallies, mean_score),
    )


def classes(model, largest, vote, threshold=None):
    """Each is its share of right answers, and its Macro-F1."""
    test, *others = ({"micro_f1": right, "macro_f1": f1} for right, f1 in (model, largest, vote))
    return ClassificationResults.model_construct(
        epochs=1,
        cases=500,
        metric="macro_f1",
        threshold=threshold,
        test=test,
        baselines=dict(zip(["largest_class", "vote"], others, strict=True)),
        leads={"largest_class": (0.1, 0.2), "vote": (0.01, 0.1)},
    )


def opening(results):
    view = results_view(results, {}, {}, [], [])
    labels = view.picture.figure.data[1]["text"]
    return view, labels


@pytest.mark.parametrize(
    ("hits", "words"),
    [(80, "more than luck"), (200, "no better"), (320, "clearly worse")],
)
def test_the_verdict_stays_true_when_the_model_loses(hits, words):
    said = verdict(next_items(model=200, popularity=20, transitions=hits))
    assert said.endswith(f" is {words}.")


def test_a_lead_within_the_noise_is_not_called_clear():
    results = next_items(model=200, transitions=np.arange(400) >= 208)
    low, high = results.intervals["model"]
    assert high - low == pytest.approx(2 * 1.96 * 0.025, rel=0.15)
    assert verdict(results).endswith("manages 48 in 100. The model's lead could be luck.")


def test_the_sentence_and_the_bars_have_the_strongest_simple_method_by_one_measure():
    view, labels = opening(next_items(model=300, popularity=152, same_again=280))
    assert "among them 75 times in 100" in view.headline
    assert "simple method, recommending the same again, manages 70 in 100." in view.headline
    assert view.picture.figure.data[0]["x"] == pytest.approx([75, 70, 38])
    assert labels[1] == "<b>70 in 100</b> Recommending the same again"


def test_validation_chooses_the_method_but_one_that_tests_better_is_not_hidden():
    validated = {"popularity": 0.3, "transitions": 0.2}
    said = headline(next_items(model=300, popularity=200, transitions=201), validated)
    assert said.endswith("method, recommending what is popular, manages 50 in 100.")
    said = headline(next_items(model=300, popularity=200, transitions=240), validated)
    assert said.endswith("popular manages 50 in 100, and counting what follows what 60 in 100.")


def test_a_verdict_that_the_bars_do_not_show_names_its_measure():
    said = verdict(classes((0.7, 0.7), (0.4, 0.2), (0.72, 0.6)))
    assert said.endswith("72 in 100. By a finer measure, Macro-F1, the model is clearly better.")


@pytest.mark.parametrize(("right", "largest"), [(0.93, 0.9), (0.8, 0.5)])
def test_uneven_classes_are_judged_by_a_score_that_counts_the_small_ones(right, largest):
    view, labels = opening(classes((right, 0.6), (largest, 0.3), (0.4, 0.5)))
    assert "the model scores 0.60" in view.headline
    assert "a vote of the neighbours, scores 0.50." in view.headline
    assert [label[:11] for label in labels] == ["<b>0.60</b>", "<b>0.50</b>", "<b>0.30</b>"]
    assert f"largest is right {times_in_100(largest)}" in view.notes[0].text


def test_several_labels_have_one_measure_too():
    view, labels = opening(classes((0.7, 0.6), (0.4, 0.3), (0.6, 0.5), threshold=0.5))
    assert ("score of 0.60" in view.headline, labels[0][:11]) == (True, "<b>0.60</b>")


@pytest.mark.parametrize(
    ("share", "said"),
    [(0, "0 times"), (0.0004, "0.04 times"), (0.0097, "1 time"), (0.9999, "99.9 times")],
)
def test_rounding_never_says_never_or_always(share, said):
    assert times_in_100(share) == f"{said} in 100"
