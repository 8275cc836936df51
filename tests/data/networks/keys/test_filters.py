from dataclasses import replace
from pathlib import Path

import pytest

from core.data.networks.keys.filters import Removals
from core.data.networks.network import Network
from core.data.networks.update import read_update
from tests.data.networks.racing import RACES, RESULTS, racing
from tests.helpers import from_recipe, said, write

pytestmark = pytest.mark.usefixtures("folder")

RECENT = {"where": [["year", ">=", 2014]]}


def ids(network, kind):
    return " ".join(sorted(network.nodes[kind]["id"]))


def test_rows_go_with_the_row_that_they_refer_to_through_any_number_of_tables():
    prepared = racing(circuits={"where": [["town", "=", "Spa"]]})
    found = {kind: ids(prepared.data, kind) for kind in prepared.data.nodes}
    assert found == {
        "circuit": "2",
        "race": "3",
        "driver": "1 2 3",
        "status": "1 2",
        "result": "5 6",
    }
    (note,) = (one for one in prepared.notes.remarks if "went with" in one)
    assert note.endswith("4 rows of results.csv, 4 rows of stops.csv and 2 rows of races.csv.")


def test_a_further_table_does_not_bring_a_node_back_and_its_own_rules_remove_none():
    files = {"weather.csv": "raceId,rain\n1,0.5\n2,0\n3,9\n"}
    weather = {"nodes": {"raceId": "race"}, "features": ["rain"]}
    assert ids(racing(files, races=RECENT, weather=weather).data, "race") == "2 3"
    wet = racing(files, weather=weather | {"where": [["rain", ">", 1]]}).data
    assert (ids(wet, "race"), wet.size("result")) == ("1 2 3", 6)


def test_a_rule_on_links_drops_only_links():
    network = racing(stops={"where": [["crew", "=", "new"]]}).data
    assert (network.size("result"), ids(network, "crew")) == (6, "new")


def test_listed_only_does_not_keep_the_rows_that_refer_to_a_removed_node():
    network = racing(races=RECENT, data={"types": {"race": {"listed_only": True}}}).data
    assert (ids(network, "race"), ids(network, "result")) == ("2 3", "3 4 5 6")


def test_a_list_or_a_row_of_the_same_type_loses_only_the_link():
    staff = "id,name,boss,friends,left\na,Al,,b;c,yes\nb,Bo,a,a;c,no\nc,Cy,b,b,no\n"
    prepared = from_recipe(
        """
        [[data.tables]]
        file = "staff.csv"
        nodes = { id = "person", boss = "person", friends = "person" }
        name = "name"
        separators = { friends = ";" }
        where = [["left", "=", "no"]]
        """,
        {"staff.csv": staff},
    )
    assert ids(prepared.data, "person") == "b c"
    assert "went with it: 2 links." in said(prepared)


def test_an_edge_list_that_looks_its_types_up_follows_without_a_warning():
    prepared = from_recipe(
        """
        [[data.tables]]
        file = "nodes.csv"
        nodes = { id = "@kind" }
        where = [["id", "!=", "b"]]
        [[data.tables]]
        file = "edges.csv"
        nodes = { source = "@", target = "@" }
        """,
        {
            "nodes.csv": "id,kind\na,film\nb,film\nx,star\n",
            "edges.csv": "source,target\na,x\nb,x\n",
        },
    )
    assert prepared.summary()["nodes"] == {"film": 1, "star": 1}
    assert "in no node table" not in said(prepared)
    assert "1 row of edges.csv" in said(prepared)


LATER = {
    "new/races.csv": RACES + "4,2012,2,Belgian GP\n5,2021,2,Belgian GP\n",
    "new/results.csv": RESULTS + "7,1,2,1,1\n8,4,3,1,1\n9,5,3,1,1\n10,2,3,1,1\n",
    "new/stops.csv": "resultId,crew\n1,late\n8,late\n9,next\n",
}


def updated(network, recipe, files):
    stored = Network.from_tables(network.as_tables())
    return read_update(stored, recipe, Path(), write(files)).joined


def test_later_files_follow_the_same_filters():
    prepared = racing(races=RECENT)
    joined = updated(prepared.data, prepared.recipe, LATER)
    found = [ids(joined, kind) for kind in ("race", "result", "crew")]
    assert found == ["2 3 5", "10 3 4 5 6 9", "new next spare"]
    again = updated(joined, prepared.recipe, {"more/results.csv": RESULTS + "11,4,1,1,1\n"})
    assert again.size("result") == joined.size("result")


def test_a_later_row_that_meets_the_rules_brings_its_node_back_and_a_stored_node_stays():
    prepared = racing(races=RECENT)
    later = {
        "new/races.csv": RACES + "1,2015,1,Italian GP\n2,2001,1,Italian GP\n",
        "new/results.csv": RESULTS + "1,1,1,1,4\n7,2,3,1,1\n",
    }
    joined = updated(prepared.data, prepared.recipe, later)
    assert (ids(joined, "race"), ids(joined, "result")) == ("1 2 3", "1 3 4 5 6 7")


def test_a_run_from_before_reads_later_files_as_it_read_the_first():
    prepared = racing(races=RECENT)
    joined = updated(replace(prepared.data, removals=Removals()), prepared.recipe, LATER)
    assert ids(joined, "race") == "1 2 3 4 5"
