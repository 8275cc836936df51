"""A sentence that names what counts most names the longest bar, on whichever side it is."""

from unittest.mock import Mock

import pandas as pd
import pytest

from core.models.haegnn.views.reasons import about_class, about_node
from core.models.sasrec.explanations import ScoreParts
from core.models.sasrec.views.reasons import about_recommendation
from core.models.sasrec.views.sentences import about_history


def about_items(margin, items, signals):
    past = pd.DataFrame({"name": list(items), "contribution": list(items.values())})
    rows = [("", ground, size) for ground, size in signals.items()]
    counted = pd.DataFrame(rows, columns=["signal", "ground", "contribution"])
    return about_recommendation(ScoreParts(margin, past, counted), "It", None)


def test_an_item_against_can_matter_most():
    said = about_items(2, {"Up": 0.1, "Down": -0.9}, {"it is popular": 0.5})
    assert "“Down” matters most to it, and counts against (-0.90)." in said
    said = about_items(2, {"Up": 0.9, "Down": -0.1}, {"it is popular": 0.5})
    assert "“Up” matters most to it." in said


@pytest.mark.parametrize("other", [0.3, 0.0])
def test_a_signal_against_can_be_the_strongest(other):
    said = about_items(2, {"Up": 0.1}, {"it is popular": other, "it never follows": -1.5})
    assert "strongest counted signal gives -1.50: it never follows" in said


def test_without_a_blend_the_larger_effect_comes_first_and_is_decisive():
    said = about_items(2, {"Up": 0.1, "Down": -0.9}, {})
    assert said.index("gain most without “Down”") < said.index("lose most without “Up”")
    assert "No single item" not in said
    assert "No single item" in about_items(2, {"Up": 0.1, "Down": -0.1}, {})


def test_attention_names_the_largest_effect():
    past = pd.DataFrame({"name": ["Up", "Down"], "attention": [0.8, 0.2], "effect": [0.1, -0.9]})
    assert "depends most on “Down”, which counts against it." in about_history(past, 5, "It", 0)


def node_reasons(own, by_structure, constant):
    margin = own + by_structure + constant
    reasons = Mock(answer="A", against="B", subjects=[0], MOST_SUBJECTS=200)
    reasons.configure_mock(own=own, constant=constant, margin=margin, by_later_layers=0.0)
    reasons.inference.problem.target = "film"
    reasons.structures.return_value = pd.Series({"FSF": by_structure})
    columns = ["structure", "place", "middle", "contribution"]
    reasons.ways.return_value = pd.DataFrame(columns=columns)
    reasons.features.return_value = pd.DataFrame({"name": ["a word"], "contribution": [own]})
    return reasons


def test_a_nodes_longest_bar_is_named_if_it_is_on_the_losing_side():
    node = pd.Series({"name": "Alien", "evidence": True, "prediction": "A"})
    said = about_node(node_reasons(2.0, -3.0, 1.5), node)
    assert said.endswith("The longest bar counts against “A”: All links by FSF (-3.00).")
    said = about_node(node_reasons(-2.0, 3.0, -1.5), node)
    assert said.endswith("The longest bar counts for “A”: All links by FSF (+3.00).")
    assert "longest bar" not in about_node(node_reasons(2.0, -1.0, 1.5), node)


def test_a_class_is_told_what_counts_more_against_it():
    reasons = node_reasons(1.0, 1.0, 1.0)
    reasons.features.return_value = pd.DataFrame({"name": ["sun", "ice"], "contribution": [1, -2]})
    reasons.ways.return_value = pd.DataFrame({"phrase": ["X", "Y"], "contribution": [1, -2]})
    said = about_class(reasons)
    assert "reasons for it are sun. The feature that counts most is against it: ice." in said
    assert said.endswith("those through Y count most, and against it.")
