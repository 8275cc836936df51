import datetime
import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.recipes.data import ReadOptions
from core.tables import limits
from core.tables.files import expand
from core.tables.formats.arrays import read_array
from core.tables.formats.delimited import splitting
from core.tables.notes import Notes
from core.tables.read import read_table, tables_in
from tests.helpers import write

CLEAN = [["user", "item"], ["u1", "a"], ["u2", "b"]]


def read(content, name="t.csv", notes=None, **options):
    table = read_table(Path(), *write({name: content}), ReadOptions(**options), notes or Notes())
    return [table.columns, *table.cells.to_numpy().tolist()]


def archive(members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Orders;\n;\nuser;item\nu1;a\n;\nu2;b\n", "1 row above"),
        ("sep=;\nuser;item\nu1;a\nu2;b", ""),
        ("user,item\ru1,a\ru2,b\r", ""),
        ("user,item,\nu1,a,\nu2,b,\n", ""),
        ("user,item\nu1,a,\nu2,b,\n", ""),
        ('user, item\n u1 , "a"\nu2,\u00a0b\n', ""),
        ("user,item\nu1,a\nuser,item\nu2,b\n", "1 row repeating the header"),
        ("user,item\nu1,a\nu2,b\n\nTotal,2\n", "as a total"),
        ("# export\nuser,item\nu1,a\n# halfway\nu2,b\n", "2 comment lines"),
        ("user   item\nu1     a\nu2     b\n", ""),
        ("user::item\nu1::a\nu2::b\n", ""),
        ("user:token\titem:token\nu1\ta\nu2\tb\n", ""),
        ('user,item\n="u1",a\nu2,b\n', ""),
        ("```csv\nuser,item\nu1,a\nu2,b\n```\n", ""),
        ("user,item\nu1,a\0\nu2,b\n" + "\n" * 9, "1 NUL"),
    ],
)
def test_an_untidy_file_reads_like_a_clean_one(folder, text, note):
    notes = Notes()
    assert read(text, "t.txt", notes) == CLEAN
    assert note in " ".join(notes.remarks)


@pytest.mark.parametrize("text", ["1,10\n2,20\n", "u1,a\nu2,a\n", "7\tAnn Lee\n8\tBo Li\n"])
def test_a_first_row_of_data_is_no_header(folder, text):
    header, *rows = read(text)
    assert (header, len(rows)) == (["1", "2"], 2)


def test_guesses_can_be_corrected(folder):
    assert read("ann,tea\nbo,milk\n", header=False)[1] == ["ann", "tea"]
    assert read("2020,2021\n1,2\n", header=True)[0] == ["2020", "2021"]
    assert read("user~item\n% x\nu1~a\nu2~b", delimiter="~", comment="%") == CLEAN
    assert read("user,item\nu,Ω".encode("cp1253"), encoding="cp1253")[1] == ["u", "Ω"]


def test_short_rows_are_padded_in_place(folder):
    assert read("a,b,c\n1,2,3\n4,5\n6,7,8\n")[1:] == [["1", "2", "3"], ["4", "5", ""], list("678")]


def test_a_stray_quote_in_tabbed_text_swallows_nothing(folder):
    assert read('id\tname\n1\t"Open\n2\tshut"\n3\t"Heroes" live\n')[1:] == [
        ["1", '"Open'],
        ["2", 'shut"'],
        ["3", '"Heroes" live'],
    ]


def test_two_columns_of_one_name_stay_apart(folder):
    assert read("id,name,name\n1,a,b\n")[0] == ["id", "name", "name (3)"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.csv", "", "t.csv.*empty"),
        ("t.csv", "user,item,time\n", "t.csv.*no rows"),
        ("t.csv", "user,item\nu1,a\nu2,b\nu3,c,d\nu4,e\nu5,f\n", "row 4.*more cells"),
        ("t.csv", 'user,item\nu1,"a\nu2,b\n', "row 2.*never closed"),
        ("t.csv", bytes(range(256)), "not a table"),
        ("t.csv", "<!DOCTYPE html><html>", "web page"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "row 2.*JSON"),
        ("t.jsonl", '{"a": 1}\n3\n', "row 2.*object"),
        ("t.parquet", b"PAR1 and no more", "Parquet"),
        ("t.xlsx", archive({"a": "b"}), "workbook"),
        ("t.zip", b"PK\x03\x04 cut", "damaged"),
        ("t.zip", archive({"a.csv": "x", "b.csv": "y"}), "'a.csv', 'b.csv'"),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n" * 99)[:-9], "damaged"),
    ],
    ids=range(13),
)
def test_a_broken_file_is_named_with_the_cause(folder, name, content, expected):
    with pytest.raises(InputError, match=expected):
        read(content, name)


@given(st.lists(st.sampled_from([*'ab1,;\t" #|\r', "\n", "\n", "::", "é"]), max_size=40))
def test_any_text_gives_a_table_or_a_clear_error(folder, pieces):
    try:
        header, *rows = read("".join(pieces))
    except InputError:
        return
    assert rows
    assert all(isinstance(cell, str) for row in rows for cell in row)
    assert len(set(header)) == len(header)


def test_typed_cells_become_the_text_that_a_person_would_type(folder):
    table = pd.DataFrame(
        {"id": [1700000000123.0, None], "when": [datetime.datetime(2024, 3, 1, 9, 30)] * 2}
    )
    saved = io.BytesIO()
    table.to_excel(saved, index=False)
    for content in (saved.getvalue(), table.to_parquet()):
        _, first, second = read(content, "t.bin")
        assert (first[0], second[0]) == ("1700000000123", "")
        assert pd.Timestamp(first[1]) == table["when"][0]


def test_json_keeps_long_numbers_and_flattens_what_is_nested(folder):
    text = '{"id": 12345678901234567890, "by": {"name": "Ann"}, "tags": ["a", "b"]}'
    assert read(text, "t.jsonl") == [
        ["id", "by.name", "tags"],
        ["12345678901234567890", "Ann", "a|b"],
    ]


def test_a_json_object_keyed_by_id_has_a_row_for_each(folder):
    assert read('{"4": [1, 2], "83": [5]}', "t.json") == [
        ["id", "value"],
        ["4", "1|2"],
        ["83", "5"],
    ]
    many = ", ".join(f'"i{n}": {{"brand": "b{n}"}}' for n in range(200))
    assert read(f"{{{many}}}", "t.json")[:2] == [["id", "brand"], ["i0", "b0"]]


def test_each_sheet_with_rows_is_a_table(folder):
    with pd.ExcelWriter("t.xlsx") as book:
        for sheet, rows in {"one": [1], "blank": [], "two": [2]}.items():
            pd.DataFrame({"id": rows} if rows else {}).to_excel(book, sheet_name=sheet, index=False)
    assert [address.sheet for address in tables_in(Path(), "t.xlsx")] == ["one", "two"]
    assert read(Path("t.xlsx").read_bytes(), "t.xlsx", sheet="two") == [["id"], ["2"]]
    with pytest.raises(InputError, match="Did you mean 'two'"):
        read(Path("t.xlsx").read_bytes(), "t.xlsx", sheet="twoo")


def test_folders_and_zips_stand_for_their_files(folder):
    write({"d/a.csv": "x", "d/.DS_Store": "x", "d/in/z.zip": archive({"b.csv": "y"})})
    assert expand(Path(), ["d"]) == ["d/a.csv", "d/in/z.zip/b.csv"]


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("FILE_BYTES", "t.csv", "a,b\n" * 99),
        ("ROWS", "t.csv", "a,b\n" * 99),
        ("ROWS", "t.jsonl", '{"a": 1}\n' * 99),
        ("ROWS", "t.parquet", pd.DataFrame({"a": range(99)}).to_parquet()),
        ("COLUMNS", "t.csv", ",".join(f"c{n}" for n in range(99)) + "\n" + "1," * 98 + "1"),
        ("UNPACKED_BYTES", "t.csv.gz", gzip.compress(b"a,b\n" * 99)),
        ("UNPACKED_BYTES", "t.zip", archive({"t.csv": "a,b\n" * 99})),
        ("UNPACKED_BYTES", "t.xlsx", archive({"sheet": "x" * 999})),
    ],
    ids=range(8),
)
def test_input_past_a_limit_is_refused(folder, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(InputError, match="than the limit"):
        read(content, name)


@pytest.mark.parametrize(("cell", "unit"), [("XFD2", "columns"), ("ZZ1048576", "cells")])
def test_one_far_off_cell_is_refused_but_far_off_formatting_is_not(folder, cell, unit):
    book = openpyxl.Workbook()
    for row in CLEAN:
        book.active.append(row)
    book.active[cell].number_format = "0.00"
    saved = io.BytesIO()
    book.save(saved)
    assert read(saved.getvalue(), "t.xlsx") == CLEAN
    book.active[cell] = "stray"
    saved = io.BytesIO()
    book.save(saved)
    with pytest.raises(InputError, match=f"more {unit} than the limit"):
        read(saved.getvalue(), "t.xlsx")


def test_an_array_of_objects_is_never_unpickled(folder):
    np.save("a.npy", np.array([{"a": 1}], dtype=object))
    with pytest.raises(InputError, match="Python objects"):
        read_array(Path(), "a.npy")


def test_half_an_emoji_in_json_becomes_a_replacement_character(folder):
    text = r'{"cut": "a\ud83d", "whole": "\ud83d\ude00", "path": "c:\\ud83d", "\uDE00": 1}'
    assert read(text, "t.json") == [
        ["cut", "whole", "path", "\ufffd"],
        ["a\ufffd", "\U0001f600", r"c:\ud83d", "1"],
    ]


@pytest.mark.parametrize("depth", [60, 900, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_json_that_is_nested_too_deeply_meets_a_stated_limit(folder, depth, opening, closing):
    with pytest.raises(InputError, match="within each other than the limit of 50"):
        read('{"id": 1, "a":' + opening * depth + "1" + closing * depth + "}", "t.json")


def test_a_row_may_be_longer_than_a_block(folder, monkeypatch):
    monkeypatch.setattr(splitting, "BLOCK_BYTES", 2**10)
    assert read(f"user,item\nu1,{'a' * 9000}\nu2,b\n")[1:] == [["u1", "a" * 9000], ["u2", "b"]]


def test_a_chart_sheet_is_no_table(folder):
    book = openpyxl.Workbook()
    cells = book.active
    for row in CLEAN:
        cells.append(row)
    book.create_chartsheet("Chart", 0).add_chart(openpyxl.chart.BarChart())
    saved = io.BytesIO()
    book.save(saved)
    assert read(saved.getvalue(), "t.xlsx") == CLEAN
    assert [address.sheet for address in tables_in(Path(), "t.xlsx")] == [cells.title]


@pytest.mark.parametrize(
    ("first", "is_data"),
    [(",$,-", False), ("-,[EUR],kg", False), ("m,NA,-", True), ("g,,", True), (",NA,", True)],
)
def test_a_row_of_units_is_no_data(folder, first, is_data):
    rows = read(f"name,price,weight\n{first}\nMug,2.5,1\nCap,4,2\n")[1:]
    assert len(rows) == (3 if is_data else 2)
