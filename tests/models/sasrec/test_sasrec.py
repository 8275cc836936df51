import numpy as np
import pytest
import torch

from core.models.sasrec.network import SASRec
from core.models.sasrec.settings import SASRecSettings
from core.models.sequential.batches import pack, training_windows
from tests.helpers import CPU, cycles, sequence_recipe, trainable_for, trained

HISTORIES = [np.random.default_rng(n).integers(20, size=n) for n in (1, 9, 3, 30, 17, 8)]


@pytest.fixture
def model():
    torch.manual_seed(0)
    return SASRec(20, SASRecSettings(dim=8, heads=2, max_length=30)).eval()


def next_item_scores(model, batch):
    return last_outputs(model, batch) @ model.item_vectors().outputs.T


def last_outputs(model, batch):
    return model.last_outputs(batch, model.item_vectors())


def batch_of(*histories):
    return pack(np.concatenate(histories), np.array([len(h) for h in histories]), CPU)


def plainly(model, history):
    """The paper's formulas for one history, with the attention that is shown on screen."""
    tokens = model.items[history] * 8**0.5 + model.positions[: len(history)].flip(0)
    for block in model.blocks:
        normed = block.attention_norm(tokens)
        values = block.attention.projections(normed)[:, 16:].view(-1, 2, 4).transpose(0, 1)
        tokens = tokens + (block.attention.weights(normed) @ values).transpose(0, 1).flatten(1)
        tokens = tokens + block.feed_forward(tokens)
    return model.norm(tokens)


def test_the_flat_batch_equals_the_plain_formulas_in_outputs_and_gradients(model):
    fast = model(batch_of(*HISTORIES))
    plain = torch.cat([plainly(model, history) for history in HISTORIES])
    torch.testing.assert_close(fast, plain, atol=1e-5, rtol=1e-4)
    direction = torch.randn_like(fast)
    parameters = list(model.parameters())
    gradients = [torch.autograd.grad((out * direction).sum(), parameters) for out in (fast, plain)]
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=1e-3)


def test_a_block_equals_torchs_own_transformer_layer(model):
    block = model.blocks[0]
    stock = torch.nn.TransformerEncoderLayer(8, 2, 8, dropout=0, norm_first=True)
    stock.self_attn.in_proj_weight = block.attention.projections.weight
    stock.self_attn.in_proj_bias = block.attention.projections.bias
    # SASRec has no projection after its heads.
    torch.nn.init.eye_(stock.self_attn.out_proj.weight)
    stock.linear1 = block.feed_forward[1]
    stock.linear2 = block.feed_forward[3]
    tokens = 3 * torch.randn(9, 8)
    later = torch.ones(9, 9, dtype=torch.bool).triu(1)
    torch.testing.assert_close(block(tokens, batch_of(HISTORIES[1])), stock(tokens, later))
    normed = stock.norm1(tokens)
    _, weights = stock.self_attn(
        normed, normed, normed, attn_mask=later, average_attn_weights=False
    )
    torch.testing.assert_close(block.attention_weights(tokens), weights)


def test_the_next_item_is_scored_from_the_last_output(model):
    batch = batch_of(HISTORIES[1])
    torch.testing.assert_close(next_item_scores(model, batch)[0], model.items @ model(batch)[-1])


def test_dropout_acts_on_the_embeddings_and_on_what_a_block_adds(model):
    batch = batch_of(*HISTORIES)
    tokens = torch.randn(68, 8)
    model.train()
    assert (model.embed(batch) == 0).float().mean() == pytest.approx(0.5, abs=0.06)
    # A value stays as it is where both the attention's and the network's part are dropped.
    unchanged = model.blocks[0](tokens, batch) == tokens
    assert unchanged.float().mean() == pytest.approx(0.25, abs=0.06)


def test_sinusoidal_positions_are_the_transformers():
    positions = SASRec(20, SASRecSettings(dim=4, positions="sinusoidal")).positions
    expected = [np.sin(7), np.cos(7), np.sin(7 / 100), np.cos(7 / 100)]
    np.testing.assert_allclose(positions[7], expected, rtol=1e-5)


def test_a_later_item_never_changes_an_earlier_output(model):
    changed = HISTORIES[4].copy()
    changed[10] = (changed[10] + 1) % 20
    before = model(batch_of(HISTORIES[4]))
    after = model(batch_of(changed))
    assert torch.equal(before[:10], after[:10])
    assert not torch.allclose(before[-1], after[-1])


def test_a_history_scores_the_same_alone_and_in_any_batch(model):
    alone = torch.cat([next_item_scores(model, batch_of(history)) for history in HISTORIES])
    torch.testing.assert_close(next_item_scores(model, batch_of(*HISTORIES)), alone)
    torch.testing.assert_close(next_item_scores(model, batch_of(*HISTORIES[::-1])).flip(0), alone)


@pytest.mark.parametrize(
    ("positions", "sees_order"), [("learned", True), ("sinusoidal", True), ("none", False)]
)
def test_one_block_knows_the_order_only_through_positions(positions, sees_order):
    torch.manual_seed(0)
    model = SASRec(20, SASRecSettings(dim=8, blocks=1, positions=positions)).eval()
    one, other = (last_outputs(model, batch_of(np.array(h))) for h in ([1, 2, 3], [2, 1, 3]))
    assert torch.allclose(one, other, atol=1e-5) != sees_order
    assert ("positions" in model.state_dict()) == (positions == "learned")


@pytest.mark.parametrize("residuals", [True, False])
def test_without_residuals_a_silent_block_forgets_its_input(residuals):
    model = SASRec(20, SASRecSettings(dim=8, blocks=1, residuals=residuals)).eval()
    torch.nn.init.zeros_(model.blocks[0].feed_forward[-1].weight)
    one, other = last_outputs(model, batch_of(np.array([1]), np.array([2])))
    assert torch.allclose(one, other) != residuals


def test_a_separate_output_embedding_is_the_one_that_scores():
    model = SASRec(20, SASRecSettings(dim=8, shared_embedding=False)).eval()
    torch.nn.init.zeros_(model.separate_outputs)
    assert not next_item_scores(model, batch_of(*HISTORIES)).any()
    assert not model.outputs_and_embeddings(batch_of(*HISTORIES), torch.arange(3))[1].any()


def test_every_training_event_is_a_target_once_and_no_held_out_one_is(tmp_path):
    problem = trainable_for(sequence_recipe(tmp_path, [[1], *cycles(9)], "max_length=4")).problem
    windows = list(training_windows(problem, np.random.default_rng(1)))
    histories = zip(problem.histories.starts[1:], problem.histories.lengths[1:], strict=True)
    expected = [
        event for start, length in histories for event in range(start + 1, start + length - 2)
    ]
    assert sorted(np.concatenate([events + 1 for events, _ in windows])) == expected
    assert all(1 <= length <= 4 for _, lengths in windows for length in lengths)


@pytest.mark.parametrize("loss", ["sampled_softmax", "softmax", "gbce", "bce"])
def test_a_planted_rule_is_learned(tmp_path, loss):
    _, outcome = trained(
        sequence_recipe(tmp_path, None, "epochs=30", "learning_rate=0.01", f"loss={loss}")
    )
    assert outcome.summary["test"]["ndcg@10"] > 0.9
    assert outcome.summary["baselines"]["transitions"]["ndcg@10"] == 1
    assert outcome.summary["baselines"]["popularity"]["ndcg@10"] < 0.4


def test_a_gpu_gets_few_shapes_of_attention():
    rng = np.random.default_rng(0)
    shapes = {"cpu": set(), "meta": set()}
    for _ in range(90):
        lengths = np.minimum(2 + rng.geometric(0.2, 255), 50)
        for device, seen in shapes.items():
            seen.update(
                pack(np.zeros(lengths.sum(), np.int64), lengths, torch.device(device)).shapes
            )
    assert len(shapes["meta"]) <= 6 < 100 < len(shapes["cpu"])


@pytest.mark.parametrize("setting", ["heads=1", "heads=4", "blocks=0", "residuals=false"])
def test_the_short_way_to_the_last_outputs_gives_those_of_a_whole_pass(tmp_path, setting):
    model = trainable_for(sequence_recipe(tmp_path, None, setting)).module.eval()
    lengths = np.array([1, 9, 3, 40, 1])
    batch = pack(np.random.default_rng(0).integers(30, size=lengths.sum()), lengths, CPU)
    short = model.last_outputs(batch, model.item_vectors())
    torch.testing.assert_close(short, model(batch)[batch.lasts])
