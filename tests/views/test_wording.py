import json

import pandas as pd
import pytest

from core.views.figures.reasons import waterfall
from core.views.sentences.reasons import about_a_bar
from core.wording import plural


@pytest.mark.parametrize(
    ("noun", "several"),
    [
        ("diagnosis", "diagnoses"),
        ("people", "people"),
        ("Person", "People"),
        ("movies", "movies"),
        ("class", "classes"),
        ("category", "categories"),
        ("warm-up epoch", "warm-up epochs"),
        ("side_effect", "side_effects"),
        ("SalesPerson", "SalesPeople"),
        ("système", "systèmes"),
        ("URL", "URLs"),
        ("电影", "电影"),
        ("", ""),
    ],
)
def test_a_types_name_gets_its_english_plural(noun, several):
    assert plural(noun) == several


def test_a_bar_too_small_to_show_has_no_sign():
    bars = pd.DataFrame({"reason": ["a", "b", "c"], "contribution": [1.5, -0.001, -0.25]})
    said = str(json.loads(waterfall(bars, "In all").to_json())) + about_a_bar(-0.001, 1.25)
    assert "<b>0.00</b> b" in said
    assert "<b>-0.25</b> c" in said
    assert "-0.00 " not in said
