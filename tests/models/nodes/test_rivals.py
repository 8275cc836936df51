"""GCN, GAT and HAN compute their papers' formulas, explain themselves, and leak nothing."""

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F

from core.models.nodes.views.reasons import node_bars
from core.preparation import prepare
from core.recipes.recipe import check_recipe, with_overrides
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.studies.space import search_space
from core.views.blocks import Chart, flattened
from tests.data.networks.time.seasons import TESTED, league, recipe_of
from tests.helpers import explained, finished_run, graph_recipe, trainable_for, trained
from tests.models.haegnn.test_time import EVERYTHING, FROM_DATES, with_another_future

RIVALS = ["gcn", "gat", "han"]


def dense_attention(projected, scoring, neighbours):
    size = len(projected)
    mask = torch.tensor(np.array([np.isin(range(size), neighbours.of(n)) for n in range(size)]))
    heads = []
    for values, (own, other) in zip(projected.chunk(len(scoring), 1), scoring, strict=True):
        scores = F.leaky_relu((values @ own)[:, None] + values @ other, 0.2)
        heads.append(scores.masked_fill(~mask, -torch.inf).softmax(1) @ values)
    return torch.cat(heads, 1)


def dense_gcn(task, layer, inputs):
    rows = [one.rows(np.arange(150)).toarray() for one in task.problem.similarities]
    links = torch.tensor(np.mean(rows, axis=0) + np.eye(150), dtype=torch.float32)
    scale = links.sum(1, keepdim=True).rsqrt()
    return F.relu(scale * links * scale.T @ inputs @ layer.weight)


def dense_gat(task, layer, inputs):
    return F.elu(dense_attention(inputs @ layer.weight, layer.scoring, *task.neighbours.groups))


def dense_han(task, layer, inputs):
    groups = zip(layer.scoring, task.neighbours.groups, strict=True)
    each = torch.stack([dense_attention(inputs @ layer.weight, *one).relu() for one in groups])
    weights = (layer.semantic(each).tanh() @ layer.query).mean(1).softmax(0)
    return torch.tensordot(weights, each, 1)


@pytest.mark.parametrize(
    ("model", "formula", "setting"),
    [
        ("gcn", dense_gcn, "depth=2"),
        ("gat", dense_gat, "depth=2"),
        ("gat", dense_gat, "neighbours=0"),
        ("han", dense_han, "neighbours=5"),
        ("han", dense_han, "neighbours=0"),
    ],
)
def test_outputs_and_gradients_are_the_formulas(tmp_path, model, formula, setting):
    task = trainable_for(graph_recipe(tmp_path, "dropout=0", setting, model=model))
    plain = torch.tensor(task.problem.features.toarray(), dtype=torch.float32)
    for layer in task.module.layers:
        plain = formula(task, layer, plain)
    ours = task.module.layer_outputs(task.graph)[-1]
    weights = list(task.module.layers.parameters())
    gradients = (torch.autograd.grad(one.square().sum(), weights) for one in (ours, plain))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
    torch.testing.assert_close(ours, plain, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(task.module.eval().layer_outputs(task.graph)[-1], ours)


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(
    ("model", "setting"), [("gcn", "depth=2"), ("gat", "depth=2"), ("han", "neighbours=5")]
)
def test_the_reasons_add_up(tmp_path, model, setting, labelled):
    explainer = explained(graph_recipe(tmp_path, setting, labelled=labelled, model=model))
    of_a_class = explainer.why.of_class(explainer.predictions["prediction"][0])
    for reasons in (explainer.why.of_node(77), of_a_class):
        whole = pytest.approx(reasons.margin - reasons.constant, abs=1e-4)
        assert reasons.features(10_000)["contribution"].sum() == pytest.approx(
            reasons.margin - reasons.constant, abs=1e-3
        )
        assert reasons.attribution.by_node.sum() == whole
        assert reasons.own + reasons.by_later_layers + reasons.structures().sum() == whole
        if model == "han":  # all that it hears comes by some structure
            assert "mixed" not in set(node_bars(reasons, "way")["kind"])


def test_hans_attention_is_each_structures_times_its_weight(tmp_path):
    explainer = explained(graph_recipe(tmp_path, "neighbours=5", model="han"))
    weights = [one.weight for one in explainer.structures]
    explainer.layers[0].scoring.zero_()
    expected = np.zeros(150)
    for weight, neighbours in zip(weights, explainer.neighbours.groups, strict=True):
        expected[neighbours.of(7)] += weight / len(neighbours.of(7))
    shown = explainer.attention(7, 0)["attention"].reindex(range(150), fill_value=0)
    np.testing.assert_allclose(shown, expected, atol=1e-6)


def test_han_gives_least_weight_to_noise(tmp_path):
    settings = "structures=['FSF', 'FWF']", "epochs=60"
    summary = trained(graph_recipe(tmp_path, *settings, model="han"))[1].summary
    studio, weekday = summary["structures"]
    assert studio["weight"] > 0.6 > weekday["weight"]
    assert studio["verdict"] == "useful" != weekday["verdict"]


@pytest.mark.parametrize("model", RIVALS)
def test_nothing_after_a_targets_own_moment_changes_its_answer(tmp_path, model):
    def answers(tables):
        content = recipe_of(tmp_path, tables, *EVERYTHING, *FROM_DATES).as_dict()
        recipe = check_recipe(content | {"model": model}).located(tmp_path)
        outcome = trained(with_overrides(recipe, ["blend=false"]))[1]
        return outcome.embeddings

    tables = league("grid")
    first = answers(tables)
    second = answers(with_another_future(tables, TESTED + 3))
    until = 12 * (TESTED + 3)
    np.testing.assert_allclose(first[:until], second[:until], atol=1e-4)
    assert not np.allclose(first[until:475], second[until:], atol=0.01)


@pytest.mark.parametrize(
    ("model", "own"),
    [("gcn", {"depth"}), ("gat", {"depth", "neighbours"}), ("han", {"neighbours"})],
)
def test_a_search_varies_each_models_own_settings(tmp_path, model, own):
    space = search_space(prepare(graph_recipe(tmp_path, "dim=20", model=model)))
    assert set(space) == {"dim", "dropout", "learning_rate", "weight_decay"} | own
    assert all(isinstance(dim, int) for dim in space["dim"])


def charts_of(opened):
    view = view_of(opened, "weights", {})
    blocks = flattened([view.picture, *view.blocks])
    return {block.name: block for block in blocks if isinstance(block, Chart)}


def test_hans_weights_stand_beside_haegnns_of_the_same_data_and_structures(tmp_path):
    han = OpenedRun(finished_run(graph_recipe(tmp_path, model="han")))
    finished_run(graph_recipe(tmp_path, model="gcn"))
    finished_run(graph_recipe(tmp_path, "structures=['FSF', 'FWF']"))
    recipe = graph_recipe(tmp_path)
    pd.read_csv(tmp_path / "films.csv")[:-1].to_csv(tmp_path / "films.csv", index=False)
    finished_run(recipe)
    assert "other-models" not in charts_of(han)

    haegnn = finished_run(graph_recipe(tmp_path))
    shown = charts_of(han)["other-models"].numbers.set_index("structure")
    name = f"HAEGNN #{haegnn.id[-4:]}"
    assert list(shown) == ["This run: weight", f"{name}: weight", f"{name}: share"]
    for run, column in ((han.run, "This run: weight"), (haegnn, f"{name}: weight")):
        stored = {one.structure: one.weight for one in run.evaluation.structures}
        assert shown[column].to_dict() == stored

    finished_run(graph_recipe(tmp_path, "seed=1"))  # newer, but of another split
    assert list(OpenedRun(han.run).counterparts) == [name, *list(han.counterparts)[1:]]
