import numpy as np
import pandas as pd

from core.analysis.projection import Embedded, Projection, marked_row
from core.views.figures.colourings import colouring, painted
from core.views.figures.maps import clearest, named_regions

rng = np.random.default_rng(0)
CORNERS = rng.integers(3, size=900)
MAP = Projection(np.arange(900), np.eye(3)[CORNERS, :2] * 30 + rng.normal(size=(900, 2)), None)
SHELVES = pd.Series(np.array(["Jazz|Old", "Folk", "Rock"])[CORNERS])
NOISE = pd.Series(rng.choice(list("abcd"), 900))


def embedded(**traits):
    things = pd.DataFrame({"id": range(900), "name": [f"n{n}" for n in range(900)]})
    return Embedded("item", things, "", traits=pd.DataFrame(traits), prominence=np.arange(900))


def test_a_region_is_named_by_what_is_typical_of_it_and_its_landmark_has_that():
    found = named_regions(embedded(shelf=SHELVES, noise=NOISE), MAP)
    assert {"shelf: Folk", "shelf: Rock"} < set(found["name"])
    for name, landmark, share in found[["name", "landmark", "share"]].to_numpy():
        assert (name.removeprefix("shelf: ") in SHELVES[landmark], round(share, 9)) == (True, 1)
    assert 899 in set(found["landmark"])


def test_noise_names_no_region():
    assert set(named_regions(embedded(noise=NOISE), MAP)["name"]) == {""}


def test_the_map_opens_on_the_colouring_that_it_shows():
    nearly_blank = SHELVES.where(np.arange(900) < 30, "")
    ways = {"a": NOISE, "b": nearly_blank, "c": SHELVES, "d": NOISE.str[:0] + "x"}
    paints = {name: painted(*colouring(cells, [])) for name, cells in ways.items()}
    assert clearest(paints, MAP.points) == 2


def test_a_dot_that_is_not_drawn_is_marked_by_the_one_most_like_it():
    vectors = np.array([[1, 0], [0, 1], [0.1, 1.0]])
    assert [marked_row(vectors, row, np.array([0, 1])) for row in (None, 0, 2)] == [None, 0, 1]
