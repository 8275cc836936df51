from functools import reduce

import numpy as np
import pytest

from core import InputError
from core.data.networks.similarity.counts import step_links
from core.data.networks.structures.structure import Group
from core.models.paths import counting, examples
from core.models.paths.examples import training_examples
from core.models.paths.problem import parse_beside, split_links, training_counter
from core.models.paths.scoring import Terms
from core.models.paths.settings import PathSettings
from core.models.paths.strongest import strongest_paths
from core.tasks.links.links import TEST, Links
from tests.helpers import network_of, random_bibliography

TEXTS = ["PAPA", "PC(T)PA", "PPA", "P[cites>]PC(T)PA", "P{AP & TP}A", "P{CP & TP[<cites]P}A"]


def counter_for(relation="writes", **settings):
    network = random_bibliography(0, authors=12, papers=20, density=0.3)
    return split_links(network, PathSettings(relation=relation, **settings))


def by_definition(structure, network):
    def matrix(part):
        if isinstance(part, Group):
            return reduce(np.multiply, (by_definition(one, network) for one in part.branches))
        links = step_links(part, network).toarray()
        degrees = np.outer((links > 0).sum(axis=1), (links > 0).sum(axis=0))
        return links / np.maximum(degrees, 1) ** 0.4

    return reduce(np.matmul, map(matrix, structure))


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("block", [20, 10_000])
def test_a_damped_count_follows_its_definition_and_is_the_sum_of_its_paths(
    text, block, monkeypatch
):
    monkeypatch.setattr(counting, "BLOCK_ENTRIES", block)
    counter = counter_for()
    structure = parse_beside(text, counter.links)
    expected = by_definition(structure, counter.links.network_of(counter.kept))
    np.testing.assert_allclose(counter.rows(structure, np.arange(20)).toarray(), expected)
    pair = np.unravel_index(expected.argmax(), expected.shape)
    weights = [weight for _, weight in strongest_paths(structure, counter, *pair, 10**6)]
    assert sum(weights) == pytest.approx(expected.max())
    strongest = [weight for _, weight in strongest_paths(structure, counter, *pair, 3)]
    assert strongest == pytest.approx(sorted(weights, reverse=True)[:3])


@pytest.mark.parametrize(
    "settings",
    [{}, {"source": "author"}, {"relation": "cites"}, {"relation": "cites", "directed": True}],
)
def test_no_held_out_link_is_in_any_count_and_no_training_link_in_its_own(settings):
    counter = counter_for(**settings)
    links = counter.links
    question = counter.links.question
    letters = [links.network.letters[kind] for kind in (question.source, question.target)]
    itself = parse_beside("".join(letters), links)
    counts = counter.rows(itself, np.arange(links.shape[0])).toarray()
    sources, targets, parts = links.table.to_numpy().T
    assert (parts == TEST).sum() > 2
    assert ((counts[sources, targets] > 0) == (parts >= 0)).all()
    if links.is_within_a_type:
        assert not counts[targets, sources][parts < 0].any()
    found = training_examples(Terms.fitted([itself], counter), counter, 1000, 0)
    assert len(found.values) == (parts >= 0).sum()
    assert not found.values[:, 0, 0].any()


def test_drawn_negatives_stand_for_all_of_them(monkeypatch):
    rng = np.random.default_rng(0)
    links = {("buys", "client", "item"): rng.random((40, 300)) < 0.05}
    counter = split_links(network_of({"client": 40, "item": 300}, links), PathSettings())
    terms = Terms.fitted([parse_beside("CICI", counter.links)], counter)
    drawn = training_examples(terms, counter, 400, 0)
    monkeypatch.setattr(examples, "MOST_NEGATIVES", 300)
    every = training_examples(terms, counter, 400, 0)
    assert drawn.values.shape[1] < every.values.shape[1]
    np.testing.assert_allclose(drawn.standing_for.sum(1), every.standing_for.sum(1), rtol=1e-4)
    assert drawn.mrr_of(0) == pytest.approx(every.mrr_of(0), rel=0.05)


def test_a_costly_structure_is_refused_before_its_product_is_made():
    links = {("buys", "client", "item"): np.ones((60, 60))}
    settings = PathSettings()
    network = network_of({"client": 60, "item": 60}, links)
    counter = training_counter(Links.split(network, settings), settings)
    structure = parse_beside("CICI", counter.links)
    assert 4000 < counter.work(structure) < 7200
    with pytest.raises(InputError, match=r"CICI.*multiplications"):
        counter.work(structure, most=3000)
