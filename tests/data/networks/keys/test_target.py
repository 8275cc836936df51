from pathlib import Path

import pytest

from core.data.networks.keys.target import asking_for
from core.preparation import prepare
from core.recipes.data import ReadOptions
from core.recipes.recipe import check_recipe
from core.tables.notes import Notes
from core.tables.read import read_table
from tests.data.networks.racing import TABLES, racing_recipe

pytestmark = pytest.mark.usefixtures("folder")


def asked(draft, place, column, target):
    table = read_table(Path(), draft["data"]["tables"][place]["file"], ReadOptions(), Notes())
    draft = asking_for(draft, place, column, table, target)
    return draft, prepare(check_recipe(draft)).summary()


def test_a_smaller_table_becomes_the_target_and_the_earlier_question_goes():
    draft = racing_recipe(results={"label": "grid"}, data={"class_names": {"1": "pole"}}).as_dict()
    draft["settings"] = {"target": "result", "classes": ["1"], "structures": ["ReDRe"], "dim": 8}
    draft, summary = asked(draft, 1, "circuitId", "result")
    assert (summary["target"], summary["classes"]) == ("race", {"Monza": 2, "Spa": 1})
    assert draft["settings"] == {"target": "race", "dim": 8}
    assert all(one["target"] != "circuit" for one in summary["relations"])


def test_another_column_of_the_target_keeps_its_structures():
    draft = racing_recipe(results={"label": "grid"}).as_dict()
    draft["settings"] = {"structures": ["ReDRe"]}
    assert asked(draft, 4, "statusId", "result")[0]["settings"]["structures"] == ["ReDRe"]


def test_a_name_does_not_go_on_asking_for_a_key_that_became_the_label():
    draft = racing_recipe(results={"name": ["driverId.surname", "raceId.year"]}).as_dict()
    draft, summary = asked(draft, 4, "driverId", "result")
    assert draft["data"]["tables"][4]["name"] == ["raceId.year"]
    assert summary["classes"] == {"Lind": 2, "Okafor": 1, "Voss": 3}


def test_the_rows_of_a_table_of_links_become_nodes():
    files = {"ratings.csv": "driverId,raceId,stars\n1,1,5\n1,2,3\n2,2,5\n"}
    ratings = {"nodes": {"driverId": "driver", "raceId": "race"}, "weight": "stars"}
    draft = racing_recipe(files, ratings=ratings).as_dict()
    _, summary = asked(draft, len(TABLES), "stars", "result")
    assert (summary["target"], summary["classes"]) == ("rating", {"3": 1, "5": 2})
