import numpy as np
import pytest
import torch

from core import InputError
from core.recipes.settings import SequenceSettings
from core.sequences.batches import pack, training_windows
from core.sequences.explanations import SequenceExplainer
from core.sequences.ranking import rank
from core.sequences.sasrec import SASRec
from tests.helpers import CPU, cycles, sequence_recipe, task_for, trained

HISTORIES = [np.random.default_rng(n).integers(20, size=n) for n in (1, 9, 3, 30, 17, 8)]


@pytest.fixture
def model():
    torch.manual_seed(0)
    return SASRec(20, SequenceSettings(dim=8, heads=2, max_length=30)).eval()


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
    direction, parameters = torch.randn_like(fast), list(model.parameters())
    gradients = [torch.autograd.grad((out * direction).sum(), parameters) for out in (fast, plain)]
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=1e-3)


def test_a_later_item_never_changes_an_earlier_output(model):
    changed = HISTORIES[4].copy()
    changed[10] = (changed[10] + 1) % 20
    before, after = model(batch_of(HISTORIES[4])), model(batch_of(changed))
    assert torch.equal(before[:10], after[:10])
    assert not torch.allclose(before[-1], after[-1])


def test_every_training_event_is_a_target_once_and_no_held_out_one_is(tmp_path):
    problem = task_for(sequence_recipe(tmp_path, [[1], *cycles(9)], "max_length=4")).problem
    windows = list(training_windows(problem, np.random.default_rng(1)))
    histories = zip(problem.histories.starts[1:], problem.histories.lengths[1:], strict=True)
    expected = [
        event for start, length in histories for event in range(start + 1, start + length - 2)
    ]
    assert sorted(np.concatenate([events + 1 for events, _ in windows])) == expected
    assert all(1 <= length <= 4 for _, lengths in windows for length in lengths)


def test_metrics_on_a_case_worked_out_on_paper(tmp_path):
    problem = task_for(
        sequence_recipe(tmp_path, [[0, 1, 2, 3], [4, 5, 0, 1], [3, 2, 1, 5]])
    ).problem
    scores = np.array([9.0, 8, 7, 2, 2, 1])
    ranks = rank(lambda cases: np.tile(scores, (len(cases), 1)), problem.cases("test"), problem)
    # Seen items do not count. Item 3 ties with item 4, and so comes second.
    assert ranks.whole.tolist() == [2, 1, 3]
    assert ranks.metrics()["ndcg@10"] == pytest.approx((1 / np.log2(3) + 1 + 1 / 2) / 3)
    assert ranks.metrics()["mrr"] == pytest.approx((1 / 2 + 1 + 1 / 3) / 3)


@pytest.mark.parametrize("score", [0.0, np.nan])
def test_a_model_that_says_nothing_scores_nothing(tmp_path, score):
    problem = task_for(sequence_recipe(tmp_path)).problem
    metrics = rank(lambda c: np.full((len(c), 30), score), problem.cases("test"), problem).metrics()
    assert metrics["hit@10"] == metrics["sampled_hit@10"] == 0


@pytest.mark.parametrize("loss", ["sampled_softmax", "bce"])
def test_a_planted_rule_is_learned_and_recommended(tmp_path, loss):
    task, outcome = trained(
        sequence_recipe(tmp_path, None, "epochs=30", "learning_rate=0.01", f"loss={loss}")
    )
    assert outcome.summary["test"]["ndcg@10"] > 0.9
    assert outcome.summary["baselines"]["transitions"]["ndcg@10"] == 1
    assert outcome.summary["baselines"]["popularity"]["ndcg@10"] < 0.4
    explainer, ids = SequenceExplainer(task), task.problem.histories.items["id"].tolist()
    history = np.array([ids.index(item) for item in ("i4", "i5", "i6")])
    assert "i7" in explainer.recommend(history)["id"].head(2).tolist()
    np.testing.assert_allclose(explainer.attention(history).weights.sum(axis=-1), 1, rtol=1e-5)


def test_random_histories_score_at_chance(tmp_path):
    rng = np.random.default_rng(0)
    histories = [rng.choice(107, 8, replace=False) for _ in range(600)]
    _, outcome = trained(sequence_recipe(tmp_path, histories, "batch_size=64"))
    assert 0.06 < outcome.summary["test"]["hit@10"] < 0.14


def test_whole_baskets_are_held_out(tmp_path):
    recipe = sequence_recipe(tmp_path)
    rows = [
        f"u,{item},{basket}"
        for basket, items in enumerate(["ab", "c", "de", "fgh"])
        for item in items
    ]
    (tmp_path / "events.csv").write_text("\n".join(["user,item,invoice", *rows]))
    data = recipe.data.model_copy(update={"basket": "invoice"})
    problem = task_for(recipe.model_copy(update={"data": data})).problem
    test, validation = problem.cases("test"), problem.cases("validation")
    assert (test.targets.tolist(), set(test.ends)) == ([5, 6, 7], {5})
    assert (validation.targets.tolist(), set(validation.ends)) == ([3, 4], {3})


def test_with_repeats_seen_items_count_and_the_same_again_is_a_baseline(tmp_path):
    _, outcome = trained(sequence_recipe(tmp_path, [[n, n + 1, n, n, n] for n in range(40)]))
    assert outcome.summary["baselines"]["same_again"]["mrr"] == 1


@pytest.mark.parametrize("histories", [[[1], [2]], [[1, 2, 3]], [[1, 1, 1, 1]]])
def test_too_little_data_is_refused_with_a_reason(tmp_path, histories):
    with pytest.raises(InputError, match="too little to learn from"):
        task_for(sequence_recipe(tmp_path, histories))


@pytest.mark.parametrize("setting", ["preset=paper", "blocks=0"])
def test_a_single_user_who_has_seen_everything_gets_a_result(tmp_path, setting):
    _, outcome = trained(sequence_recipe(tmp_path, [[0, 1, 2, 3] * 3], setting))
    assert outcome.summary["test"]["hit@10"] == 1
