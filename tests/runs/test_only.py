from pathlib import Path

import pandas as pd
import pytest

from core.errors import InputError
from core.runs.only import ids_in_file, ids_in_list
from core.tables.notes import Notes

SHOP = {"85123A": "Heart", "71053": "Lantern", "22752": "Boxes", "22753": "Boxes", "12": "Bag"}
FILMS = {"1": "Alien", "2": "Brazil", "3": "Casino", "7": "Dune", "9": "Evita", "1995": "Fargo"}


def choices_of(names):
    return pd.DataFrame({"id": list(names), "name": list(names.values())}, dtype="str")


def read(text, names):
    Path("list.csv").write_text(text)
    notes = Notes()
    return ids_in_file(Path(), "list.csv", choices_of(names), notes), notes


@pytest.mark.parametrize(
    "header",
    ["StockCode,Description\n", "sku,product\n", "paper_id,title\n", "Material,Text\n", ""],
)
def test_unknown_codes_are_not_answered_by_their_descriptions(folder, header):
    with pytest.raises(InputError, match=r"none of the codes.*'90001'.*remove that column"):
        read(f"{header}90001,Heart\n90002,Lantern\n", SHOP)


def test_unknown_codes_are_not_answered_by_their_quantities(folder):
    with pytest.raises(InputError, match="none of the codes"):
        read("StockCode,on hand\n90001,12\n90002,5\n", SHOP)


@pytest.mark.parametrize("header", ["StockCode,Description\n", "Material,Text\n", ""])
def test_one_known_code_outranks_many_known_descriptions(folder, header):
    ids, notes = read(f"{header}90001,Heart\n90002,Bag\n22752,Boxes\n", SHOP)
    assert ids == {"22752"}
    assert "other 2, such as '90001' and '90002'" in notes.remarks[0]


def test_the_ids_of_another_catalogue_are_refused(folder):
    with pytest.raises(InputError, match="'7' is called 'Alien' there, and 'Dune' in the run"):
        read("movieId,title\n7,Alien\n9,Brazil\n", FILMS)


@pytest.mark.parametrize(
    "text",
    [
        "title\nDune\nEvita\n",
        "movie\nDune\nEvita\n",
        "title,stock\nDune,2\nEvita,3\n",
        "No,title\n1,Dune\n2,Evita\n",
        "supplier_id,title\n3,Dune\n3,Evita\n",
        "Dune,1995\nEvita,1996\n",
        "movieId,title\n7,Dune (1984)\n9,Evita\n",
        "isbn,movie\nX1,7\nX2,9\n",
    ],
)
def test_other_columns_do_not_get_in_the_way(folder, text):
    ids, notes = read(text, FILMS)
    assert ids == {"7", "9"}
    assert not notes.warnings


def test_a_run_whose_ids_are_descriptions_finds_them_beside_codes(folder):
    ids, _ = read("StockCode,Description\n90001,Heart\n", {"Heart": "Heart", "Bag": "Bag"})
    assert ids == {"Heart"}


def test_a_name_of_several_items_is_pointed_out():
    notes = Notes()
    assert ids_in_list(["Boxes", "Bag"], choices_of(SHOP), notes) == {"22752", "22753", "12"}
    assert "'Boxes'" in notes.warnings[0]


def test_an_empty_list_is_refused():
    with pytest.raises(InputError, match="no id that the run knows"):
        ids_in_list([], choices_of(SHOP), Notes())


@pytest.mark.parametrize(
    ("header", "called"),
    [("Film,Seen\n", "column 'Film'"), ("", "column that starts with 'Alien'")],
)
def test_a_column_is_called_by_its_header_if_it_has_one(folder, header, called):
    _, notes = read(f"{header}Alien,yes\nDune,no\n", FILMS)
    assert f"by its {called}." in notes.remarks[0]
