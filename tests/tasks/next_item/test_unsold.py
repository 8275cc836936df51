from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.data.histories.catalogue import Catalogue
from core.preparation import prepare
from core.recipes.data import LaterOptions
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tasks.next_item.audience import worth
from core.tasks.next_item.unsold import interest
from core.tasks.next_item.unsold import view as unsold_view
from core.tasks.next_item.unsold.interest import Unsold
from core.tasks.next_item.unsold.trial import trial
from core.views.blocks import Command, Text, flattened
from core.views.questions import BEATEN
from tests.helpers import answer, finished_run, sequence_recipe, with_brands, write

UNSOLD = [f"i{n}" for n in range(600, 620)]


@pytest.fixture
def brands(tmp_path):
    return finished_run(with_brands(tmp_path))


@pytest.fixture
def brand_of(brands, tmp_path):
    """By user, the last digit of their items."""
    return pd.read_csv(tmp_path / "events.csv").groupby("user")["item"].first().str[-1]


def described(folder, histories, features):
    recipe = sequence_recipe(folder, histories)
    items = {"item": [f"i{n}" for n in range(len(features))], "kind": features}
    pd.DataFrame(items).to_csv(folder / "items.csv", index=False)
    data = recipe.data.model_copy(update={"items": "items.csv", "features": ["kind"]})
    return recipe.model_copy(update={"data": data})


def catalogue_of(folder, histories, features):
    return Catalogue.of(prepare(described(folder, histories, features)).data)


def test_kept_places_are_the_last_and_go_to_the_users_own_brand(brands, brand_of, tmp_path):
    usual = brands.predict(count=5)
    table = brands.predict(count=5, unsold=2)
    kept = table[table["rank"] > 3]
    sold = pd.read_csv(tmp_path / "events.csv")["item"]
    assert len(kept) == 400
    assert not kept["item"].isin(sold).any()
    assert (kept["item"].str[-1] == kept["user"].map(brand_of)).all()
    assert table.dtypes.equals(usual.dtypes)
    firsts = (one.query("rank <= 3").reset_index(drop=True) for one in (table, usual))
    pd.testing.assert_frame_equal(*firsts)


def test_only_takes_unsold_items_and_they_fill_what_is_left(brands, brand_of, monkeypatch):
    table = brands.predict(count=2, only=UNSOLD)
    assert (table["item"].str[-1] == table["user"].map(brand_of)).sum() == len(table) == 400
    monkeypatch.setattr(interest, "CELLS_AT_ONCE", 2000)
    pd.testing.assert_frame_equal(brands.predict(count=2, only=UNSOLD), table)
    sold = brands.predict(count=1)["item"].iloc[0]
    mixed = brands.predict(count=5, only=[sold, "i600", "i601"])
    assert mixed.query("user == 'u0'")["rank"].tolist() == [1, 2, 3]
    assert mixed["item"].iloc[0] == sold
    assert "The list has fewer than 5 for 200 users" in " ".join(mixed.attrs["notes"])


def test_the_audience_of_an_unsold_item_is_the_same_everywhere(brands, brand_of, command):
    users = answer(command, "audience", str(brands.folder), "i603", "--count", "10")["users"]
    assert {brand_of[one["user"]] for one in users} == {"3"}
    assert all(0 < one["chance"] < 1 for one in users)
    view = view_of(OpenedRun(brands), "predict", {"ask": "unsold", "unmet": "i603", "told": "10"})
    assert view.picture.rows["user"].tolist() == [one["user"] for one in users]
    assert view.picture.rows["reason"].iloc[0].endswith("shares the brand 'b3' with it.")
    blocks = list(flattened(view.blocks))
    assert Command("audience", ["i603", "--count", "10", "--new-only"]) in blocks
    assert any("held out whole" in one.text for one in blocks if isinstance(one, Text))


def test_audiences_that_word_similarity_beats_say_so_above_the_table(brands, monkeypatch):
    def notes():
        view = view_of(OpenedRun(brands), "predict", {"ask": "unsold"})
        return [note.text for note in view.notes]

    def without_hits(catalogue):
        result = trial(catalogue)
        return replace(result, hits=np.zeros_like(result.hits))

    assert BEATEN not in notes()
    monkeypatch.setattr(unsold_view, "trial", without_hits)
    assert notes()[0] == BEATEN


def test_the_list_on_the_screen_keeps_places_and_gives_their_reasons(brands):
    view = view_of(OpenedRun(brands), "predict", {"count": "3", "unsold": "1"})
    assert view.picture.rows["why"].str.startswith("New item.").tolist() == [False, False, True] * 5


def test_a_new_row_about_an_item_is_named_and_recommended_at_once(brands, brand_of, folder):
    write({"items-2.csv": "item,brand\nfresh,b7\nodd,unheard\n"})
    table = brands.predict("items-2.csv", count=1, only=["fresh", "odd", *UNSOLD[:5]])
    assert set(table.query("item == 'fresh'")["user"]) >= set(brand_of.index[brand_of == "7"])
    assert "2 new items: 'fresh' and 'odd'." in table.attrs["notes"][0]
    assert "who would want 'odd'" in " ".join(table.attrs["notes"])
    with pytest.raises(core.InputError, match="No feature and no event"):
        brands.audience("odd", files="items-2.csv")


@pytest.fixture
def with_bestsellers(folder):
    """Nobody has had i100."""
    rng = np.random.default_rng(0)
    shares = 1 / np.arange(1, 101)
    histories = [rng.choice(100, 6, False, shares / shares.sum()) for _ in range(200)]
    return finished_run(described(folder, histories, [f"k{n // 11}" for n in range(101)]))


def test_a_new_item_that_sells_well_gets_the_chances_of_one(with_bestsellers):
    def told(buyers):
        events = {"user": [f"u{n}" for n in range(buyers)], "item": "i100", "time": 99}
        return with_bestsellers.audience("i100", 200, True, pd.DataFrame(events)).attrs

    few, many = told(2), told(80)
    assert many["expected"] > 3 * few["expected"]
    assert (len(few["warnings"]), len(many["warnings"])) == (1, 0)


def test_such_an_item_warns_of_chances_that_were_far_off(with_bestsellers, folder, monkeypatch):
    write({"week.csv": "user,item,time\n" + "".join(f"u{n},i100,99\n" for n in range(80))})

    def notes():
        opened = OpenedRun(with_bestsellers).with_files(folder, ["week.csv"], LaterOptions())
        view = view_of(opened, "predict", {"ask": "unsold"})
        return " ".join(note.text for note in view.notes)

    monkeypatch.setattr(worth, "FAR_OFF", 1000)
    assert "the chances were too" not in notes()
    monkeypatch.setattr(worth, "FAR_OFF", 1)
    assert "the chances were too" in notes()


def test_a_new_item_in_events_goes_by_who_had_it_and_never_to_them(folder):
    run = finished_run(sequence_recipe(folder))
    rows = [f"n{n},{item},{t}" for n in range(9) for t, item in enumerate(["i3", "tea"])]
    write({"week.csv": "\n".join(["user,item,time", *rows, "x,i3,0", "y,i20,0", "lost,tea,0"])})
    table = run.predict("week.csv", count=2, unsold=1)
    assert "1 new item: 'tea'." in table.attrs["notes"][0]
    assert (table.groupby("user").size() == 2).all()
    scores = table.query("item == 'tea'").set_index("user")["score"]
    assert scores["x"] > scores["y"] == 0
    assert not {"n0", "lost"} & set(scores.index)
    told = run.audience("tea", files="week.csv", count=1000, new_only=True)["user"].tolist()
    assert told.index("x") < told.index("y")
    assert "n0" not in told


def test_without_features_it_says_what_to_add(folder):
    run = finished_run(sequence_recipe(folder))
    table = run.predict(unsold=2)
    pd.testing.assert_frame_equal(table, run.predict())
    assert "add a table about the items" in table.attrs["notes"][0]
    view = view_of(OpenedRun(run), "predict", {"ask": "unsold"})
    assert "add a table about the items" in view.headline
    with pytest.raises(core.InputError, match="--again-only"):
        run.predict(unsold=2, again_only=True)


def test_the_trial_finds_what_words_alone_cannot_and_nothing_in_noise(folder):
    """Each user goes from one kind to the next, so the past shares no feature with what follows."""
    rng = np.random.default_rng(0)
    histories = [rng.integers(10, size=2) * 30 + (kind + np.arange(2)) % 30 for kind in range(1500)]
    catalogue = catalogue_of(folder, histories, [f"k{n % 30}" for n in range(300)])
    result = trial(catalogue)
    assert result.hits.mean() > 0.9 > 0.3 > result.simple_hits.mean()
    held = catalogue.features.held[rng.permutation(300)]
    shuffled = replace(catalogue, features=replace(catalogue.features, held=held))
    assert trial(shuffled).hits.mean() < 0.35  # luck has 10 of 50


def test_the_parts_behind_the_reasons_add_up_to_the_score(tmp_path):
    unsold = Unsold(Catalogue.of(prepare(with_brands(tmp_path)).data))
    scores = unsold.interest(unsold.items, np.arange(200))
    parts = unsold.profiles @ unsold.affinities(unsold.items[-1])
    np.testing.assert_allclose(scores[:, -1], parts, rtol=1e-4)
    assert parts.max() > 0


def test_why_of_a_kept_place_speaks_of_that_item_and_gives_the_lists_reason(brands):
    opened = OpenedRun(brands)
    table = view_of(opened, "predict", {"count": "3", "unsold": "1"}).picture
    address = {key: value for key, value in table.on_tick(2).items() if value}
    view = view_of(opened, "why", address)
    assert f"The model has not learned “{address['asked']}”" in view.headline
    assert not view.notices
    (reason,) = opened.explainer.unsold.reasons(
        opened.explainer.unsold.catalogue.histories.find_items([address["asked"]])[0], np.array([0])
    )
    assert view.headline.endswith(reason)
