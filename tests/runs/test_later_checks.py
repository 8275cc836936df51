"""A later file is read in step with what came before, or else gets a warning or a question."""

import zlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.recipes.data import LaterOptions
from core.tables.identity.overlap import NEW, find_repeats
from tests.helpers import from_files, from_recipe, write

pytestmark = pytest.mark.usefixtures("folder")
EVENTS = "[data]\nevents = 'old.csv'\n"
SECONDS = "%Y-%m-%d %H:%M:%S"
MINUTES = "%Y-%m-%d %H:%M"


def grown(prepared, *later, **options):
    """The data after one update for each later text, and what the last one changed."""
    data = prepared.data
    for number, text in enumerate(later):
        names = write({f"later-{number}.csv": text})
        update = prepared.model.data.parts.read_update(
            data, prepared.recipe, prepared.recipe.origin, names, LaterOptions(**options)
        )
        data, changes = update.for_training()
        data = type(data).from_tables(data.as_tables())
    return data, changes


def log_of(old, recipe=""):
    return from_recipe(EVENTS + recipe, {"old.csv": old})


def week(number, size=70):
    rng = np.random.default_rng(number)
    seconds = np.sort(rng.choice(7 * 86_400, size, replace=False)) + number * 7 * 86_400
    events = {"user": rng.integers(9, size=size), "item": rng.integers(20, size=size)}
    return pd.DataFrame(
        events | {"time": pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s")}
    )


def csv(table, form=SECONDS):
    return table.to_csv(index=False, date_format=form)


def dated(*dates):
    return "user,item,time\n" + "".join(
        f"u,i{zlib.crc32(date.encode())},{date}\n" for date in dates
    )


def days_of(histories):
    return pd.to_datetime(histories.events["time"], unit="s").dt.strftime("%m-%d").tolist()


def said(changes):
    return " ".join(changes.notes.advice + changes.notes.remarks)


@pytest.mark.parametrize("form", [MINUTES, "%m/%d/%Y %H:%M", "%d.%m.%Y %H:%M", "%Y-%m-%d"])
def test_a_week_that_was_saved_less_precisely_overlaps_once_and_gets_its_seconds_back(form):
    third = pd.concat([week(1), week(2)])
    data, changes = grown(log_of(csv(week(0))), csv(week(1), form), csv(third))
    assert (changes.counts["new_events"], changes.counts["known_events"]) == (70, 70)
    whole = log_of(csv(pd.concat([week(0), third]))).data
    assert sorted(data.events["time"]) == sorted(whole.events["time"])


def test_one_cut_off_event_is_remembered_as_such():
    rows = "user,item,time\nu,a,2024-01-01 {}\n".format
    data, _ = grown(log_of(rows("09:00:07")), rows("10:00"), rows("10:00:30"), rows("10:00:50"))
    assert (data.events["time"] % 3600).tolist() == [7, 30, 50]


def test_an_event_that_falls_on_a_whole_minute_is_not_taken_to_be_cut_off():
    old = "user,item,time\nu,b,2024-01-01 09:00:07\nu,a,2024-01-01 10:00:00\n"
    _, changes = grown(log_of(old), "user,item,time\nu,a,2024-01-01 10:00:30\n")
    assert changes.counts["new_events"] == 1


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 200), st.booleans()), max_size=30))
def test_rows_match_themselves_one_to_one_whichever_side_was_cut(rows):
    exact = pd.DataFrame(rows, columns=["item", "time", "is_cut"], dtype=int)
    is_cut = exact.pop("is_cut") == 1
    exact = exact.assign(time=exact["time"] * 1000, precision=1000)
    cut = exact.copy()
    cut.loc[is_cut, "time"] -= cut["time"][is_cut] % 60_000
    cut.loc[is_cut, "precision"] = 60_000
    for old, new in ((exact, cut), (cut, exact)):
        places = find_repeats(old, pd.concat([new, new]))
        assert sorted(places[places != NEW]) == list(range(len(rows)))


def test_an_overlap_in_another_time_zone_gets_a_warning():
    shifted = week(0).assign(time=week(0)["time"] - pd.Timedelta(hours=1))
    _, changes = grown(log_of(csv(week(0))), csv(pd.concat([shifted, week(1)])))
    assert "70 events count as new" in changes.notes.warnings[0]
    assert grown(log_of(csv(week(0))), csv(week(1)))[1].notes.warnings == []


JANUARY = dated(*(f"2024-01-{day}" for day in range(20, 29)))


@pytest.mark.parametrize(
    ("dates", "order"), [(["02/01/2024", "02/06/2024"], "month"), (["1/2/24", "6/2/24"], "day")]
)
def test_dates_are_read_so_that_they_continue_the_stored_ones(dates, order):
    data, changes = grown(log_of(JANUARY), dated(*dates))
    assert days_of(data)[-2:] == ["02-01", "02-06"]
    assert f"with the {order} first, which continues the earlier ones" in said(changes)


def test_the_order_that_a_later_file_settles_is_kept_for_the_next():
    data, _ = grown(log_of(JANUARY), dated("02/01/2024"), dated("05/06/2024"))
    assert days_of(data)[-1] == "05-06"


@pytest.mark.parametrize("old", [JANUARY, dated("06/03/2024", "06/04/2024", "05/30/2024")])
def test_dates_that_the_stored_ones_do_not_settle_get_a_question(old):
    with pytest.raises(InputError, match=r"later-0.csv, row 2.*'05/06/2024' could have") as raised:
        grown(log_of(old), dated("05/06/2024"))
    assert raised.value.what.endswith(". Which comes first in this file?")
    assert str(raised.value.fixes[1]) == "The month comes first (read.day_first = false)."
    for day_first, day in ((True, "06-05"), (False, "05-06")):
        assert day in days_of(
            grown(log_of(old), dated("05/06/2024"), read={"day_first": day_first})[0]
        )


@pytest.mark.parametrize("month", ["01", "03"])
def test_a_column_has_one_format_though_its_first_file_left_it_open(month):
    dates = [f"{month}/{day:02}/2024" for day in range(1, 15)]
    data, changes = grown(log_of(dated(*dates[:12])), dated(*dates[11:]))
    assert days_of(data) == [f"{month}-{day:02}" for day in range(1, 15)]
    assert ("had been read the other way" in said(changes)) == (month == "01")


def test_a_file_in_another_locale_leaves_the_stored_dates_as_they_are():
    data, _ = grown(log_of(dated("01.03.2024", "12.03.2024")), dated("03/13/2024"))
    assert days_of(data) == ["03-01", "03-12", "03-13"]


def test_a_rule_on_dates_keeps_its_meaning_in_a_file_of_another_format():
    old = log_of(dated("27/01/2024", "28/01/2024"), "where = [['time', '<', '03/02/2024']]")
    data, _ = grown(old, dated("02/01/2024", "02/13/2024"))
    assert days_of(data) == ["01-27", "01-28", "02-01"]


def test_ids_get_their_leading_zeros_back_also_for_rules_baskets_and_names():
    header = "user,item,time,invoice\n"
    write({"items.csv": "item,name\n00150,Mug\n00152,Cap\n"})
    recipe = "basket = 'invoice'\nitems = 'items.csv'\nwhere = [['item', '!=', '00999']]"
    old = log_of(header + "07,00150,2024-01-01,0041\n", recipe)
    later = header + "7,150,2024-01-01,41\n7,152,2024-01-02,42\n7,999,2024-01-02,42\n"
    data, changes = grown(old, later, header + "07,00152,2024-01-02,0042\n")
    assert (data.users["id"].tolist(), len(data.events)) == (["07"], 2)
    assert data.items["name"].tolist() == ["Mug", "Cap"]
    assert changes.counts["known_events"] == 1


@pytest.mark.parametrize(
    ("stored", "later", "expected"),
    [
        ("150 9", "00150", "150 9"),  # it was the first file that lost them
        ("007 12", "7", "007 12"),
        ("1003 9", "1'003 1'004", "1003 9 1004"),
        ("007 12", "07", "007 12 07"),
        ("7 12", "7 007", "7 12 007"),
    ],
)
def test_an_id_is_respelled_only_where_one_side_has_lost_its_zeros(stored, later, expected):
    def rows(items, time):
        return "user,item,time\n" + "".join(f"u,{item},{time}\n" for item in items.split())

    data, _ = grown(log_of(rows(stored, 1)), rows(later, 2))
    assert data.items["id"].tolist() == expected.split()


def test_ids_that_differ_only_in_their_zeros_are_left_with_a_warning():
    data, changes = grown(log_of("user,item\nu,07\nu,007\n"), "user,item\nu,7\n")
    assert (len(data.items), "leading zeros" in changes.notes.warnings[0]) == (3, True)


AUTHORS = ["A. Voss", "C. Lind", "N. Okafor", "E. Brandt", "L. Moreau", "H. Tanaka", "P. Reyes"]


def papers(numbers, separator="; ", label="field"):
    rows = [
        {
            "title": f"Study number {n}",
            "authors": separator.join(AUTHORS[(n + step) % 7] for step in range(2 + n % 2)),
            "venue": f"0{n % 4}",
            label: ["Macro", "Micro"][n % 2],
        }
        for n in numbers
    ]
    return pd.DataFrame(rows)


def bibliography(table=None):
    table = papers(range(100)) if table is None else table
    return from_files({"papers.csv": csv(table.rename(columns={"venue": "venue id"}))})


def more(table):
    return csv(table.rename(columns={"venue": "venue id"}))


@pytest.mark.parametrize("separator", ["|", ", ", "\n", " and "])
def test_a_list_is_cut_where_its_values_become_known_ones(separator):
    data, changes = grown(bibliography(), more(papers(range(100, 130), separator)))
    assert sorted(data.nodes["author"]["id"]) == sorted(AUTHORS)
    assert "The earlier files were cut at ';'" in said(changes)


def test_a_column_of_single_values_may_come_as_lists_but_a_comma_alone_makes_none():
    old = bibliography(papers(range(100)).assign(authors=(AUTHORS * 15)[:100]))
    assert grown(old, more(papers(range(100, 110))))[0].size("author") == 7
    junior = papers([100]).assign(authors="A. Voss, Jr.")
    assert "A. Voss, Jr." in grown(old, more(junior))[0].nodes["author"]["id"].tolist()


def test_names_that_are_all_written_in_a_new_way_get_a_warning():
    later = papers(range(100, 130)).assign(authors=[f"Voss {n}" for n in range(30)])
    assert "written like 'A. Voss'" in grown(bibliography(), more(later))[1].notes.warnings[0]


def test_a_nodes_id_gets_its_leading_zeros_back():
    later = papers(range(100, 104)).assign(venue=["0", "1", "2", "7"])
    data, _ = grown(bibliography(), more(later))
    assert data.nodes["venue"]["id"].tolist() == ["00", "01", "02", "03", "07"]


def test_a_renamed_label_is_found_by_its_values_unless_that_is_declined():
    later = more(papers(range(100, 110), label="Area"))
    _, changes = grown(bibliography(), later)
    assert (changes.counts["new_labels"], "'Area' has such values" in said(changes)) == (10, True)
    _, changes = grown(bibliography(), later, columns={"field": ""})
    assert (changes.counts["new_labels"], changes.notes.warnings) == (0, [])


def test_a_renamed_label_with_new_values_gets_a_question():
    later = more(papers(range(100, 110), label="Area").assign(Area="Trade"))
    assert """(columns.field = "Area")""" in grown(bibliography(), later)[1].notes.advice[0]
    assert grown(bibliography(), later, columns={"field": "Area"})[1].counts["new_labels"] == 10


def test_a_renamed_column_that_is_needed_can_be_named():
    later = "customer,item,time\nu,a,2024-01-29\n"
    with pytest.raises(InputError, match="lacks 'user'") as raised:
        grown(log_of(JANUARY), later)
    assert 'columns.user = "customer"' in str(raised.value.fixes[0])
    assert grown(log_of(JANUARY), later, columns={"user": "customer"})[1].counts["new_events"] == 1


def with_reviews(table):
    table.loc[[3, 14, 25, 36], "title"] = "Book review"
    return table


@pytest.mark.parametrize(
    "columns", [["title", "authors", "venue", "field"], ["title", "authors", "field"]]
)
@pytest.mark.parametrize("size", [40, 100])
def test_rows_with_one_title_are_as_many_papers(size, columns):
    nodes = bibliography(with_reviews(papers(range(size)))[columns]).data.nodes["paper"]
    assert (len(nodes), (nodes["name"] == "Book review").sum()) == (size, 4)


def test_a_recipe_whose_key_is_a_repeated_title_gets_a_warning():
    recipe = """[[data.tables]]
        file = "papers.csv"
        nodes = { title = "paper", authors = "author" }
        separators = { authors = ";" }"""
    notes = from_recipe(recipe, {"papers.csv": csv(with_reviews(papers(range(40))))}).notes
    assert "count as one paper: 'Book review'. Make each row a paper" in " ".join(notes.advice)


@pytest.mark.parametrize("first", [papers(range(100)), with_reviews(papers(range(100)))])
def test_a_new_paper_with_a_stored_title_is_new_and_a_stored_one_is_not(first):
    namesakes = papers([100, 102]).assign(title="Study number 5")
    later = more(pd.concat([namesakes, first.iloc[::-1]]))
    data, changes = grown(bibliography(first), later)
    assert changes.counts["new_targets"] == 2
    assert (data.nodes["paper"]["name"] == "Study number 5").sum() == 3
    assert not grown(bibliography(first), later, later)[1].is_anything_new


def test_a_table_of_links_keeps_its_titles_as_keys():
    old = from_files(
        {"writes.csv": "title,author\n" + "".join(f"On {n // 2},a{n % 7}\n" for n in range(40))}
    )
    assert grown(old, "title,author\nOn 3,a3\n")[1].counts["new_nodes"] == 0


def purchases(column, rows, extra=""):
    return f"customer,product,{column}{extra}\n" + "\n".join(rows.split()) + "\n"


def shop(column, rows, extra=""):
    recipe = f"""[[data.tables]]
        file = "old.csv"
        nodes = {{ customer = "customer", product = "product" }}
        weight = "{column}" """
    return from_recipe(recipe, {"old.csv": purchases(column, rows, extra)})


def weights_of(network):
    return network.relations[0].links.toarray().ravel().tolist()


@pytest.mark.parametrize(
    ("column", "later", "options", "expected", "warns"),
    [
        ("purchases", "u,a,2", {}, [4, 5], True),
        ("purchases", "u,a,3 u,b,5", {}, [3, 5], True),  # totals to date
        ("purchases", "u,a,3 u,b,5", {"weights": "add"}, [5, 10], False),
        ("rating", "u,a,1", {}, [1, 5], False),
        ("weight", "u,a,1", {}, [1, 5], True),
        ("weight", "u,a,1", {"weights": "replace"}, [1, 5], False),
    ],
)
def test_counts_add_up_and_ratings_are_replaced(column, later, options, expected, warns):
    data, changes = grown(shop(column, "u,a,2 u,b,5"), purchases(column, later), **options)
    assert weights_of(data) == expected
    assert ('weights = "add"' in " ".join(changes.notes.advice)) == warns


def test_the_same_counts_again_are_not_added_again():
    later = purchases("count", "u,a,1")
    assert weights_of(grown(shop("count", "u,a,2 u,b,5"), later, later)[0]) == [3, 5]


def test_dated_purchases_that_overlap_are_added_once():
    old = shop("quantity", "u,a,2,2024-01-27T10:00:07 u,b,5,2024-01-28T11:00:09", ",date")
    second = "customer,product,quantity,date\nu,b,5.0,01/28/2024 11:00\nu,b,1,02/01/2024 09:00\n"
    third = purchases("quantity", "u,b,1,2024-02-01T09:00:30 u,b,1,2024-02-03T09:00:30", ",date")
    data, changes = grown(old, second, third)
    assert (weights_of(data), changes.notes.warnings) == ([2, 7], [])


def test_two_later_files_with_one_rating_do_not_add_up():
    old = shop("rating", "u,a,2 u,b,5")
    names = write(dict.fromkeys(["may.csv", "june.csv"], purchases("rating", "u,a,4")))
    update = old.model.data.parts.read_update(old.data, old.recipe, old.recipe.origin, names)
    assert weights_of(update.joined) == [4, 5]


def visits(users, day=1):
    return "user,item,time\n" + "".join(f"{user},a,2024-01-0{day}\n" for user in users.split())


@pytest.mark.parametrize(
    ("stored", "later", "options", "expected", "warns"),
    [
        ("Ann Bob", "ANN BOB CY", {}, "Ann Bob CY", False),
        ("Ann Bob", "ANN BOB", {"case": "keep"}, "Ann Bob ANN BOB", False),
        ("Ann Bob Cy", "Ann Bob CY", {}, "Ann Bob Cy CY", True),
        ("Ann Bob Cy", "Ann Bob CY", {"case": "ignore"}, "Ann Bob Cy", False),
        ("x1a x1A y2b", "Y2B", {}, "x1a x1A y2b Y2B", True),
        ("x1a x1A y2b", "X1A Y2B", {"case": "ignore"}, "x1a x1A y2b X1A", True),
    ],
)
def test_ids_in_another_case_are_the_stored_ones_or_get_a_warning(
    stored, later, options, expected, warns
):
    data, changes = grown(log_of(visits(stored)), visits(later), **options)
    assert data.users["id"].tolist() == expected.split()
    assert len(data.events) == len(expected.split())
    assert bool(changes.notes.warnings) == warns


def test_an_answer_about_case_holds_for_the_next_batches_of_a_recipe():
    write({"b.csv": visits("ANN", 2), "c.csv": visits("BOB", 3)})
    batches = "[[data.later]]\nfiles = 'b.csv'\n{}\n[[data.later]]\nfiles = 'c.csv'"
    assert len(log_of(visits("Ann Bob"), batches.format("")).data.users) == 2
    assert len(log_of(visits("Ann Bob"), batches.format("case = 'keep'")).data.users) == 4


@pytest.mark.parametrize("first", [papers(range(100)), with_reviews(papers(range(100)))])
@pytest.mark.parametrize("separator", ["; ", " and "])
def test_titles_and_listed_names_in_another_case_are_the_stored_nodes(first, separator):
    later = papers(range(90, 110), separator)
    later["title"] = later["title"].str.upper()
    later["authors"] = later["authors"].str.lower()
    data, changes = grown(bibliography(first), more(later))
    assert (data.size("paper"), data.size("author")) == (110, 7)
    assert "such as 'p. reyes' for 'P. Reyes'" in said(changes)


def test_counts_that_come_again_in_another_case_are_not_added_again():
    later = purchases("count", "U,A,2 U,B,5")
    assert weights_of(grown(shop("count", "u,a,2 u,b,5"), later, weights="add")[0]) == [2, 5]


@pytest.mark.parametrize(("column", "extra"), [("weight", ""), ("weight", ",shop"), ("score", "")])
def test_a_file_that_comes_twice_is_added_once_and_the_notes_agree(column, extra):
    old = shop(column, "u,a,2,x u,b,5,x" if extra else "u,a,2 u,b,5", extra)
    later = purchases(column, "u,a,1")
    assert "were added to the earlier ones of 1 link" in said(grown(old, later, weights="add")[1])
    data, changes = grown(old, later, later, weights="add")
    assert (weights_of(data), changes.sentence) == ([3, 5], "The files hold nothing new.")
    assert "were not added again" in said(changes)
    assert "were added to" not in said(changes)


def test_replaced_weights_are_counted_alike_in_the_lead_and_the_note():
    _, changes = grown(shop("rating", "u,a,2 u,b,5"), purchases("rating", "u,a,2 u,b,4"))
    assert "1 changed weight" in changes.sentence
    assert "2 links (1 unchanged)" in said(changes)


def friends(settings="", model="paths"):
    recipe = f"""model = "{model}"
        [[data.tables]]
        file = "old.csv"
        nodes = {{ one = "person", other = "person" }}
        weight = "weight"
        [settings]
        {settings}"""
    return from_recipe(recipe, {"old.csv": "one,other,weight\na,b,2\nb,c,5\n"})


SWAPPED = "one,other,weight\nb,a,2\nc,b,5\n"


@pytest.mark.parametrize(
    ("settings", "model", "options", "new_links"),
    [
        ("", "paths", {}, 0),
        ("", "paths", {"weights": "add"}, 0),
        ("", "paths", {"directed": True}, 2),
        ("directed = true", "paths", {}, 2),
        ("directed = true", "paths", {"directed": False}, 0),
        ("structures = ['PP']", "haegnn", {}, 0),
        ("structures = ['P[person_person>]P']", "haegnn", {}, 2),
    ],
)
def test_a_link_with_its_ends_swapped_is_new_only_where_direction_counts(
    settings, model, options, new_links
):
    _, changes = grown(friends(settings, model), SWAPPED, **options)
    assert (changes.counts["new_links"], changes.is_anything_new) == (new_links, bool(new_links))
    assert changes.settled == {"directed": bool(new_links)}


def test_the_weight_of_a_swapped_link_goes_to_the_stored_one():
    data, _ = grown(friends(), "one,other,weight\nb,a,1\n", weights="add")
    assert data.relations[0].links.data.tolist() == [3, 5]


def test_a_list_that_is_cut_short_says_how_many_more_there_are():
    later = papers(range(100, 107)).assign(field=list("ABCDEFG"))
    assert "'D', 'E' and 2 more." in said(grown(bibliography(), more(later))[1])


def test_labels_that_replace_stored_ones_are_not_new_and_get_a_warning():
    later = papers(range(96, 110)).replace({"field": {"Macro": "Macro economics"}})
    _, changes = grown(bibliography(), more(later))
    assert "10 new labels and 2 changed labels" in changes.sentence
    assert "had 'Macro', and now has 'Macro economics'" in changes.notes.warnings[0]


def talks(numbers, code="T{}", speaker="Speaker {}", title="A talk about topic {}"):
    rows = [f"{title.format(n)},{speaker.format(n % 50)},{code.format(n)}\n" for n in numbers]
    return "title,speaker,code\n" + "".join(rows)


def conference(subject="title", **written):
    recipe = f"""[[data.tables]]
        file = "talks.csv"
        nodes = {{ "{subject}" = "talk", speaker = "speaker", code = "code" }}
        name = "title" """
    return from_recipe(recipe, {"talks.csv": talks(range(100), **written)})


@pytest.mark.parametrize("subject", ["title", "#row"])
def test_one_column_in_a_new_format_does_not_duplicate_the_overlap(subject):
    _, changes = grown(conference(subject), talks(range(80, 110), code="T-{}"))
    assert changes.counts["new_targets"] == 10
    assert "20 rows matched an earlier talk in all but 'code'" in changes.notes.warnings[0]


@pytest.mark.parametrize("subject", ["title", "#row"])
def test_many_stored_titles_that_share_only_common_links_are_new_with_a_warning(subject):
    old = conference(subject, speaker="Staff")
    _, changes = grown(old, talks(range(80, 110), code="T-{}", speaker="Staff"))
    assert changes.counts["new_targets"] == 30
    assert "write their other columns as before" in " ".join(changes.notes.warnings)


def test_the_example_of_a_namesakes_id_keeps_its_number():
    title = "Talk {} has a title that goes on and on for more than sixty letters in all"
    _, changes = grown(conference(title=title), talks([5], "X{}", "Guest {}", title))
    assert "… ~2'" in said(changes)


def test_a_file_without_its_weights_gets_a_question_and_leaves_the_stored_ones():
    later = "customer,product\nu,a\nu,c\n"
    with pytest.raises(InputError, match="lacks 'count'") as raised:
        grown(shop("count", "u,a,2 u,b,5"), later)
    assert "needs" not in str(raised.value)
    assert [fix.label for fix in raised.value.fixes] == ["Do without 'count'"]
    data, _ = grown(shop("count", "u,a,2 u,b,5"), later, columns={"count": ""})
    assert weights_of(data) == [2, 5, 1]


def test_a_warning_about_a_column_is_given_once_for_all_of_its_files():
    write({"b.csv": visits("- - - - - Ann", 2)})
    batch = "[[data.later]]\nfiles = 'b.csv'"
    for first, file in (("- - - - - - Ann Bob", "old.csv"), ("Ann Bob", "b.csv")):
        warnings = log_of(visits(first), batch).notes.warnings
        assert [one.split(",")[0] for one in warnings if "'-' is in" in one] == [file]
