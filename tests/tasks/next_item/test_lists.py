"""The lists of what is new and of what is due again, and the chances of all lists."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import core
from core.analysis.calibration import Logistic, calibration_error, reliability
from core.data.histories.sequences import DAY, Sequences
from core.preparation import prepare
from core.recipes.data import LaterOptions
from core.recipes.recipe import check_recipe
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tasks.next_item.lists.chances import TERMS, chances_of, fit_chances
from core.tasks.next_item.lists.evidence import TASTES_TERM, Evidence, _arcsinh
from core.tasks.next_item.lists.fitting import fit_lists, scorer_of
from core.tasks.next_item.lists.held_out import HeldOut
from core.tasks.next_item.lists.views import list_as_tested, scores_of
from core.tasks.next_item.ranking.top import Top
from core.views.address import changed
from core.views.blocks import Chart, Text, flattened
from core.views.hit_rates import standing_of
from core.views.questions import BEATEN
from tests.helpers import answer, finished_run, sequence_recipe, trainable_for

START = pd.Timestamp("2024-01-01 10:00")
GAPS = {"milk": 7, "soap": 28, "salt": 56}
SETTINGS = {"dim": 16, "epochs": 2, "batch_size": 16, "max_length": 20}


def shopping(weeks):
    """Each user buys the staples at their gaps, and each week one thing of their own shelf."""
    rng = np.random.default_rng(0)
    rows = []
    for user in range(240):
        offset = rng.integers(8)
        shelf = rng.permutation(40) * 4 + user % 4
        for week in range(weeks):
            items = [name for name, gap in GAPS.items() if (week + offset) % (gap // 7) == 0]
            time = START + pd.Timedelta(weeks=week, minutes=user)
            rows += [(f"u{user}", item, time, f"{user}-{week}") for item in [*items, shelf[week]]]
    return pd.DataFrame(rows, columns=["user", "item", "time", "basket"]).astype({"item": "str"})


def recipe_of(log, folder):
    log.to_csv(folder / "shop.csv", index=False)
    content = {"data": {"events": "shop.csv", "basket": "basket"}, "settings": SETTINGS}
    return check_recipe(content).located(folder)


@pytest.fixture(scope="module")
def log():
    whole = shopping(19)
    is_later = whole["time"] >= START + pd.Timedelta(weeks=18)
    return whole[~is_later], whole[is_later]


@pytest.fixture(scope="module")
def run(log, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    return finished_run(recipe_of(log[0], folder), folder / "run")


def came_true(table, later):
    return table.set_index(["user", "item"]).index.isin(later.set_index(["user", "item"]).index)


def test_the_new_list_has_what_the_user_never_had_and_would(run, log):
    table = run.predict(new_only=True)
    assert not came_true(table, log[0]).any()
    assert not table["had_before"].any()
    is_of_their_shelf = table["item"].astype(int) % 4 == table["user"].str[1:].astype(int) % 4
    assert is_of_their_shelf.mean() > 0.9
    scores = run.results
    assert scores["test"]["new_ndcg@10"] > 2 * scores["baselines"]["popularity"]["new_ndcg@10"]


def test_what_is_due_goes_before_what_was_just_bought(run, log):
    table = run.predict(again_only=True, count=50)
    assert came_true(table, log[0]).all()
    soap = table[table["item"] == "soap"]
    is_due = came_true(soap, log[1])
    assert soap["rank"][is_due].mean() + 0.3 < soap["rank"][~is_due].mean()
    for item, gap in GAPS.items():
        rows = table[table["item"] == item]
        waits = (rows["due"] - rows["last_had"].dt.normalize()).dt.days
        assert waits.median() == pytest.approx(gap, rel=0.25)


@pytest.mark.parametrize("which", [{}, {"new_only": True}, {"again_only": True}])
def test_the_chances_come_true_in_the_week_after_the_data(run, log, which):
    table = run.predict(**which)
    bands = reliability(table["chance"].to_numpy(), came_true(table, log[1]))
    assert calibration_error(bands) < 0.06
    assert table["chance"].sum() == pytest.approx(came_true(table, log[1]).sum(), rel=0.25)


def test_a_real_list_gets_no_credit_for_what_the_model_knew_of_later_weeks(tmp_path):
    events = shopping(19)
    weeks = (events["time"] - START).dt.days // 7
    own_weeks = weeks - events["user"].str[1:].astype(int) % 16
    problem = trainable_for(recipe_of(events[own_weeks.between(0, 3)], tmp_path)).problem
    held_out = HeldOut.of(problem, "validation", 1000)
    earliness = problem.trained_after(held_out.sequences.now)[:, None]
    hits = np.random.default_rng(0).random((240, 20)) < expit(3 * earliness - 2)
    top = Top(np.zeros(hits.shape, int), np.zeros(hits.shape))
    fitted = fit_chances(Mock(problem=problem, asked=held_out.asked, hits=lambda _: hits), top)
    last_week = (START + pd.Timedelta(weeks=17, days=6)).timestamp()
    last_seen = problem.histories.times[problem.histories.ends - 1]
    today = problem.whole_cases(np.flatnonzero(last_seen > last_week))
    chances = chances_of(fitted, problem, today, *[top.scores[: len(today)]] * 2)
    assert hits.mean() > 2 * expit(-2)
    assert chances.mean() == pytest.approx(expit(-2), abs=0.04)


def test_the_new_list_does_not_trust_a_signal_that_only_foresight_makes_good(tmp_path, monkeypatch):
    """Each week has items of its own. Who will like them shows only once that week is over."""
    rng = np.random.default_rng(0)
    rows = []
    for user in range(1200):
        first = rng.integers(-3, 12)
        for week in range(max(first, 0), min(first + 6, 12)):
            time = START + pd.Timedelta(weeks=week, minutes=user)
            items = ["milk", f"{week} {user % 4} {rng.integers(3)}", f"other {rng.integers(100)}"]
            rows += [(f"u{user}", item, time, f"{user}-{week}") for item in items]
    events = pd.DataFrame(rows, columns=["user", "item", "time", "basket"])
    scorer = OpenedRun(finished_run(recipe_of(events, tmp_path))).explainer.scorer
    weight = scorer.lists.blends["new"].weights[TASTES_TERM]
    monkeypatch.setattr("core.tasks.next_item.lists.fitting.FORESIGHT_HALVES", np.inf)
    credulous = fit_lists(scorer.products, scorer.blend, scorer.problem).blends["new"]
    assert abs(weight) < credulous.weights[TASTES_TERM] / 3


@pytest.mark.parametrize("kind", ["next", "new", "again"])
def test_the_tested_lists_are_the_first_items_of_whole_rows(run, kind, two_cores, monkeypatch):
    monkeypatch.setattr("core.tasks.next_item.lists.held_out.MOST_USERS", 32)
    scorer = OpenedRun(run).explainer.scorer
    held_out = HeldOut.of(scorer.problem, "test", 1000)
    blend = scorer.of_list(kind).blend
    top = held_out.top(scorer_of(scorer.products, blend, scorer.problem), kind, 30)
    expected = scorer.of_list(kind).best(held_out.sequences, 30)
    np.testing.assert_allclose(top.scores, expected.scores, atol=1e-4)
    assert (top.items == expected.items)[top.is_filled].mean() > 0.99
    assert top.is_filled.all() == (kind != "again")


@pytest.mark.parametrize(("stayers", "tested"), [(60, 180), (200, 240)])
def test_an_order_that_continues_a_sitting_is_no_case_of_a_list(tmp_path, stayers, tested):
    events = shopping(5)
    is_stayer = events["user"].str[1:].astype(int) < stayers
    is_moved = is_stayer & events["basket"].str.endswith("-4")
    events.loc[is_moved, "time"] -= pd.Timedelta(weeks=1, minutes=-2)
    problem = trainable_for(recipe_of(events, tmp_path)).problem
    assert len(HeldOut.of(problem, "test", 1000).asked) == tested


def test_the_taste_term_is_the_arcsinh_that_stored_runs_were_fitted_with():
    values = np.float32([0, 1e-5, -0.3, 2, -40, 300])
    np.testing.assert_allclose(_arcsinh(values), np.arcsinh(values), atol=1e-6)


def test_the_chances_of_one_next_item_add_up_to_at_most_one(folder, run):
    hopeful = Logistic(np.zeros(len(TERMS)), intercept=0)

    def sums(problem):
        scores = np.zeros((3, 20))
        asked = problem.whole_cases(np.arange(3))
        return chances_of(hopeful, problem, asked, scores, scores).sum(axis=1)

    assert sums(trainable_for(sequence_recipe(folder)).problem) == pytest.approx(1)
    assert sums(OpenedRun(run).problem) == pytest.approx(10)  # a basket holds several


def test_a_filter_changes_no_chance(run):
    whole = run.predict(count=3).set_index(["user", "item"])["chance"]
    some = run.predict(only=["soap"]).set_index(["user", "item"])["chance"]
    shared = whole.index.intersection(some.index)
    assert len(shared) > 30
    np.testing.assert_allclose(some[shared], whole[shared], rtol=1e-4)


def test_a_trend_counts_nothing_after_its_moment(log, tmp_path):
    histories = prepare(recipe_of(log[0], tmp_path)).data
    (milk,) = histories.find_items(["milk"])
    trends = Evidence(histories, histories.ends).trends
    moment = (START + pd.Timedelta(days=10)).timestamp()
    assert trends.within(moment, 1000)[milk] == 2 * 240
    assert trends.fading(np.array([moment - 11 * DAY]), 10).sum() == 0
    assert Sequences.whole(histories).now[0] > moment


@pytest.mark.parametrize("kind", ["new", "again"])
def test_a_row_of_a_list_has_one_score_on_every_surface(run, command, kind):
    flag = f"--{kind}-only"
    row = run.predict(**{f"{kind}_only": True}).query("user == 'u1'").iloc[1]
    opened = OpenedRun(run)
    address = {"ask": kind, "found": "user:u1"}
    view = view_of(opened, "predict", address)
    assert view.picture.rows["score"].iloc[1] == pytest.approx(row["score"], abs=1e-4)
    assert view.picture.rows["why"].str.len().all()
    assert "A chance is this list's own estimate" in view.picture.caption
    blocks = list(flattened(view.blocks))
    assert any("best simple method" in one.text for one in blocks if isinstance(one, Text))
    assert {one.name for one in blocks if isinstance(one, Chart)} == {
        f"{kind}-test",
        f"{kind}-chances",
    }
    ticked = changed(address, view.picture.on_tick(1))
    for screen in ("why", "how_it_works"):
        assert f"“{row['name']}”" in view_of(opened, screen, ticked).headline
    explained = answer(command, "explain", str(run.folder), "u1", row["item"], flag)
    assert explained["score"] == pytest.approx(row["score"], abs=1e-3)
    parts = [reason["contribution"] for reason in explained["reasons"]]
    assert sum(parts) == pytest.approx(row["score"], rel=1e-3)
    listed = answer(command, "recommend", str(run.folder), "--user", "u1", flag)["items"]
    assert listed[1]["id"] == row["item"]


def test_the_new_list_is_not_set_beside_repeating(run):
    opened = OpenedRun(run)
    assert "same_again" in scores_of(opened, "again").index
    assert "same_again" not in scores_of(opened, "new").index


def test_a_user_with_few_items_is_tested_on_fewer_places(run, tmp_path):
    assert "among the first ten of this list" in list_as_tested(OpenedRun(run), "again").sentence
    few = OpenedRun(finished_run(recipe_of(shopping(6), tmp_path)))
    assert "among the first three of this list" in list_as_tested(few, "again").sentence
    scores = scores_of(few, "again")
    assert scores["hit@10"].min() == 1 > scores["hit@3"].min()


def test_without_repeats_there_is_one_list(folder):
    run = finished_run(sequence_recipe(folder))
    pd.testing.assert_frame_equal(run.predict(new_only=True), run.predict())
    assert "new_ndcg@10" not in run.results["test"]
    assert view_of(OpenedRun(run), "predict", {}).inner_tabs is None
    with pytest.raises(core.InputError, match="never recommends what a user has had"):
        run.predict(again_only=True)


def test_a_screens_short_list_speaks_only_of_the_users_that_it_shows(run):
    view = view_of(OpenedRun(run), "predict", {"ask": "again", "count": "50"})
    said = " ".join(one.text for one in view.notes)
    assert "The list has fewer than 50 for 5 of these 5 users, because" in said
    lengths = run.predict(again_only=True, count=50).groupby("user").size()
    assert f"for {len(lengths)} users" in " ".join(
        run.predict(again_only=True, count=50).attrs["notes"]
    )


def test_with_a_later_file_the_lists_open_on_users_who_came_back(run, log, folder):
    strangers = log[1].head(9).assign(user=list("abcdefghi"), item="unheard of")
    pd.concat([log[1], strangers]).to_csv(folder / "later.csv", index=False)
    later = OpenedRun(run).with_files(folder, ["later.csv"], LaterOptions())
    for ask in ("next", "again"):
        rows = view_of(later, "predict", {"ask": ask}).picture.rows
        assert set(rows["user"]) == {f"u{user}" for user in range(235, 240)}


def test_a_date_that_has_passed_is_marked_and_an_unpopular_item_is_not_called_popular(run):
    opened = OpenedRun(run)
    rows = view_of(opened, "predict", {"ask": "again"}).picture.rows
    today = pd.Timestamp(opened.explainer.histories.last_moment, unit="s").normalize()
    is_past = pd.to_datetime(rows["due"].str[-10:]) < today
    assert 0 < is_past.sum() < len(rows)
    assert (rows["due"].str.startswith("overdue since") == is_past).all()
    items = len(opened.explainer.histories.items)
    reasons = view_of(opened, "predict", {"ask": "new", "count": "50"}).picture.rows["why"]
    places = reasons.str.extract(r"It is number (\d+)")[0].dropna().astype(int)
    assert (places <= items / 4 + 1).all()
    assert not reasons.str.contains("Nobody has").any()


def test_a_list_that_a_simple_method_beats_says_so_above_its_rows(run):
    opened = OpenedRun(run)
    assert BEATEN not in [one.text for one in view_of(opened, "predict", {}).notes]
    opened = OpenedRun(run)
    leads = dict.fromkeys(opened.results.leads, (-0.2, -0.1))
    opened.results = opened.results.model_copy(update={"leads": leads})
    assert view_of(opened, "predict", {}).notes[0].text == BEATEN
    assert standing_of(0.99, 0.997, -0.01, -0.001) == "that is about the same"
