from itertools import permutations

import pandas as pd
import pytest

from core.tables import rules
from core.tables.guessing.lists import list_separator
from core.tables.table import Table, split_cells
from tests.helpers import from_files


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


def test_long_lists_of_people_are_lists_though_nobody_recurs():
    casts = [[f"Ada Voss{film}x{n}" for n in range(3 + film % 5)] for film in range(20)]
    assert values_in([", ".join(cast) for cast in casts]) == set().union(*casts)


@pytest.mark.parametrize(
    "cells",
    [
        [f"Elm House{n}, Oak Lane, New York, United States" for n in range(20)],
        ["Soil Annals, Series B", "Rock Notes", "Soil Annals, Series A", "Clay, Series B"] * 5,
        ["History, Law and Trade", "Soils"] * 9,
        ["Paris, France", "Lyon, France", "Austin, Texas, USA", "Waco, Texas, USA", "Oslo"],
        ["Voss, Ada", "Voss, Ben", "Lind, Ada", "Lind, Cy"],
        [f"Lett. {2000 + n} Mar;{n}(2):1-9." for n in range(20)],
        ["1 Elm Road\nLeeds", "2 Oak Lane\nLeeds", "3 Ash Way\nYork"],
        ["Home & Garden", "Home", "Garden", "Toys & Games", "Games", "Books"] * 5,
        ["Data Mining and Knowledge Discovery", "Data Mining", "Law and Society", "Soil Notes"],
        ["Pride and Prejudice", "War and Peace", "Of Mice and Men", "Guns, Germs and Steel"],
        ["Johnson & Johnson", "Procter & Gamble", "Marks and Spencer", "J. Sainsbury"],
    ],
    ids=range(11),
)
def test_pieces_that_keep_their_places_are_one_value(cells):
    assert values_in(cells) == set(cells)


PEOPLE = [("Ada", "Voss"), ("Cy", "Lind"), ("Émile", "de Roy"), ("Nia", "Okafor")]


def joined(names, mark, last):
    return mark.join(names[:-1]) + last + names[-1] if names[1:] else names[0]


@pytest.mark.parametrize(
    ("style", "mark", "last"),
    [
        ("{1}, {0[0]}.", " and ", " and "),
        ("{1}, {0[0]}.", ", ", ", & "),
        ("{1}, {0[0]}.", ", ", " & "),
        ("{1}, {0[0]}.", ", ", " and "),
        ("{1}, {0[0]}.", "; ", "; and "),
        ("{1}, {0[0]}.", "; ", " & "),
        ("{1}, {0}", " and ", " and "),
        ("{1} {0[0]}", ", ", " and "),
        ("{0[0]}. {1}", ", ", " and "),
        ("{0[0]}. {1}", ", ", ", and "),
        ("{0} {1}", " and ", " and "),
        ("{0} {1}", " & ", " & "),
        ("{0} {1}", ", ", " and "),
        ("{0} {1}", ", ", " und "),
        ("{0} {1}", " / ", " / "),
    ],
)
def test_authors_as_the_styles_of_citation_list_them(style, mark, last):
    names = [style.format(*person) for person in PEOPLE]
    lists = [chosen for size in (1, 2, 3) for chosen in permutations(names, size)]
    assert values_in([joined(chosen, mark, last) for chosen in lists]) == set(names)


def test_authors_with_initials_need_not_recur():
    cells = ["A. Voss and C. Lind", "N. Okafor, E. Brandt and L. Moreau"]
    assert len(values_in(cells)) == 5


@pytest.mark.parametrize(
    ("cell", "separator", "expected"),
    [
        ("Voss A, Lind C, et al.", ",", ["Voss A", "Lind C"]),
        ("A. Voss, C. Lind et al.", ",and", ["A. Voss", "C. Lind"]),
        ("Voss et al.; Lind et al.", ";", ["Voss et al.", "Lind et al."]),
        ("Voss, A. and others", " and ", ["Voss, A."]),
        ("King, M. L., Jr., & Lind, C.", ".,", ["King, M. L., Jr.", "Lind, C."]),
        ("Voss, A., ... Lind, C.", ".,", ["Voss, A.", "Lind, C."]),
        ("Robert Downey, Jr., Cy Lind", ",", ["Robert Downey, Jr.", "Cy Lind"]),
        ("trade, research and development", ",", ["trade", "research and development"]),
    ],
)
def test_what_is_no_value_of_a_list_in_prose(cell, separator, expected):
    _, pieces = split_cells(pd.Series([cell], dtype="str"), separator)
    assert [piece for piece in pieces if piece] == expected


def test_and_within_a_keyword_parts_nothing():
    keywords = ["trade", "research and development", "wages", "law and order"]
    assert values_in([", ".join(chosen) for chosen in permutations(keywords, 3)]) == set(keywords)


def test_a_capital_at_the_start_of_a_list_makes_no_other_keyword(folder):
    lists = permutations(["trade", "wages", "credit", "open markets"], 3)
    rows = [f'Paper {n},"{", ".join(chosen).capitalize()}"' for n, chosen in enumerate(lists)]
    prepared = from_files({"papers.csv": "\n".join(["title,keywords", *rows])})
    assert prepared.summary()["nodes"] == {"paper": 24, "keyword": 4}


def test_ids_that_differ_in_case_stay_apart(folder):
    lists = permutations(["aB3x", "Ab3x", "ab3x", "AB3x"], 3)
    rows = [f"Paper {n},{';'.join(chosen)}" for n, chosen in enumerate(lists)]
    prepared = from_files({"papers.csv": "\n".join(["title,tags", *rows])})
    assert prepared.summary()["nodes"]["tag"] == 4


def test_a_closing_full_stop_goes_also_where_some_lists_are_cut_short():
    cells = ["Voss A, Lind C.", "Lind C, Voss A, et al.", "Voss A.", "Lind C, Voss A."]
    assert values_in(cells) == {"Voss A", "Lind C"}


def test_tags_in_angle_brackets():
    assert values_in(["<sql>", "<c++><sql>", "<json><c++><sql>"]) == {"sql", "c++", "json"}
