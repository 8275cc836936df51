"""The blend's interactions: they learn what a sum cannot, and every surface ranks alike."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

import core
from core.learning import stages
from core.models.sequential.views.reasons import history_bars
from core.recipes.recipe import with_overrides
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tasks.next_item.blend import reranking
from core.tasks.next_item.blend.interactions import Interactions
from core.tasks.next_item.blend.lookup import Lookup
from core.tasks.next_item.blend.shortlist import _cosines
from core.tasks.next_item.ranking.ranks import rank
from tests.helpers import finished_run, sequence_recipe, trainable_for

ITEMS = 1200
BRANDS = 150
BESTSELLERS = 12


def recipe_of(folder):
    """After a rare item, users stay with its brand. After a bestseller, the brand says nothing."""
    rng = np.random.default_rng(0)
    histories = []
    for _ in range(1500):
        items = [rng.integers(ITEMS)]
        for _ in range(rng.integers(3, 6)):
            same = [one for one in range(items[-1] % BRANDS, ITEMS, BRANDS) if one not in items]
            others = [one for one in range(BESTSELLERS) if one not in items]
            if items[-1] >= BESTSELLERS:
                items.append(rng.choice(same or others))
            else:
                items.append(rng.choice(others) if rng.random() < 0.7 else rng.integers(ITEMS))
        histories.append(items)
    recipe = sequence_recipe(folder, histories, "epochs=1", "batch_size=128", "repeats=exclude")
    table = {"item": [f"i{n}" for n in range(ITEMS)]}
    table["brand"] = [f"b{n % BRANDS}" for n in range(ITEMS)]
    pd.DataFrame(table).to_csv(folder / "items.csv", index=False)
    data = recipe.data.model_copy(update={"items": "items.csv", "features": ["brand"]})
    return recipe.model_copy(update={"data": data})


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interactions")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reranking, "FEWEST_USERS", 500)
        return OpenedRun(core.train(recipe_of(folder), folder / "run"))


def test_they_learn_what_no_sum_can_and_are_dropped_where_they_learn_noise():
    values = torch.randn(1200, 10, 2, generator=torch.Generator().manual_seed(0))
    sums = torch.zeros(1200, 10)
    targets = values.prod(dim=2).argmax(dim=1)
    hits = torch.eye(10)[targets]
    network = reranking._trained(values, sums, hits)
    assert (network(values).argmax(dim=1) == targets).float().mean() > 0.7
    noise = torch.randn(1200, 10, 40, generator=torch.Generator().manual_seed(1))
    assert reranking._trained(noise, sums, hits) is None


def test_the_gradient_is_that_of_the_plain_layers():
    torch.manual_seed(0)
    network = reranking._Network(3)
    values = torch.randn(5, 7, 3)
    plain = network.hidden(values).relu() @ network.outputs
    torch.testing.assert_close(network(values), plain)
    weights = torch.randn(5, 7)
    own, expected = (
        torch.autograd.grad((one * weights).sum(), list(network.parameters()))
        for one in (network(values), plain)
    )
    torch.testing.assert_close(own, expected)


def test_their_gain_is_that_of_the_test_over_the_weighted_sum(opened):
    scorer = opened.explainer.scorer.of_cases
    problem = opened.explainer.problem
    summed = rank(scorer.factored, problem.cases("test"), problem).metrics()["ndcg@10"]
    (together,) = (one for one in opened.results.blend if one.signal == "together")
    assert together.adds == pytest.approx(opened.results.test["ndcg@10"] - summed, abs=5e-4)
    assert abs(together.adds) > 2e-3


def test_their_gain_is_reported_and_few_users_keep_the_sum(opened, folder):
    assert "together" in [one.signal for one in opened.results.blend]
    small = finished_run(sequence_recipe(folder))
    assert "together" not in [one.signal for one in small.evaluation.blend]


def test_the_test_ranks_an_item_where_the_stored_run_recommends_it(opened):
    explainer = opened.explainer
    problem = explainer.problem
    cases = problem.cases("test")
    items, _ = explainer.scorer.best(problem.sequences(cases), 120)
    is_target = items == cases.targets[:, None]
    places = np.where(is_target.any(axis=1), is_target.argmax(axis=1) + 1, np.inf)
    tested = opened.tables["predictions"]["rank"].to_numpy()
    assert (np.where(tested <= 120, tested, np.inf) == places).mean() > 0.99
    dense = rank(explainer.scorer.of_cases.of_all_items, cases, problem).full.places
    assert (dense == tested).mean() > 0.99


def test_the_reasons_add_up_on_and_off_the_shortlist(opened):
    explainer = opened.explainer
    history = explainer.history(3)
    listed = explainer.recommend(history, 150)
    model = explainer.alone
    for item in listed.index[[0, 7, 140]]:
        parts = explainer.why(history, item)
        assert parts.margin == pytest.approx(listed["score"][item], abs=1e-4)
        own = explainer.scorer.blend.model_weight * model.margin(history, item)
        assert parts.of_the_model == pytest.approx(own, abs=1e-3)
        assert history_bars(parts)["contribution"].sum() == pytest.approx(parts.margin, abs=2e-3)
        assert ("together" in set(parts.signals["signal"])) == (item != listed.index[140])
    first = opened.run.predict(count=1).query("user == 'u3'")["name"].item()
    for screen in ("why", "how_it_works", "playground"):
        assert f"“{first}”" in view_of(opened, screen, {"node": "u3"}).headline


@pytest.mark.parametrize("repeats", ["allow", "exclude"])
def test_no_stage_of_the_test_takes_its_progress_back(tmp_path, repeats, monkeypatch):
    monkeypatch.setattr(reranking, "FEWEST_USERS", 500)
    monkeypatch.setattr(stages.Stopwatch, "_is_due", lambda _: True)
    task = trainable_for(with_overrides(recipe_of(tmp_path), [f"repeats={repeats}"]))
    task.module.eval()
    moments = []
    with stages.timing(moments.append), stages.stage("test"), torch.no_grad():
        assert "interactions" in task.outcome().tables
    shares = pd.DataFrame(map(vars, moments)).dropna(subset="share").groupby("stage")["share"]
    assert set(shares.groups) >= {"blend", "interactions", "signals", "test", "lists", "attention"}
    assert shares.is_monotonic_increasing.all()


def test_a_filter_changes_no_score(opened):
    whole = opened.run.predict(count=3).set_index(["user", "item"])["score"]
    some = opened.run.predict(only=[f"i{n}" for n in range(20)]).set_index(["user", "item"])
    shared = whole.index.intersection(some.index)
    assert len(shared) > 100
    np.testing.assert_allclose(some["score"][shared], whole[shared], atol=1e-4)


def test_the_shares_add_up_to_the_change_of_the_output():
    rng = np.random.default_rng(0)
    terms = [("near", "a"), ("near", "b"), ("alike", "c")]
    network = Interactions(terms, rng.normal(size=(3, 8)), *rng.normal(size=(2, 8)))
    values = rng.normal(size=(20, 3))
    usual = values * [1, 0, 0]
    shares = Interactions.from_table(network.as_table()).shares(values, usual)
    np.testing.assert_allclose(shares.sum(axis=1), network(values) - network(usual), atol=1e-5)
    assert not shares[:, 0].any()


def test_lookups_and_cosines_are_those_of_the_dense_matrices():
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((30, 12), density=0.4, format="csr", dtype=np.float32, rng=rng)
    dense = matrix.toarray()
    columns = rng.integers(12, size=(30, 7))  # some are there twice
    (found,) = Lookup(columns, 12).values(matrix, matrix.data)
    np.testing.assert_array_equal(found, np.take_along_axis(dense, columns, 1))
    wide = sparse.random_array((30, 3000), density=0.4, format="csr", dtype=np.float32, rng=rng)
    columns = rng.integers(3000, size=(30, 2))  # they share their slots with many others
    (found,) = Lookup(columns, 3000).values(wide, wide.data)
    np.testing.assert_array_equal(found, np.take_along_axis(wide.toarray(), columns, 1))
    items, latest = rng.integers(30, size=(4, 9)), rng.integers(30, size=(4, 5))
    expected = dense[items] @ dense[latest].mT
    np.testing.assert_allclose(_cosines(matrix, items, latest), expected, atol=1e-5)
