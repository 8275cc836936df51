from core.recipes.data import ReadOptions
from core.tables.notes import Notes
from core.tables.read import read_table
from core.tables.traits import traits_of


def test_ids_are_groups_and_no_quantities(tmp_path):
    rows = [f"{row},{row % 2},{row % 2},{row}" for row in range(8)]
    (tmp_path / "items.csv").write_text("\n".join(["item,maker_id,price,row_id", *rows]))
    traits = traits_of(read_table(tmp_path, "items.csv", ReadOptions(), Notes()), ["item"])
    assert traits.head(2).to_dict("list") == {"maker_id": ["0", "1"], "price": [0, 1]}
