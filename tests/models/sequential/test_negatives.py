import numpy as np
import pytest

from core.data.histories.sequences import Sequences
from core.models.sequential.negatives import inclusion_probabilities
from tests.helpers import sequence_recipe, trainable_for

# Without each user's last two events, the four items occur 8, 3, 0 and 0 times.
HISTORIES = [[0] * 8 + [1] * 3 + [2, 3]]


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("sampled_softmax", np.array([3, 2, 1, 1]) * 2 / 7),
        ("gbce", [0.5] * 4),
        ("softmax", [1] * 4),
    ],
)
def test_each_item_is_drawn_as_often_as_its_loss_asks(tmp_path, loss, expected):
    sampler = trainable_for(
        sequence_recipe(tmp_path, HISTORIES, f"loss={loss}", "negatives=2")
    ).sampler
    rng = np.random.default_rng(0)
    one = np.array([1])
    samples = [sampler.shared(Sequences(one, one), one, rng)[1] for _ in range(1000)]
    times_drawn = np.bincount(np.concatenate([sample.items for sample in samples]))
    np.testing.assert_allclose(times_drawn / 1000, expected, atol=0.05)
    first = samples[0]
    np.testing.assert_allclose(first.log_probabilities.exp(), np.take(expected, first.items), 1e-6)


def test_what_a_heavy_item_cannot_take_goes_to_the_others():
    found = inclusion_probabilities(np.array([1.0, 100, 3, 50]), 3)
    np.testing.assert_allclose(found, [1 / 4, 1, 3 / 4, 1])


def test_the_papers_negatives_are_even_over_all_that_training_has_not_shown(tmp_path):
    task = trainable_for(sequence_recipe(tmp_path, [[0, 1, 2, 3], [4, 5, 6, 7, 8, 9]]))
    negatives = task.sampler.unseen(np.zeros(4000, dtype=np.int64), np.random.default_rng(0))
    shares = np.bincount(negatives, minlength=10) / 4000
    np.testing.assert_allclose(shares, [0, 0, *[1 / 8] * 8], atol=0.02)
