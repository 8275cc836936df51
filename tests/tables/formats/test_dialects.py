"""What stands within a quoted cell is that cell's, whatever the dialect."""

from pathlib import Path

import pytest

from core import InputError
from core.recipes.data import ReadOptions
from core.tables.notes import Notes
from core.tables.read import read_table
from tests.helpers import write
from tests.tables.formats.test_reading import CLEAN, read

pytestmark = pytest.mark.usefixtures("folder")
CELLS = ["Good\n# Pros: cheap", "a::b", "two  spaces\tand a tab", 'Well, "yes"', "a\n```\nb"]


def as_quoted(cell):
    return '"' + cell.replace('"', '""') + '"'


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("delimiter", [",", ", ", "::", " ", "   "])
@pytest.mark.parametrize("above", ["", '# a 5" disc, "unclosed\n'])
def test_a_quoted_cell_comes_back_as_written(cell, delimiter, above):
    rows = [["item", "user"], [as_quoted(cell), "u1"], ["b", "u2"], ["c", "u3"]]
    text = above + "".join(delimiter.join(row) + "\n" for row in rows)
    assert read(text, "t.txt") == [["item", "user"], [cell, "u1"], ["b", "u2"], ["c", "u3"]]


def test_quotes_after_a_space_may_stand_beside_others():
    assert read('user, item\nu1, "a, b"\nu2,"c"\n')[1:] == [["u1", "a, b"], ["u2", "c"]]


@pytest.mark.parametrize("delimiter", [",", "::", " ", "  "])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", ["b", '"b"'])
def test_rows_keep_their_numbers_among_comments(delimiter, newline, last):
    lines = ["# made today"] * 40 + ["user,item", "u1,a", '# half "way', f"u2,{last}", ""]
    text = newline.join(lines).replace(",", delimiter)
    notes = Notes()
    table = read_table(Path(), *write({"t.txt": text}), ReadOptions(), notes)
    assert [table.columns, *table.cells.to_numpy().tolist()] == CLEAN
    assert table.cells.index.tolist() == [42, 44]
    assert notes.remarks == ["t.txt: skipped 41 comment lines starting with '#'."]


@pytest.mark.parametrize("mark", ["# ", "% "])
def test_a_header_may_be_written_as_a_comment(mark):
    assert read(f"{mark}made today\n{mark}user,item\nu1,a\nu2,b\n") == CLEAN


def test_a_comment_that_may_be_a_row_gets_a_warning():
    text = "item,user\na,u1\n# 1 Hits,u2\nb,u3\n"
    notes = Notes()
    read(text, notes=notes)
    assert "'# 1 Hits,u2'" in notes.warnings[0]
    assert read(text, comment="")[2] == ["# 1 Hits", "u2"]


def test_a_comment_above_histories_is_not_their_header():
    text = "# made today\nuser items\n1 2 3 4\n2 3\n3 4 5 6 7\n"
    assert read(text, "t.txt", header=True)[1] == ["1\t2\t3\t4"]


def test_a_long_row_is_named_whatever_the_delimiter():
    text = "# made today\nuser::item\nu1::a\nu2::b\nu3::c::d\nu4::e\nu5::f\n"
    with pytest.raises(InputError, match=r"row 5.*more cells"):
        read(text)


def test_only_what_a_fence_encloses_is_read():
    notes = Notes()
    assert read("```csv\nuser,item\nu1,a\nu2,b\n```\nHope this helps\n", notes=notes) == CLEAN
    assert "below the closing ```" in notes.remarks[0]


def test_a_first_cell_may_start_with_backticks():
    assert read("```a```,1\nb,2\n", header=False)[1] == ["```a```", "1"]
