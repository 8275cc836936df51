import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.networks.structures.description import in_words
from core.data.networks.structures.parsing import parse_structure
from core.data.networks.structures.sketch import Sketch, offers
from core.data.networks.structures.structure import as_text, inner_types
from core.views.figures.networks import diagram
from tests.helpers import network_of, random_bibliography

NETWORK = random_bibliography(0)
ODD = network_of(
    {"actor": 2, "author": 2, "电影": 2},
    {
        key: np.ones((2, 2))
        for key in [
            ("likes [a lot]", "actor", "电影"),
            ("<hates>", "actor", "电影"),
            ("a>", "actor", "actor"),
            ("{x & y}", "author", "电影"),
        ]
    },
)


def clicked(*labels, network=NETWORK):
    sketch = Sketch.of("", network, "author")
    for label in labels:
        (sketch,) = [offer.sketch for offer in offers(sketch, network) if offer.label == label]
    return sketch


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("APCPA", ["paper", "conference", "Mirror"]),
        ("APA(C)PA", ["paper", "conference", "Mirror", "an author"]),
        ("APA(C)PA", ["paper", "author", "paper", "a conference", "Mirror"]),
        ("APA(C)(T)PA", ["paper", "term", "Mirror", "an author", "a conference"]),
        ("AP[cites>]P[<cites]PA", ["paper", "paper along “cites”", "Mirror"]),
        (
            "AP{[cites] & C}PA",
            [
                *["paper", "conference", "paper", "from stop 2, the paper"],
                *["paper by “cites”", "Close the branch", "author"],
            ],
        ),
        (
            "A{P & PC(T)P}A",
            [
                *["paper", "Mirror", "from stop 1, the author", "paper", "term", "paper"],
                *["from stop 2, the paper", "conference", "Mirror", "Close the branch"],
                *["author", "Close the branch"],
            ],
        ),
    ],
)
def test_clicks_build_what_typing_does(text, labels):
    assert clicked(*labels).text(NETWORK) == text
    assert clicked(*labels) == Sketch.of(text, NETWORK, "author")


def test_only_steps_of_the_schema_are_offered():
    assert [offer.label for offer in offers(clicked(), NETWORK)] == ["paper"]


@given(st.sampled_from([NETWORK, ODD]), st.lists(st.integers(0, 999), min_size=1, max_size=25))
def test_any_offered_clicks_give_a_structure_whose_text_parses_back(network, clicks):
    sketch = clicked(network=network)
    for click in clicks:
        offered = offers(sketch, network)
        if offered:
            sketch = offered[click % len(offered)].sketch
        assert Sketch.of(sketch.text(network), network, "author").path(network) == sketch.path(
            network
        )
    whole = sketch.completed(network)
    assert parse_structure(as_text(whole, network), network, "author") == whole
    assert in_words(whole, network).startswith("Two authors ")
    drawn = [node["title"] for node in diagram(whole, network).nodes]
    assert drawn == ["author", *inner_types(whole), "author"]


def test_relations_with_the_notations_own_signs_are_reachable():
    assert len([o for o in offers(Sketch.of("Ac", ODD, "actor"), ODD) if o.kind == "step"]) == 5


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("APPA", "Two authors whose papers are linked directly by “cites”"),
        (
            "P[cites>]P[<cites]P",
            "Two papers that share a paper that both point to by “cites”",
        ),
        (
            "AP{[cites] & C}PA",
            "Two authors whose papers are linked directly by “cites”, and share a conference",
        ),
        ("PAPCP", "Two papers that are linked through an author, then a paper, then a conference"),
    ],
)
def test_any_structure_is_a_plain_sentence(text, sentence):
    assert in_words(parse_structure(text, NETWORK, None), NETWORK) == sentence
