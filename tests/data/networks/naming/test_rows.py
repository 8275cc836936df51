import pytest

from core.errors import InputError
from tests.helpers import from_recipe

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
