import pandas as pd
import pytest

from core import InputError
from core.tables.notes import Notes
from core.tables.rules import meets
from core.tables.table import Table


def kept(cells, comparison, value, delimiter=","):
    table = Table("t.csv", pd.DataFrame({"c": cells.split()}, dtype="str"), delimiter=delimiter)
    return " ".join(table["c"][meets(table, ("c", comparison, value), Notes())])


@pytest.mark.parametrize(
    ("cells", "comparison", "value", "expected"),
    [
        ("01/15/2024 02/20/2024 03/05/2024", ">=", "03/01/2024", "03/05/2024"),
        ("15/01/2024 02/01/2024 05/03/2024", ">=", "03/01/2024", "15/01/2024 05/03/2024"),
        ("08.01.2024 20.02.2024 05.03.2024", ">=", "01.03.2024", "05.03.2024"),
        ("08.01.2024 20.02.2024", "=", "2024-02-20", "20.02.2024"),
        ("2024-01-08T10:00 2024-01-09T10:00", "not in", ["2024-01-08"], "2024-01-09T10:00"),
        ("2,00 -1,00 1,50", "!=", -1, "2,00 1,50"),
        ("2,00 -1,00 1,50", "=", "1,5", "1,50"),
        ("2,00 -1,00 1,50", "=", 1.5, "1,50"),
        ("2,00 -1,00 1,50", ">", "1.5", "2,00"),
        ("900,5 1.200,00 2.000,00", "<", "1.500", "900,5 1.200,00"),
        ("$5.00 $7.50", "in", [5, 6], "$5.00"),
        ("007 7 8.5", "=", 7, "7"),
        ("1.1 1.10", "=", "1.10", "1.10"),
        ("1700000000 1700000900", ">", 1700000001, "1700000900"),
    ],
)
def test_a_value_is_read_as_its_column_is(cells, comparison, value, expected):
    assert kept(cells, comparison, value) == expected


@pytest.mark.parametrize("value", ["soon", "1.2.3.4"])
def test_a_bound_that_is_neither_number_nor_date_is_refused(value):
    with pytest.raises(InputError, match=value):
        kept("1 2", ">", value)
