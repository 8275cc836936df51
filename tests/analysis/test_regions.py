from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from core.analysis.projection import Embedded, Projection, marked_row
from core.analysis.traits import Trait, of_features
from core.views.figures.colourings import colouring, painted
from core.views.figures.maps import clearest, named_regions, traits_of

rng = np.random.default_rng(0)
CORNERS = rng.integers(3, size=900)
MAP = Projection(np.arange(900), np.eye(3)[CORNERS, :2] * 30 + rng.normal(size=(900, 2)), None)
SHELVES = pd.Series(np.array(["Jazz|Old", "Folk", "Rock"])[CORNERS])
NOISE = pd.Series(rng.choice(list("abcd"), 900))


def embedded(**traits):
    things = pd.DataFrame({"id": range(900), "name": [f"n{n}" for n in range(900)]})
    return Embedded("item", things, "", traits=pd.DataFrame(traits), prominence=np.arange(900))


def regions_of(things):
    return named_regions(things, traits_of(things), MAP)


def test_a_region_is_named_by_what_is_typical_of_it_and_its_landmark_has_that():
    found = regions_of(embedded(shelf=SHELVES, noise=NOISE))
    assert {"shelf: Folk", "shelf: Rock"} < set(found["name"])
    for name, landmark, share in found[["name", "landmark", "share"]].to_numpy():
        assert (name.removeprefix("shelf: ") in SHELVES[landmark], round(share, 9)) == (True, 1)
    assert 899 in set(found["landmark"])


def test_a_region_is_named_in_words_and_its_sentence_has_the_numbers():
    numbers = CORNERS * 100 + rng.integers(50, size=900)
    by_events = regions_of(replace(embedded(), measures={"events": numbers}))
    assert set(by_events["name"]) == {"The least popular", "The most popular", ""}
    bound = np.quantile(numbers, 0.2, method="nearest")
    assert f"have at most {bound} events" in set(by_events["phrase"])
    assert set(regions_of(embedded(price=numbers))["name"]) == {"low price", "high price", ""}
    assert f"year up to {1700 + bound}" in set(regions_of(embedded(year=1700 + numbers))["name"])


@pytest.mark.parametrize(
    ("feature", "name", "phrase"),
    [
        ("the term 'x'", "term: x", "are linked to the term “x”"),
        ("the term 'it's' (by APT)", "term: it's", "are linked to the term “it's”"),
        ("the term 'x' (by 'uses')", "term: x", "are linked to the term “x” by “uses”"),
        ("the word 'war' in 'title'", "“war”", "have the word “war” in their title"),
        ("the term '294'", "", "are linked to the term “294”"),
        ("the main_mood 'calm'", "main mood: calm", "have the main mood “calm”"),
        ("the age '3 to under 8'", "", "have “age” of 3 to under 8"),
    ],
)
def test_a_feature_is_put_into_words(feature, name, phrase):
    names = pd.Series(["the number 'age'", feature])
    traits = of_features(sparse.csr_array(np.ones((1, 2))), names, ["term"])
    assert (len(traits.values), traits.trait(0)) == (1, Trait(name, phrase))


def test_noise_names_no_region():
    assert set(regions_of(embedded(noise=NOISE))["name"]) == {""}


def test_the_map_opens_on_the_colouring_that_it_shows():
    nearly_blank = SHELVES.where(np.arange(900) < 30, "")
    ways = {"a": NOISE, "b": nearly_blank, "c": SHELVES, "d": NOISE.str[:0] + "x"}
    paints = {name: painted(*colouring(cells, [])) for name, cells in ways.items()}
    assert clearest(paints, MAP.points) == 2


def test_a_dot_that_is_not_drawn_is_marked_by_the_one_most_like_it():
    vectors = np.array([[1, 0], [0, 1], [0.1, 1.0]])
    assert [marked_row(vectors, row, np.array([0, 1])) for row in (None, 0, 2)] == [None, 0, 1]
