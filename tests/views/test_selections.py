import base64
import zlib

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from core.analysis import contrasts as contrasting
from core.analysis.contrasts import contrasts
from core.analysis.projection import MOST_POINTS, sampled_rows
from core.analysis.traits import Trait, of_links
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.views.address import changed
from core.views.blocks import Bullets, Chart, Click, Link, flattened
from core.views.selected import central_first
from core.views.selections import Selections
from tests.helpers import finished_run, graph_recipe
from tests.views.figures import received, validated


def traits_from(held):
    names = pd.Series([f"t{column}" for column in range(held.shape[1])])
    return of_links(sparse.csr_array(held), names, lambda name: Trait(name, name))


def blocks_of(view, kind):
    return [one for one in flattened([view.picture, *view.blocks]) if isinstance(one, kind)]


@pytest.mark.parametrize("size", [9, 1_000_000])
def test_any_selection_comes_back_from_an_address_of_bounded_length(size):
    drawn = sampled_rows(size, MOST_POINTS)
    caught = drawn[np.random.default_rng(0).random(len(drawn)) < 0.5]
    address = changed({}, Selections({}, size, "ab").with_loop(caught.tolist()))
    assert len(address["loop"]) <= 3400
    (again,) = Selections(address, size, "ab").rows
    assert again.tolist() == caught.tolist()
    assert Selections(address, size, "other").rows == []
    assert Selections({"loop": address["loop"][:14] + "!é"}, size, "ab").rows == []


def test_an_address_with_a_bit_for_every_thing_still_opens():
    bits = np.packbits(np.isin(np.arange(30_000), [5, 29_999])).tobytes()
    address = {"loop": f"ab.{base64.urlsafe_b64encode(zlib.compress(bits)).decode()}"}
    assert Selections(address, 30_000, "ab").rows[0].tolist() == [5, 29_999]


def test_a_later_loop_is_compared_with_the_first_and_an_empty_one_clears_both():
    address = {}
    for caught in ([0, 1], [4], [1, 2]):
        address = changed(address, Selections(address, 5, "ab").with_loop(caught))
    selections = Selections(address, 5, "ab")
    assert selections.marks(np.arange(5)).tolist() == [1, 3, 2, 0, 0]
    assert changed(address, selections.with_loop([])) == {}


def test_what_differs_is_found_among_noise_with_its_shares():
    held = np.random.default_rng(0).random((200, 3000)) < 0.2
    first, second = np.arange(60), np.arange(60, 200)
    assert contrasts(traits_from(held), first, second).empty
    held[:54, 7] = True
    held[first, 9] = False
    held[60:160, 9] = True
    found = contrasts(traits_from(held), first, second)
    assert found["phrase"].tolist() == ["t7", "t9"]
    assert found["first"].tolist() == pytest.approx(held[first][:, [7, 9]].mean(axis=0))
    assert found["second"].tolist() == pytest.approx(held[second][:, [7, 9]].mean(axis=0))
    assert contrasts(traits_from(held), np.arange(200), first[:0]).empty


@pytest.mark.parametrize(("counts", "sizes"), [((5, 1), (6, 9)), ((40, 300), (50, 9000))])
def test_chance_is_that_of_fishers_test(counts, sizes):
    table = [counts, np.subtract(sizes, counts)]
    expected = stats.fisher_exact(table, alternative="greater").pvalue
    assert contrasting._by_chance(counts, sizes) == pytest.approx(expected, rel=1e-6, abs=0)


def test_the_most_typical_come_first():
    vectors = np.array([[1, 0], [9, 9], [0, 1], [2, 2.1]])
    assert central_first(vectors, np.array([0, 2, 3]))[0] == 3


def test_two_selections_are_compared_and_marked_in_every_picture(tmp_path):
    opened = OpenedRun(finished_run(graph_recipe(tmp_path)))
    labels = opened.tables["predictions"]["label"]
    address = {}
    for genre in ("comedy", "horror"):
        cloud = blocks_of(view_of(opened, "embeddings", address), Chart)[0]
        caught = np.flatnonzero(labels == genre).tolist()
        address = changed(address, cloud.on_click(Click("lasso", caught)))
        view = view_of(opened, "embeddings", address)
        assert validated(blocks_of(view, Chart)[1].figure).data[0].x[0] == 1
    (said,) = blocks_of(view, Bullets)
    assert (
        "In selection A, 100% are labelled “comedy”, against 0% in selection B." in said.sentences
    )
    assert (
        "In selection B, 100% are labelled “horror”, against 0% in selection A." in said.sentences
    )
    assert blocks_of(view, Chart)[0].numbers()["group"][labels == "horror"].eq("Selection B").all()
    expected = (labels == "comedy") + 2 * (labels == "horror")
    for other in ({}, {"depth": "3D"}, {"view": "Layer by layer"}, {"view": "Over the epochs"}):
        figure = blocks_of(view_of(opened, "embeddings", address | other), Chart)[0].figure
        assert received(figure)["stocks"]["selected"]["marks"].tolist() == expected.tolist()
        assert "Selection B" in [trace.name for trace in validated(figure).data]
    (keep,) = (link for link in blocks_of(view, Link) if link.label == "Keep only B")
    (said,) = blocks_of(view_of(opened, "embeddings", changed(address, keep.changes)), Bullets)
    assert "In the selection, 100% are labelled “horror”, against 0% in the rest." in said.sentences


def test_what_a_link_and_a_column_both_say_is_said_once():
    held = sparse.csr_array(np.repeat([[1, 1], [0, 0]], 30, axis=0))
    phrases = pd.Series(["have the colour “Blue”", "are linked to the colour “Blue”"])
    traits = of_links(held, phrases, lambda phrase: Trait("", phrase))
    assert contrasts(traits, np.arange(30), np.arange(30, 60))["phrase"].tolist() == [phrases[0]]
