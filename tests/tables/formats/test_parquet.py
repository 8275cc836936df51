import io
import uuid
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from core import InputError
from core.recipes.data import ReadOptions
from core.tables import limits, rules
from core.tables.notes import Notes
from core.tables.read import read_table
from tests.helpers import write

pytestmark = pytest.mark.usefixtures("folder")


def read(table):
    saved = io.BytesIO()
    pyarrow.parquet.write_table(table, saved)
    return read_table(Path(), *write({"t.parquet": saved.getvalue()}), ReadOptions(), Notes())


def test_a_named_range_index_is_a_column_and_an_unnamed_one_is_not():
    rows = pd.DataFrame({"name": ["a", "b"]}, pd.RangeIndex(5, 9, 2, name="paper"))
    assert read(pa.Table.from_pandas(rows))["paper"].tolist() == ["5", "7"]
    assert read(pa.Table.from_pandas(rows.rename_axis(None))).columns == ["name"]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        (pa.array([Decimal("1700.000"), Decimal("2.500"), None]), ["1700", "2.5", ""]),
        (pa.array([Decimal(1700), Decimal(20), None]), ["1700", "20", ""]),
        (pa.array([b"\xff\x01", b"ab", None]), ["ff01", "6162", ""]),
        (pa.array([b"cd", b"ab", None]), ["cd", "ab", ""]),
        (
            pa.array([uuid.UUID(int=255).bytes, None, None], pa.uuid()),
            [str(uuid.UUID(int=255)), "", ""],
        ),
    ],
)
def test_typed_ids_become_text(values, texts):
    assert read(pa.table({"row": [1, 2, 3], "id": values}))["id"].tolist() == texts


def test_structs_flatten_and_a_list_keeps_values_that_hold_its_usual_separator():
    table = read(pa.table({"by": [{"home": {"city": "Oslo"}}], "tags": [["a|b", "c"]]}))
    assert rules.explode(table, table.lists).cells.to_dict("list") == {
        "by.home.city": ["Oslo", "Oslo"],
        "tags": ["a|b", "c"],
    }


@pytest.mark.parametrize(
    "cell", ["x" * 1000, ["x" * 1000], {"n": 1, "text": "x" * 1000}], ids=range(3)
)
def test_a_text_counts_towards_the_limit_each_time_that_it_is_repeated(monkeypatch, cell):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 50_000)
    assert len(read(pa.table({"a": [cell] * 40})).cells) == 40
    with pytest.raises(InputError, match="unpacked than the limit"):
        read(pa.table({"a": [cell] * 60}))
