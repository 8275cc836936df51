from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from core import InputError
from core.analysis.ranks import Ranks
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tasks.next_item.baselines import baseline_scorers
from core.tasks.next_item.evaluation import evaluate
from core.tasks.next_item.ranking.ranks import ItemRanks, rank
from core.tasks.next_item.scorers import Factored
from core.tasks.next_item.views import details
from core.views.address import changed
from core.views.blocks import Link, Table, flattened
from tests.helpers import cycles, finished_run, habits, sequence_recipe, trainable_for, trained


def with_rows(folder, rows, *settings, **data):
    recipe = sequence_recipe(folder, None, *settings)
    pd.DataFrame(rows, columns=["user", "item", "time"]).to_csv(folder / "events.csv", index=False)
    return recipe.model_copy(update={"data": recipe.data.model_copy(update=data)})


def test_metrics_on_a_case_worked_out_on_paper(tmp_path):
    problem = trainable_for(
        sequence_recipe(tmp_path, [[0, 1, 2, 3], [4, 5, 0, 1], [3, 2, 1, 5]])
    ).problem
    scores = np.array([9.0, 8, 7, 2, 2, 1])
    ranks = rank(lambda cases: np.tile(scores, (len(cases), 1)), problem.cases("test"), problem)
    # Seen items do not count. Item 3 ties with item 4, and so comes second.
    assert ranks.full.places.tolist() == [2, 1, 3]
    assert ranks.metrics()["ndcg@10"] == pytest.approx((1 / np.log2(3) + 1 + 1 / 2) / 3)
    at_two = ranks.metrics([2])
    assert at_two["hit@2"] == at_two["sampled_hit@2"] == pytest.approx(2 / 3)
    assert at_two["ndcg@2"] == pytest.approx((1 / np.log2(3) + 1) / 3)
    assert ranks.metrics()["mrr"] == pytest.approx((1 / 2 + 1 + 1 / 3) / 3)


@pytest.mark.parametrize("repeats", ["exclude", "allow"])
def test_with_seen_items_every_method_is_ranked_among_all(tmp_path, repeats):
    problem = trainable_for(sequence_recipe(tmp_path, habits(60, 40), f"repeats={repeats}")).problem
    cases = problem.cases("test")
    torch.manual_seed(0)
    users = torch.randn(60, 4)
    model = Factored(lambda asked: users[asked.users], torch.randn(len(problem.histories.items), 4))
    summary = evaluate(problem, {"model": model}).summary
    found = {"model": summary["test"]} | summary["baselines"]
    for name, scorer in ({"model": model} | baseline_scorers(problem)).items():
        scores = scorer(cases)
        places = (scores >= scores[np.arange(len(cases)), cases.targets, None]).sum(axis=1)
        gains = (places <= 10) / np.log2(places + 1)
        assert found[name]["ndcg@10_with_seen"] == pytest.approx(gains.mean())
    is_the_same = summary["test"]["ndcg@10_with_seen"] == pytest.approx(summary["test"]["ndcg@10"])
    assert is_the_same == (repeats == "allow")


@pytest.mark.parametrize("score", [0.0, np.nan])
def test_a_model_that_says_nothing_scores_nothing(tmp_path, score):
    problem = trainable_for(sequence_recipe(tmp_path)).problem
    metrics = rank(lambda c: np.full((len(c), 30), score), problem.cases("test"), problem).metrics()
    assert metrics["hit@10"] == metrics["sampled_hit@10"] == 0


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
    problem = trainable_for(recipe.model_copy(update={"data": data})).problem
    test = problem.cases("test")
    validation = problem.cases("validation")
    assert (test.targets.tolist(), set(test.ends)) == ([5, 6, 7], {5})
    assert (validation.targets.tolist(), set(validation.ends)) == ([3, 4], {3})


def test_with_repeats_seen_items_count_and_the_same_again_is_a_baseline(tmp_path):
    _, outcome = trained(sequence_recipe(tmp_path, [[n, n + 1, n, n, n] for n in range(40)]))
    assert outcome.summary["baselines"]["same_again"]["mrr"] == 1


@pytest.mark.parametrize("histories", [[[1], [2]], [[1, 2, 3]], [[1, 1, 1, 1]]])
def test_too_little_data_is_refused_with_a_reason(tmp_path, histories):
    with pytest.raises(InputError, match="too little to learn from"):
        trainable_for(sequence_recipe(tmp_path, histories))


@pytest.mark.parametrize("setting", ["preset=paper", "blocks=0"])
def test_a_single_user_who_has_seen_everything_gets_a_result(tmp_path, setting):
    _, outcome = trained(sequence_recipe(tmp_path, [[0, 1, 2, 3] * 3], setting))
    assert outcome.summary["test"]["hit@10"] == 1


def test_ten_items_that_one_user_has_all_seen_leave_no_negative_and_still_train(tmp_path):
    histories = [range(10), [1], [2]]
    _, outcome = trained(sequence_recipe(tmp_path, histories, "preset=paper"))
    assert outcome.tables["not_evaluated"]["user"].tolist() == ["u1", "u2"]
    assert (outcome.summary["cases"], outcome.summary["not_evaluated"]) == (1, 2)


def test_random_baskets_sorted_by_id_score_at_chance(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        (user, item, day)
        for user in range(300)
        for day, basket in enumerate(rng.choice(112, (4, 4), replace=False))
        for item in sorted(basket)
    ]
    _, outcome = trained(with_rows(tmp_path, rows, "epochs=10", basket="time"))
    for found in (outcome.summary["test"], outcome.summary["baselines"]["transitions"]):
        assert 0.07 < found["hit@10"] < 0.13


def test_sampled_ranks_are_those_among_100_random_items(tmp_path):
    histories = [(3 * user + np.arange(4)) % 1004 for user in range(1004)]
    problem = trainable_for(sequence_recipe(tmp_path, histories)).problem
    rng = np.random.default_rng(0)
    found = rank(lambda c: rng.random((len(c), 1004)), problem.cases("test"), problem).metrics()
    assert found["sampled_hit@10"] == pytest.approx(10 / 101, abs=0.025)
    assert found["hit@10"] == pytest.approx(10 / 1001, abs=0.008)


def test_a_split_by_time_trains_on_nothing_from_the_held_out_periods(tmp_path):
    rng = np.random.default_rng(0)
    moments = 1_600_000_000 + 1000 * rng.permutation(1000)
    rows = [(n % 50, rng.integers(400), moment) for n, moment in enumerate(moments)]
    rows += [("early", n, 1_500_000_000 + n) for n in range(4)]
    task, outcome = trained(with_rows(tmp_path, rows, "split=time"))
    times = task.problem.histories.events["time"].to_numpy()
    validated, tested = (times[task.problem.cases(part).ends] for part in ("validation", "test"))
    assert times[task.problem.training_events()].max() < validated.min()
    assert validated.max() < tested.min()
    left_out = outcome.tables["not_evaluated"].set_index("user")["reason"]
    assert left_out["early"] == "no event in the test period"


def test_a_split_by_time_without_dates_is_refused(tmp_path):
    with pytest.raises(InputError, match="needs a column of dates"):
        trainable_for(with_rows(tmp_path, [(1, n, "") for n in range(9)], "split=time", time=""))


def test_each_breakdown_adds_up_to_the_whole(tmp_path):
    _, outcome = trained(sequence_recipe(tmp_path, [*cycles(), *[[1, 2, 3, 1]] * 30]))
    parts = outcome.tables["breakdown"].query("method == 'model'")
    for _, rows in parts.groupby("by"):
        whole = np.average(rows["ndcg@10"], weights=rows["cases"])
        assert whole == pytest.approx(outcome.summary["test"]["ndcg@10"])
    assert parts.set_index("group")["cases"][["new", "repeat"]].tolist() == [120, 30]


def test_the_main_metrics_use_full_ranks_and_the_sampled_ones_sampled_ranks():
    full = Ranks.from_places(np.array([3, 20, np.inf]))
    ranks = ItemRanks(full, sampled=Ranks.from_places(np.array([1, 7, np.inf])))
    assert full.by_case("ndcg@10").tolist() == [1 / 2, 0, 0]
    assert ranks.metrics() == pytest.approx(
        {
            "hit@10": 1 / 3,
            "ndcg@10": 1 / 2 / 3,
            "mrr": (1 / 3 + 1 / 20) / 3,
            "sampled_hit@10": 2 / 3,
            "sampled_ndcg@10": (1 + 1 / 3) / 3,
        }
    )


@pytest.mark.parametrize(("items", "full", "sampled"), [(20, 17, 17), (110, 107, 101)])
def test_the_worst_item_comes_after_every_unseen_one(tmp_path, items, full, sampled):
    histories = [[0, 1, 1, 2, 3], [0, 1, 2, 0], *([item] for item in range(items))]
    problem = trainable_for(sequence_recipe(tmp_path, histories, "repeats=exclude")).problem
    ranks = rank(lambda cases: np.zeros((len(cases), items)), problem.cases("test"), problem)
    # The second user's last item is a repeat, which cannot be recommended.
    assert ranks.full.places.tolist() == [full, np.inf]
    assert ranks.sampled.places.tolist() == [sampled, np.inf]


def test_the_baselines_on_a_case_worked_out_on_paper(tmp_path):
    histories = [[0, 1, 0, 2, 3, 4], [0, 1, 1, 1, 1, 0, 4], [2, 2, 3, 0, 1, 4]]
    problem = trainable_for(sequence_recipe(tmp_path, histories)).problem
    cases = problem.cases("test")
    orders = {
        name: np.argsort(-scorer(cases), kind="stable").tolist()
        for name, scorer in baseline_scorers(problem).items()
    }
    # In training, the items occur 4, 5, 3, 1 and 0 times.
    assert orders["popularity"] == [[1, 0, 2, 3, 4]] * 3
    # 3 is followed by 0; 0 by 1 twice and by 2 once; 1 by itself three times and by 0 once.
    assert orders["transitions"] == [[0, 1, 2, 3, 4], [1, 2, 0, 3, 4], [1, 0, 2, 3, 4]]
    assert orders["same_again"] == [[0, 3, 2, 1, 4], [1, 0, 2, 3, 4], [2, 1, 0, 3, 4]]


def test_no_baseline_counts_a_held_out_event(tmp_path):
    problem = trainable_for(sequence_recipe(tmp_path, [[0, 1, 2, 3]] * 3)).problem
    scorers = baseline_scorers(problem)
    for part in ("validation", "test"):
        for name in ("popularity", "transitions"):
            assert not scorers[name](problem.cases(part))[:, 2:].any()


def test_held_out_events_do_not_decide_whether_repeats_are_allowed(tmp_path):
    repeating_at_the_end = [[*history, history[0]] for history in cycles()]
    problem = trainable_for(sequence_recipe(tmp_path, repeating_at_the_end)).problem
    assert (problem.settings.repeats, problem.allows_repeats) == ("exclude", False)
    as_first_stored = problem.settings.model_copy(update={"repeats": "auto"})
    assert replace(problem, settings=as_first_stored).allows_repeats


def test_a_tested_rank_leads_to_the_history_that_gave_it_and_a_blank_one_is_explained(tmp_path):
    histories = [[*one, one[0]] if user < 3 else one for user, one in enumerate(cycles())]
    opened = OpenedRun(finished_run(sequence_recipe(tmp_path, histories, "repeats=exclude")))
    tested = opened.tables["predictions"]
    case = tested[tested["rank"] == 1].iloc[0]
    address = {"node": case["user"]}
    blocks = list(flattened(details(opened, address)))
    (table,) = (one for one in blocks if isinstance(one, Table) and one.name == "ranks")
    assert table.rows["rank"].isna().sum() == 3
    assert "A rank is blank in 3 cases" in table.caption
    (link,) = (one for one in blocks if isinstance(one, Link))
    opens = view_of(opened, link.screen, changed(address, link.pressed()))
    assert f"“{case['name']}”" in opens.headline
