import tomllib

import pandas as pd
import pytest

import core
from core.cli.tables import make_room_for_answers, write_table
from core.recipes.recipe import check_recipe
from tests.helpers import answer, link_recipe

EARLIER_COLUMNS = ["source", "rank", "target", "name", "score"]


def test_links_name_their_sources_and_replace_their_own_file(command, folder):
    content = tomllib.loads(link_recipe(folder, "epochs=1", 'structures=["DGI"]').as_toml())
    drugs = pd.DataFrame({"drug": [f"drug{n}" for n in range(200)]})
    drugs["title"] = drugs["drug"].str.replace("drug", "Remedy ")
    drugs.to_csv("drugs.csv", index=False)
    titles = {"file": "drugs.csv", "nodes": {"drug": "drug"}, "name": "title"}
    content["data"]["tables"].append(titles)
    core.train(check_recipe(content).located(folder), "run")
    for name, read in (("links.csv", pd.read_csv), ("links.parquet", pd.read_parquet)):
        answer(command, "predict", "run", "--out", name, "--count", "2")
        answer(command, "predict", "run", "--out", name, "--count", "1")
        table = read(name)
        assert list(table.columns) == [*EARLIER_COLUMNS, "source_name"]
        assert len(table) == 200
        assert table["source_name"].equals(table["source"].str.replace("drug", "Remedy "))


@pytest.mark.parametrize("name", ["links.csv", "links.parquet"])
def test_earlier_links_are_replaced_unless_the_user_added_to_them(folder, name):
    earlier = pd.DataFrame([["a", 1, "b", "Bé", 0.5]], columns=EARLIER_COLUMNS)
    write_table(earlier, folder / name)
    make_room_for_answers(folder / name, force=False)
    write_table(earlier.assign(checked="yes"), folder / name)
    with pytest.raises(core.InputError, match="left as it is"):
        make_room_for_answers(folder / name, force=False)
