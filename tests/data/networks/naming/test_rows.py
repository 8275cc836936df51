from pathlib import Path

import pytest

from core.data.networks.network import Network
from core.data.networks.update import read_update
from core.errors import InputError
from tests.data.networks.racing import RACES, RESULTS, racing
from tests.helpers import from_recipe, write

pytestmark = pytest.mark.usefixtures("folder")

DRIVERS = "id,forename,surname,team\n1,Ada,Voss,red\n2,,Lind,red\n3,,,blue\n"
RECIPE = """
[[data.tables]]
file = "drivers.csv"
nodes = { id = "driver", team = "team" }
name = ["forename", "surname"]
"""


def names(prepared, kind):
    return dict(prepared.data.nodes[kind][["id", "name"]].to_numpy())


def test_several_columns_name_a_row_and_blanks_leave_no_gap():
    prepared = from_recipe(RECIPE, {"drivers.csv": DRIVERS})
    assert names(prepared, "driver") == {"1": "Ada Voss", "2": "Lind", "3": "3"}


def test_a_later_file_is_named_in_the_same_way():
    files = {"drivers.csv": DRIVERS, "more.csv": "id,forename,surname,team\n4,Bo,Okafor,red\n"}
    prepared = from_recipe(RECIPE + '[[data.later]]\nfiles = "more.csv"', files)
    assert names(prepared, "driver")["4"] == "Bo Okafor"


@pytest.mark.parametrize(
    ("name", "said"), [('["forname"]', "no column 'forname'"), ("[]", "or a list such as")]
)
def test_a_wrong_name_is_refused(name, said):
    with pytest.raises(InputError, match=said):
        from_recipe(RECIPE.replace('["forename", "surname"]', name), {"drivers.csv": DRIVERS})


LINKED = {"name": ["driverId.surname", "raceId.circuitId.town", "raceId.year"]}


def test_a_row_is_named_from_linked_tables():
    files = {"results.csv": RESULTS + "1,2,1,1,4\n2,3,,1,1\n3,9,9,1,1\n"}
    found = names(racing(files, results=LINKED), "result")
    assert found == {"1": "Voss, Monza 2019", "2": "Spa 2019", "3": "3"}


def test_later_rows_are_named_from_stored_tables_and_from_those_that_come_with_them():
    prepared = racing(results=LINKED)
    stored = Network.from_tables(prepared.data.as_tables())
    later = {
        "new/results.csv": RESULTS + "7,1,2,1,1\n8,4,3,1,1\n",
        "new/races.csv": RACES + "4,2020,2,Belgian GP\n",
    }
    joined = read_update(stored, prepared.recipe, Path(), write(later)).joined
    assert list(joined.nodes["result"]["name"][-2:]) == ["Lind, Monza 2013", "Okafor, Spa 2020"]


def test_a_column_that_the_linked_table_lacks_is_refused():
    with pytest.raises(InputError, match=r"each race has the column 'yaer'.*year"):
        racing(results={"name": ["raceId.yaer"]})
