"""Which columns refer to which table, and of which type their ids are."""

import json

import pytest

from core.errors import InputError
from core.recipes.data import ReadOptions
from core.tables.guessing.columns import first_parts
from core.tables.notes import Notes
from core.tables.read import read_table
from tests.helpers import from_files, history


def lines(row, count, header=None):
    return "\n".join([*filter(None, [header]), *map(row, range(count))]) + "\n"


def counts(files):
    summary = from_files(files).summary()
    return summary["nodes"], summary["edges"]


@pytest.mark.parametrize("mark", ["::", ":", "/", "_"])
def test_types_may_stand_inside_ids(folder, mark):
    edges = lines(
        lambda n: f"Gene{mark}{n % 7},{'Drug' if n % 2 else 'Disease'}{mark}{n % 6}",
        42,
        "source,target",
    )
    assert counts({"e.csv": edges}) == ({"Gene": 7, "Disease": 3, "Drug": 3}, 42)


def test_wide_tables_without_headers_are_joined_by_their_ids(folder):
    files = {
        "airports.dat": lines(
            lambda n: (
                f"{n + 1},Port {n},Town {n},C{n % 9},{n}.5,{'AB'[n % 2]},Z{n % 3}/T{n},x{n % 2}"
            ),
            80,
        ),
        "airlines.dat": lines(
            lambda n: f"{n + 70},Line {n},L{n},Call {n},C{n % 9},{'YN'[n % 2]}", 30
        ),
        "routes.dat": lines(
            lambda n: f"L{n % 30},{n % 30 + 70},P{n % 50},{n % 50 + 1},P{n % 47},{n % 47 + 1},0",
            150,
        ),
    }
    prepared = from_files(files)
    assert prepared.summary()["nodes"] == {"airport": 80, "airline": 30}
    assert {one.name for one in prepared.data.relations} == {"airport_airport", "airport_airline"}
    assert prepared.data.labels == {}
    airports = read_table(folder, "airports.dat", ReadOptions(), Notes())
    assert first_parts(airports) == {"7": "/"}


def test_an_edge_list_may_use_a_tables_second_key(folder):
    nodes = lines(lambda n: f"{9000 + n},{n * 3 % 11},{n}", 30, "id,views,new_id")
    edges = lines(lambda n: f"{n},{(n + 1) % 30}", 30, "from,to")
    assert counts({"people.csv": nodes, "edges.csv": edges}) == ({"people": 30}, 30)


def test_a_column_that_two_tables_share_joins_them_whatever_its_name(folder):
    files = {
        "members.csv": lines(
            lambda n: f"117,{500 + n},Ada {n},{n % 2}", 60, "congress,icpsr,bioname,party"
        ),
        "rolls.csv": lines(lambda n: f"117,{n},{n % 4}.5,{n % 3}.5", 12, "congress,rollno_x,a,b"),
        "votes.csv": lines(
            lambda n: f"117,{n % 12},{500 + n // 12},{n % 5 % 2},0.5",
            720,
            "congress,rollno_x,icpsr,cast_code,p",
        ),
    }
    prepared = from_files(files)
    assert {"member": 60, "roll": 12}.items() <= prepared.summary()["nodes"].items()
    assert sum(one.links.nnz for one in prepared.data.relations if one.name in "01") == 720


def test_the_parts_of_a_table_of_nodes_are_one_table(folder):
    parts = {
        f"films ({n}).csv": lines(
            lambda m, n=n: f"F {n},2000,s{m},c{m}", 3, "title,year,studio,country"
        )
        for n in (1, 2)
    }
    assert counts(parts)[0]["film"] == 6


def test_a_node_may_have_a_label_in_each_of_several_rows(folder):
    files = {
        "shops.csv": "shop_id,label\ns1,cafe\ns1,bar\ns2,cafe\n",
        "v.csv": "a_id,shop_id\n1,s1\n1,s2\n",
    }
    assert from_files(files).summary()["classes"] == {"bar": 1, "cafe": 2}


def test_objects_by_name_and_lists_of_objects(folder):
    stock = {f"Spirit {n}": {"abv": n} for n in range(6)}
    drinks = [
        {
            "name": f"Drink {n}",
            "ingredients": [{"amount": m, "ingredient": f"Spirit {m}"} for m in (n % 6, 5)],
        }
        for n in range(25)
    ]
    files = {"ingredients.json": json.dumps(stock), "drinks.json": json.dumps(drinks)}
    assert counts(files) == ({"ingredient": 6, "drink": 25}, 46)


def test_one_persons_log_can_be_read_by_day(folder):
    text = lines(
        lambda n: f"2024-02-0{n // 9 + 1} 10:0{n % 9}:00,Band {n % 3},Song {n % 6}",
        27,
        "date,artist,track",
    )
    with pytest.raises(InputError) as asked:
        from_files({"plays.csv": text})
    assert "each day is a history" in asked.value.fixes[-1].label


def test_a_history_may_be_longer_than_any_table_is_wide(folder):
    text = "u1 " + " ".join(f"i{n % 900}" for n in range(20_000)) + "\nu2 i1 i2\n"
    assert len(history(from_files({"h.txt": text}), "u1")) == 20_000


@pytest.mark.parametrize("header", ["title,description", "description,title"])
@pytest.mark.parametrize("has_ids", [False, True])
def test_a_title_names_a_row_and_a_description_does_not(folder, header, has_ids):
    def row(n):
        texts = {"title": f"Talk {n}", "description": f"What was said in talk number {n}"}
        cells = [texts[column] for column in header.split(",")]
        return ",".join([*cells, f"s{n % 9}", f"{n if has_ids else 1}"])

    last = "id" if has_ids else "edition"
    network = from_files({"talks.csv": lines(row, 60, f"{header},speaker,{last}")}).data
    assert network.nodes["talk"]["name"][0] == "Talk 0"


@pytest.mark.parametrize(
    ("header", "called"),
    [("wine,description", "Estate 0"), ("description,wine", "Estate 0"), ("text", "It tastes")],
)
def test_prose_is_read_as_a_feature_even_where_it_has_to_name_the_row(folder, header, called):
    def row(n):
        prose = f"It tastes of fruit{n % 7} {'and of more ' * 6}in bottle {n}"
        cells = [f"Estate {n}" if column == "wine" else prose for column in header.split(",")]
        return ",".join([*cells, f"p{n % 9}", "AB"[n % 2]])

    network = from_files({"wines.csv": lines(row, 60, f"{header},province,label")}).data
    (kind,) = network.features
    assert network.nodes[kind]["name"][0].startswith(called)
    assert network.features[kind].shape[1] >= 7


def test_a_long_title_in_a_table_of_links_is_only_an_id(folder):
    def row(n):
        return f"On {'more and ' * 9}topic {n // 3},a{n % 23}"

    network = from_files({"links.csv": lines(row, 90, "title,author")}).data
    assert (len(network.nodes), network.features) == (2, {})


def test_prose_of_which_some_rows_repeat_is_still_what_is_labelled(folder):
    def row(n):
        return f"It tastes of fruit{n % 5} {'and of more ' * 6}in bottle {n % 50},{'AB'[n % 2]}"

    network = from_files({"wines.csv": lines(row, 60, "text,label")}).data
    (kind,) = network.features
    assert len(network.nodes[kind]) == 50


@pytest.mark.parametrize(
    ("column", "form", "is_a_type"),
    [
        ("duration", "0:16:{:02}", False),
        ("length", "4:{:02}", False),
        ("runtime", "1{} min", False),
        ("gross", "${}.7M", False),
        ("verse", "4:{:02}", True),
    ],
)
def test_durations_and_amounts_are_no_types_of_node(folder, column, form, is_a_type):
    text = lines(lambda n: f"Talk {n},s{n % 9},{form.format(n % 40)}", 60, f"title,host,{column}")
    assert (column in from_files({"talks.csv": text}).data.nodes) == is_a_type
