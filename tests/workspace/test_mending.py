"""Every fix that is offered makes its warning, or its question, go away."""

from io import BytesIO

import pytest

from core.errors import InputError
from core.workspace.drafting.corrections import first_guess
from core.workspace.drafting.drafts import prepare_draft
from core.workspace.drafting.inventory import unused_tables
from core.workspace.drafting.mending import apply_fix, use_file
from tests.helpers import stored


def table(header, row, rows=60):
    return "\n".join([header, *map(row, range(rows))]) + "\n"


LOG = {"e.csv": table("user,item,time,tag", lambda n: f"u{n % 6},i{n * 7 % 31},{n},a|b{n % 2}")}
FILMS = {"f.csv": table("id,genre,studio,mood", lambda n: f"f{n},g{n % 2},s{n % 7},m{n % 2}")}
FILM = {"file": "f.csv", "nodes": {"id": "film"}, "label": "genre"}
LINKED = FILM | {"subject": "id", "nodes": {"id": "film", "studio": "studio"}}
CAST = {"file": "c.csv", "subject": "id", "nodes": {"id": "film", "actor": "actor"}}


def events(row, header="user,item,time"):
    return {"e.csv": table(header, row)}, {"events": "e.csv"}


def logged(**options):
    return LOG, {"events": "e.csv", **options}


def cast(row, rows=60, film=FILM):
    return FILMS | {"c.csv": table("id,actor", row, rows)}, {"tables": [film, CAST]}


TROUBLES = {
    "stand for all guests": events(
        lambda n: f"{n % 2 and n},m{n % 9}@x.org,i{n},{n}", "customer_id,email,item,time"
    ),
    "may mean no value": events(lambda n: f"u{n % 5},{'NULL' if n < 7 else n},{n}"),
    "nothing in 'customer'": events(
        lambda n: f"{n % 4 or ''},s{n % 9},i{n},{n}", "customer,session,item,time"
    ),
    "no time in": events(lambda n: f"u{n % 5},i{n * 7 % 31},{n if n % 5 else ''}"),
    "stand in id order": events(lambda n: f"u{n // 10},{n},1"),
    "come in baskets": events(lambda n: f"u{n // 9},i{n * 7 % 31},{n // 3}"),
    "read in two ways": events(lambda n: f'u{n % 5},i{n},"1,2{n:02}"'),
    "whose history": events(lambda n: f"a{n % 3},b{n % 4},i{n}", "customer,member,item"),
    "whose history a row": events(
        lambda n: f"2024-02-0{n // 9 + 1} 10:0{n % 9},b{n % 3},s{n % 6},x{n % 2}",
        "date,artist,track,album",
    ),
    "day or the month": events(lambda n: f"u,i{n},0{n % 9 + 1}/0{9 - n % 9}/2024"),
    "is not a time": events(lambda n: f"u,i{n},{f'2024-01-01 10:{n:02}' if n else 'soon'}"),
    "not meeting": logged(where=[["time", "<", 30]]),
    "No row meets": logged(where=[["time", ">", 99]]),
    "every row meets": logged(where=[["time", "<", 99]]),
    "asking for 2 events": logged(min_count=2, where=[["time", "<", 40]]),
    "only repeats": logged(derive={"x": {"from": "tag", "split": "/"}}),
    "has no role": logged(derive={"x": {"from": "tag", "split": "|"}}),
    "no cell has that mark": logged(separators={"tag": ";"}),
    "hardly match: i.csv": (
        LOG | {"i.csv": table("row,code,name", lambda n: f"{n},i{n},Thing {n}")},
        {"events": "e.csv", "items": "i.csv", "item_id": "row"},
    ),
    "No film has a link": (FILMS, {"tables": [FILM]}),
    "The column 'mood' gives away": (FILMS, {"tables": [LINKED | {"features": ["mood"]}]}),
    "(relation 'film_mood') gives away": (
        FILMS,
        {"tables": [LINKED | {"nodes": LINKED["nodes"] | {"mood": "mood"}}]},
    ),
    "no link and no feature": cast(lambda n: f"f{n},a{n % 5}", 30),
    "no structure says": cast(lambda n: f"f{n},a{n % 5}", 30, FILM | {"features": ["studio"]}),
    "ids hardly match.": cast(lambda n: f"F{n},a{n % 5}"),
    "have the same ids": (
        FILMS | {"c.csv": table("id,actor", lambda n: f"f{n},a{n % 5}")},
        {"tables": [LINKED, CAST | {"nodes": {"id": "movie", "actor": "actor"}}]},
    ),
    "all that are unknown": cast(lambda n: f"f{n},{'Anonymous' if n % 2 else n}"),
    "has different labels": cast(lambda n: f"f{n},a{n % 5}", film=FILM | {"file": "l.csv"}),
}
TROUBLES["has different labels"][0]["l.csv"] = table("id,genre", lambda n: f"f{n // 2},g{n % 3}")


def drafted(files, data):
    dataset = stored(files)
    dataset.save({"model": "haegnn" if "tables" in data else "sasrec", "data": data})
    return dataset


def offered(dataset):
    try:
        notes = prepare_draft(dataset.recipe()).notes
    except InputError as problem:
        return {f"Error: {problem}": problem.fixes}
    return {warning: notes.fixes[warning] for warning in notes.warnings}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_each_fix_mends_its_trouble(trouble):
    dataset = drafted(*TROUBLES[trouble])
    shown = dataset.draft()
    fixes = next(fixes for said, fixes in offered(dataset).items() if trouble in said)
    assert fixes
    for fix in fixes:
        dataset.save(shown)
        apply_fix(dataset, shown, fix)
        assert not [said for said in offered(dataset) if trouble in said or "Error" in said], fix


def test_a_second_click_does_nothing_and_a_stale_one_is_refused():
    dataset = drafted(*TROUBLES["not meeting"])
    shown = dataset.draft()
    ((removal, intended),) = offered(dataset).values()
    apply_fix(dataset, shown, intended)
    apply_fix(dataset, shown, intended)
    with pytest.raises(InputError, match="have changed since"):
        apply_fix(dataset, shown, removal)
    assert dataset.draft()["data"]["where"]


def test_rows_that_are_meant_to_go_do_not_hide_the_loss_of_others():
    rules = [["time", "<", 40], ["tag", "=", "a|b1"]]
    (warning,) = offered(drafted(*logged(where=rules, expect_dropped=["time"])))
    assert "the rule tag" in warning


def test_the_command_line_says_which_keys_a_fix_changes():
    summary = prepare_draft(drafted(*TROUBLES["come in baskets"]).recipe()).summary()
    assert 'data.basket = "time"' in summary["warnings"][0]


@pytest.mark.parametrize(
    ("first", "added", "key"),
    [
        (LOG, {"e2.csv": LOG["e.csv"].replace("u", "v").replace("vser", "user")}, "events"),
        (LOG, {"i.csv": table("item,name", lambda n: f"i{n},Thing {n}")}, "items"),
        (FILMS, {"c.csv": table("film_id,actor_id", lambda n: f"f{n % 50},a{n % 7}")}, "tables"),
    ],
)
def test_an_unused_file_is_given_a_role(first, added, key):
    dataset = stored(first)
    (name,) = added
    first_guess(dataset)
    dataset.add([(name, BytesIO(added[name].encode()))])
    assert unused_tables(dataset) == [name]
    use_file(dataset, dataset.draft(), name)
    assert unused_tables(dataset) == []
    assert name in str(dataset.draft()["data"][key])


def test_a_table_about_an_item_column_that_was_chosen_by_hand_describes_the_items():
    log = table("user,lot_id,shelf_id,time", lambda n: f"u{n % 6},a{n * 7 % 31},s{n % 5},{n}")
    lots = table("lot_id,colour", lambda n: f"a{n},c{n % 3}")
    dataset = drafted({"e.csv": log, "lots.csv": lots}, {"events": "e.csv", "item": "lot_id"})
    use_file(dataset, dataset.draft(), "lots.csv")
    data = dataset.draft()["data"]
    assert (data["items"], data["item_id"], "joins" in data) == ("lots.csv", "lot_id", False)
