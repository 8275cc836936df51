import pytest

from tests.data.networks.racing import racing
from tests.helpers import said

pytestmark = pytest.mark.usefixtures("folder")

STATUS = {"label": "statusId"}


def classes(*arguments, **keywords):
    return racing(*arguments, **keywords).summary()["classes"]


def test_a_label_that_is_a_key_takes_its_names_from_its_table():
    prepared = racing(results=STATUS)
    assert prepared.summary()["classes"] == {"Engine": 3, "Finished": 3}
    assert prepared.recipe.data.tables[4].label_type == "status"


def test_numbers_that_are_ids_only_by_chance_stay_numbers():
    assert set(classes(results={"label": "grid"})) == {"1", "2", "3", "4"}
    assert "Voss" in classes(results={"label": "grid", "label_type": "driver"})
    assert set(classes(results=STATUS | {"label_type": ""})) == {"1", "2"}


def test_namesakes_in_the_table_stay_apart():
    files = {"status.csv": "statusId,status\n1,Out\n2,Out\n"}
    assert classes(files, results=STATUS) == {"Out (1)": 3, "Out (2)": 3}


def test_the_recipe_outranks_the_table_and_a_merger_is_noted():
    prepared = racing(results=STATUS, data={"class_names": {"2": "Finished"}})
    assert prepared.summary()["classes"] == {"Finished": 6}
    assert "The labels '1' and '2' have one name, 'Finished'" in said(prepared)


def test_a_type_that_no_table_has_gets_a_warning():
    warnings = racing(results=STATUS | {"label_type": "state"}).notes.warnings
    assert any("No table has the states" in one for one in warnings)
