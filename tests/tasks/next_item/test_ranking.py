"""Each quick way through the catalogue gives what whole rows of scores do."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch

from core.preparation import define_problem, prepare
from core.tables.notes import Notes
from core.tasks.next_item.baselines import baseline_scorers
from core.tasks.next_item.ranking import blocks, first_places, tiles
from core.tasks.next_item.ranking.blocks import Block, seen_items
from core.tasks.next_item.ranking.first_places import contenders, first_items
from core.tasks.next_item.ranking.ranks import rank, rank_for_the_test
from core.tasks.next_item.ranking.top import Top
from core.tasks.next_item.scorers import Factored, Reranked
from tests.helpers import habits, sequence_recipe


@pytest.fixture(autouse=True)
def as_if_large(monkeypatch, two_cores):
    monkeypatch.setitem(tiles.TILES, "cpu", (24, 16))
    monkeypatch.setattr(tiles, "LANES", 2)
    monkeypatch.setattr(blocks, "FEWEST_USERS", 4)
    monkeypatch.setattr(first_places, "FIRST_ROUND", 16)


@pytest.mark.parametrize("repeats", ["allow", "exclude"])
def test_ranks_are_the_same_from_sparse_scores_and_from_tiles(folder, repeats):
    recipe = sequence_recipe(folder, habits(80, 40), f"repeats={repeats}")
    problem = define_problem(prepare(recipe), Notes())
    rng = np.random.default_rng(0)
    cases = problem.cases("test")
    rows = np.repeat(np.arange(len(cases)), 3)
    baskets = replace(cases[rows], targets=rng.integers(40, size=len(rows)))
    baselines = baseline_scorers(problem)
    scorers = list(baselines.values())
    # Whole numbers give ties, and fractions give rounding.
    for values in (rng.integers(-2, 3, (120, 3)), rng.normal(size=(120, 50))):
        users, items = torch.tensor(values, dtype=torch.float32).split(80)
        scorers.append(
            Factored(
                lambda some, users=users: users[some.users],
                items,
                lambda some: [baselines["transitions"].own(some).floor()] * 2,
            )
        )
    for scorer, asked in itertools.product(scorers, (cases, baskets)):
        dense = rank(scorer.__call__, asked, problem).full.places
        np.testing.assert_array_equal(rank(scorer, asked, problem).full.places, dense)


def random_blend(folder, repeats, items=40):
    problem = define_problem(
        prepare(sequence_recipe(folder, habits(80, items), f"repeats={repeats}")), Notes()
    )
    values = np.random.default_rng(0).normal(size=(80 + len(problem.histories.items), 9))
    users, vectors = torch.tensor(values, dtype=torch.float32).split([80, len(values) - 80])
    follows = baseline_scorers(problem)["transitions"].own
    model = Factored(lambda some: users[some.users], vectors)
    overall = vectors[:, 0].flip(0)
    return problem, model, replace(model, added=lambda c: [follows(c)], weight=0.7, overall=overall)


@pytest.mark.parametrize("repeats", ["allow", "exclude"])
def test_a_blend_and_its_model_are_ranked_from_one_product(folder, repeats):
    problem, model, blend = random_blend(folder, repeats)
    cases = problem.cases("test")
    assert (blend.is_blend_of(model), blend.is_blend_of(blend)) == (True, False)
    both = rank_for_the_test(blend, cases, problem, with_products=True)
    for scorer, found in zip((blend, model), both, strict=True):
        dense = rank(scorer.__call__, cases, problem)
        np.testing.assert_array_equal(found.full.places, dense.full.places)


@pytest.mark.parametrize("repeats", ["allow", "exclude"])
def test_dropping_hopeless_targets_leaves_the_first_places_exact(folder, repeats):
    problem, _, blend = random_blend(folder, repeats, items=100)
    cases = problem.cases("validation")
    exact = rank(blend, cases, problem).full.places
    quick = rank(blend, cases, problem, within=10).full.places
    assert (exact <= 10).any()
    assert (quick != exact).any()
    np.testing.assert_array_equal(quick.clip(max=11), exact.clip(max=11))


@pytest.mark.parametrize(("items", "most", "favourites"), [(40, 150, 50), (900, 5, 2)])
def test_the_best_items_are_the_models_favourites_and_then_the_blends(
    folder, items, most, favourites
):
    problem, model, blend = random_blend(folder, "exclude", items)
    cases = problem.cases("test")
    block = Block.of(cases, problem)
    best = block.tiles(blend).best(most, favourites)
    products = model(cases)
    scores = blend(cases)
    for row, is_seen in enumerate(block.seen.toarray() > 0):
        allowed = np.flatnonzero(~is_seen)
        scores[row, allowed[np.argsort(-products[row, allowed])[:favourites]]] = np.inf
        found = best.items[row, best.is_filled[row]]
        assert sorted(found) == sorted(allowed[np.argsort(-scores[row, allowed])[:most]])
    expected = np.take_along_axis(products, best.items, 1)
    np.testing.assert_allclose(
        model.products_of(model.users(cases), best.items), expected, atol=1e-5
    )


def near_the_top(cases, scorer, problem):
    """With targets from all over each user's first hundred, of which some are seen items."""
    order = np.argsort(-scorer(cases), axis=1)
    targets = order[
        np.arange(len(cases)),
        np.arange(len(cases)) ** 2 % 101 // 3 * (1 + 8 * (cases.users % 3 == 0)),
    ]
    seen = problem.histories.item_of[cases.ends - 1]
    return replace(cases, targets=np.where(cases.users % 7 == 0, seen, targets))


def reranked(blend, problem, places=15):
    """On the shortlist, odd items gain."""

    def rescored(asked, users, top):
        return Top.ordered(top.items, top.scores + 3 * (top.items % 2))

    def of_all_items(asked):
        scores = blend(asked)
        allowed = np.where(seen_items(asked, problem).toarray() > 0, -np.inf, scores)
        listed = np.argsort(-allowed, axis=1)[:, :places]
        scores[np.arange(len(asked))[:, None], listed] += 3 * (listed % 2)
        return scores

    return Reranked(blend, places, rescored, of_all_items)


@pytest.mark.parametrize("repeats", ["allow", "exclude"])
def test_a_reranked_blend_ranks_and_lists_as_its_whole_rows_do(folder, repeats):
    problem, model, blend = random_blend(folder, repeats, items=900)
    cases = near_the_top(problem.cases("test"), blend, problem)
    scorer = reranked(blend, problem)
    expected = rank(scorer.of_all_items, cases, problem).full.places
    assert (expected != rank(blend, cases, problem).full.places).any()
    found, alone = rank_for_the_test(scorer, cases, problem, with_products=True)
    np.testing.assert_array_equal(found.full.places, expected)
    np.testing.assert_array_equal(rank(scorer, cases, problem).full.places, expected)
    np.testing.assert_array_equal(
        alone.full.places, rank(model.__call__, cases, problem).full.places
    )
    scores = scorer(cases)
    problem.exclude_seen(scores, problem.sequences(cases))
    first = first_items(scorer, cases, problem, 5)
    np.testing.assert_array_equal(first.items, np.argsort(-scores, axis=1)[:, :5])


@pytest.mark.parametrize("is_reranked", [False, True])
def test_the_places_with_seen_items_come_from_the_same_pass(folder, is_reranked):
    problem, model, blend = random_blend(folder, "exclude", items=900)
    allowing = problem.allowing_repeats()
    blend = replace(blend, added=lambda some: [5 * (seen_items(some, problem) > 0).astype("f")])
    cases = near_the_top(problem.cases("test"), blend, problem)
    scorer = reranked(blend, problem) if is_reranked else blend
    whole = reranked(blend, allowing) if is_reranked else blend
    found = rank_for_the_test(scorer, cases, problem, with_products=True)
    for ranks, one in zip(found, (whole, model), strict=True):
        expected = rank(one.__call__, cases, allowing).full.places.clip(max=11)
        assert (expected != ranks.full.places.clip(max=11)).any()
        np.testing.assert_array_equal(ranks.with_seen.places.clip(max=11), expected)


@pytest.mark.parametrize("basket", [1, 3])
def test_only_users_without_a_target_among_their_best_items_are_ruled_out(folder, basket):
    problem, _, blend = random_blend(folder, "exclude", items=900)
    cases = near_the_top(problem.cases("test"), blend, problem)
    cases = cases[np.repeat(np.arange(len(cases)), basket)]
    others = np.random.default_rng(0).integers(len(blend.items), size=len(cases))
    cases = replace(cases, targets=np.where(np.arange(len(cases)) % 2, others, cases.targets))
    block = Block.of(cases, problem)
    all_tiles = block.tiles(blend)
    with_a_hit = np.flatnonzero(block.hits(all_tiles.best(8, 3)).any(axis=1))
    left = contenders(block, all_tiles, 8, 3)
    assert set() < set(with_a_hit) <= set(left) < set(range(len(block.asked)))


def test_a_history_is_read_once_and_a_longer_one_anew(folder):
    problem, _, _ = random_blend(folder, "exclude")
    read = []

    def users(asked):
        read.extend(asked.ends)
        return torch.tensor(asked.ends, dtype=torch.float32)[:, None]

    model = Factored(users, torch.ones(40, 1)).remembering(80)
    for cases in (
        problem.cases("validation")[:30],
        problem.cases("validation"),
        problem.cases("test"),
    ):
        assert model.users(cases)[:, 0].tolist() == cases.ends.tolist()
    assert len(read) == len(set(read)) == 160
