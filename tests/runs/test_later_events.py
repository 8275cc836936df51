"""A run of histories, put to work on later files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import core
from core.data.histories.later.joiner import read_update
from core.data.histories.sequences import History
from core.models.sequential import predictions as answers
from core.models.sequential import scorer
from core.preparation import prepare
from core.recipes.data import LaterOptions
from core.recipes.recipe import check_recipe
from core.runs.load import explainer, stored_problem
from core.runs.predicting import ids_in_file
from core.screens.opened import OpenedRun
from core.tables.notes import Notes
from tests.helpers import answer, cycles, from_recipe, sequence_recipe, with_brands, write

EVENTS = '[data]\nevents = "old.csv"\n'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cycles")
    return core.train(sequence_recipe(folder), folder / "run")


def joined(recipe, old, *later, training=True):
    prepared = from_recipe(EVENTS + recipe, {"old.csv": old})
    names = write({f"later-{n}.csv": text for n, text in enumerate(later)})
    update = read_update(prepared.data, prepared.recipe, prepared.recipe.origin, names)
    histories, changes = update.for_training() if training else update.for_answers(True)
    ids = histories.known_items["id"].to_numpy()
    users = enumerate(histories.users["id"])
    return {user: "".join(ids[histories.history(n)]) for n, user in users}, changes


def test_an_overlap_counts_once_but_a_second_equal_line_is_new(folder):
    old = "user,item,time\nu,a,2024-01-01\nu,b,2024-01-03\nv,a,2024-01-01\n"
    later = "time,item,user\n2024-01-03,b,u\n2024-01-03,b,u\n2024-01-02,c,u\n2024-01-05,a,w\n"
    found, changes = joined("", old, later, later)
    assert found == {"u": "acbb", "v": "a", "w": "a"}
    assert changes.counts == {"new_events": 3, "new_users": 1, "known_events": 5, "new_items": 1}


def test_a_new_invoice_on_the_same_day_is_new(folder):
    old = "user,item,day,invoice\nu,a,2024-01-01,1\nu,b,2024-01-01,1\n"
    found, _ = joined('basket = "invoice"\ntime = "day"', old, old + "u,a,2024-01-01,2\n")
    assert found == {"u": "aba"}


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("uabcd vcba", ["abcd", "cba"]),  # everything again
        ("ubcd vbc", ["abcd", "cbc"]),  # the latest part again
        ("ucd va", ["abccd", "cba"]),  # only what is new, of which one is a repeat
    ],
)
def test_without_times_an_overlap_is_told_by_the_order(folder, later, expected):
    def rows(text):
        return "user,item\n" + "".join(f"{w[0]},{item}\n" for w in text.split() for item in w[1:])

    assert list(joined("", rows("uabc vcb"), rows(later))[0].values()) == expected


def test_dates_that_could_be_either_are_read_as_the_first_file_showed(folder):
    old = "user,item,date\nu,a,01/20/2024\nu,b,03/01/2024\n"
    assert joined("", old, "user,item,date\nu,c,02/05/2024\n")[0] == {"u": "acb"}


def test_what_min_count_dropped_comes_back_when_it_is_enough(folder):
    old = "user,item,step\nu,a,1\nu,b,2\nv,a,1\nv,b,2\nv,c,3\nw,a,1\n"
    later = "user,item,step\nv,c,3\nw,c,2\n"
    assert joined("min_count = 2", old, later)[0] == {"u": "ab", "v": "abc", "w": "ac"}
    found, changes = joined("min_count = 2", old, later, training=False)
    assert (found, changes.counts["new_events"]) == ({"u": "ab", "v": "ab", "w": "a"}, 1)


def test_rows_that_are_histories_keep_their_ids_only_if_they_are_unchanged(folder):
    recipe = 'layout = "histories"\nuser = "#row"'
    found, _ = joined(recipe, "a,b,c\nb,c\n", "a,b,c\nc,a,b,a\nb,c\n")
    assert found == {"1": "abc", "2": "bc", "later-0:2": "caba", "later-0:3": "bc"}


def test_one_later_history_is_parted_as_the_first_files_were(folder):
    old = "".join(f"{'1 2 3 2 1'[: 2 * (n % 4) + 3]}\n" for n in range(20))
    assert joined('layout = "histories"\nuser = "#row"', old, "3 1\n")[0]["later-0:1"] == "31"


def test_the_runs_rules_apply_to_later_files(folder):
    old = "user,item,quantity\nu,a,1\n"
    rule = 'where = [["quantity", ">", 0]]'
    assert joined(rule, old, "user,item,quantity\nu,b,-1\nu,c,2\n")[0] == {"u": "ac"}
    assert "No row meets" in joined(rule, old, "user,item,quantity\nu,b,-1\n")[1].notes.warnings[0]


def test_without_news_the_answers_are_the_screens(run):
    table = run.predict()
    opened = explainer(run)
    assert list(table.columns) == [
        *("user", "rank", "item", "name", "score"),
        *("category", "had_before", "last_had", "chance"),
    ]
    own = opened.recommend(opened.history(7))
    assert table.query("user == 'u7'")["item"].tolist() == own["id"].tolist()
    np.testing.assert_allclose(table.query("user == 'u7'")["score"], own["score"], atol=1e-4)
    pd.testing.assert_frame_equal(run.predict(run.folder.parent / "events.csv"), table)


def test_answers_are_the_same_in_blocks_of_any_size(run, monkeypatch):
    whole = run.predict()
    monkeypatch.setattr(answers, "USERS_AT_ONCE", 17)
    monkeypatch.setattr(scorer, "BLOCK_SCORES", 5 * 30)
    pd.testing.assert_frame_equal(run.predict(), whole, atol=1e-4)


def test_new_events_and_users_get_answers_and_unknown_items_are_named(run, folder):
    write({"week.csv": "User;Item;Time\nu0;i20;99\nnew;i4;1\nnew;i5;2\nnew;tea;3\nlost;tea;1\n"})
    table = run.predict(["week.csv"], count=2)
    first = table.query("rank == 1").set_index("user")
    assert (first["item"]["u0"], first["item"]["new"], len(table)) == ("i21", "i6", 2 * 122)
    assert np.isnan(first["score"]["lost"])
    assert (table.attrs["unknown"], table.attrs["skipped_events"]) == (["tea"], 2)
    assert "'tea'" in " ".join(table.attrs["notes"])


def test_counted_signals_use_the_later_events(run, folder):
    rows = [f"n{n},i{item},{t}" for n in range(300) for t, item in enumerate([3, 4, 25])]
    write({"week.csv": "\n".join(["user,item,time", *rows, "x,i3,0", "x,i4,1"])})
    assert "i25" in run.predict("week.csv", 2).query("user == 'x'")["item"].tolist()


def test_a_file_that_fits_no_table_is_told_what_was_expected(run, folder):
    write({"other.csv": "user,product\nu0,i1\n"})
    with pytest.raises(core.InputError, match=r"other\.csv.*'product'.*'user', 'item' and 'time'"):
        run.predict("other.csv")


def test_filters_give_the_best_that_pass_and_a_new_listing_can_be_read(tmp_path, folder):
    recipe = with_brands(tmp_path, "repeats=allow")
    run = core.train(
        recipe.model_copy(update={"data": recipe.data.model_copy(update={"category": "brand"})})
    )
    whole = run.predict(count=600)
    write({"stock.csv": "in stock,sku\n" + "".join(f"1,i{n}\n" for n in range(0, 700, 3))})
    seen = pd.MultiIndex.from_frame(pd.read_csv(tmp_path / "events.csv")[["user", "item"]])
    for options, passes in (
        ({"only": "stock.csv"}, whole["item"].str[1:].astype(int) % 3 == 0),
        ({"category": "B4"}, whole["item"].str.endswith("4")),
        ({"new_only": True}, ~pd.MultiIndex.from_frame(whole[["user", "item"]]).isin(seen)),
    ):
        expected = whole[passes].groupby("user").head(3)["item"].tolist()
        assert run.predict(count=3, **options)["item"].tolist() == expected
    write({"items.csv": "item,brand\nfresh,b7\n", "week.csv": "user,item,time\nx,fresh,1\n"})
    found = run.predict(["week.csv", "items.csv"], 3).query("user == 'x'")
    assert found["item"].str.endswith("7").all()
    assert run.embeddings.loc["i613"].shape == (16,)


@pytest.mark.parametrize("out", ["next.csv", "next.parquet"])
def test_the_command_replaces_only_its_own_tables(command, run, out):
    for _ in range(2):
        assert (
            answer(command, "predict", str(run.folder), "--out", out, "--count", "3")["rows"] == 360
        )
    written = (pd.read_csv if out.endswith("csv") else pd.read_parquet)(out)
    table = run.predict(count=3)
    pd.testing.assert_frame_equal(written.astype(table.dtypes), table)
    status, _, errors = command("predict", str(run.folder), "--out", "events.csv")
    assert (status, "--force" in errors, len(pd.read_csv("events.csv").columns)) == (2, True, 3)
    assert answer(command, "predict", str(run.folder), "--out", "events.csv", "--force")["rows"]
    stored = answer(command, "recommend", str(run.folder), "--user", "u7", "--count", "3")["items"]
    assert [one["id"] for one in stored] == written.query("user == 'u7'")["item"].tolist()


def test_an_update_has_the_data_of_both_files_and_judges_the_old_run(command, run):
    ends = [history[-1] for history in cycles()]
    rows = [f"u{n},i{(end + 1) % 30},50" if n % 4 else f"u{n},tea,50" for n, end in enumerate(ends)]
    write({"week.csv": "\n".join(["user,item,time", *rows])})
    results = answer(command, "update", str(run.folder), "week.csv", "--out", "later")
    assert results["update"]["before"]["model"]["hit@10"] == 0.75
    assert (results["update"]["counts"]["new_items"], results["epochs"]) == (1, 3)
    updated = core.open_run("later")
    assert updated.recipe.settings == run.recipe.settings
    pd.concat(map(pd.read_csv, ["events.csv", "week.csv"])).to_csv("both.csv", index=False)
    both = prepare(check_recipe({"data": {"events": "both.csv"}})).data
    pd.testing.assert_frame_equal(stored_problem(updated).histories.events, both.events)
    status, _, errors = command("update", "later", "week.csv")
    assert (status, "no new event" in errors) == (2, True)


def test_a_refit_answers_from_everything_and_keeps_the_scores(tmp_path):
    # Only held-out events show that 40 is followed by 41.
    histories = [[*history, 40, 41] for history in cycles()]
    settings = ("epochs=12", "patience=99")
    plain, refitted = (
        core.train(sequence_recipe(tmp_path, histories, f"refit={refit}", *settings))
        for refit in ("false", "true")
    )
    assert (refitted.results["test"], refitted.results["refitted"]) == (plain.results["test"], True)
    places = []
    counts = []
    for opened in (explainer(plain), explainer(refitted, tested=True), explainer(refitted)):
        *history, item = opened.histories.find_items(["i3", "i4", "i40", "i41"])
        places.append(opened.alone.recommend(History(np.array(history)), 40).index.get_loc(item))
        counts.append(opened.scorer.blend.counts.followers[history[-1], item])
    assert (places[0] == places[1] > places[2], counts) == (True, [0, 0, 120])


@pytest.mark.parametrize("cut", [len("2024-01-01 10:00"), len("2024-01-01")])
def test_an_overlap_counts_once_also_if_its_times_were_cut_off(folder, cut):
    times = ["2024-01-01 10:00:07", "2024-01-01 10:03:59", "2024-01-02 09:00:30"]
    old = f"user,item,time\nu,a,{times[0]}\nu,b,{times[1]}\n"
    rows = "".join(f"u,{item},{time[:cut]}\n" for item, time in zip("aba", times, strict=True))
    assert joined("", old, f"user,item,time\n{rows}")[0] == {"u": "aba"}


def test_events_that_lack_a_column_are_not_taken_for_a_table_about_items(folder):
    write({"items.csv": "item,name\na,Axe\nb,Bow\n"})
    old = "user,item,time\nu,a,1\nu,b,2\n"
    recipe = 'items = "items.csv"'
    with pytest.raises(core.InputError, match=r"looks like old\.csv, but lacks 'user'"):
        joined(recipe, old, "Customer,item,time\nu,a,3\n")
    assert "about items" in joined(recipe, old, "item,name\nc,Cap\n")[1].sentence


@pytest.mark.parametrize("header", ["qty", "on hand"])
def test_quantities_in_a_stock_list_are_not_taken_for_ids(folder, header):
    choices = pd.DataFrame({"id": list("123456"), "name": list("abcdef")}, dtype="str")
    write({"stock.csv": f"{header},title\n1,e\n2,f\n3,x\n"})
    notes = Notes()
    assert ids_in_file(Path(), "stock.csv", choices, notes) == {"5", "6"}
    assert "'title'" in notes.remarks[0]


def test_a_data_frame_without_a_column_is_refused_as_a_file_would_be(run):
    events = pd.DataFrame({"user": ["u"], "item": ["i1"]})
    for files in (events, [events]):
        with pytest.raises(core.InputError, match="lacks 'time'"):
            run.predict(files)


def test_the_first_events_of_a_listed_item_are_named(folder):
    run = core.train(with_brands(folder, "epochs=1"))
    write({"later.csv": "user,item,time\nu0,i615,9000\nu1,i615,9001\n"})
    later = OpenedRun(run).with_files(folder, ["later.csv"], LaterOptions())
    assert later.changes.sentence.endswith("the first events of 1 listed item: 'i615'.")
