from itertools import permutations

import numpy as np
import pytest

from core.analysis.ranks import Ranks

METRICS = ["mrr", "hit@10", "ndcg@10", "ndcg@11"]


def metrics_at(places):
    places = np.array(places)
    return {
        "mrr": (1 / places).mean(),
        "hit@10": (places <= 10).mean(),
        "ndcg@10": ((places <= 10) / np.log2(places + 1)).mean(),
        "ndcg@11": ((places <= 11) / np.log2(places + 1)).mean(),
    }


def below_eight_and_tied_with_three(ties):
    scores = np.array([[2.0] * 8 + [1.0] * 3 + [0.0] * 5 + [9.0]])
    is_negative = scores < 9
    return Ranks.among(np.ones(1), scores, is_negative, ties)


def test_in_random_order_a_tie_scores_as_all_its_orders_do_on_average():
    ranks = below_eight_and_tied_with_three("random")
    places = [order.index(0) + 9 for order in permutations(range(4))]
    assert ranks.metrics(METRICS) == pytest.approx(metrics_at(places))
    assert ranks.places.tolist() == [10.5]


def test_a_pessimistic_tie_has_the_last_of_its_places():
    ranks = below_eight_and_tied_with_three("pessimistic")
    assert ranks.metrics(METRICS) == pytest.approx(metrics_at([12]))


@pytest.mark.parametrize("ties", ["pessimistic", "random"])
def test_without_ties_both_rules_give_the_plain_metrics(ties):
    ranks = Ranks(np.arange(15), np.zeros(15), ties)
    assert ranks.metrics(METRICS) == pytest.approx(metrics_at(range(1, 16)))


@pytest.mark.parametrize("ties", ["pessimistic", "random"])
def test_a_score_that_is_not_a_number_ranks_last(ties):
    ranks = Ranks.among(np.array([np.nan]), np.zeros((1, 20)), np.ones((1, 20)), ties)
    assert ranks.places.tolist() == [21]
