import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.data.networks.network import with_whole_names
from core.data.networks.structures.description import in_words
from core.data.networks.structures.parsing import StructureError, parse_structure
from core.data.networks.structures.structure import as_text, is_mirrored
from tests.data.networks.strategies import structures
from tests.helpers import network_of, random_bibliography

NETWORK = random_bibliography(0)
ONE = np.ones((1, 1))
GAMES = network_of(
    {"user": 1, "game": 1}, {("plays", "user", "game"): ONE, ("owns", "user", "game"): ONE}
)


def parse(text, network=NETWORK):
    return parse_structure(text, network, next(iter(network.nodes)))


@pytest.mark.parametrize(
    ("canonical", "others"),
    [
        ("APCPA", ["author-paper-conference-paper-author", "a p c p a", "apcpa", "AP[venue]CPA"]),
        ("APA(C)PA", ["AP{A & C}PA", "APC(A)PA", "author paper author(conference) paper author"]),
        ("APA(C)(T)PA", ["AP{T & {C & A}}PA", "AP{C(T) & A}PA"]),
        ("A{PAP & PCP}A", ["A{PCP&PAP}A"]),
        ("AP{[cites] & C}PA", ["AP{C & [<cites>]}PA"]),
        ("APPA", ["AP[cites]PA"]),
    ],
)
def test_equivalent_texts_have_one_form(canonical, others):
    assert {as_text(parse(text), NETWORK) for text in [canonical, *others]} == {canonical}


@given(structures(NETWORK))
def test_any_structure_parses_back_from_its_text_and_has_a_sentence(structure):
    assert parse(as_text(structure, NETWORK)) == structure
    assert in_words(structure, NETWORK).startswith("Two authors ")


@pytest.mark.parametrize(
    ("text", "mirrored"),
    [
        ("APCPA", True),
        ("APA(C)PA", True),
        ("A{PAP & PCP}A", True),
        ("AP[cites>]P[<cites]PA", True),
        ("APA(C)PC(A)PA", True),
        ("APPA", False),
        ("AP[cites>]P[cites>]PA", False),
        ("AP{[cites] & C}PA", False),
        ("APCPTPA", False),
    ],
)
def test_which_structures_are_mirrored(text, mirrored):
    assert is_mirrored(parse(text)) == mirrored


@pytest.mark.parametrize(
    ("text", "place", "expected"),
    [
        ("ACA", 1, "Authors are not linked to conferences. Did you mean APC"),
        ("APC", 2, "back to author. Did you mean APCPA"),
        ("PAP", 0, "target is author"),
        ("APA(CPA", 3, r"Add \)"),
        ("APXPA", 2, "'X'.*C for conference"),
        ("author-papre-author", 7, "'paper'"),
        ("AP[cite]PA", 2, "'cites'"),
        ("A[writes>]PA", 1, "does not point that way"),
        ("APA(CT)PA", 3, "one type"),
        ("AP{A}PA", 4, "two or more branches"),
        ("APA(C)P(T)A", 6, "between two plain types"),
        ("APA(C)", 2, "plain type"),
        ("", 0, "no structure"),
        ("A", 1, r"P \(paper\)"),
        ("AP" * 25 + "A", 0, "at most 40"),
        ("A" + "{" * 300, 5, "nest at most"),
        ("A " * 5000, 400, "at most 400"),
    ],
    ids=range(17),
)
def test_a_mistake_is_pointed_at_with_the_way_out(text, place, expected):
    with pytest.raises(StructureError, match=expected) as caught:
        parse(text)
    assert caught.value.pointer.splitlines()[-1].index("^") == place


def test_two_relations_between_the_same_types_must_be_named():
    with pytest.raises(InputError, match="'plays' or 'owns'"):
        parse("UGU", GAMES)
    assert is_mirrored(parse("U[plays]G[plays]U", GAMES))
    assert not is_mirrored(parse("U[plays]G[owns]U", GAMES))


@given(st.lists(st.sampled_from([*"AAPPPCT(){}&[]<> -é", "[cites]", "PA", "AP"]), max_size=12))
def test_any_text_gives_a_structure_or_a_clear_error(pieces):
    try:
        structure = parse("AP" + "".join(pieces))
    except StructureError:
        return
    assert structure[-1].target == "author"


def test_a_structure_in_words():
    assert in_words(parse("APA(C)PA"), NETWORK) == (
        "Two authors whose papers share an author and a conference"
    )


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("APTPTPTPA", "Two authors whose papers are linked to terms whose papers share a term"),
        ("AP(P)A", "Two authors that share a paper (with the count squared)"),
    ],
)
def test_long_and_doubled_structures_read_as_sentences(text, sentence):
    network = random_bibliography(0)
    assert in_words(parse_structure(text, network, "author"), network) == sentence


def test_the_way_back_that_an_error_suggests_can_be_typed():
    links = {(name, "compound", "gene"): [[1]] for name in ("binds", "blocks")}
    links |= {(name, "compound", "disease"): [[1]] for name in ("treats", "eases")}
    network = network_of(
        {"compound": 1, "gene": 1, "disease": 1}, links | {("of", "gene", "disease"): [[1]]}
    )
    with pytest.raises(InputError) as refusal:
        parse_structure("C[binds]GD", network, "compound")
    suggested = refusal.value.remedy.removeprefix("Did you mean ").removesuffix("?")
    assert len(parse_structure(suggested, network, "compound")) == 3


def test_types_whose_initials_clash_are_shown_whole_and_typed_either_way():
    short = network_of({"airport": 1, "airline": 1}, {("serves", "airline", "airport"): [[1]]})
    whole = with_whole_names(short, [])
    for network, shown in ((short, "AirpAirlAirp"), (whole, "AirportAirlineAirport")):
        for typed in ("AirpAirlAirp", "AirportAirlineAirport"):
            assert as_text(parse_structure(typed, network, None), network) == shown
    assert with_whole_names(short, ["airport"]).letters["airport"] == "Airp"
