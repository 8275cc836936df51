from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, f1_score, normalized_mutual_info_score

from core.data.networks.labels import Labels
from core.tasks.classification import baselines, metrics
from core.tasks.classification.evaluation import Baselines
from core.tasks.embedding.pairs import PairSampler, hold_out_pairs
from tests.data.networks.similarity.test_semsim import similarity_of
from tests.helpers import network_of


def labels_of(classes):
    return Labels(["a", "b"], np.eye(2, dtype=bool)[classes])


def sharing(hubs):
    """The similarity of nodes that are each linked to one hub."""
    links = np.eye(max(hubs) + 1)[hubs]
    sizes = {"node": len(links), "hub": links.shape[1]}
    return similarity_of("NHN", network_of(sizes, {("r", "node", "hub"): links}))


def test_a_threshold_adds_classes_to_the_top_one():
    probabilities = np.array([[0.9, 0.5, 0.4], [0.1, 0.3, 0.2]])
    assert metrics.predict_classes(probabilities, 0.5).tolist() == [[1, 1, 0], [0, 1, 0]]


def test_the_threshold_is_the_one_that_parts_true_labels_from_false():
    probabilities = np.array([[0.9, 0.27], [0.22, 0.9]])
    assert metrics.best_threshold(probabilities, np.array([[1, 1], [0, 1]], bool)) == 0.25


def test_clustering_is_scored_as_scikit_learn_scores_the_plain_clusters():
    clusters = np.arange(40) // 20
    classes = (np.arange(40) >= 14).astype(int)
    embeddings = 100 * clusters[:, None] + np.random.default_rng(0).normal(size=(40, 2))
    assert metrics.clustering_scores(embeddings, labels_of(classes).truth) == pytest.approx(
        {
            "nmi": normalized_mutual_info_score(classes, clusters),
            "ari": adjusted_rand_score(classes, clusters),
        }
    )


def test_the_largest_class_is_that_of_the_training_nodes():
    predicted = baselines.largest_class(labels_of([1, 1, 0, 0, 0]), np.arange(3))
    assert predicted.tolist() == [[False, True]] * 5


def regression(features, labels, train, validation):
    fitted = baselines.logistic_regressions(features, labels, train)
    return baselines.best_on_validation(fitted, features, labels, validation)[1]


def test_logistic_regression_is_balanced_and_takes_the_penalty_that_validates_best():
    rng = np.random.default_rng(0)
    classes = (rng.random(300) < 0.2).astype(int)
    features = sparse.csr_array(rng.normal(size=(300, 30)) / 4 + classes[:, None] / 15)
    train = np.arange(100)
    validation = np.arange(100, 300)
    candidates = [
        LogisticRegression(C=c, class_weight="balanced")
        .fit(features[train], classes[train])
        .predict(features)
        for c in (1, 10, 100)
    ]
    scores = [f1_score(classes[validation], one[validation], average="macro") for one in candidates]
    assert len(set(scores)) == 3
    found = regression(features, labels_of(classes), train, validation)
    assert found.argmax(axis=1).tolist() == candidates[np.argmax(scores)].tolist()


def test_logistic_regression_can_give_a_node_several_labels():
    truth = np.array([[1, 0], [0, 1], [1, 1]] * 10, dtype=bool)
    features = sparse.csr_array(truth.astype(float))
    labels = Labels(["a", "b"], truth)
    found = regression(features, labels, np.arange(15), np.arange(15, 30))
    assert found.tolist() == truth.tolist()


def test_only_training_nodes_vote_and_each_class_has_one_vote_in_all():
    # The first hub has two of the five training nodes of a, and the only one of b.
    hubs = [0, 0, 0, 1, 1, 1, 0, 1, 2]
    labels = labels_of([0, 0, 1, 0, 0, 0, 0, 1, 0])
    predicted = baselines.vote(sharing(hubs), labels, np.arange(6))
    assert predicted[6:].tolist() == [[False, True], [True, False], [False, False]]


def test_a_node_is_never_its_own_neighbour_or_negative():
    sampler = PairSampler([sharing([0, 0, 1, 1])])
    rng = np.random.default_rng(0)
    rows = np.vstack([sampler.draw(rng) for _ in range(100)])
    assert set(map(tuple, rows[:, :2])) == {(0, 1), (1, 0), (2, 3), (3, 2)}
    assert set(rows[rows[:, 0] == 0, 2]) == {1, 2, 3}


def test_a_fifth_of_the_pairs_are_held_out_each_in_one_part():
    # Four structures that agree draw each of the 50 pairs, from both its ends.
    split = hold_out_pairs([sharing(np.arange(100) // 2)] * 4, "node", seed=0)
    validation, test = ({frozenset(row[:2]) for row in rows} for rows in split.values())
    assert (len(validation), len(test), len(validation | test)) == (5, 5, 10)


def test_a_node_without_an_answer_counts_as_wrong():
    truth = np.eye(2, dtype=bool)[[0, 0, 1, 1]]
    half_answered = truth & np.array([[True], [False], [True], [False]])
    assert metrics.f1_scores(truth, half_answered)["micro_f1"] == 0.5


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("telling", [0, 0.2])
def test_features_that_tell_a_little_beat_chance_and_random_ones_do_not(telling, seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(3, size=400)
    words = np.where(rng.random(400) < telling, classes, rng.integers(3, size=400))
    problem = SimpleNamespace(
        labels=Labels(["a", "b", "c"], np.eye(3, dtype=bool)[classes]),
        features=sparse.csr_array(np.eye(3)[words]),
        split={"train": np.arange(400)},
        similarities=[],
    )
    assert Baselines(problem).beat_chance == bool(telling)
