import numpy as np
import pytest
import torch

import core
from core.analysis.projection import nearest
from core.data.histories.sequences import History
from core.preparation import prepare
from core.runs.load import explainer, prepared_from
from core.tasks.next_item.sentences import about_features
from tests.helpers import (
    from_files,
    from_recipe,
    said,
    trainable_for,
    trained,
    with_brands,
)

EVENTS = "user,item,colour\n" + "".join(
    f"u,{item},{'red' if item < 'c' else 'tan'}\n" for item in "abcdab"
)
ITEMS = """item,title,maker,tags,price,times sold
a,Red wool hat,Acme/UK,warm|soft,5,9
b,Blue wool scarf,Acme/FR,warm,7.5,8
c,Tin cup,Bolt/UK,hard|odd,20,9
d,Tin plate,Solo/?,hard,21,3
e,Wool socks,Bolt/FR,soft,6,0
f,Lone thing,Else/?,,,0
"""


def features_of(prepared, item):
    histories = prepared.data
    row = histories.features.held[histories.find_items([item])]
    return {histories.features.names[column] for column in row.indices}


def test_brands_lists_words_and_prices_are_guessed_but_sales_are_not(folder):
    prepared = from_files({"events.csv": EVENTS, "items.csv": ITEMS})
    assert prepared.recipe.data.features == ["title", "tags", "price"]
    assert features_of(prepared, "c") == {
        "the word 'tin' in 'title'",
        "the tags 'hard'",
        "the price '7.5 or more'",
    }
    assert prepared.summary()["items"] == 4
    assert prepared.data.listed["name"].tolist() == ["Wool socks"]


def test_the_table_about_items_has_its_own_options_and_events_can_describe_items_too(folder):
    recipe = """[data]
    events = "events.csv"
    items = "items.csv"
    features = ["brand", "colour", "maker"]
    items_missing = ["Bolt/FR"]
    items_derive = { brand = { from = "maker", split = "/" } }
    """
    prepared = from_recipe(recipe, {"events.csv": EVENTS, "items.csv": ITEMS})
    assert features_of(prepared, "a") == {"the brand 'Acme'", "the colour 'red'"}
    assert features_of(prepared, "c") == {"the colour 'tan'"}
    assert "'maker' is not used" in said(prepared)
    with pytest.raises(core.InputError, match=r"no column 'brnd'.*'brand'"):
        from_recipe(recipe.replace('["brand"', '["brnd"'))


def test_an_items_vector_is_its_own_plus_its_features_over_their_root(folder):
    prepared = from_files({"events.csv": EVENTS, "items.csv": ITEMS})
    model = trainable_for(prepared.recipe).module
    held = prepared.data.features.held.toarray()
    shared = torch.stack([model.features[row > 0].sum(0) / row.sum() ** 0.5 for row in held])
    inputs, outputs = model.item_vectors()
    torch.testing.assert_close(inputs, torch.cat([model.items + shared[:4], shared[4:]]))
    assert outputs is inputs


@pytest.mark.parametrize("shared", ["true", "false"])
def test_features_help_with_rare_items(tmp_path, shared):
    with_them, without = (
        trained(with_brands(tmp_path, f"shared_embedding={shared}", f"item_features={use}"))[1]
        for use in ("true", "false")
    )
    assert with_them.summary["test"]["mrr"] > 1.5 * without.summary["test"]["mrr"]
    said = about_features(with_them.tables["breakdown"], without.tables["breakdown"])
    assert "Trained without the features" in said


def test_an_item_without_events_can_stand_in_a_history_and_on_the_map(tmp_path):
    run = core.train(with_brands(tmp_path, "blend=true"))
    opened = explainer(run)
    (unsold,) = opened.histories.find_items(["i613"])
    things = opened.problem.embedded({}).things
    assert all(
        item.endswith("3") for item in opened.recommend(History(np.array([unsold])), 5)["id"]
    )
    assert all(
        item.endswith("3") for item in things["id"][nearest(run.array("embeddings"), unsold)[0]]
    )
    assert not opened.answers(600)["item"].isin(opened.histories.listed["id"]).any()
    assert (
        prepared_from(run).data.features.names == prepare(with_brands(tmp_path)).data.features.names
    )


def test_the_paper_preset_leaves_the_features_out(tmp_path):
    assert (
        "features" not in trainable_for(with_brands(tmp_path, "preset=paper")).module.state_dict()
    )
