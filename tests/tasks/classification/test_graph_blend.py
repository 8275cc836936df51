from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

from core.models.nodes.training import GraphTraining
from core.tasks.classification import metrics
from core.tasks.classification.blend.blend import MODEL_TERM, TAUGHT
from core.tasks.classification.blend.fitting import Judged, fit_weighting, what_each_adds
from core.tasks.classification.blend.taught import taught_regressions
from tests.helpers import CPU, graph_recipe, planted_recipe, trainable_for, trained

FEATURES = ("features", "C = 1")


@pytest.mark.parametrize(
    ("planted", "baseline"), [("word", "logistic_regression"), ("club", "vote")]
)
def test_a_model_that_has_learned_nothing_ends_level_with_the_best_baseline(
    tmp_path, planted, baseline
):
    summary = trained(planted_recipe(tmp_path, planted, 0, 0, "epochs=1", "learning_rate=1e-6"))[
        1
    ].summary
    assert summary["alone"]["macro_f1"] < 0.7
    assert summary["test"]["macro_f1"] >= summary["baselines"][baseline]["macro_f1"] - 0.02 > 0.9
    assert summary["blend_lead"][0] > 0
    assert "alone" not in summary["baselines"]


def test_random_labels_score_at_chance(tmp_path):
    scores = []
    for seed in range(3):
        recipe = planted_recipe(tmp_path, "club", seed, 0, "epochs=20")
        people = pd.read_csv(tmp_path / "people.csv")
        people["label"] = np.random.default_rng(seed).permutation(people["label"])
        people.to_csv(tmp_path / "people.csv", index=False)
        scores.append(trained(recipe)[1].summary["test"]["micro_f1"])
    assert np.mean(scores) == pytest.approx(1 / 3, abs=0.07)


def test_no_test_label_reaches_an_answer(tmp_path):
    problem = trainable_for(graph_recipe(tmp_path)).problem
    truth = problem.labels.truth.copy()
    test = problem.split["test"]
    truth[test] = np.roll(truth[test], 1, axis=1)
    answers = []
    for one in (problem, replace(problem, labels=replace(problem.labels, truth=truth))):
        task = GraphTraining(one, CPU)
        task.module.eval()
        with torch.no_grad():
            answers.append(task.outcome().tables["predictions"][["prediction", "confidence"]])
    pd.testing.assert_frame_equal(*answers)


def test_a_word_that_no_training_node_has_is_learned_from_the_models_guesses():
    # Nodes 0 and 1 train. Node 4 comes after the training period. Column 3 is a source of its own.
    features = [[1, 0, 0, 1], [0, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]
    truth = np.array([[1, 0], [0, 1], [1, 0], [1, 0], [1, 0]], bool)
    problem = SimpleNamespace(
        features=sparse.csr_array(np.array(features, np.float32)),
        feature_sources=[slice(0, 3), slice(3, 4)],
        labels=SimpleNamespace(truth=truth, is_multilabel=False),
        split={"train": np.arange(2)},
        known_at=lambda part: np.arange(4),
    )
    all_guess_the_second = np.tile(np.float32([0, 5]), (5, 1))
    taught = taught_regressions(problem, all_guess_the_second)
    words, other = (one.weights for one in taught.values())
    assert np.sign(words[:, 1] - words[:, 0]).tolist() == [-1, 1, 0, 0]
    assert np.sign(other[:, 1] - other[:, 0]).tolist() == [0, 0, 0, -1]


def test_a_wide_source_is_also_read_by_topics_which_put_a_wrong_guess_right():
    rng = np.random.default_rng(0)
    classes = np.arange(600) % 2
    shared = rng.random((600, 40)) < np.where(np.arange(40) % 2 == classes[:, None], 0.2, 0.02)
    own_words = 2 * np.eye(600)
    truth = np.eye(2, dtype=bool)[classes]
    problem = SimpleNamespace(
        features=sparse.csr_array(np.hstack([shared, own_words], dtype=np.float32)),
        feature_sources=[slice(0, 640)],
        labels=SimpleNamespace(truth=truth, is_multilabel=False),
        split={"train": np.arange(20)},
        known_at=lambda part: np.arange(600),
    )
    wrong = np.arange(540, 600)
    logits = 5 * truth.astype(np.float32)
    logits[wrong] = logits[wrong, ::-1]
    by_words, by_topics = (
        (one.scores(problem.features[wrong]).argmax(axis=1) == classes[wrong]).mean()
        for one in taught_regressions(problem, logits).values()
    )
    assert by_words < 0.6 < 0.85 < by_topics


def test_each_source_of_features_has_its_own_columns(tmp_path):
    problem = trainable_for(graph_recipe(tmp_path, "features_from=['FS', 'FW']")).problem
    studios, weekdays = (problem.described.names[one] for one in problem.feature_sources)
    assert studios.str.endswith("(by FS)").all()
    assert weekdays.str.endswith("(by FW)").all()
    assert problem.feature_sources[-1].stop == problem.features.shape[1]


def test_what_the_model_adds_includes_what_it_has_taught():
    rng = np.random.default_rng(0)
    strengths = {MODEL_TERM: 0, ("features", f"{TAUGHT} 1"): 4, FEATURES: 0}
    validation, test = (judged(rng, 500, [0.5, 0.5], strengths) for _ in range(2))
    adds = what_each_adds(validation, test, fit_weighting(validation, list(strengths)), [])
    assert {one["signal"]: one["adds"] for one in adds}["model"] > 0.4


def test_the_paper_preset_is_the_model_alone(tmp_path):
    _, outcome = trained(graph_recipe(tmp_path, "preset=paper"))
    assert (outcome.summary["blend"], "blend" in outcome.tables) == ([], False)
    assert outcome.summary["alone"]["macro_f1"] == outcome.summary["test"]["macro_f1"]


def judged(rng, size, shares, strengths):
    truth = np.eye(len(shares), dtype=bool)[rng.choice(len(shares), size, p=shares)]
    terms = {term: one * truth + rng.normal(size=truth.shape) for term, one in strengths.items()}
    return Judged(terms, truth, False)


def test_each_term_is_weighted_by_how_much_it_tells():
    strengths = {MODEL_TERM: 0.5, FEATURES: 1.5, ("vote", "AA"): -1.0}
    validation = judged(np.random.default_rng(0), 4000, [1 / 3] * 3, strengths)
    # With unit noise, a term's log-odds are its strength times its value. None may be negative.
    weights = fit_weighting(validation, list(strengths)).weights
    assert list(weights.values()) == pytest.approx([0.5, 1.5, 0], abs=0.12)


def test_a_small_validation_set_does_not_favour_a_class_by_luck():
    tilts = []
    for seed in range(20):
        validation = judged(np.random.default_rng(seed), 200, [0.25] * 4, {MODEL_TERM: 3})
        tilts.append(np.std(fit_weighting(validation, [MODEL_TERM]).constants))
    assert np.mean(tilts) < 0.2


def test_with_several_labels_a_term_keeps_its_weight_whatever_its_mean():
    rng = np.random.default_rng(0)
    truth = rng.random((300, 3)) < 0.3
    values = 2 * truth + rng.normal(size=truth.shape)
    centred, shifted = (
        fit_weighting(Judged({MODEL_TERM: values + mean}, truth, True), [MODEL_TERM]).weights
        for mean in (-1, 1)
    )
    assert shifted == pytest.approx(centred, rel=0.1)


def test_small_classes_are_not_given_up_for_being_unlikely():
    rng = np.random.default_rng(0)
    shares = [0.82, 0.06, 0.06, 0.06]
    validation, test = (judged(rng, 4000, shares, {MODEL_TERM: 0.9}) for _ in range(2))
    tally = test.tally(fit_weighting(validation, [MODEL_TERM]), validation)
    likeliest = metrics.predict_classes(0.9 * test.terms[MODEL_TERM] + np.log(shares))
    assert (
        metrics.macro_f1(tally.sum(axis=0))
        > metrics.f1_scores(test.truth, likeliest)["macro_f1"] + 0.05
    )
