"""A model reads every event, and is trained and scored on those that count."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import core
from core.data.histories.sequences import Sequences
from core.errors import InputError
from core.preparation import define_problem, prepare
from core.recipes.recipe import check_recipe
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tables.notes import Notes
from core.tasks.next_item.blend.counts import Counts
from core.tasks.next_item.evaluation import validate_baselines
from core.views.address import THE_MODEL_ALONE
from core.workspace.drafting.mending import mended
from tests.helpers import explained, finished_run, trained, write
from tests.logs import FLOP, START, as_file, doubled_log, funnel_log, rated_log

SMALL = {"dim": 16, "epochs": 4, "batch_size": 16, "dropout": 0.1, "learning_rate": 0.01}
PURCHASES = [["event", "=", "purchase"]]
LIKED = [["rating", ">=", 4]]
CHANCE = 0.023  # NDCG@10 among 200 items


def recipe_of(log, settings=None, **data):
    write(as_file(log))
    return check_recipe({"data": {"events": "e.csv", **data}, "settings": SMALL | (settings or {})})


def answered(recipe):
    """With the first answer to its one question."""
    (answers,) = prepare(recipe).notes.fixes.values()
    return check_recipe(mended(recipe.as_dict(), answers[0]))


def ndcg(recipe):
    return trained(recipe)[1].summary["test"]["ndcg@10"]


def problem_of(recipe):
    return define_problem(prepare(recipe), Notes())


def test_what_everyone_rated_1_does_not_come_first(folder):
    def ranks(recipe):
        answers = explained(recipe).answers(20)
        return answers.loc[answers["item"] == FLOP, "rank"].tolist()

    recipe = recipe_of(rated_log())
    assert ranks(recipe).count(1) >= 6  # of the 8 who have not met it
    assert ranks(answered(recipe)) == []


@pytest.mark.parametrize("log", [funnel_log(), doubled_log(300)], ids=["funnel", "doubled"])
def test_random_items_score_as_chance_does_once_the_question_is_answered(folder, log):
    recipe = recipe_of(log)
    assert ndcg(recipe) > 7 * CHANCE
    assert ndcg(answered(recipe)) < 3 * CHANCE


def test_a_look_of_days_ago_is_known_to_the_model_and_to_a_baseline_alike(folder):
    log = funnel_log(kinds=["view", "purchase"], gap="30h")
    summary = trained(recipe_of(log, goal=PURCHASES))[1].summary
    assert summary["baselines"]["looked_at"]["ndcg@10"] == 1
    assert summary["test"]["ndcg@10"] > 0.9


def test_the_model_tells_a_like_from_a_dislike(folder):
    """Whoever likes item n goes on to n + 10, and whoever dislikes it to n + 20."""
    rng = np.random.default_rng(0)
    rows = []
    for user in range(120):
        for item in rng.choice(10, 5, replace=False):
            rating = rng.choice([1, 2])
            rows += [(user, item, rating), (user, item + 10 * rating, 5)]
    log = pd.DataFrame(rows, columns=["user", "item", "rating"])
    recipe = recipe_of(log, {"blend": False, "epochs": 30, "patience": 30}, goal=LIKED)
    assert ndcg(recipe) > 0.95  # blind to the kinds, it could reach 0.82


@pytest.mark.parametrize("split", ["last", "time"])
@pytest.mark.parametrize("basket", ["", "day"])
def test_no_case_is_asked_after_its_own_lead_up_or_trained_on(folder, split, basket):
    log = funnel_log().assign(day=lambda log: (log["time"] - START).dt.days)
    settings = {"split": split, "held_out": 0.2}
    problem = problem_of(recipe_of(log, settings, goal=PURCHASES, time="time", basket=basket))
    histories = problem.histories
    learned = histories.events[problem.is_target]
    assert set(learned["kind"]) == {0}  # each purchase's first view stands for it
    for part in ("validation", "test"):
        cases = problem.cases(part)
        assert len(cases) == 80
        read = problem.sequences(cases)
        assert not (read.items == cases.targets[read.rows]).any()
        asked = pd.DataFrame({"user": cases.users, "item": cases.targets})
        assert asked.merge(learned).empty
    assert max(validate_baselines(problem).values()) < 3 * CHANCE


def test_a_dislike_is_not_counted_and_bars_its_item_even_where_repeats_are_allowed(folder):
    problem = problem_of(recipe_of(rated_log(), {"repeats": "allow"}, goal=LIKED))
    histories = problem.histories
    (flop,) = histories.find_items([FLOP])
    counts = Counts(histories, histories.ends)
    assert counts.popularity[flop] == counts.recent[flop] == problem.training_counts[flop] == 0
    for partners in (counts.followers, counts.soon_after, counts.companions):
        assert partners[:, [flop]].sum() == 0
    scores = np.zeros((len(histories.users), len(histories.items)))
    problem.exclude_seen(scores, Sequences.whole(histories))
    barred = np.isinf(scores[histories.events["user"], histories.item_of])
    assert np.array_equal(barred, ~histories.is_goal)


def test_too_few_events_that_count_are_refused(folder):
    log = funnel_log()
    log = log[(log["event"] != "purchase") | (log["time"] < START + pd.Timedelta(days=1))]
    with pytest.raises(InputError, match="four events that count"):
        problem_of(recipe_of(log, goal=PURCHASES))


def test_a_stored_run_names_the_kinds_and_answers_for_later_ones(folder):
    run = finished_run(recipe_of(funnel_log(), {"refit": True}, goal=PURCHASES))
    opened = OpenedRun(core.open_run(run.folder))
    address = {"node": "u1", "scorer": THE_MODEL_ALONE}
    views = {screen: repr(view_of(opened, screen, address)) for screen in run.model.screens}
    assert "before those looks" in repr(view_of(opened, "results", {}))
    assert ", cart" in views["playground"]
    assert any(f"({kind}, " in views["why"] for kind in ("view", "cart", "purchase"))

    first, second = run.predict().query("user == 'u1'")["item"].head(2)
    rows = f"u1,{first},2024-06-01 10:00:00,refund\nu1,{second},2024-06-01 11:00:00,view\n"
    later = write({"e2.csv": f"user,item,time,event\n{rows}"})
    offered = run.predict(*map(Path, later), count=500).query("user == 'u1'")["item"].tolist()
    assert first not in offered
    assert second in offered
