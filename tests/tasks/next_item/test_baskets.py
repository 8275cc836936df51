import re

import numpy as np
import pytest

import core
from core.report.reports import report
from core.tasks.next_item.evaluation import evaluate
from core.views.sentences.sentences import how_it_is_tested, verdict
from tests.helpers import sequence_recipe, trainable_for

# Everyone is recommended the items 0 to 9.
BASKETS = {
    "ann": [[0, 1], [12], [0, 0, 5, 12, 13]],
    "bob": [[2], [3], [14, 15]],
    "cy": [[16], [17], [16, 9]],
    "di": [list(range(20))],
}


@pytest.fixture
def recipe(tmp_path):
    recipe = sequence_recipe(tmp_path, None, "repeats=allow")
    rows = [
        f"{user},{item},{user}{place}"
        for user, baskets in BASKETS.items()
        for place, basket in enumerate(baskets)
        for item in basket
    ]
    (tmp_path / "events.csv").write_text("\n".join(["user,item,invoice", *rows]))
    return recipe.model_copy(update={"data": recipe.data.model_copy(update={"basket": "invoice"})})


def test_baskets_are_judged_customer_by_customer(recipe):
    problem = trainable_for(recipe).problem
    scores = -problem.histories.items["id"].astype(float).to_numpy()
    summary, _ = evaluate(problem, {"model": lambda cases: np.tile(scores, (len(cases), 1))})
    expected = {
        "all": [3, 2 / 3, (2 / 4 + 0 + 1 / 2) / 3, (2 + 0 + 1) / 30],
        "repeats": [2, 1 / 2, (1 / 2 + 0) / 2, (1 / 2 + 0 / 2) / 2],
        "new": [3, 2 / 3, (1 / 2 + 0 + 1) / 3, (1 / 8 + 0 + 1 / 10) / 3],
    }
    for items, figures in expected.items():
        assert list(summary["baskets"][items].values()) == pytest.approx(figures)
    assert summary["test"]["basket_hit@10"] == pytest.approx(2 / 3)


def test_the_headline_counts_customers(recipe):
    run = core.train(recipe)
    share = round(100 * run.results["baskets"]["all"]["with_a_hit"])
    assert verdict(run.evaluation).startswith(f"For {share} customers in 100")
    assert "3 of the latest baskets, which were hidden" in how_it_is_tested(run.evaluation)


def test_a_reports_example_counts_a_basket_as_right_if_any_of_it_was_guessed(recipe):
    run = core.train(recipe)
    ranks = run.table("results", "predictions").groupby("user")["rank"].min()
    shown = re.findall(r"User “(\w+)”.*?which it had in place (\d+)", report([run]))
    assert shown
    assert all(ranks[user] == int(place) for user, place in shown)
