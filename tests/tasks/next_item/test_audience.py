from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.analysis.results import MODEL
from core.data.histories.histories import Histories
from core.errors import InputError
from core.tables.notes import Notes
from core.tasks.next_item.audience.audiences import Audiences
from core.tasks.next_item.audience.horizon import DAY, horizon_of
from core.tasks.next_item.audience.views import audience_as_tested
from tests.helpers import cycles

KINDS = pd.DataFrame(
    {"name": ["buy", "view", "dislike"], "is_goal": [1, 0, 0], "is_rejection": [0, 0, 1]}
)


def histories_of(events, kinds=None):
    """`events` has user, item and perhaps time, in order. Equal times are a basket."""
    users, user_ids = pd.factorize(events["user"])
    steps = np.arange(len(events))
    if "time" in events:
        steps = np.cumsum(~events.duplicated(["user", "time"]).to_numpy()) - 1
    ids = [f"i{n}" for n in range(events["item"].max() + 1)]
    histories = Histories(
        pd.DataFrame({"id": [f"u{n}" for n in user_ids]}),
        pd.DataFrame({"id": ids, "name": [f"Thing {one}" for one in ids], "category": ""}),
        events.assign(user=users, step=steps, time=events.get("time", np.nan)),
    )
    return histories if kinds is None else replace(histories, kinds=kinds)


def without_dates(lists):
    rows = [(user, item) for user, items in enumerate(lists) for item in items]
    return histories_of(pd.DataFrame(rows, columns=["user", "item"]))


def shop(users=900, days=210, seed=0):
    """Users come at rates of their own, and mostly keep to their eighth of the 160 items."""
    rng = np.random.default_rng(seed)
    visits = rng.poisson(rng.gamma(2, 2.5, users)) + 1
    user = np.repeat(np.arange(users), visits)
    events = pd.DataFrame({"user": user, "time": rng.uniform(0, days * DAY, len(user))})
    events = events.sort_values(["user", "time"]).loc[lambda rows: rows.index.repeat(3)]
    own = rng.integers(20, size=len(events)) * 8 + events["user"] % 8
    item = np.where(rng.random(len(events)) < 0.8, own, rng.integers(160, size=len(events)))
    events = events.assign(item=item, price=item + 1.0, quantity=2.0)
    return events.drop_duplicates().reset_index(drop=True)


def until(events, day):
    return events[events["time"] <= day * DAY].reset_index(drop=True)


def audience(audiences, item, count=20, new_only=False):
    return audiences.audience(item, count, new_only, Notes())


@pytest.fixture(scope="module")
def audiences():
    return Audiences(histories_of(until(shop(), 180)), allows_repeats=True)


def test_an_audience_has_the_users_with_a_taste_for_the_item(audiences):
    table = audience(audiences, "thing I3", new_only=True)
    assert (table["user"].str[1:].astype(int) % 8 == 3).mean() >= 0.9
    assert table["chance"].is_monotonic_decreasing
    assert not table["had_before"].any()
    named = table["reason"].str.extract(r"Had “Thing i(\d+)”")[0].dropna().astype(int)
    assert len(named) >= 18
    assert (named % 8 == 3).all()
    assert (table.attrs["item"], table.attrs["days"]) == ("i3", 30)


def test_the_chances_come_true_in_a_month_that_the_data_lacks(audiences):
    later = shop().query(f"time > {180 * DAY}")
    had = set(zip("u" + later["user"].astype(str), later["item"], strict=True))
    tables = [audience(audiences, f"i{item}", 1000).assign(item=item) for item in range(40)]
    rows = pd.concat(tables)
    rows["hit"] = [pair in had for pair in zip(rows["user"], rows["item"], strict=True)]
    bands = rows.groupby(pd.cut(rows["chance"], [0, 0.01, 0.08, 1]))[["chance", "hit"]].sum()
    assert (bands["hit"] > 50).all()
    assert bands["chance"].tolist() == pytest.approx(bands["hit"].tolist(), rel=0.25)


def test_a_burst_of_orders_long_ago_is_no_sign_of_more():
    """Each user comes at a pace of their own, and leaves for good after some twenty visits."""
    rng = np.random.default_rng(0)
    rows = []
    for user in range(900):
        pace = rng.gamma(2, 0.02)
        last_day = min(rng.exponential(20 / pace), 300)
        days = np.cumsum(rng.exponential(1 / pace, 200))
        rows += [(user, rng.integers(3), day * DAY) for day in days[days < last_day]]
    rows += [(900, 0, hour * 3600.0) for hour in range(30)]
    events = pd.DataFrame(rows, columns=["user", "item", "time"])
    table = audience(Audiences(histories_of(events), True), "i0", 1000)
    assert table.set_index("user")["chance"]["u900"] < table["chance"].median() / 10


def test_a_reason_counts_the_users_own_events(audiences):
    events = until(shop(), 180)
    row = audience(audiences, "i3", 1000).query("had_before").iloc[0]
    own = events[events["user"] == int(row["user"][1:])]
    times = own.query("item == 3")["time"]
    days = int((events["time"].max() - times.max()) / DAY)
    had = "once" if len(times) == 1 else f"{len(times)} times"
    assert row["reason"].startswith(f"Had it {had}, last ")
    assert f"last {days} days ago" in row["reason"] or f"last {days + 1} days ago" in row["reason"]
    assert f"Has had {own['item'].nunique()} items" in row["reason"]


def test_a_reason_says_how_many_users_had_both_items(audiences):
    reasons = audience(audiences, "i3", 1000)["reason"]
    claims = reasons.str.extract(r"Thing i(\d+)”, which has gone with it for (\d+)").dropna()
    users = until(shop(), 180).groupby("item")["user"].agg(set)
    assert len(claims)
    for other, said in claims.astype(int).to_numpy():
        assert said == len(users[3] & users[other])


def test_the_test_sees_nothing_of_its_period(audiences):
    events = audiences.histories.events
    is_held_out = events["time"] > events["time"].max() - 30 * DAY
    other = events.assign(item=events["item"].mask(is_held_out, (events["item"] + 1) % 160))
    changed = Audiences(replace(audiences.histories, events=other), True)
    real, scrambled = (one.worth(None, 50, True).set_index("told") for one in (audiences, changed))
    assert scrambled["expected"].tolist() == pytest.approx(real["expected"].tolist(), abs=1e-3)
    assert real["users"][50] > 2 * real["rule_users"][50] > 2 * real["random_users"][50]
    assert scrambled["users"][50] < scrambled["rule_users"][50]


def test_the_curve_says_whether_the_lead_over_the_rule_is_more_than_luck(audiences):
    said = audiences.worth(None, 50, True).attrs["sentence"]
    assert said.startswith("The audiences did clearly better than the best simple rule. Of 50 ")
    assert "cannot be told apart" in audiences.worth(None, 100_000, True).attrs["sentence"]
    of_one = audiences.worth("i5", 50, True).attrs["sentence"]
    assert of_one.startswith("Of 50 users chosen for “Thing i5”, ")
    assert "With the best simple rule (the " in of_one


def test_an_audience_that_the_rule_beats_says_so(audiences):
    worth = audiences.tested(None, 50, True)
    assert not audience_as_tested(worth).is_beaten
    hits = worth.test.hits
    swapped = hits | {MODEL: hits[worth.rule], worth.rule: hits[MODEL]}
    beaten = audience_as_tested(replace(worth, test=replace(worth.test, hits=swapped)))
    assert beaten.is_beaten
    assert "The best simple rule did clearly better" in beaten.sentence


@pytest.mark.parametrize(("factor", "said"), [(1, []), (2, ["too high"]), (0.5, ["too low"])])
def test_chances_that_were_far_off_in_the_test_are_called_so(audiences, factor, said):
    worth = audiences.tested(None, 50, True)
    scaled = replace(worth, test=replace(worth.test, expected=worth.test.expected * factor))
    assert [one.split(":")[0].split("were ")[1] for one in scaled.about_far_off_chances] == said


def test_the_curve_is_what_an_earlier_audience_went_on_to_have(audiences):
    events = audiences.histories.events
    cut = events["time"].max() - 30 * DAY
    before = events[events["time"] <= cut]
    later = events[(events["time"] > cut) & (events["item"] == 5)]
    later = later[later["user"].isin(before["user"])]
    curve = audiences.worth("i5", 30, False)
    everyone = curve.iloc[-1]
    assert everyone["told"] == before["user"].nunique()
    assert (
        everyone[["users", "rule_users", "random_users"]].tolist() == [later["user"].nunique()] * 3
    )
    assert everyone["revenue"] == len(later) * 2 * 6.0

    # One event at the cut makes it the end of the data.
    closing = pd.DataFrame({"user": [10**6], "item": [159], "time": [cut]})
    earlier = Audiences(histories_of(pd.concat([before, closing], ignore_index=True)), True)
    told = audience(earlier, "i5", 100)["user"].str[1:].astype(int)
    assert curve.set_index("told")["users"][100] == told.isin(later["user"]).sum()
    assert "not the effect of a mailing" in curve.attrs["caution"]


@pytest.mark.parametrize(
    ("days", "users", "soon"),
    [
        (210, 200, "within 30 days"),
        (40, 200, "within 7 days"),
        (9, 200, "within 1 day"),
        (210, 20, "in their next basket"),
    ],
)
def test_the_horizon_is_one_that_the_data_can_test(days, users, soon):
    assert horizon_of(histories_of(shop(users, days))).soon == soon


def test_without_dates_soon_is_the_next_event():
    lists = cycles()
    audiences = Audiences(without_dates(lists), allows_repeats=False)
    due = {f"u{user}" for user, items in enumerate(lists) if items[-1] == 6}
    table = audience(audiences, "i7", len(due))
    assert set(table["user"]) == due
    assert table["chance"].min() > 0.5
    assert table["reason"][0].startswith("Had “Thing i6” last, which this has followed before.")
    assert table.attrs["days"] is None
    assert "no dates" in table.attrs["horizon"]


def test_a_short_list_says_why():
    lists = cycles()
    notes = Notes()
    table = Audiences(without_dates(lists), False).audience("i7", 500, False, notes)
    had = sum(7 in items for items in lists)
    assert len(table) == 120 - had
    assert f"{had} of them had the item already" in notes.remarks[0]


def test_only_events_that_count_are_foreseen_and_a_dislike_rules_out():
    events = until(shop(), 180).assign(kind=0)
    views = events.assign(time=events["time"] - 10 * DAY, kind=1)
    extra = {"user": [1, 2], "item": 8, "time": events["time"].max(), "kind": [1, 2]}
    events = pd.concat([events.query("user > 2"), views, pd.DataFrame(extra)])
    events = events.sort_values(["user", "time"]).reset_index(drop=True)
    audiences = Audiences(histories_of(events, KINDS), True)
    table = audience(audiences, "i8", 1000, new_only=True).set_index("user")
    assert "u2" not in table.index
    assert table.index.get_loc("u1") < 20
    assert table["reason"]["u1"].startswith("Has shown interest in it lately.")
    assert f"items as “{KINDS['name'][0]}”" in table["reason"]["u1"]
    cut = events["time"].max() - 30 * DAY
    known = events.query(f"time <= {cut}")["user"]
    buyers = events.query(f"time > {cut} and item == 8 and kind == 0")["user"]
    curve = audiences.worth("i8", None, False)
    assert curve["users"].iloc[-1] == buyers[buyers.isin(known)].nunique()


def test_without_dates_the_views_that_lead_up_to_a_held_out_event_are_hidden():
    events = pd.DataFrame({"user": 0, "item": [0, 0, 1, 1, 2], "kind": [1, 0, 1, 0, 1]})
    cut = horizon_of(histories_of(events, KINDS)).cut(1)
    assert cut.is_known.tolist() == [True, True, False, False, False]
    assert cut.is_outcome.tolist() == [False, False, False, True, False]


@pytest.mark.parametrize("lists", [[[0, 1, 0, 1]], [[0], [1]], [[0, 1], [1], [1, 0, 2, 3]]])
def test_the_least_data_still_gets_an_answer(lists):
    audiences = Audiences(without_dates(lists), True)
    assert audience(audiences, "i1")["chance"].between(0, 1).sum() == len(lists)
    for item in (None, "i1"):
        assert audiences.worth(item, None, False).notna().all(axis=None)


def test_a_wrong_item_or_count_is_refused(audiences):
    with pytest.raises(InputError, match=r"no such item.*Did you mean"):
        audience(audiences, "Thing")
    with pytest.raises(InputError, match="too few"):
        audiences.worth(None, 0, False)


def test_an_item_that_hardly_anyone_had_goes_to_those_who_had_items_with_its_words():
    events = until(shop(), 180)
    events.loc[0, "item"] = 163  # by the first user, whose taste is another
    histories = histories_of(events)
    names = [f"{'abcdefgh'[n % 8] * 4} thing i{n}" for n in range(len(histories.items))]
    described = replace(histories, items=histories.items.assign(name=names))
    tables = [audience(Audiences(one, True), "i163", 20, True) for one in (histories, described)]
    plain, with_words = ((table["user"].str[1:].astype(int) % 8 == 3).mean() for table in tables)
    assert plain < 0.3
    assert with_words >= 0.8
    assert tables[1]["reason"].str.contains("“dddd thing i\\d+”, which is like it").sum() >= 15
