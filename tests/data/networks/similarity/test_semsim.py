from functools import cache
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.data.networks.similarity import counts, dense_search, neighbours, semsim
from core.data.networks.similarity.instances import instances
from core.data.networks.similarity.middles import middles_of
from core.data.networks.similarity.neighbours import find_neighbours
from core.data.networks.similarity.semsim import Similarity, cauchy_factor
from core.data.networks.structures.parsing import parse_structure
from core.data.networks.structures.structure import Step, is_mirrored
from core.tasks.embedding.pairs import as_mask
from tests.data.networks.strategies import structures
from tests.helpers import network_of, random_bibliography


def enumerated(structure, network):
    """Instances counted by trying every node at every place, with no matrix product."""
    weights = {relation.name: relation.links.toarray() for relation in network.relations}

    def link(step, a, b):
        forward = weights[step.relation][a, b] if step.direction != "backward" else 0
        return max(forward, weights[step.relation][b, a] if step.direction != "forward" else 0)

    @cache
    def between(parts, a, b):
        first, *rest = parts
        if rest:
            stops = range(network.size(first.target))
            return sum(between((first,), a, c) * between(tuple(rest), c, b) for c in stops)
        if isinstance(first, Step):
            return link(first, a, b)
        return prod(between(branch, a, b) for branch in first.branches)

    size = network.size("author")
    return np.array([[between(structure, a, b) for b in range(size)] for a in range(size)], float)


def by_formula(instances, mirrored):
    totals = (instances.diagonal(),) * 2 if mirrored else (instances.sum(1), instances.sum(0))
    similarity = 2 * instances / np.maximum(np.add.outer(*totals), 1e-300)
    np.fill_diagonal(similarity, 1)
    return similarity


def similarity_of(text, network):
    return Similarity.of(parse_structure(text, network, None), network)


def as_dense(similarity):
    return similarity.rows(np.arange(similarity.size)).toarray() + np.eye(similarity.size)


@given(structures(random_bibliography(0)), st.integers(0, 999), st.sampled_from([0.15, 0.4]))
def test_counts_and_similarities_equal_an_enumeration(structure, seed, density):
    network = random_bibliography(seed, density=density)
    similarity = Similarity.of(structure, network)
    instances = enumerated(structure, network)
    expected = by_formula(instances, is_mirrored(structure))
    np.testing.assert_allclose(similarity.counts.rows(np.arange(5)).toarray(), instances)
    np.testing.assert_allclose(as_dense(similarity), expected)
    np.testing.assert_allclose(
        similarity.pairs(*np.indices((5, 5)).reshape(2, -1)), expected.ravel()
    )
    np.testing.assert_allclose(similarity.operator @ np.eye(5), expected, atol=1e-5)
    assert similarity.connected.tolist() == ((expected > 0).sum(axis=1) > 1).tolist()
    assert expected.max() <= 1 + 1e-12


def test_a_case_worked_out_on_paper():
    # a0 has two papers at c0 and one at c1; a1 has one at c0; a2 has none.
    writes = [[1, 0, 0], [1, 1, 0], [1, 0, 0]]
    links = {
        ("w", "paper", "author"): writes,
        ("v", "paper", "conference"): [[1, 0], [1, 0], [0, 1]],
    }
    network = network_of({"author": 3, "paper": 3, "conference": 2}, links)
    expected = [[1, 2 * 2 / (5 + 1), 0], [2 * 2 / (5 + 1), 1, 0], [0, 0, 1]]
    np.testing.assert_allclose(as_dense(similarity_of("APCPA", network)), expected)


@pytest.mark.parametrize("text", ["APCPA", "APC(T)PA", "APCPTPA", "AP[cites>]PCPA"])
def test_hubs_are_factored_and_still_exact(monkeypatch, text):
    monkeypatch.setattr(semsim, "MOST_DENSE_NODES", 0)
    similarity = similarity_of(text, random_bibliography(1, authors=200, papers=60, density=0.15))
    assert similarity.operator.left.nnz > 0
    np.testing.assert_allclose(similarity.operator @ np.eye(200), as_dense(similarity), atol=2e-5)
    np.testing.assert_allclose(similarity.row_sums, as_dense(similarity).sum(axis=1), rtol=1e-4)


def test_the_cauchy_factor_is_short_and_accurate_over_a_wide_range():
    totals = np.geomspace(1, 1e6, 500)
    factor = cauchy_factor(totals)
    assert factor.shape[1] <= 26
    np.testing.assert_allclose(factor @ factor.T, 2 / np.add.outer(totals, totals), rtol=1e-5)


def test_many_nodes_on_few_hubs_cost_little():
    hubs = np.eye(3)[np.arange(90_000) % 3]
    similarity = similarity_of(
        "NHN", network_of({"node": 90_000, "hub": 3}, {("r", "node", "hub"): hubs})
    )
    assert similarity.cost < 500_000
    np.testing.assert_allclose(similarity.row_sums, 30_000, rtol=1e-4)


def test_what_cannot_fit_is_refused_by_naming_the_step(monkeypatch):
    monkeypatch.setattr(counts, "MOST_ENTRIES", 500)
    network = random_bibliography(0, authors=60, papers=60, density=0.3)
    with pytest.raises(InputError, match=r"step PA\(C\)\(T\)PA needs up to [\d,]+ entries"):
        similarity_of("APA(C)(T)PA", network)


def test_too_many_pairs_at_the_middle_are_refused_before_they_are_built(monkeypatch):
    similarity = similarity_of("APTPA", random_bibliography(0, authors=200))
    monkeypatch.setattr(counts, "MOST_ENTRIES", 500)
    monkeypatch.setattr(semsim, "MOST_DENSE_NODES", 0)
    with pytest.raises(InputError, match="step APT joins so many pairs"):
        similarity.check_cost()


def test_counts_past_float32s_range_stay_finite(monkeypatch):
    monkeypatch.setattr(semsim, "MOST_DENSE_NODES", 0)
    heavy = np.eye(2)[np.arange(200) % 2] * 1e6
    network = network_of({"node": 200, "hub": 2}, {("r", "node", "hub"): heavy})
    similarity = similarity_of("NH" * 12 + "N", network)
    np.testing.assert_allclose(similarity.operator @ np.eye(200), as_dense(similarity), atol=1e-4)


def test_hidden_pairs_leave_the_similarity_and_the_neighbours():
    whole = similarity_of("APCPA", random_bibliography(3, authors=12, papers=20))
    hidden = whole.holding_out(as_mask(np.array([[0, 1]]), 12))
    expected = as_dense(whole)
    assert expected[0, 1] > 0
    expected[0, 1] = expected[1, 0] = 0
    np.testing.assert_allclose(hidden.operator @ np.eye(12), expected, atol=1e-5)
    assert 1 not in find_neighbours([hidden], 0, 0).of(0)


class TestNeighbours:
    network = random_bibliography(2, authors=80, papers=90, density=0.04)
    similarities = (similarity_of("APA", network), similarity_of("AP[cites>]PA", network))
    scores = sum(as_dense(s) / as_dense(s).sum(axis=1, keepdims=True) for s in similarities)

    def test_lists_hold_the_node_and_its_most_similar(self):
        found = find_neighbours(self.similarities, 5, seed=0)
        for node, row in enumerate(self.scores):
            own, *others = found.of(node)
            best = np.sort(np.delete(row, node))[-5:]
            assert own == node
            np.testing.assert_allclose(np.sort(row[others]), best[best > 0], rtol=1e-5)

    @pytest.mark.parametrize("speedup", [0, 64, 10**9])  # no structure by product, some, all
    def test_matrix_products_find_equally_similar_ones(self, monkeypatch, speedup):
        monkeypatch.setattr(neighbours, "FEWEST_DENSE_CANDIDATES", 0)
        monkeypatch.setattr(dense_search, "PRODUCT_SPEEDUP", speedup)
        monkeypatch.setitem(dense_search.BLOCK_SCORES, "cpu", 1)
        hidden = as_mask(np.random.default_rng(0).integers(80, size=(400, 2)), 80)
        texts = "APA", "APCPA", "AP[cites>]PA"
        similarities = [similarity_of(text, self.network).holding_out(hidden) for text in texts]
        everyone = np.arange(80)
        scores = sum(s.rows(everyone).toarray() / s.row_sums[:, None] for s in similarities)
        for most in (2, 30):
            found = find_neighbours(similarities, most, seed=0)
            for node, row in enumerate(scores):
                own, *others = found.of(node)
                best = np.sort(row)[-most:]
                assert (own, len(set(others))) == (node, len(others))
                np.testing.assert_allclose(np.sort(row[others]), best[best > 0], rtol=1e-5)

    def test_matrix_products_draw_evenly_among_ties(self):
        star = network_of({"node": 1200, "hub": 1}, {("r", "node", "hub"): np.ones((1200, 1))})
        one, same, other = (
            find_neighbours([similarity_of("NHN", star)], 20, seed).table for seed in (0, 0, 1)
        )
        times_chosen = np.bincount(one[:, 1:].ravel(), minlength=1200)
        assert times_chosen.std() < 1.5 * 20**0.5  # that of independent draws is the root of 20
        assert (one == same).all()
        assert (one != other).mean() > 0.9

    def test_zero_means_all(self):
        found = find_neighbours(self.similarities, 0, seed=0)
        assert all(
            set(found.of(n)) == set(np.flatnonzero(row)) for n, row in enumerate(self.scores)
        )

    def test_past_the_budget_they_are_sampled_and_said_to_be(self, monkeypatch):
        exact = find_neighbours(self.similarities, 2, seed=0)
        monkeypatch.setattr(neighbours, "MOST_EXACT_PRODUCTS", 0)
        sampled = find_neighbours(self.similarities, 2, seed=0)
        assert (exact.approximate, sampled.approximate) == (False, True)
        kept = [
            sum(self.scores[n, found.of(n)[1:]].sum() for n in range(80))
            for found in (sampled, exact)
        ]
        assert all(self.scores[n, sampled.of(n)].min() > 0 for n in range(80))
        assert kept[0] > 0.8 * kept[1]

    def test_all_neighbours_of_a_large_graph_are_refused(self, monkeypatch):
        monkeypatch.setattr(neighbours, "MOST_PAIRS", 10)
        monkeypatch.setattr(neighbours, "MOST_LIST_ENTRIES", 10)
        with pytest.raises(InputError, match="such as 32"):
            find_neighbours(self.similarities, 0, seed=0)

    def test_ties_go_by_the_seed_and_not_by_id(self):
        star = network_of({"node": 50, "hub": 1}, {("r", "node", "hub"): np.ones((50, 1))})
        one, other = (find_neighbours([similarity_of("NHN", star)], 3, s).table for s in (0, 1))
        assert len(set(one[:, 1:].ravel())) > 40
        assert (one != other).any()


@pytest.mark.parametrize(
    "text", ["APA", "APCPA", "APA(C)PA", "APPA", "A{PAP & PCP}A", "AP{[cites] & T}PA"]
)
def test_middles_factor_the_counts_and_pick_out_their_own_instances(text):
    network = random_bibliography(1)
    structure = parse_structure(text, network, None)
    found = middles_of(structure, network)
    everyone = np.arange(5)
    counts = Similarity.of(structure, network).counts.rows(everyone).toarray()
    np.testing.assert_allclose((found.left @ found.right.T).toarray(), counts)
    source, target = np.unravel_index(counts.argmax(), counts.shape)
    by_middle = found.left[[source]].multiply(found.right[[target]]).toarray()[0]
    assert by_middle.any()
    for middle in np.flatnonzero(by_middle)[:5]:
        fixed = dict(zip(found.places, found.nodes[middle], strict=True))
        rows = instances(structure, network, source, target, 100_000, fixed)
        assert rows["weight"].sum() == pytest.approx(by_middle[middle])


def test_a_structure_that_explodes_is_refused_from_a_sample(monkeypatch):
    rng = np.random.default_rng(0)
    links = {
        ("w", "author", "paper"): rng.random((600, 300)) < 0.02,
        ("h", "paper", "term"): rng.random((300, 200)) < 0.1,
    }
    network = network_of({"author": 600, "paper": 300, "term": 200}, links)
    structure = parse_structure("APTPTPTPA", network, None)
    built = Similarity.of(structure, network).counts
    left, right, _ = counts.middle_sizes(structure, network)
    np.testing.assert_allclose(
        [left.sum(), right.sum()], [built.left.nnz, built.right.nnz], rtol=0.1
    )
    semsim.check_before_building(structure, network)
    monkeypatch.setattr(counts, "MOST_PRODUCTS", 10**7)
    monkeypatch.setattr(counts, "MOST_ENTRIES", 200_000)
    with pytest.raises(InputError, match="needs over"):
        semsim.check_before_building(structure, network)
