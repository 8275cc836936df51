import pytest

from tests.helpers import from_recipe, history

# Three events share each minute.
ROWS = [f"u{n % 2},i{n},2024-03-01 10:{n // 6:02d}" for n in range(36)]
IN_ORDER = [f"i{n}" for n in range(0, 36, 2)]


def read(rows, *lines):
    recipe = "\n".join(["[data]", "events = 'e.csv'", *lines])
    return from_recipe(recipe, {"e.csv": "\n".join(["user,item,time", *rows])})


@pytest.mark.parametrize(
    ("rows", "ties"),
    [(ROWS, "file"), (ROWS[::-1], "reverse"), (ROWS[::-2] + ROWS[-2::-2], "reverse")],
)
def test_a_log_gives_the_same_histories_whichever_way_it_runs(folder, rows, ties):
    prepared = read(rows)
    assert (history(prepared, "u0"), prepared.recipe.data.ties) == (IN_ORDER, ties)


def test_a_given_order_of_ties_is_kept(folder):
    assert history(read(ROWS[::-1], "ties = 'file'"), "u0")[:3] == ["i4", "i2", "i0"]
    assert history(read(ROWS, "ties = 'reverse'"), "u0")[:3] == ["i4", "i2", "i0"]


def test_the_items_of_one_cell_are_not_reversed(folder):
    lines = "ties = 'reverse'", "separators = { item = ';' }"
    assert history(read(["u,c;d,1", "u,a;b,1"], *lines), "u") == ["a", "b", "c", "d"]
