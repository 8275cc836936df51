import numpy as np
import pytest

from core import InputError
from tests.helpers import from_files, from_recipe, history, said

RECIPE = 'model = "sasrec"\n[data]\nevents = "e.csv"\n'


def test_ids_stay_as_typed_but_for_a_spreadsheets_decimal(folder):
    text = "user_id,item_id,time\n0,0,1\n0.0,007,2\n0,7,3\n0,7.0,4\n0,NA,5\n0,null,6\n"
    assert history(from_files({"e.csv": text}), "0") == ["0", "007", "7", "7", "NA", "null"]


def test_ties_keep_the_files_order_unless_shuffled(folder):
    items = [str(n) for n in np.random.default_rng(0).permutation(30)]
    files = {"e.csv": "user,item,time\n" + "".join(f"u,{i},100\n" for i in items) + "u,first,5\n"}
    assert history(from_recipe(RECIPE, files), "u") == ["first", *items]
    first, *rest = history(from_recipe(RECIPE + "ties = 'shuffle'"), "u")
    assert (first, sorted(rest)) == ("first", sorted(items))
    assert rest != items


def test_an_empty_time_means_the_files_order(folder):
    files = {"e.csv": "user,item,time\nu,a,2\nu,b,1\n"}
    assert history(from_recipe(RECIPE + "time = ''", files), "u") == ["a", "b"]


def test_every_dropped_row_is_counted(folder):
    text = "Customer,Code,Quantity,Date\n1,A,2,5\n1,POST,1,5\n1,B,-2,5\n1,B,0,5\n,C,1,5\n"
    text += "1,\\N,1,5\n1,E,1,\n1,D,1,6\n"
    rules = "item = 'Code'\nwhere = [['Quantity', '>', 0], ['Code', 'not in', ['POST']]]"
    prepared = from_recipe(RECIPE + rules, {"e.csv": text})
    assert history(prepared, "1") == ["A", "D"]
    for note in (
        "2 rows not meeting the rule Quantity > '0'",
        "1 row not meeting the rule Code not in 'POST'",
        "1 row with nothing in 'Customer'",
        "1 row with nothing in 'Code'",
        "1 row with no time",
    ):
        assert note in said(prepared)


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("['n', '=', 2]", "b"),
        ("['n', '=', 3.5]", "c"),
        ("['n', '!=', '2']", "ac"),
        ("['n', '<', 2]", "a"),
        ("['n', '<=', '2']", "ab"),
        ("['n', '>=', 2]", "bc"),
        ("['item', 'in', ['a', 'c']]", "ac"),
        ("['code', 'starts', 'C']", "a"),
        ("['code', 'not starts', ['C', 'D']]", "c"),
        ("['date', '>', 2024-01-15]", "bc"),
        ("['date', '<=', '2024-02-01']", "ab"),
        ("['paid', '=', true]", "ac"),
        ("['size', '=', 'under 2']", "a"),
        ("['region', '=', 'EU']", "ab"),
    ],
)
def test_rules_and_derived_columns(folder, rule, kept):
    text = "user,item,n,code,date,paid,zone\nu,a,1,C1,2024-01-01,TRUE,EU/x\n"
    text += "u,b,2.0,D1,2024-02-01 10:00,FALSE,EU/y\nu,c,3.50,E1,2024-03-01,TRUE,US/z\n"
    derive = (
        "derive = { size = { from = 'n', cuts = [2] }, region = { from = 'zone', split = '/' } }"
    )
    prepared = from_recipe(f"{RECIPE}where = [{rule}]\n{derive}", {"e.csv": text})
    assert history(prepared, "u") == list(kept)


def test_rules_apply_after_lists_are_split(folder):
    keys = (
        "user = '#row'\nitem = 'path'\nseparators = { path = ';' }\nwhere = [['path', '!=', 'Ad']]"
    )
    prepared = from_recipe(RECIPE + keys, {"e.csv": "ip,path\nx,Home;Ad; Cart\nx,Home;Hats\n"})
    assert (history(prepared, "2"), history(prepared, "3")) == (["Home", "Cart"], ["Home", "Hats"])


def test_min_count_drops_until_nothing_more_falls_short(folder):
    text = "user,item\na,1\na,2\nb,1\nb,2\nc,2\nc,3\nd,3\nd,4\n"
    prepared = from_recipe(RECIPE + "min_count = 2", {"e.csv": text})
    assert prepared.data.users["id"].tolist() == ["a", "b"]
    assert "4 events, 2 users and 2 items" in said(prepared)


def test_an_items_table_never_multiplies_events_and_gives_the_commonest_name(folder):
    items = "item,name,category\n1,Uno,x\n1,One,x\n1,One,y\n"
    prepared = from_recipe(
        RECIPE + "items = 'i.csv'", {"e.csv": "user,item\nu,1\nu,2\n", "i.csv": items}
    )
    assert prepared.summary()["events"] == 2
    assert prepared.data.items.to_numpy().tolist() == [["1", "One", "x|y"], ["2", "2", ""]]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("user = 'costumer'", "'costumer'.*'customer'"),
        ("user = 'item'\nitem = 'item'", "both"),
        ("min_count = 9", "min_count"),
        ("items = 'item.csv'", "no such file.*'items.csv'"),
        ("where = [['item', '>', 1]]", "row 2.*'a' is not a number"),
        ("where = [['item', '=', 'z']]", "No row meets"),
    ],
)
def test_mistakes_name_their_cause(folder, keys, expected):
    with pytest.raises(InputError, match=expected):
        from_recipe(RECIPE + keys, {"e.csv": "customer,item\nu,a\n", "items.csv": "x"})


def invoices(sort):
    rng = np.random.default_rng(0)
    baskets = [(u, day, rng.choice(99, 4, replace=False)) for u in range(9) for day in range(4)]
    rows = [f"u{u},{i},{day},{u}-{day}" for u, day, items in baskets for i in sort(items)]
    return {"e.csv": "\n".join(["user,item,time,invoice", *rows])}


def test_baskets_and_ties_in_id_order_get_warnings(folder):
    by_id, baskets = from_recipe(RECIPE, invoices(sorted)).notes.warnings
    assert "id order" in by_id
    assert "come in baskets" in baskets
    assert from_recipe(RECIPE, invoices(list)).notes.warnings == [baskets]
    assert from_recipe(RECIPE + "basket = 'invoice'", invoices(sorted)).notes.warnings == []


def test_a_time_that_never_changes_is_not_offered_as_a_basket(folder):
    rows = "".join(f"u{n // 10},i{n * 7 % 31},2024-01-01\n" for n in range(60))
    recipe = RECIPE + "time = 'time'"
    (warning,) = from_recipe(recipe, {"e.csv": f"user,item,time\n{rows}"}).notes.warnings
    assert "'time' never changes" in warning


def test_ids_that_hardly_match_get_a_warning(folder):
    files = {"e.csv": "user,item\nu,007\nu,008\n", "i.csv": "item,name\n7,Bond\n8,Other\n"}
    (warning,) = from_recipe(RECIPE + "items = 'i.csv'", files).notes.warnings
    assert all(part in warning for part in ("hardly match", "'007'", "'7'"))
