"""A sentence that names what counts most names the longest bar, on whichever side it is."""

from unittest.mock import Mock

import pandas as pd
import pytest

from core.models.nodes.reasons.reasons import Way
from core.models.nodes.views.reasons import about_class, about_node, node_bars
from core.models.sasrec.views.sentences import about_history
from core.models.sequential.explanations import ScoreParts
from core.models.sequential.views.reasons import about_recommendation, history_bars
from core.tasks.next_item.blend.grounds import merged


def about_items(margin, items, signals):
    past = pd.DataFrame({"name": list(items), "contribution": list(items.values()), "kind": ""})
    rows = [("", ground, size, "follows" in ground) for ground, size in signals.items()]
    counted = pd.DataFrame(rows, columns=["signal", "ground", "contribution", "is_correction"])
    bars = history_bars(ScoreParts(margin, past, counted))
    assert bars["contribution"].sum() == pytest.approx(margin)
    return about_recommendation(bars, margin, "It", 1, None)


def test_the_strongest_reason_is_named_and_one_against_if_it_is_stronger():
    said = about_items(1, {"Up": 0.9, "Down": -0.1}, {"it is popular": 0.5})
    assert said.endswith("The strongest reason is that the history has “Up”.")
    said = about_items(0, {"Up": 0.3, "Down": -0.9}, {"it is popular": 0.5})
    assert said.endswith("popular, and the strongest against it is that the history has “Down”.")


def test_the_history_as_a_whole_is_followed_by_a_reason_with_a_name():
    said = about_items(2, {"Up": 0.1, "Down": -0.1}, {})
    assert said.endswith("is the history as a whole, and the next is that the history has “Up”.")


def test_a_fact_in_favour_that_counts_against_is_called_a_correction():
    said = about_items(0, {"Up": 0.8}, {"it often follows “Up”": -1.5})
    assert said.endswith("correction, as other reasons already count that it often follows “Up”.")


def test_signals_that_overlap_are_one_and_have_the_name_of_the_side_that_wins():
    assert merged({"follows": -0.5, "near": 1.5, "again": 1}) == {"near": 1, "again": 1}
    assert merged({"follows": -1.5, "near": 0.5}) == {"follows": -1}
    assert merged({"follows": 0, "near": 0}) == {}


def test_a_waterfall_has_few_enough_bars_to_be_in_view():
    items = pd.DataFrame({"name": list("abcdefghijkl"), "contribution": range(1, 13), "kind": ""})
    none = pd.DataFrame(columns=["signal", "ground", "contribution", "is_correction"])
    bars = history_bars(ScoreParts(100, items, none))
    assert bars["contribution"].tolist() == [22, 12, 11, 10, 9, 8, 7, 21]


def test_attention_names_the_largest_effect():
    past = pd.DataFrame({"name": ["Up", "Down"], "attention": [0.8, 0.2], "effect": [0.1, -0.9]})
    assert "depends most on “Down”, which counts against it." in about_history(past, 5, "It", 0)


def node_reasons(own, by_structure, constant):
    margin = own + by_structure + constant
    reasons = Mock(answer="A", against="B", subjects=[0], MOST_SUBJECTS=200)
    reasons.configure_mock(own=own, constant=constant, margin=margin, by_later_layers=0.0)
    reasons.inference.problem.target = "film"
    reasons.inference.problem.sentences = {"FSF": "Two films that share a studio"}
    reasons.structures.return_value = pd.Series({"FSF": by_structure})
    reasons.strongest_ways.return_value = []
    reasons.features.return_value = pd.DataFrame({"name": ["a word"], "contribution": [own]})
    return reasons


def test_a_nodes_longest_bar_is_named_if_it_is_on_the_losing_side():
    node = pd.Series({"name": "Alien", "evidence": True, "prediction": "A"})
    said = about_node(node_reasons(2.0, -3.0, 1.5), node)
    assert said.endswith("strongest against it is its links to films that share a studio.")
    said = about_node(node_reasons(-2.0, 3.0, -1.5), node.replace("A", "B"))
    assert "scores lower than “B”. The strongest reason is its own features" in said
    said = about_node(node_reasons(2.0, -1.0, 1.5), node)
    assert said.endswith("reason is its own features, above all a word.")


def test_a_nodes_sentence_names_the_longest_bar_of_the_split_that_is_shown():
    node = pd.Series({"name": "Alien", "evidence": True, "prediction": "A"})
    reasons = node_reasons(1.0, 3.0, 0.0)
    reasons.features.return_value = pd.DataFrame({"name": ["sun", "ice"], "contribution": [1, 3]})
    reasons.nodes.return_value = pd.DataFrame({"name": ["Alien", "Up"], "contribution": [1, 3]})
    by_feature, by_node = (node_bars(reasons, split) for split in ("feature", "node"))
    assert about_node(reasons, node, by_feature).endswith("The strongest reason is ice.")
    assert about_node(reasons, node, by_node).endswith("reason is what it takes from “Up”.")
    reasons.margin = 9.0
    assert "(“All other films”)" in about_node(reasons, node, node_bars(reasons, "node"))


@pytest.mark.parametrize(
    ("label", "part", "words"),
    [
        ("A", "test", ", and that is right."),
        ("A", "train", ", the class that it had in training."),
        ("B", "test", ", its true class."),
        ("C", "test", ", but its true class is “C”."),
        ("", "", "."),
    ],
)
def test_the_first_sentence_says_whether_the_answer_is_right(label, part, words):
    node = {"name": "Alien", "evidence": True, "prediction": "A", "label": label, "part": part}
    said = about_node(node_reasons(1.0, 1.0, 1.0), pd.Series(node))
    put = "wrongly put" if label == "B" else "put"
    assert said.startswith(f"“Alien” is {put} in “A” rather than “B”{words} ")


def test_a_class_is_told_what_counts_more_against_it():
    reasons = node_reasons(1.0, 1.0, 1.0)
    reasons.features.return_value = pd.DataFrame({"name": ["sun", "ice"], "contribution": [1, -2]})
    reasons.middle_names = lambda place, middle: {"phrase": "XY"[middle]}
    reasons.strongest_ways.return_value = [Way("FSF", 0, 0, 1e-4)]
    assert "connection" not in about_class(reasons)  # it is too small for a bar
    reasons.strongest_ways.return_value = [Way("FSF", 0, 0, 1), Way("FSF", 0, 1, -2)]
    said = about_class(reasons)
    assert "reasons for it are sun. The feature that counts most is against it: ice." in said
    assert said.endswith("counts most is through Y, and it counts against.")
