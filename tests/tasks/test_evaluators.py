"""Any scorer, with no model behind it, gets a task's baselines, metrics and intervals."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse

from core.preparation import define_problem, prepare
from core.tables.notes import Notes
from core.tasks.classification.evaluation import Scorer
from core.tasks.classification.task import CLASSIFICATION
from core.tasks.embedding.task import EMBEDDING
from core.tasks.links.links import VALIDATION
from core.tasks.links.task import MISSING_LINKS
from core.tasks.next_item.task import NEXT_ITEM
from tests.helpers import graph_recipe, link_recipe, sequence_recipe


def problem_of(recipe):
    return define_problem(prepare(recipe), Notes())


def check_is_perfect(task, problem, oracle, baselines):
    summary = task.evaluate(problem, {"model": oracle}).summary
    assert summary["validation"][task.metric] == pytest.approx(1)
    assert summary["intervals"]["model"] == pytest.approx([1, 1])
    assert summary["baselines"].keys() == baselines
    for name, (low, high) in summary["leads"].items():
        lead = 1 - summary["baselines"][name][task.metric]
        assert low - 1e-9 <= lead <= high + 1e-9


def test_knowing_the_next_item_scores_one(tmp_path):
    problem = problem_of(sequence_recipe(tmp_path))

    def oracle(cases):
        return np.eye(len(problem.histories.items))[cases.targets]

    check_is_perfect(NEXT_ITEM, problem, oracle, {"popularity", "transitions"})


def test_knowing_the_classes_scores_one(tmp_path):
    problem = problem_of(graph_recipe(tmp_path))
    oracle = Scorer(problem.labels.truth.astype(np.float32))
    baselines = {"largest_class", "logistic_regression", "vote"}
    check_is_perfect(CLASSIFICATION, problem, oracle, baselines)


def test_knowing_the_hidden_links_scores_one(tmp_path):
    problem = problem_of(link_recipe(tmp_path, "structures=['DGI']"))
    links = problem.links
    # On validation, the test links are among the negatives.
    scores = links.matrix(links.parts < 0).toarray() + 1.0 * links.matrix(links.parts == VALIDATION)

    check_is_perfect(MISSING_LINKS, problem, lambda sources: scores[sources], {"degree", "chance"})


def test_embeddings_that_are_the_features_have_no_lead_over_them(tmp_path):
    problem = problem_of(graph_recipe(tmp_path, labelled=False))
    features = np.random.default_rng(0).random((150, 4), np.float32)
    network = replace(problem.network, features={"film": sparse.csr_array(features)})
    problem = replace(problem, network=network)
    summary = EMBEDDING.evaluate(problem, {"model": torch.from_numpy(features)}).summary
    assert summary["leads"] == {"features": pytest.approx([0, 0])}
