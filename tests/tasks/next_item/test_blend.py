from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import core
from core.analysis.softmax import fit_softmax
from core.data.histories.sequences import History, Sequences
from core.models.sequential.views.reasons import about_recommendation, history_bars
from core.tasks.next_item.blend import counts as counting
from core.tasks.next_item.blend.counts import Counts
from core.tasks.next_item.blend.grounds import ground
from core.tasks.next_item.blend.signals import overall_terms, personal_terms
from core.tasks.next_item.scorers import best_columns
from tests.helpers import explained, habits, sequence_recipe, trainable_for, trained


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    return explained(sequence_recipe(folder, habits(), "max_length=6"), folder / "run")


def random_histories(users=40, items=12):
    rng = np.random.default_rng(0)
    return [rng.integers(items, size=rng.integers(1, 30)) for _ in range(users)]


@pytest.mark.parametrize("at_once", [7, 2**21])
def test_the_counts_are_those_of_plain_loops(tmp_path, monkeypatch, at_once):
    monkeypatch.setattr(counting, "PAIRS_AT_ONCE", at_once)
    histories = trainable_for(sequence_recipe(tmp_path, random_histories())).problem.histories
    counts = Counts(histories, histories.ends)
    (follows, soon, near) = np.zeros((3, 12, 12))
    triples = Counter()
    for history in map(histories.history, range(40)):
        triples.update(zip(history, history[1:], history[2:], strict=False))
        for first, second in pairwise(history):
            follows[first, second] += 1
        for (i, first), (j, second) in (
            (a, b) for a in enumerate(history) for b in enumerate(history)
        ):
            soon[first, second] += 1 / (j - i) if 0 < j - i <= 4 else 0
            near[first, second] += 0 < abs(j - i) <= 10
    np.testing.assert_array_equal(counts.followers.toarray(), follows)
    np.testing.assert_allclose(counts.soon_after.toarray(), soon, rtol=1e-5)
    scales = (histories.popularity + 5.0) ** -0.5
    np.testing.assert_allclose(
        counts.companions.toarray(), near * np.outer(scales, scales), rtol=1e-5
    )
    after = counts.pair_followers(
        Sequences.of(History(np.array([5, 3, 4])), History(np.array([4])))
    ).toarray()
    assert after.tolist() == [[triples[3, 4, item] for item in range(12)], [0] * 12]
    assert after.any()


def test_an_item_keeps_its_commonest_followers(tmp_path, monkeypatch):
    histories = trainable_for(sequence_recipe(tmp_path, random_histories(200))).problem.histories
    whole = Counts(histories, histories.ends).followers.toarray()
    monkeypatch.setattr(counting, "MOST_FOLLOWERS", 3)
    kept = Counts(histories, histories.ends).followers.toarray()
    np.testing.assert_array_equal(kept, np.where(whole > np.sort(whole)[:, [-4]], whole, 0))


def test_no_count_sees_a_held_out_event(tmp_path):
    problem = trainable_for(sequence_recipe(tmp_path, random_histories())).problem
    histories = problem.histories
    sequences = problem.sequences(problem.cases("validation"))
    is_training = np.isin(np.arange(len(histories.events)), problem.training_events())
    events = histories.events.assign(time=1e9 + np.arange(len(is_training)))
    other = events.assign(
        item=events["item"].where(is_training, 0), time=events["time"].where(is_training, 0)
    )

    def everything(events):
        counts = Counts(replace(histories, events=events), problem.train_ends)
        personal = [
            one for _, terms in personal_terms(counts, sequences, True) for one in terms.values()
        ]
        return np.concatenate([*overall_terms(counts).values(), *personal])

    np.testing.assert_array_equal(everything(events), everything(other))


@pytest.mark.parametrize("repeats", ["allow", "exclude"])
def test_random_histories_score_at_chance(tmp_path, repeats):
    histories = np.random.default_rng(1).integers(100, size=(1500, 8))
    summary = trained(sequence_recipe(tmp_path, histories, "batch_size=128", f"repeats={repeats}"))[
        1
    ].summary
    assert summary["test"]["hit@10"] == pytest.approx(0.1, abs=0.025)


def test_the_blend_learns_habits_that_the_model_cannot_count(shop):
    results = shop.results
    assert results.alone["ndcg@10"] < 0.8 * results.baselines["same_again"]["ndcg@10"]
    assert results.test["ndcg@10"] > 0.97 * results.baselines["same_again"]["ndcg@10"]
    assert results.blend_lead[0] > 0
    assert max(results.blend, key=lambda one: one.adds).signal == "again"
    assert "alone" not in results.baselines


def test_the_test_ranks_an_item_where_the_stored_blend_recommends_it(shop):
    cases = shop.problem.cases("test")
    gains = []
    sequences = shop.problem.sequences(cases)
    for case, target in enumerate(cases.targets):
        for explainer in (shop, shop.alone):
            found = explainer.recommend(sequences.history(case)).index
            gains.append(1 / np.log2(found.get_loc(target) + 2) if target in found else 0)
    expected = shop.results.test["ndcg@10"], shop.results.alone["ndcg@10"]
    assert (np.mean(gains[::2]), np.mean(gains[1::2])) == pytest.approx(expected)


def test_a_score_is_its_parts_and_their_words_are_true(shop):
    history = shop.history(0)
    found = shop.with_reasons(history)
    alone = shop.alone.recommend(history, 999)["score"]
    for item, row in found.iterrows():
        why = shop.why(history, item)
        assert why.margin == pytest.approx(row["score"], abs=1e-4)
        bars = history_bars(why).query("kind not in ('start', 'rest')")
        longest = bars.loc[bars["contribution"].idxmax()]
        assert longest["source"] == f"that {row['reason']}" or longest["contribution"] <= 0
    first = found.index[0]
    times = (history.items == found.index[0]).sum()
    said = {3: "three times", 4: "four times", 5: "five times"}.get(times, f"{times} times")
    facts = shop.why(history, first).signals.set_index("signal")["ground"]
    assert facts["again"].startswith(f"this user has had it {said} before")
    popular = f"(had {shop.problem.training_counts[first]} times in training)"
    assert facts["popularity"].endswith(popular)
    for against in (None, found.index[1]):
        why = shop.why(history, first, against)
        assert history_bars(why)["contribution"].sum() == pytest.approx(why.margin, abs=1e-3)
        lead = alone[first] - (0 if against is None else alone[against])
        assert why.of_the_model == pytest.approx(shop.scorer.blend.model_weight * lead, abs=1e-4)
    why = shop.why(history, first)
    sentence = about_recommendation(history_bars(why), why.margin, "It", 1, None)
    assert f"had it {said} before" in sentence


def test_what_if_counts_again_without_the_items(shop):
    history = shop.history(0)[-5:]
    margin, _ = shop.what_if(history, [4], int(history.items[4]))
    assert margin == pytest.approx(shop.margin(history[:4], history.items[4]), abs=1e-5)
    assert margin != pytest.approx(shop.margin(history, history.items[4]), abs=0.01)


def test_the_paper_preset_is_the_model_alone(tmp_path):
    results = core.train(sequence_recipe(tmp_path, None, "preset=paper")).results
    assert (results["alone"], "blend" in results["tables"]) == (results["test"], False)


def test_the_fitted_weights_are_those_that_made_the_choices():
    rng = np.random.default_rng(0)
    weights = np.array([2.0, -1.0, 0.0])
    values = rng.normal(size=(4000, 8, 3)).astype(np.float32)
    hits = np.eye(8)[(values @ weights + rng.gumbel(size=(4000, 8))).argmax(axis=1)]
    found = fit_softmax(values, np.zeros((4000, 8)), hits, np.zeros(3), np.zeros(3), 1.0)
    np.testing.assert_allclose(found, weights, atol=0.1)


@pytest.mark.parametrize("width", [5, 300, 9001])
def test_the_best_columns_are_a_sorts_first(width):
    scores = np.random.default_rng(0).normal(size=(20, width))
    scores[0, -1] = scores[1, 7 % width] = 99
    columns, best = best_columns(scores, 10)
    np.testing.assert_array_equal(columns, np.argsort(-scores)[:, :10])
    np.testing.assert_array_equal(best, -np.sort(-scores)[:, :10])


def test_an_item_is_not_said_to_stand_near_itself(tmp_path):
    recipe = sequence_recipe(tmp_path, [[0, 1, 0, 2, 0, 3]] * 4, "repeats=allow")
    histories = trainable_for(recipe).problem.histories
    counts = Counts(histories, histories.ends)
    (first, second) = histories.find_items(["i0", "i1"])
    assert "come up again" in ground("near", counts, History(np.array([first])), first)
    assert "i0" in ground("near", counts, History(np.array([first])), second)


@pytest.mark.parametrize(
    ("before", "said"),
    [
        ("i0", "it has followed “i1” and the item before that (twice)"),
        ("i3", "it has followed “i1” (twice)"),
        ("i4", "it often follows “i5” (three times, of which once after the last two items)"),
    ],
)
def test_times_after_the_last_two_items_are_not_told_as_further_times(tmp_path, before, said):
    events = [[0, 1, 2, 3], [0, 1, 2, 3], [4, 5, 2, 3], [0, 5, 2, 3], [3, 5, 2, 4]]
    histories = trainable_for(sequence_recipe(tmp_path, events)).problem.histories
    last = "i5" if before == "i4" else "i1"
    *history, item = histories.find_items([before, last, "i2"])
    counts = Counts(histories, histories.ends)
    assert ground("follows", counts, History(np.array(history)), item) == said
