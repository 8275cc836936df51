import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from scipy import special

import core
from core.models.nodes.reach import reach
from core.models.nodes.views import sentences
from core.recipes.recipe import check_recipe
from core.runs.load import explainer, stored_problem, stored_weights
from core.views.figures import networks
from tests.helpers import CPU, explained, graph_recipe


@pytest.mark.parametrize("setting", ["neighbours=8", "neighbours=0", "layers=['cal', 'cal']"])
def test_the_attention_shown_is_the_attention_used(tmp_path, setting):
    run = core.train(graph_recipe(tmp_path, "gates=false", "heads=2", setting))
    opened = explainer(run)
    task = run.model.make_trainable(stored_problem(run), CPU)
    task.module.eval().requires_grad_(False).load_state_dict(stored_weights(run))
    states = [task.graph.features, *task.module.layer_outputs(task.graph)]
    for layer in opened.layers:
        shown = opened.attention(7, layer)
        values = (states[layer] @ task.module.layers[layer].weight).numpy()[shown.index]
        heads = [shown[f"head {h + 1}"].to_numpy() @ values[:, 8 * h : 8 * h + 8] for h in range(2)]
        torch.testing.assert_close(F.elu(torch.tensor(np.concatenate(heads))), states[layer + 1][7])
        assert shown["attention"].sum() == pytest.approx(1)
    assert shown.loc[7, ["name", "via"]].tolist() == ["Film 7", "itself"]


def test_behind_a_closed_gate_nobody_has_influence(tmp_path):
    opened = explained(graph_recipe(tmp_path, "learning_rate=1e-12"))
    assert opened.layer_contribution(1) < 1e-6
    assert reach(opened, 7)["influence"].max() < 1e-6
    others = opened.attention(7, 1).drop(7)
    assert "adds almost nothing" in sentences.about_neighbours(
        "x", others, "attention", opened.layer_contribution(1)
    )


@pytest.mark.parametrize("neighbours", [0, 32])
def test_on_a_chain_each_cal_reaches_one_node_further(tmp_path, neighbours):
    size = 12
    table = {"id": range(size), "links": [f"{n};{n + 1}" for n in range(size)], "y": [0, 1] * 6}
    pd.DataFrame(table).to_csv(tmp_path / "n.csv", index=False)
    entry = {"file": "n.csv", "nodes": {"id": "node", "links": "link"}, "label": "y"}
    settings = {"structures": ["NLN"], "epochs": 2, "gates": False, "neighbours": neighbours}
    content = {"data": {"tables": [entry | {"separators": {"links": ";"}}]}, "settings": settings}
    opened = explained(check_recipe(content).located(tmp_path))
    reached = reach(opened, 0)
    assert reached[["id", "layers", "direct", "through"]].to_numpy().tolist() == [
        ["1", 1, True, 0], ["2", 2, False, 1], ["3", 3, False, 2],
    ]  # fmt: skip
    assert (reached["influence"] > 0).all()
    drawing = networks.reach_drawing(opened.predictions.iloc[0], reached, {})
    assert [node.get("shape", "dot") for node in drawing.nodes] == [
        "dot",
        "dot",
        "diamond",
        "diamond",
    ]


def test_influences_at_all_distances_are_shares_of_one_gradient(tmp_path):
    opened = explained(graph_recipe(tmp_path, "gates=false", "neighbours=12"))
    inputs = opened.inference.input(1).clone().requires_grad_()
    states = inputs
    attention = opened.neighbours.attention(CPU)
    for layer in opened.layers.values():
        states = layer.attended(states, attention)
    states[0].norm().backward()
    sizes = inputs.grad.norm(dim=1).numpy()
    reached = reach(opened, 0)
    assert reached["layers"].nunique() > 1
    np.testing.assert_allclose(
        reached["influence"], (sizes / sizes.sum())[reached.index], atol=1e-5
    )


def test_the_planted_structure_is_the_one_that_predictions_depend_on(tmp_path):
    recipe = graph_recipe(tmp_path, "structures=['FSF', 'FWF']", "epochs=40")
    entry = recipe.data.tables[0].model_copy(update={"features": ["mood"]})
    opened = explained(
        recipe.model_copy(update={"data": recipe.data.model_copy(update={"tables": [entry]})})
    )
    lost = pd.concat(map(opened.without_each_structure, range(150))).groupby("structure")
    assert lost["confidence lost"].mean()["FSF"] > 0.1 > lost["confidence lost"].mean()["FWF"]
    drops = opened.tables["by_class"].groupby("structure")["validation_drop"].mean()
    assert drops["FSF"] > max(drops["FWF"], 0.05)


def test_attention_between_classes_is_the_sum_of_the_nodes_attention(tmp_path):
    run = core.train(graph_recipe(tmp_path, "heads=1", "gates=false", "epochs=20"))
    opened = explainer(run)
    weights = stored_weights(run)
    values = opened.input(1) @ weights["layers.1.weight"].numpy()
    own_scores, neighbour_scores = weights["layers.1.scoring"][0].numpy() @ values.T
    classes = opened.predictions["prediction"].to_numpy()
    rows = []
    for node in range(150):
        others = opened.neighbours.of(node)
        scores = own_scores[node] + neighbour_scores[others]
        attention = special.softmax(np.where(scores > 0, scores, 0.2 * scores))
        given = {"from": classes[node], "to": classes[others], "attention": attention}
        rows.append(pd.DataFrame(given)[others != node])
    pairs = pd.concat(rows, ignore_index=True)
    expected = pd.crosstab(
        pairs["from"], pairs["to"], pairs["attention"], aggfunc="sum", normalize="index"
    )
    even = pd.crosstab(pairs["from"], pairs["to"], normalize="index")
    assert (expected - even).abs().max(axis=None) > 1e-3
    learned, evenly = opened.class_attention(1)
    np.testing.assert_allclose(learned, expected, atol=1e-5)
    np.testing.assert_allclose(evenly, even, atol=0.01)


def test_groups_without_labels_are_named_by_what_is_typical(tmp_path):
    opened = explained(graph_recipe(tmp_path, "structures=['FSF']", "epochs=20", labelled=False))
    films = pd.read_csv(tmp_path / "films.csv").assign(group=opened.predictions["prediction"])
    largest = opened.tables["groups"].iloc[0]
    commonest = films[films["group"] == largest["group"]]["studio"].mode()[0]
    assert largest["group"] == f"Group 1: {commonest} (studio)"
