from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn import metrics as reference
from sklearn.metrics.pairwise import paired_cosine_distances

from core.data.networks.labels import Labels
from core.models.nodes.objectives import Classification, NeighbourRanking
from core.tasks.classification import baselines
from tests.helpers import CPU, graph_recipe, trainable_for, trained


def giving(outputs):
    """A model whose outputs are fixed."""
    return lambda graph, nodes=slice(None): outputs[nodes]


def random_outputs(width):
    return torch.randn(150, width, generator=torch.Generator().manual_seed(0))


def with_a_second_label(problem):
    truth = np.column_stack([problem.labels.truth, np.arange(150) % 2 == 0])
    return replace(problem, labels=Labels([*problem.labels.classes, "even"], truth))


def cosines(vectors, rows):
    """Of each row's node to its neighbour, and to its negative."""
    node, *others = np.asarray(vectors, dtype=float)[rows.T]
    return [1 - paired_cosine_distances(node, other) for other in others]


@pytest.mark.parametrize("balance", [True, False])
def test_the_loss_is_cross_entropy_in_which_classes_may_count_alike(tmp_path, balance):
    task = trainable_for(graph_recipe(tmp_path, f"balance={balance}".lower()))
    logits = random_outputs(3)
    train = task.problem.split["train"]
    classes = task.problem.labels.truth[train].argmax(axis=1)
    losses = -logits.log_softmax(dim=1).numpy()[train, classes]
    expected = (
        np.mean([losses[classes == c].mean() for c in range(3)]) if balance else losses.mean()
    )
    assert task.objective.loss(giving(logits), None, None).item() == pytest.approx(expected, 1e-5)


def test_between_equal_scores_the_lower_validation_loss_wins(tmp_path):
    task = trainable_for(graph_recipe(tmp_path))
    truth = torch.from_numpy(task.problem.labels.truth).float()
    unsure, sure = (task.objective.validate(giving(scale * truth), None) for scale in (1, 5))
    assert unsure.score == sure.score == 1
    assert sure.tie_break > unsure.tie_break


@pytest.mark.parametrize("balance", [True, False])
def test_with_several_labels_each_class_has_a_sigmoid_of_its_own(tmp_path, balance):
    recipe = graph_recipe(tmp_path, "blend=false", f"balance={balance}".lower())
    problem = with_a_second_label(trainable_for(recipe).problem)
    objective = Classification(problem, CPU)
    logits = random_outputs(4)
    train = problem.split["train"]
    probabilities = logits.sigmoid().numpy()
    expected = 0
    for has, probability in zip(problem.labels.truth[train].T, probabilities[train].T, strict=True):
        weights = np.where(has & balance, (~has).sum() / has.sum(), 1)
        expected += reference.log_loss(has, probability, sample_weight=weights) * weights.mean()
    assert objective.loss(giving(logits), None, None).item() == pytest.approx(expected, 1e-5)
    table = objective.report(giving(logits), None, logits.numpy()).evaluation.tables["predictions"]
    assert table["prediction"].str.contains(" + ", regex=False).any()
    confidences = objective.predict(giving(logits), None).confidence
    np.testing.assert_allclose(confidences, probabilities.max(axis=1), rtol=1e-5)


def test_the_reported_scores_are_scikit_learns_for_the_reported_predictions(tmp_path):
    task = trainable_for(graph_recipe(tmp_path, "blend=false"))
    logits = random_outputs(3)
    report = task.objective.report(giving(logits), None, logits.numpy()).evaluation
    for part in ("validation", "test"):
        rows = report.tables["predictions"].query(f"part == '{part}'")
        pair = rows["label"], rows["prediction"]
        expected = reference.f1_score(*pair, average="macro")
        assert report.summary[part]["macro_f1"] == pytest.approx(expected)
    np.testing.assert_allclose(
        report.tables["classes"][["precision", "recall", "f1", "tested"]].T,
        reference.precision_recall_fscore_support(*pair),
    )
    np.testing.assert_array_equal(report.tables["confusion"], reference.confusion_matrix(*pair))


def test_the_baseline_vote_is_the_best_structures_on_the_test_nodes(tmp_path):
    task, outcome = trained(graph_recipe(tmp_path, "structures=['FWF', 'FSF']"))
    labels = task.problem.labels
    split = task.problem.split
    predicted = baselines.vote(task.problem.similarities[1], labels, split["train"])
    test = split["test"]
    expected = reference.f1_score(labels.truth[test], predicted[test], average="macro")
    assert outcome.summary["baselines"]["vote"]["macro_f1"] == pytest.approx(expected)


def test_without_labels_the_loss_is_logistic_in_the_cosines_margin(tmp_path):
    objective = trainable_for(graph_recipe(tmp_path, labelled=False)).objective
    outputs = random_outputs(16)
    near, far = cosines(outputs, objective.sampler.draw(np.random.default_rng(0)))
    found = objective.loss(giving(outputs), None, np.random.default_rng(0))
    assert found.item() == pytest.approx(np.log1p(np.exp((far - near) / 0.2)).mean(), 1e-5)


def test_auc_is_how_often_the_neighbour_is_nearer_and_a_tie_counts_half(tmp_path):
    problem = trainable_for(graph_recipe(tmp_path, labelled=False)).problem
    outputs = random_outputs(16)
    objective = NeighbourRanking(problem, CPU)
    near, far = cosines(outputs, problem.split["validation"])
    for embeddings, auc in ((outputs, (near > far).mean()), (torch.ones(150, 16), 0.5)):
        model = SimpleNamespace(layer_outputs=lambda graph, last=embeddings: [last])
        assert objective.validate(model, None).score == pytest.approx(auc)


def test_without_labels_the_baseline_is_the_cosine_of_the_features(tmp_path):
    problem = trainable_for(graph_recipe(tmp_path, labelled=False)).problem
    features = random_outputs(4).exp().numpy()
    network = replace(problem.network, features={"film": sparse.csr_array(features)})
    objective = NeighbourRanking(replace(problem, network=network), CPU)
    near, far = cosines(features, problem.split["validation"])
    assert objective.baselines() == {"features": pytest.approx((near > far).mean())}
