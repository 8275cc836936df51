import numpy as np
import pytest
import torch
import torch.nn.functional as F

from core.data.histories.sequences import Sequences
from core.models.sequential import losses
from tests.helpers import sequence_recipe, trainable_for


@pytest.fixture
def drawn(tmp_path):
    """Outputs, item vectors, targets and negatives for two windows, under some settings."""

    def draw(*settings):
        sampler = trainable_for(sequence_recipe(tmp_path, None, *settings)).sampler
        inputs = np.array([0, 1, 2, 7, 8])
        targets = np.array([1, 2, 3, 8, 9])
        torch.manual_seed(0)
        outputs = torch.randn(5, 4, requires_grad=True)
        items = torch.randn(30, 4, requires_grad=True)
        rng = np.random.default_rng(0)
        return (
            outputs,
            items,
            targets,
            lambda: sampler.shared(Sequences(inputs, np.array([3, 2])), targets, rng)[1],
        )

    return draw


@pytest.mark.parametrize("repeats", ["allow", "exclude"])
def test_the_chunked_softmax_is_plain_cross_entropy(drawn, monkeypatch, repeats):
    monkeypatch.setattr(losses, "CHUNK_SCORES", {"cpu": 1})
    monkeypatch.setattr(losses, "ROWS_ROUNDED", 2)
    outputs, items, targets, draw = drawn("loss=softmax", f"repeats={repeats}")
    negatives = draw()
    scores = outputs @ items.T
    if repeats == "exclude":
        for row, seen in enumerate([[0], [0, 1], [0, 1, 2], [7], [7, 8]]):
            scores[row, seen] = -torch.inf
    plain = F.cross_entropy(scores, torch.from_numpy(targets))
    fast = losses.softmax(outputs, items[targets], items[negatives.items], negatives)
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(
        *(torch.autograd.grad(one, [outputs, items]) for one in (fast, plain))
    )


def test_the_sampled_softmax_estimates_the_full_one(drawn):
    outputs, items, targets, draw = drawn("negatives=15", "repeats=allow")
    outputs = outputs.detach() / 2
    items = items.detach()
    samples = [draw() for _ in range(200)]
    estimates = [losses.softmax(outputs, items[targets], items[r.items], r) for r in samples]
    full = F.cross_entropy(outputs @ items.T, torch.from_numpy(targets))
    assert {len(negatives.items) for negatives in samples} == {15}
    assert float(torch.stack(estimates).mean()) == pytest.approx(float(full), abs=0.1)


def test_the_sampled_softmax_lowers_each_negative_by_its_log_probability(drawn):
    outputs, items, targets, draw = drawn("negatives=6", "repeats=allow")
    sample = draw()
    logits = outputs @ items.T
    expected = []
    for row, target in zip(logits, targets, strict=True):
        corrected = (row[sample.items] - sample.log_probabilities)[sample.items != target]
        expected.append(-torch.cat([row[target, None], corrected]).log_softmax(dim=0)[0])
    found = losses.softmax(outputs, items[targets], items[sample.items], sample)
    torch.testing.assert_close(found, torch.stack(expected).mean())


def test_the_papers_loss_is_binary_cross_entropy_on_a_positive_and_a_negative():
    torch.manual_seed(0)
    outputs, positives, negatives = torch.randn(3, 5, 4)
    positive, negative = ((outputs * one).sum(dim=1).sigmoid() for one in (positives, negatives))
    expected = (-positive.log() - (1 - negative).log()).mean()
    torch.testing.assert_close(losses.binary_cross_entropy(outputs, positives, negatives), expected)


def test_bpr_is_the_chance_that_the_positive_beats_the_negative():
    torch.manual_seed(0)
    outputs, positives, negatives = torch.randn(3, 5, 4)
    positive, negative = ((outputs * one).sum(dim=1) for one in (positives, negatives))
    expected = -(positive - negative).sigmoid().log().mean()
    torch.testing.assert_close(losses.pairwise_ranking(outputs, positives, negatives), expected)


def test_gbce_against_every_item_is_plain_bce(drawn):
    outputs, items, targets, draw = drawn("loss=gbce", "negatives=30")
    wanted = F.one_hot(torch.from_numpy(targets), 30).float()
    plain = F.binary_cross_entropy_with_logits(outputs @ items.T, wanted) * 30 / 31
    torch.testing.assert_close(
        losses.generalised_bce(outputs, items[targets], items, draw()), plain
    )


def test_gbce_damps_the_positive_by_the_share_of_items_drawn(drawn):
    outputs, items, targets, draw = drawn("loss=gbce", "negatives=6")
    sample = draw()
    probabilities = (outputs @ items.T).sigmoid()
    # Petrov and Macdonald's beta, for the sampling rate alpha and the calibration t.
    alpha = 6 / 30
    t = 0.75
    beta = alpha * (t * (1 - 1 / alpha) + 1 / alpha)
    expected = [
        -(row[target] ** beta).log() - (1 - row[sample.items[sample.items != target]]).log().sum()
        for row, target in zip(probabilities, targets, strict=True)
    ]
    found = losses.generalised_bce(outputs, items[targets], items[sample.items], sample)
    torch.testing.assert_close(found, torch.stack(expected).mean() / 7)


def test_the_papers_negatives_are_items_that_the_user_has_not_had(tmp_path):
    task = trainable_for(sequence_recipe(tmp_path))
    events = task.problem.training_events()
    table = task.problem.histories.events
    negatives = task.sampler.unseen(events, np.random.default_rng(0)).tolist()
    had = set(table.iloc[events][["user", "item"]].itertuples(index=False, name=None))
    assert not had & set(zip(table["user"].iloc[events], negatives, strict=True))


@pytest.mark.parametrize("loss", ["sampled_softmax", "gbce", "bce"])
def test_bfloat16_gives_nearly_the_same_loss_and_gradient(tmp_path, loss):
    task = trainable_for(sequence_recipe(tmp_path, None, f"loss={loss}", "dropout=0"))
    found = []
    for mixed in (False, True):
        with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
            value = next(task.losses(np.random.default_rng(0)))
        found.append((value.item(), torch.autograd.grad(value, task.module.items)[0].flatten()))
    assert found[1][0] == pytest.approx(found[0][0], rel=0.01)
    assert F.cosine_similarity(found[0][1], found[1][1], dim=0) > 0.99
