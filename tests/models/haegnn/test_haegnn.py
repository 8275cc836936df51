from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from scipy import sparse
from sklearn.metrics import f1_score

from benchmarks.orders import planted
from core.data.networks.labels import Labels
from core.data.networks.similarity import semsim
from core.data.networks.similarity.neighbours import find_neighbours
from core.learning.loop import Hooks, fit
from core.learning.products import ConstantMatrix, as_tensor
from core.models.haegnn.network import HAEGNN, SCL
from core.models.haegnn.settings import GraphSettings
from core.models.nodes import attention
from core.models.nodes.attention import ListAttention, MaskAttention, attend
from core.models.nodes.graph import Graph, SimilarityProduct
from core.models.nodes.training import GraphTraining, shares
from core.recipes.recipe import load_recipe, with_overrides
from core.tasks.classification import metrics
from core.tasks.classification.baselines import vote_score
from tests.data.networks.similarity.test_semsim import as_dense, similarity_of
from tests.helpers import (
    CPU,
    SAMPLES,
    graph_recipe,
    network_of,
    random_bibliography,
    trainable_for,
    trained,
)


def assert_same_with_gradients(fast, plain, inputs, tolerance=1e-4):
    torch.testing.assert_close(fast, plain.float(), atol=tolerance, rtol=tolerance)
    direction = torch.randn_like(fast)
    gradients = [torch.autograd.grad((out * direction).sum(), inputs) for out in (fast, plain)]
    torch.testing.assert_close(*gradients, atol=10 * tolerance, rtol=10 * tolerance)


def masked_attention(own, other, mask):
    scores = F.leaky_relu(own[:, :, None] + other[:, None, :], 0.2)
    return scores.masked_fill(~mask, -torch.inf).softmax(dim=-1)


def graph_of(features, similarities, neighbours):
    found = find_neighbours(similarities, neighbours, seed=0)
    graph = Graph(
        ConstantMatrix(features, CPU),
        [SimilarityProduct(s.operator, s.mirrored, CPU) for s in similarities],
        as_tensor(np.stack([s.row_sums for s in similarities]), CPU),
        [attention.attention_over(found, CPU)],
        list(range(len(similarities))),
    )
    return graph, found


def opened(model):
    for name, parameter in model.named_parameters():
        if name.endswith(("gate", "logits")):
            torch.nn.init.uniform_(parameter, 0.3, 1)
    return model.eval()


@pytest.mark.parametrize("spread", [1, 10, 80])
@pytest.mark.parametrize("as_lists", [True, False])
def test_fast_attention_equals_the_masked_softmax(monkeypatch, as_lists, spread):
    monkeypatch.setattr(attention, "TILE_ENTRIES", 1)
    torch.manual_seed(spread)
    mask = (torch.rand(40, 40) < 0.2) | torch.eye(40, dtype=torch.bool)
    lists = np.where(mask.numpy(), np.arange(40), -1).astype(np.int32)
    over = ListAttention(lists, CPU) if as_lists else MaskAttention(mask.numpy(), CPU)
    inputs = [spread * torch.randn(2, 40), spread * torch.randn(2, 40), torch.randn(2, 40, 3)]
    own, other, values = (tensor.requires_grad_() for tensor in inputs)
    plain = masked_attention(own.double(), other.double(), mask) @ values.double()
    fast = torch.stack([attend(*head, over) for head in zip(*inputs, strict=True)])
    assert_same_with_gradients(fast, plain, inputs)


def test_attention_stays_finite_where_all_scores_are_far_below_zero():
    torch.manual_seed(0)
    mask = torch.ones(6, 6, dtype=torch.bool)
    other = torch.randn(6)
    values = torch.randn(6, 3)
    own = torch.full((6,), -200.0)
    fast = attend(own, other, values, MaskAttention(mask.numpy(), CPU))
    plain = masked_attention(own[None].double(), other[None].double(), mask)[0] @ values.double()
    torch.testing.assert_close(fast, plain.float())


def plainly(model, features, similarities, mask):
    """The formulas of docs/models.md, with every N x N matrix written out."""
    mixed = sum(
        w * s for w, s in zip((4 * model.structure_logits).softmax(0), similarities, strict=True)
    )
    scale = mixed.sum(dim=1).rsqrt()
    nodes = features
    for layer in model.layers:
        projected = nodes @ layer.weight
        if isinstance(layer, SCL):
            spread = scale[:, None] * mixed * scale @ projected
            nodes = F.elu(spread if layer.gate is None else spread + 4 * layer.gate * projected)
            continue
        heads = torch.stack(projected.chunk(len(layer.scoring), dim=1))
        own, other = ((heads * layer.scoring[:, side, None]).sum(-1) for side in (0, 1))
        attended = F.elu(torch.cat(list(masked_attention(own, other, mask) @ heads), dim=1))
        before = projected if nodes is features else nodes
        nodes = attended if layer.gate is None else before + layer.gate * attended
    return model.classifier(nodes)


@pytest.mark.parametrize("layers", [["scl", "cal", "cal"], ["cal", "scl", "scl"]])
@pytest.mark.parametrize(("gates", "neighbours", "dense_up_to"), [(True, 4, 0), (False, 0, 999)])
def test_the_model_equals_the_dense_formulas(monkeypatch, layers, gates, neighbours, dense_up_to):
    monkeypatch.setattr(semsim, "MOST_DENSE_NODES", dense_up_to)
    torch.manual_seed(0)
    network = random_bibliography(1, authors=200, papers=80, density=0.05)
    similarities = [similarity_of(t, network) for t in ("APA", "APTPA", "AP[cites>]PA", "APCPTPA")]
    assert any(s.operator.left.nnz for s in similarities) == (dense_up_to == 0)
    features = sparse.random_array((200, 50), density=0.05, format="csr", rng=0)
    graph, found = graph_of(features, similarities, neighbours)
    mask = torch.tensor(np.array([np.isin(np.arange(200), found.of(n)) for n in range(200)]))
    model = opened(HAEGNN(50, 4, 3, GraphSettings(dim=8, heads=2, layers=layers, gates=gates)))
    dense = [as_tensor(as_dense(similarity), CPU) for similarity in similarities]
    plain = plainly(model, as_tensor(features.toarray(), CPU), dense, mask)
    assert_same_with_gradients(model(graph), plain, list(model.parameters()))


@pytest.mark.parametrize("layers", [["scl"], ["cal", "cal"], ["scl", "cal", "cal", "cal"]])
def test_k_layers_reach_k_hops_and_no_further(layers):
    chain = network_of({"node": 8}, {("next", "node", "node"): np.eye(8, k=1)})
    graph, _ = graph_of(np.eye(8), [similarity_of("NN", chain)], 32)
    torch.manual_seed(0)
    model = opened(HAEGNN(8, 1, 2, GraphSettings(dim=8, heads=2, layers=layers)))
    # With one feature a node, a row of the first weight matrix is that node's input.
    (gradient,) = torch.autograd.grad(model(graph)[0].sum(), model.layers[0].weight)
    assert gradient.abs().sum(dim=1).nonzero().ravel().tolist() == list(range(len(layers) + 1))


def test_dropout_acts_on_an_scls_projection_and_on_the_classifiers_input():
    lonely = network_of({"node": 100}, {("next", "node", "node"): np.zeros((100, 100))})
    graph, _ = graph_of(np.eye(100), [similarity_of("NN", lonely)], 32)
    torch.manual_seed(0)
    model = HAEGNN(100, 1, 2, GraphSettings(layers=["scl"], dropout=0.5))
    model.classifier = torch.nn.Identity()
    assert (model.layer_outputs(graph)[0] == 0).float().mean() == pytest.approx(0.5, abs=0.03)
    assert (model(graph) == 0).float().mean() == pytest.approx(0.75, abs=0.03)


def test_a_new_model_has_its_gates_closed():
    model = HAEGNN(5, 1, 2, GraphSettings())
    assert [layer.gate.item() for layer in model.layers] == [0, 0, 0, 0]


def test_the_structures_that_are_left_share_the_weight_as_before(tmp_path):
    task = trainable_for(graph_recipe(tmp_path))
    task.module.structure_logits.data = torch.tensor([0.5, 0.2, 0.3]).log() / 4
    assert task.module.structure_weights(task.without(0)).tolist() == pytest.approx([0.4, 0.6])


@pytest.mark.parametrize("text", ["APCPA", "APC(T)PA", "APCPTPA", "AP[cites>]PCPA"])
def test_a_product_with_factored_hubs_equals_the_dense_one(monkeypatch, text):
    monkeypatch.setattr(semsim, "MOST_DENSE_NODES", 0)
    similarity = similarity_of(text, random_bibliography(1, authors=200, papers=60, density=0.15))
    product = SimilarityProduct(similarity.operator, similarity.mirrored, CPU)
    torch.manual_seed(0)
    values = torch.randn(200, 3, requires_grad=True)
    plain = as_tensor(as_dense(similarity), CPU) @ values
    assert_same_with_gradients(product @ values, plain, [values])


def test_changing_the_test_labels_changes_no_weight(tmp_path):
    problem = trainable_for(graph_recipe(tmp_path, "epochs=8")).problem
    truth = problem.labels.truth.copy()
    truth[problem.split["test"]] = np.roll(truth[problem.split["test"]], 1, axis=1)
    weights = []
    for labels in (problem.labels, Labels(problem.labels.classes, truth)):
        task = GraphTraining(replace(problem, labels=labels), CPU)
        fit(task, problem.settings, Hooks())
        weights.append((task.module.state_dict(), task.baselines()))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_the_planted_truth_of_the_sample_is_found():
    _, outcome = trained(load_recipe(SAMPLES / "bibliography" / "haegnn.toml"))
    summary = outcome.summary
    assert 0.70 < summary["baselines"]["logistic_regression"]["macro_f1"] < 0.80
    assert 0.87 < summary["test"]["macro_f1"] < 0.96
    structures = pd.DataFrame(summary["structures"]).set_index("structure")
    assert structures["validation_drop"].idxmax() == structures["vote"].idxmax() == "APCPA"
    assert structures["weight"].idxmin() == structures["vote"].idxmin() == "APYPA"
    assert structures[["weight", "share"]].sum().tolist() == pytest.approx([1, 1])


def test_several_labels_unlabelled_nodes_and_lonely_ones(tmp_path):
    recipe = graph_recipe(tmp_path, "epochs=60")
    films = pd.read_csv(tmp_path / "films.csv", dtype=str)
    films.loc[films["weekday"] < "3", "genre"] += "|early"
    films.loc[:9, "genre"] = None
    films.loc[8:12, ["studio", "weekday"]] = None
    films.to_csv(tmp_path / "films.csv", index=False)
    recipe.data.tables[0].separators = {"genre": "|"}
    _, outcome = trained(recipe)
    assert np.isfinite(outcome.embeddings).all()
    assert outcome.summary["test"]["nmi"] is None
    assert outcome.tables["classes"].set_index("class").loc["early", "f1"] > 0.9
    predictions = outcome.tables["predictions"]
    assert set(predictions["part"][:10]) == {"unlabelled"}
    assert (predictions["prediction"] != "").all()


def mean_test_margin(task):
    outputs = task.module.eval()(task.graph).detach()
    node, neighbour, negative = outputs[task.problem.split["test"].T]
    return (F.cosine_similarity(node, neighbour) - F.cosine_similarity(node, negative)).mean()


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_without_labels_held_out_neighbours_are_told_from_random_nodes(tmp_path, preset):
    settings = ("epochs=40", "structures=['FSF']", f"preset={preset}")
    recipe = graph_recipe(tmp_path, *settings, labelled=False)
    untrained = trainable_for(recipe)
    (task, outcome) = trained(recipe)
    assert outcome.summary["test"]["auc"] > 0.8
    # Averaging over neighbours already orders the pairs, so training shows in the margin.
    assert mean_test_margin(task) > mean_test_margin(untrained) + 0.2
    assert outcome.summary["test"]["macro_f1"] is None
    assert outcome.summary["structures"][0]["validation_drop"] is None
    held_out = {frozenset(row[:2]) for rows in task.problem.split.values() for row in rows}
    drawn = task.objective.sampler.draw(np.random.default_rng(0))
    assert not held_out & {frozenset(row[:2]) for row in drawn}


def test_without_structures_the_informative_one_is_chosen_first(tmp_path):
    assert (
        trainable_for(graph_recipe(tmp_path, "structures=[]")).problem.settings.structures[0]
        == "FSF"
    )


def test_a_nodes_own_label_never_votes():
    pairs = network_of(
        {"node": 20, "hub": 10}, {("r", "node", "hub"): np.eye(10).repeat(2, axis=0)}
    )
    unlike = Labels(["a", "b"], np.eye(2, dtype=bool)[np.arange(20) % 2])
    assert vote_score(similarity_of("NHN", pairs), unlike, np.arange(20)) == 0


def test_shares_on_paper():
    row_sums = np.array([[3.0, 1, 1], [2, 5, 1]])
    assert shares(np.array([0.5, 0.5]), row_sums).tolist() == pytest.approx([1 / 3, 2 / 3])


def test_f1_equals_scikit_learns():
    true, guessed = np.random.default_rng(0).integers(4, size=(2, 50))
    scores = metrics.f1_scores(*(np.eye(5, dtype=bool)[classes] for classes in (true, guessed)))
    for average in ("macro", "micro"):
        assert scores[f"{average}_f1"] == pytest.approx(f1_score(true, guessed, average=average))


def test_layers_that_are_run_again_keep_less_and_give_the_same_gradients(tmp_path, monkeypatch):
    def step():
        task = trainable_for(graph_recipe(tmp_path))
        kept = []
        with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.append(t) or t, lambda t: t):
            (loss,) = task.losses(np.random.default_rng(0))
        loss.backward()
        gradients = torch.cat([weight.grad.flatten() for weight in task.module.parameters()])
        return task.fills_memory, sum(tensor.numel() for tensor in kept), gradients

    usual = step()
    monkeypatch.setattr("core.models.nodes.network.MOST_KEPT_ENTRIES", 0)
    sparing = step()
    assert (usual[0], sparing[0], 2 * sparing[1] < usual[1]) == (False, True, True)
    assert torch.equal(usual[2], sparing[2])


def test_only_a_stack_that_reaches_three_links_finds_a_label_that_is_so_far_away(tmp_path):
    recipe = with_overrides(planted(tmp_path, distance=3, people=300), ["blend=false", "dim=32"])
    scores = {}
    for order in (2, 3):
        layers = ["scl"] + ["cal"] * (order - 1)
        task, outcome = trained(with_overrides(recipe, [f"layers={layers}"]))
        scores[order] = outcome.summary["test"]["macro_f1"]
    assert scores[2] < 0.55
    assert scores[3] > 0.9
    assert task.on_everything().starts_deep


def test_the_gates_start_closed_where_a_simple_method_beats_chance(tmp_path):
    layers = trainable_for(graph_recipe(tmp_path)).module.layers
    assert not any(layer.gate.item() for layer in layers)
