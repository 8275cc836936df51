"""The questions about what the events mean, and what their answers do to the data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.data.histories.histories import Histories
from core.data.histories.later.joiner import read_update
from core.errors import InputError
from core.preparation import prepare
from core.recipes.recipe import check_recipe
from core.workspace.drafting.mending import mended
from tests.helpers import from_recipe, write
from tests.logs import as_file, doubled_log, funnel_log, random_log, rated_log

RECIPE = '[data]\nevents = "e.csv"\nuser = "user"\nitem = "item"\n'
PURCHASES = 'goal = [["event", "=", "purchase"]]\n'


def read(log, more=""):
    return from_recipe(RECIPE + more, as_file(log))


def drawn(column, values, weights=None):
    log = random_log()
    return log.assign(**{column: np.random.default_rng(2).choice(values, len(log), p=weights)})


def with_returns(column):
    log = drawn(column, [1, 2, 6, 12], [0.6, 0.2, 0.1, 0.1])
    back = log.sample(15, random_state=0)
    back = back.assign(time=back["time"] + pd.Timedelta(days=1), **{column: -back[column]})
    return pd.concat([log, back])


def with_names(*names):
    log = drawn("quantity", [1, 2])
    log["name"] = "Mug " + log["item"]
    for place, name in enumerate(names):
        log.loc[place::40, ["item", "name"]] = f"X{place}", name
    return log


def met_again(column, values):
    """Each user meets each of their items three times, with values in no order."""
    log = funnel_log(column=column, gap="5h")
    return log.assign(**{column: np.random.default_rng(2).choice(values, len(log))})


def with_gaps_in_its_type():
    log = met_again("type", ["", "filled"])
    return log.assign(type=log["type"].mask(log["type"] != "", log["item"].str[-1]))


def by_user(column, values):
    log = random_log()
    return log.assign(**{column: np.take(values, log["user"].factorize()[0], mode="wrap")})


DOUBTFUL = {
    "ratings": (rated_log(), 'data.goal = [["rating", ">=", 4]]'),
    "ratings by their values": (rated_log(column="x"), 'data.goal = [["x", ">=", 4]]'),
    "out of ten": (drawn("score", range(1, 11)), '[["score", ">=", 7]]'),
    "likes in words": (drawn("x", ["like", "dislike"]), '[["x", "!=", "dislike"]]'),
    "likes as signs": (drawn("x", [1, -1]), '[["x", "!=", "-1"]]'),
    "liked": (drawn("liked", [True, False]), '[["liked", "!=", "False"]]'),
    "disliked": (drawn("disliked", [0, 1]), '[["disliked", "!=", "1"]]'),
    "kinds": (funnel_log(), 'data.goal = [["event", "=", "purchase"]]'),
    "kinds without a funnel": (drawn("x", ["pv", "buy"]), '[["x", "=", "buy"]]'),
    "kinds as codes": (funnel_log(kinds=[3, 1, 2], column="x"), '[["x", "=", "2"]]'),
    "kinds as codes in no order": (met_again("type", [0, 0, 0, 1, 2]), '[["type", "=", "0"]]'),
    "doubled": (doubled_log(), "data.drop_duplicates = true"),
    "doubled without times": (
        doubled_log().sort_values("time").drop(columns="time"),
        "data.drop_duplicates = true",
    ),
    "returns": (with_returns("Qty"), 'add ["Qty", ">", 0] to data.where'),
    "returns by their values": (with_returns("x"), 'add ["x", ">", 0] to data.where'),
    "fees": (with_names("POSTAGE", "Bank Charges"), '["item", "not in", ["X0", "X1"]]'),
}
ORDINARY = {
    "plain": random_log(),
    "quantities": drawn("x", [1, 2, 3, 4, 5], [0.6, 0.2, 0.1, 0.05, 0.05]),
    "shops": drawn("x", [1, 2, 3, 4, 5]),
    "devices": drawn("device", ["phone", "tablet", "desktop"]),
    "shops, of items that are had again": met_again("shop", [0, 0, 0, 1, 2]),
    "an item's type, often left blank": with_gaps_in_its_type(),
    "flags": drawn("promo", [0, 1]),
    "states of an order": drawn("status", ["paid", "shipped"]),
    "high ratings": drawn("rating", [3, 4, 5]),
    "the users' tiers": by_user("x", [1, 2, 3, 4, 5, 5, 5, 5]),
    "names like fees": with_names("Delivery Man", "Vintage Postage Stamp Mug"),
    "true repeats": pd.concat([random_log(), random_log().assign(time=pd.Timestamp("2025"))]),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_question_names_its_key_and_every_answer_ends_it(folder, case):
    log, key = DOUBTFUL[case]
    prepared = read(log)
    (advice,) = prepared.summary()["warnings"]
    assert key in advice
    (answers,) = (prepared.notes.fixes[warning] for warning in prepared.notes.warnings)
    assert len(answers) >= 2
    for answer in answers:
        answered = prepare(check_recipe(mended(prepared.recipe.as_dict(), answer)))
        assert answered.notes.warnings == [], answer


@pytest.mark.parametrize("case", ORDINARY)
def test_an_ordinary_log_raises_no_question(folder, case):
    assert not [one for one in read(ORDINARY[case]).notes.warnings if "?" in one]


def test_a_kind_of_event_is_no_category_however_common_one_kind_is(folder):
    log = drawn("type", ["click", "purchase"], [0.95, 0.05])
    assert not read(log).recipe.data.category
    by_item = np.where(log["item"].str[1:].astype(int) < 190, "tool", "toy")
    assert read(log.assign(type=by_item)).recipe.data.category == "type"
    assert read(drawn("category", ["Books", "books"], [0.97, 0.03])).recipe.data.category


def kinds_of(histories):
    rows = histories.kinds.itertuples(index=False)
    return {name: (is_goal, is_rejection) for name, is_goal, is_rejection in rows}


def test_a_low_rating_rules_its_item_out_and_a_view_does_not(folder):
    rated = kinds_of(read(rated_log(), 'goal = [["rating", ">=", 4]]').data)
    assert (rated["rating 1"], rated["rating 5"]) == ((False, True), (True, False))
    assert kinds_of(read(funnel_log(), PURCHASES).data)["view"] == (False, False)
    coded = read(funnel_log(kinds=[1, 2], column="x"), 'goal = [["x", ">", 1]]')
    assert kinds_of(coded.data) == {"x 1": (False, False), "x 2": (True, False)}


def test_a_column_of_many_values_gives_two_kinds(folder):
    prepared = read(drawn("seconds", range(100)), 'goal = [["seconds", ">=", 30]]')
    assert list(prepared.data.kinds["name"]) == ["does not count", "counts"]
    assert prepared.data.is_goal.mean() == pytest.approx(0.7, abs=0.06)


def test_a_goal_that_nothing_meets_names_the_kinds(folder):
    with pytest.raises(InputError, match=r"No event meets.*'view', 'cart' and 'purchase'"):
        read(funnel_log(), 'goal = [["event", "=", "Buy"]]')


def test_views_need_no_order_number(folder):
    log = funnel_log()
    log["order"] = np.where(log["event"] == "purchase", log["time"].astype(str), "")
    histories = read(log, PURCHASES + 'basket = "order"').data
    assert len(histories.events) == len(log)
    assert histories.kind_of[:3].tolist() == [0, 1, 2]


def test_a_lead_up_reaches_back_a_day_and_no_further_than_the_last_purchase(folder):
    rows = [
        ("a", "view", "01 10:00"),
        ("a", "view", "03 10:00"),
        ("b", "view", "03 10:01"),
        ("a", "purchase", "03 10:02"),
        ("a", "purchase", "03 10:03"),
        ("b", "purchase", "03 10:04"),
    ]
    log = pd.DataFrame(rows, columns=["item", "event", "time"])
    histories = read(log.assign(user="u", time="2024-01-" + log["time"]), PURCHASES).data
    assert histories.lead_up_starts[histories.is_goal].tolist() == [1, 4, 2]


def test_later_files_keep_the_kinds_and_count_doubled_rows_once(folder):
    prepared = read(funnel_log(), PURCHASES + "drop_duplicates = true")
    stored = Histories.from_tables(prepared.data.as_tables())
    item = stored.items["id"][0]
    kinds = ["purchase", "purchase", "refund", "view"]
    rows = "".join(f"u0,{item},2024-06-01 10:00:00,{kind}\n" for kind in kinds)
    later = write({"e2.csv": f"user,item,time,event\n{rows}"})
    update = read_update(stored, prepared.recipe, Path(), later)
    for histories, _ in (update.for_training(), update.for_answers(True)):
        added = slice(stored.ends[0], histories.ends[0])
        assert list(histories.kinds["name"][histories.kind_of[added]]) == kinds[1:]
        assert histories.is_rejection[added].tolist() == [False, True, False]
    assert update.next_steps()["answer"].tolist() == [item]


def test_lines_that_stand_twice_on_an_invoice_are_noticed_among_many_true_repeats(folder):
    rows = [
        f"u{user},i{(user + line) % 9},2024-01-{day:02},{user}-{day}"
        for user in range(30)
        for day in range(1, 6)
        for line in range(3)
    ]
    for copies, is_asked in (([], False), (rows[::10], True)):
        files = {"e.csv": "\n".join(["user,item,time,invoice", *rows, *copies])}
        warnings = from_recipe(RECIPE + 'basket = "invoice"', files).summary()["warnings"]
        assert any("Are they doubled?" in one for one in warnings) == is_asked
