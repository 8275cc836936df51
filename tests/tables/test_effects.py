import pytest

from tests.helpers import from_files, said


@pytest.mark.parametrize("slip", ["STOVE", "Stove.", "\uff33tove"])
def test_items_that_look_alike_stay_apart_with_a_note(folder, slip):
    prepared = from_files({"e.csv": f"user,item\nu,Stove\nu,Map\nv,{slip}\nv,Map\n"})
    assert prepared.summary()["items"] == 3
    assert f"as with 'Stove' and '{slip}'" in said(prepared)
