"""Counts in the order of time, against counting each pair by itself."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.networks.similarity.counts import count_matrix
from core.data.networks.similarity.in_time import reached
from core.data.networks.similarity.instances import instance_nodes
from core.data.networks.similarity.semsim import Similarity
from core.data.networks.structures.parsing import parse_path, parse_structure
from core.data.networks.time.periods import as_of, known_with, until
from core.data.networks.time.timeline import TimedLinks, Timeline
from tests.helpers import random_bibliography

STRUCTURES = [
    "PAP",
    "PP",
    "P[cites>]P",
    "PAPAP",
    "PAPCP",
    "PAPTPAP",
    "PA(C)P",
    "PAPT(C)PAP",
    "P{A & APC}P",
    "PAP{T & C}PCPTP",
]


def timed(seed):
    """Links come with the later of their ends or some time after, and some come twice."""
    rng = np.random.default_rng(seed)
    network = random_bibliography(seed, authors=4, papers=7)
    nodes = {kind: rng.integers(3, size=network.size(kind)) // 2 for kind in network.nodes}
    nodes["paper"] = rng.integers(6, size=7)
    links = []
    for one in network.relations:
        entries = one.links.tocoo()
        sources, targets = np.tile(entries.row, 2), np.tile(entries.col, 2)
        moments = np.maximum(nodes[one.source][sources], nodes[one.target][targets])
        moments += rng.integers(4, size=len(moments)) * (rng.random(len(moments)) < 0.4)
        weights = np.tile(entries.data / 2, 2)
        links.append(TimedLinks(sources, targets, weights, moments, entries.shape))
    return replace(network, timeline=Timeline(nodes, links))


@pytest.mark.parametrize("text", ["PA", "PP", "PAP", "PAPT", "PPAPC", "PAPPT"])
def test_a_node_reaches_what_it_would_in_the_network_of_its_moment(text):
    for seed in range(4):
        network = timed(seed)
        path = parse_path(text, network, "paper")
        found = reached(path, network).toarray()
        for node, moment in enumerate(network.timeline.nodes["paper"]):
            expected = count_matrix(path, as_of(network, moment)).toarray()[node]
            np.testing.assert_allclose(found[node], expected)
        assert found.sum() < count_matrix(path, network).sum()


@pytest.mark.parametrize("text", STRUCTURES)
def test_a_count_is_that_of_the_instances_that_are_listed(text):
    network = timed(1)
    structure = parse_structure(text, network, "paper")
    counts = Similarity.of(structure, network).counts.rows(np.arange(7)).toarray()
    moments = network.timeline.nodes["paper"]
    assert counts.any()
    assert not counts[moments[:, None] < moments].any()
    for source in np.argsort(moments)[[3, 6]]:
        listed = [sum(instance_nodes(structure, network, source, j, 10**6)[1]) for j in range(7)]
        np.testing.assert_allclose(counts[source], listed)


@pytest.mark.parametrize("text", STRUCTURES)
def test_no_later_node_or_link_changes_a_similarity(text):
    for seed in range(3):
        network = timed(seed)
        structure = parse_structure(text, network, "paper")
        similarity = Similarity.of(structure, network)
        whole = similarity.operator @ np.eye(7)
        np.testing.assert_allclose(
            whole, similarity.rows(np.arange(7)).toarray() + np.eye(7), atol=1e-4
        )
        assert whole.max() < 1 + 1e-4
        last = np.argsort(network.timeline.nodes["paper"])[[3]]
        nodes = known_with(network, "paper", last)
        earlier = Similarity.of(structure, until(network, "paper", last))
        expected = earlier.operator @ np.eye(len(nodes))
        np.testing.assert_allclose(whole[np.ix_(nodes, nodes)], expected, atol=1e-4)
        np.testing.assert_allclose(similarity.row_sums[nodes], earlier.row_sums, atol=1e-4)
