import math
from collections import defaultdict
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from core.data.exploring import connections
from core.data.exploring.adjacency import Adjacency, Hop, Node, nodes_on
from core.data.exploring.connections import Connections
from core.data.exploring.examples import example_of, paths_of
from core.data.exploring.following import follow
from core.data.exploring.items import adjacency_of
from core.data.exploring.shortest import shortest_path
from core.data.exploring.walks import DAMPING, Between, count_between
from core.data.networks.similarity.counts import count_matrix
from core.data.networks.similarity.instances import instance_nodes
from core.data.networks.structures.parsing import parse_path
from core.data.networks.structures.structure import as_text, inner_types, turned
from core.errors import InputError
from tests.helpers import answer, events_csv, from_files, network_of, random_bibliography


def as_networkx(network):
    graph = nx.MultiGraph()
    graph.add_nodes_from(
        Node(kind, row) for kind in network.nodes for row in range(network.size(kind))
    )
    for relation in network.relations:
        for start, end in zip(*relation.links.nonzero(), strict=True):
            ends = Node(relation.source, int(start)), Node(relation.target, int(end))
            graph.add_edge(*ends, key=relation.name)
    return graph


def hop_between(adjacency, start, end):
    (step,) = (step for step in adjacency.steps(start.kind) if step.target == end.kind)
    return Hop(start, step, end)


def dwpc_by_kind(adjacency, graph, first, last):
    """From networkx's list of every path of up to four links."""
    sums = defaultdict(float)
    for edges in nx.all_simple_edge_paths(graph, first, last, cutoff=4):
        hops = [hop_between(adjacency, start, end) for start, end, _ in edges]
        degrees = math.prod(
            adjacency.degrees_along(step)[start.row]
            * adjacency.degrees_along(turned(step))[end.row]
            for start, step, end in hops
        )
        weight = math.prod(map(adjacency.weight, hops))
        sums[tuple(hop.step for hop in hops)] += weight * degrees**-DAMPING
    return sums


def random_pairs(seed, count=8):
    network = random_bibliography(seed, 9, 12, [0.07, 0.15, 0.3][seed % 3])
    graph = as_networkx(network)
    nodes = list(graph)
    rng = np.random.default_rng(seed)
    for _ in range(count):
        first, last = rng.choice(len(nodes), 2, replace=False)
        yield Adjacency(network), graph, nodes[first], nodes[last]


@pytest.mark.parametrize("seed", range(6))
def test_it_finds_the_paths_that_networkx_finds(seed):
    for adjacency, graph, first, last in random_pairs(seed):
        finder = Connections(adjacency)
        found = finder.between(first, last)
        if not nx.has_path(graph, first, last):
            assert (found.steps, found.ways) == (None, [])
            continue
        assert found.steps == nx.shortest_path_length(graph, first, last)
        searched = nodes_on(shortest_path(adjacency, first, last))
        assert (searched[0], searched[-1], len(searched)) == (first, last, found.steps + 1)
        assert nx.is_path(graph, searched)
        assert found.steps in [len(way.steps) for way in found.ways]
        sums = dwpc_by_kind(adjacency, graph, first, last)
        times = {steps: one / finder.usual_dwpc(steps, first, last) for steps, one in sums.items()}
        scores = {s: one / finder.kinds_of_length(len(s), first, last) for s, one in times.items()}
        best = sorted(scores.values(), reverse=True)[: connections.MOST_WAYS]
        ranked = [way for way in found.ways if way.times_usual is not None]
        assert [scores[way.steps] for way in ranked][: len(best)] == pytest.approx(best)
        assert [way.times_usual for way in ranked] == pytest.approx(
            [times[w.steps] for w in ranked]
        )
        for way in found.ways:
            structure = parse_path(way.structure, adjacency.network, None)
            counts = count_matrix(structure, adjacency.network)
            assert way.count == counts[first.row, last.row]
            assert len(set(way.paths)) == len(way.paths) > 0
            for path in way.paths:
                nodes = nodes_on(path)
                assert (nodes[0], nodes[-1]) == (first, last)
                assert nx.is_simple_path(graph, nodes)
                assert tuple(hop.step for hop in path) == structure


def test_the_usual_count_is_what_shuffled_links_give():
    rng = np.random.default_rng(0)
    links = {
        ("writes", "author", "paper"): rng.random((150, 300)) < 0.03,
        ("uses", "paper", "term"): rng.random((300, 100)) < 0.05,
    }
    adjacency = Adjacency(network_of({"author": 150, "paper": 300, "term": 100}, links))
    steps = parse_path("APTPA", adjacency.network, None)
    pairs = list(pairwise(Node("author", row) for row in range(150)))
    found = sum(Between(adjacency, *pair).dwpc(steps) for pair in pairs)
    usual = sum(Connections(adjacency).usual_dwpc(steps, *pair) for pair in pairs)
    assert found == pytest.approx(usual, rel=0.1)


def test_a_shared_co_author_outranks_a_shared_country_which_is_nearer():
    writes = np.kron(np.eye(30), np.ones((2, 1)))
    writes[2, 0] = writes[3, 2] = writes[4, 2] = writes[2, 2] = 1
    links = {("writes", "author", "paper"): writes, ("in", "author", "country"): np.ones((60, 1))}
    adjacency = Adjacency(network_of({"author": 60, "paper": 30, "country": 1}, links))
    found = Connections(adjacency).between(Node("author", 0), Node("author", 5))
    structures = [way.structure for way in found.ways]
    assert (structures[0], found.steps) == ("APAPA", 2)
    assert "ACA" in structures


def test_a_long_chain_and_its_count():
    chain = network_of({"stop": 60}, {("next", "stop", "stop"): np.eye(60, k=1)})
    found = Connections(Adjacency(chain)).between(Node("stop", 59), Node("stop", 0))
    (way,) = found.ways
    assert (found.steps, way.count, way.sentence) == (59, 1, "A chain of 59 links")


def test_following_ranks_by_the_count_and_draws_real_paths():
    network = random_bibliography(1, 9, 12)
    adjacency = Adjacency(network)
    steps = parse_path("APCPA", network, None)
    found = follow(adjacency, Node("author", 0), steps)
    counts = count_matrix(steps, network).toarray()[0]
    assert found.reached["instances"].tolist() == sorted(counts[1:][counts[1:] > 0], reverse=True)
    assert found.paths[0][-1].end.row == found.reached.index[0]
    assert all(adjacency.weight(hop) for path in found.paths for hop in path)


@pytest.mark.parametrize("text", ["APCPA", "APA(C)PA", "A{PAP & PCP}A", "AP{A & TPC}PA", "APT"])
def test_an_instance_is_an_example_of_its_structure(text):
    network = random_bibliography(2, 9, 12, 0.5)
    adjacency = Adjacency(network)
    structure = parse_path(text, network, None)
    ends = Node("author", 0), Node(structure[-1].target, 1)
    instances, _ = instance_nodes(structure, network, 0, 1, 5000)
    kinds = ["author", *inner_types(structure), structure[-1].target]
    rows = next(rows for rows in instances if len(set(map(Node, kinds, rows))) == len(rows))
    links = {hop.as_stored() for path in paths_of(structure, rows) for hop in path}
    assert all(map(adjacency.weight, links))
    assert example_of(links, *ends).structure == structure
    assert count_between(adjacency, structure, *ends) == count_matrix(structure, network)[0, 1]


def test_links_that_are_no_structure():
    adjacency = Adjacency(network_of({"town": 5}, {("road", "town", "town"): np.ones((5, 5))}))
    (road,) = adjacency.steps("town")
    towns = [Node("town", row) for row in range(5)]

    def example(*pairs):
        return example_of([Hop(towns[a], road, towns[b]) for a, b in pairs], towns[0], towns[3])

    square = [(0, 1), (1, 3), (0, 2), (2, 3)]
    assert as_text(example(*square).structure, adjacency.network) == "TT(T)T"
    assert example(*square, (1, 2)) is None  # the paths cross
    assert example((0, 1), (1, 3), (1, 4)) is None  # a dead end
    assert example((0, 1), (2, 3)) is None


def test_histories_are_items_joined_by_what_follows_what(folder):
    histories = from_files(
        {"events.csv": events_csv([[1, 2, 3], [1, 2, 4], [3, 2, 2, 1]] * 4)}
    ).data
    adjacency = adjacency_of(histories)
    after, before = adjacency.steps("item")

    def times(step, item):
        rows, weights = adjacency.linked(adjacency.find(item), step)
        return dict(zip(histories.items["id"].take(rows), weights, strict=True))

    assert times(after, "i2") == {"i1": 4, "i3": 4, "i4": 4}
    assert times(before, "i2") == {"i1": 8, "i3": 4}
    assert times(after, "i4") == {}  # the next row is another user's


def test_finding_a_node():
    network = network_of({"paper": 3, "person": 2}, {("by", "paper", "person"): np.ones((3, 2))})
    network.nodes["paper"]["name"] = ["On graphs", "Twice", "Twice"]
    adjacency = Adjacency(network)
    assert adjacency.find("on GRAPHS") == adjacency.find("paper:p0") == Node("paper", 0)
    assert adjacency.find("p2") == Node("paper", 2)
    for text, said in {
        "Twice": "It fits 2 nodes. Give one, as 'paper:p1' (Twice) or 'paper:p2' (Twice).",
        "p1": "'person:p1'",
        "graphs": "Did you mean 'paper:p0' (On graphs)?",
    }.items():
        with pytest.raises(InputError) as refusal:
            adjacency.find(text)
        assert said in str(refusal.value)


def test_the_command(command):
    found = answer(command, "connect", "haegnn.toml", "Film 0", "film:f1")
    way = next(way for way in found["ways"] if way["structure"] == "FSFWF")
    pair = answer(command, "structure", "haegnn.toml", "FSFWF", "--pair", "f0", "f1")
    assert way["count"] == pair["count"]
    assert way["paths"][0][0] == {"type": "film", "id": "f0", "name": "Film 0"}
    twice = answer(command, "connect", "haegnn.toml", "f0", "Film 0")
    assert (twice["steps"], twice["ways"]) == (0, [])
    status, output, _ = command("connect", "sasrec.toml", "i1", "i3")
    assert (status, output.splitlines()[0]) == (0, "“i1” and “i3” are 2 links apart.")
