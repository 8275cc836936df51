import pandas as pd
import pytest

from core.tables import rules
from core.tables.guessing.lists import list_separator
from core.tables.table import Table


def values_in(cells):
    table = Table("t.csv", pd.DataFrame({"c": cells}, dtype="str"))
    separator = list_separator(table["c"])
    return set(rules.explode(table, {"c": separator} if separator else {})["c"])


@pytest.mark.parametrize("mark", ["; ", "|", ", ", "\n", "\r\n", "；", "，", "、", " > "])
@pytest.mark.parametrize("singles", [0, 200])
@pytest.mark.parametrize("end", ["", "."])
def test_values_that_recur_on_their_own_are_a_list_however_few_cells_have_several(
    mark, singles, end
):
    lists = [["Ada V", "Ben O"], ["Ben O", "Cy L", "Ada V"], ["Cy L", "Ben O"], ["Cy L"]]
    cells = [mark.join(one) + end for one in lists + [["Ada V"]] * singles]
    assert values_in(cells) == {"Ada V", "Ben O", "Cy L"}


def test_names_with_initials_stay_whole():
    cells = ["Voss, A., Okoro, B.", "Okoro, B., Lind, A.J., Voss, A.", "Lind, A.J."]
    assert values_in(cells) == {"Voss, A.", "Okoro, B.", "Lind, A.J."}


@pytest.mark.parametrize(
    "cells",
    [
        ["Soil Annals, Series B", "Rock Notes", "Soil Annals, Series A", "Clay, Series B"] * 5,
        ["History, Law and Trade", "Soils"] * 9,
        ["Paris, France", "Lyon, France", "Austin, Texas, USA", "Waco, Texas, USA", "Oslo"],
        ["Voss, Ada", "Voss, Ben", "Lind, Ada", "Lind, Cy"],
        [f"Lett. {2000 + n} Mar;{n}(2):1-9." for n in range(20)],
        ["1 Elm Road\nLeeds", "2 Oak Lane\nLeeds", "3 Ash Way\nYork"],
    ],
    ids=range(6),
)
def test_pieces_that_keep_their_places_are_one_value(cells):
    assert values_in(cells) == set(cells)
