import random

import pandas as pd
import pytest

from core.views import search as searching
from core.views.search import called, described, search


def table_of(*names, **columns):
    return pd.DataFrame({"id": [f"n{n}" for n in range(len(names))], "name": names, **columns})


def found(table, typed):
    return table["name"].take(search(table, typed).rows).tolist()


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Amélie (2001)", "AMELIE"),
        ("Amelie", "amélie"),
        ("Ame\N{COMBINING ACUTE ACCENT}lie", "amélie"),
        ("Jiawei Han", "  han,   jiaw "),
        ("Matrix, The (1999)", "the matrix"),
        ("Łódź Straße Søren", "lodz strasse soren"),
        ("İstanbul", "istan"),
        ("ΟΔΥΣΣΕΥΣ", "οδυσσεύς"),
        ("千と千尋の神隠し", "千尋"),
        ("Ocean\N{RIGHT SINGLE QUOTATION MARK}s Eleven", "ocean's"),
        ("C++ (.*) \\E 100%", "(.*) c++ \\e %"),
    ],
)
def test_case_accents_and_the_order_of_words_do_not_matter(name, typed):
    assert found(table_of("Other", name, None), typed) == [name]


def test_exact_matches_come_first_then_beginnings_then_the_rest():
    names = ["Shanahan", "Jiawei Han", "Hannibal Lecter", "Han", "Solo"]
    assert found(table_of(*names), "han") == ["Han", "Hannibal Lecter", "Jiawei Han", "Shanahan"]
    weighed = table_of(*names, weight=[9, 5, 2, 0, 7])
    assert found(weighed, "han") == ["Han", "Jiawei Han", "Hannibal Lecter", "Shanahan"]
    assert found(weighed, "")[:2] == ["Shanahan", "Solo"]


def test_an_id_is_found_and_a_detail_stands_in_its_place():
    table = table_of("n1 and more", "Ann", "Bob")
    assert found(table, "N1") == ["Ann", "n1 and more"]
    assert search(table[["id"]], "2").rows == [2]
    table["detail"] = ["paper · 120", "author · 12", "author · 7"]
    assert found(table, "12") == ["Ann", "n1 and more"]
    assert found(table, "author b") == ["Bob"]
    assert described(table, [1]) == [{"id": "n1", "name": "Ann", "detail": "author · 12"}]


def test_names_that_repeat_show_their_ids():
    table = table_of("Wei Wang", "Ann", "Wei Wang", "")
    names = [called(table, row) for row in range(4)]
    assert names == ["Wei Wang (n0)", "Ann", "Wei Wang (n2)", "n3"]


def test_it_says_what_is_not_listed():
    table = table_of(*(f"Film {n}" for n in range(1200)))
    assert search(table, " ").rows == list(range(50))
    assert search(table, "film").remark.startswith("1,150 more")
    assert search(table, "film 1199").remark == ""
    assert search(table, "Inception 2").remark == "Nothing matches “Inception 2”."
    assert search(table.head(0), "film").total == 0


def test_every_row_that_holds_the_words_is_found():
    rng = random.Random(0)
    table = table_of(*("".join(rng.choices("abAB -", k=8)) for _ in range(300)))
    texts = (table["name"] + " " + table["id"]).str.lower().tolist()
    for _ in range(60):
        typed = "".join(rng.choices("ab -1n", k=4))
        rows = [row for row, text in enumerate(texts) if all(w in text for w in typed.split())]
        every = search(table, typed, most=300)
        assert (sorted(every.rows), every.total) == (rows, len(rows))
        assert search(table, typed, most=5).rows == every.rows[:5]


def test_a_large_table_is_folded_once_and_never_taken_for_another():
    table = table_of(*(f"Café {n}" for n in range(6000)))
    searching._folded_once.cache_clear()
    for same in (table, table.assign(weight=1), table[["id", "name"]]):
        assert search(same, "cafe 5999").rows == [5999]
    assert searching._folded_once.cache_info().misses == 2  # the names and the ids
    assert search(table.iloc[3000:], "cafe 5999").rows == [2999]
    assert search(table.iloc[:3000], "cafe 5999").rows == []


def test_a_long_table_is_searched_although_a_part_of_it_has_no_names():
    size = searching.FEW_ROWS
    users = table_of(*[""] * size)
    items = table_of(*(f"Mug {n}" for n in range(size)))
    assert found(pd.concat([users, items], ignore_index=True), "mug 1999") == ["Mug 1999"]
