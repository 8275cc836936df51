"""A table saved in any supported way reads back the same."""

import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import networkx
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.recipes.data import ReadOptions
from core.tables.notes import Notes
from core.tables.read import read_table

HEADER = ["user", "item", "note"]
AWKWARD = ["007", "7", "NA", "null", "Zoë", "Crème brûlée", "a,b", "a;b", 'say "hi"', "a\nb", "1e5"]
AWKWARD += ["a|b", "#1", "<b>x</b>", "true", "-", "1234567890123456789", "it's", "a b"]
cells = st.sampled_from(AWKWARD) | st.text("abcXYZ019_", min_size=1, max_size=6)
tables = st.lists(st.tuples(cells, cells, cells | st.just("")).map(list), min_size=1, max_size=12)


def delimited(rows, delimiter=",", ending="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([HEADER, *rows])
    return text.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in [["Report"], [], HEADER, *rows]:
        book.active.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def zipped(rows):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/t.csv", delimited(rows))
        archive.writestr("__MACOSX/inner/._t.csv", "clutter")
    return saved.getvalue()


def records(rows):
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def graphml(rows):
    graph = networkx.Graph()
    graph.add_nodes_from(enumerate(records(rows)))
    return "\n".join(networkx.generate_graphml(graph, prettyprint=False)).encode()


WRITERS = {
    "t.parquet": lambda rows: pd.DataFrame(rows, columns=HEADER).to_parquet(),
    "t.xlsx": workbook,
    "workbook-misnamed.csv": workbook,
    "t.jsonl": lambda rows: "\n".join(map(json.dumps, records(rows))).encode(),
    "t.json": lambda rows: json.dumps(records(rows), indent=1).encode("utf-16"),
    "t.csv.gz": lambda rows: gzip.compress(delimited(rows).encode()),
    "t.zip": zipped,
    "t.graphml": graphml,
}


def read_back(name, content):
    Path(name).write_bytes(content)
    options = ReadOptions(sheet="nodes" if name.endswith("graphml") else None)
    return read_table(Path(), name, options, Notes()).cells[HEADER].to_numpy().tolist()


@given(
    rows=tables,
    delimiter=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]),
    title=st.sampled_from(["", "My export\n", "My export\n\n", "# made on Monday\n"]),
)
def test_delimited_text(folder, rows, delimiter, ending, quoting, encoding, title):
    text = title + delimited(rows, delimiter, ending, quoting)
    assert read_back("t.csv", text.encode(encoding)) == rows


@pytest.mark.parametrize("name", WRITERS)
@given(rows=tables)
def test_other_formats(folder, name, rows):
    assert read_back(name, WRITERS[name](rows)) == rows


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Zoë", "São Paulo", "l’été", "Größe", "£5"]),
        ("cp1250", ["Łódź", "Wrocław", "Książka", "Białystok", "Gdańsk"]),
        ("mac_roman", ["Crème", "Müller", "España", "garçon", "Genève"]),
        ("cp1251", ["Москва", "Книга для чтения", "Красное яблоко", "Чёрный чай", "Молоко"]),
        ("gb18030", ["北京烤鸭", "中华人民共和国", "红色的苹果", "我们的生活", "笔记本电脑"]),
        (
            "cp932",
            [
                "東京タワー",
                "ありがとうございます",
                "りんごジュース",
                "お茶の時間",
                "ノートパソコン",
            ],
        ),
    ],
)
def test_older_encodings(folder, encoding, names):
    rows = [[f"u{place}", name, "x"] for place, name in enumerate(names)]
    assert read_back("t.csv", delimited(rows).encode(encoding)) == rows


def test_an_uncertain_encoding_gets_a_warning_whose_button_corrects_it(folder):
    rows = [[f"u{number}", "MUG WITH STARS", "x"] for number in range(1000)]
    rows.append(["u", "Crème £10", "x"])
    Path("t.csv").write_bytes(delimited(rows).encode("cp1252"))
    notes = Notes()
    table = read_table(Path(), "t.csv", ReadOptions(), notes)
    for warning in notes.warnings:
        edit = notes.fixes[warning][0].edits[0]
        table = read_table(Path(), "t.csv", ReadOptions(encoding=edit.value), Notes())
    assert "is not UTF-8; it was read as" in notes.remarks[0]
    assert table["item"].iloc[-1] == "Crème £10"


def test_a_byte_that_is_not_of_the_encoding_is_named_by_its_row(folder):
    Path("t.csv").write_bytes("user,item\nu1,tea\nu2,thé\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"row 3.*not utf-8"):
        read_table(Path(), "t.csv", ReadOptions(encoding="utf-8"), Notes())
