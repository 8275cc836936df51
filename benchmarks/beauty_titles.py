"""Beauty's items with tags and titles: `python -m benchmarks.beauty_titles DATA`.

It writes the table of items that recipes/beauty_titles.toml reads. docs/benchmarks.md says what
DATA holds.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import pandas as pd

ITEMS = "Beauty_items.csv"


def items_of(data: Path) -> pd.DataFrame:
    """Tags and titles come from sources that number the items differently. ASINs join them."""
    asins = pd.Series(_read(data / "beauty_titles" / "datamaps.json")["id2item"])
    numbers = _read(data / "beauty_titles" / "item_id_to_int.json")
    products = pd.read_csv(data / "beauty_titles" / "products_lookup.csv")
    titles = products.set_index("global_product_id")["name"]
    tags = pd.Series(_read(data / "Beauty_item2attributes.json"))
    items = {
        "title": asins.map(numbers).map(titles),
        "tags": tags.map(lambda own: "|".join(map(str, own))),
    }
    return pd.DataFrame(items, asins.index).rename_axis("id").reset_index()


def write_items(data: Path) -> Path:
    path = data / ITEMS
    if not path.exists():
        items_of(data).to_csv(path, index=False)
    return path


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    print(write_items(parser.parse_args().data))


if __name__ == "__main__":
    main()
