import numpy as np
import pandas as pd
import pytest

import core
from core.data.histories.sequences import History
from core.learning.zeroing import changed_without
from core.models.sasrec.attention import Inside
from core.models.sasrec.patterns import patterns, position_similarities
from core.models.sequential.views import sentences
from core.models.sequential.views.reasons import history_bars
from core.runs import load
from tests.helpers import explained, sequence_recipe


@pytest.fixture(scope="module")
def explainer(tmp_path_factory):
    """A cue from 0 to 5, two random fillers, and then always the cue's own answer, 100 + cue."""
    rng = np.random.default_rng(0)
    folder = tmp_path_factory.mktemp("planted")
    cues = rng.integers(6, size=300)
    fillers = [rng.choice(range(10, 40), 4, replace=False) for _ in cues]
    histories = [
        [c, *f[:2], 100 + c, *f[2:], 90 + c, 51] for c, f in zip(cues, fillers, strict=True)
    ]
    histories += [[*history[:3], 100 + history[0], 51] for history in histories[:100]]
    recipe = sequence_recipe(
        folder, histories, "epochs=12", "blocks=1", "heads=1", "averaging=0", "blend=false"
    )
    kinds = ["cue" if n < 10 else "filler" if n < 50 else "other" for n in range(110)]
    table = {"item": [f"i{n}" for n in range(110)], "category": kinds, "price": range(110)}
    pd.DataFrame(table).to_csv(folder / "items.csv", index=False)
    data = recipe.data.model_copy(update={"items": "items.csv", "category": "category"})
    return explained(recipe.model_copy(update={"data": data}), folder / "run")


def test_the_planted_cue_is_the_reason_for_the_recommendation(explainer):
    history = History(explainer.histories.find_items(["i3", "i12", "i31"]))
    first = explainer.with_reasons(history).iloc[0]
    assert (first["id"], first["reason"]) == ("i103", "the history has “i3”")
    said = sentences.about_recommendations(explainer.with_reasons(history))
    assert said.endswith("“i103”. One reason is that the history has “i3”.")


def test_an_effect_is_the_fall_in_score_without_that_item(explainer):
    history = History(explainer.histories.find_items(["i3", "i12", "i31", "i103"]))
    whole = explainer.recommend(history, 5)
    effects = explainer.effects(history, whole.index.to_numpy(copy=True))
    for place in range(4):
        rest = explainer.recommend(history.without(place), 200)["score"][whole.index]
        np.testing.assert_allclose(effects[place], whole["score"] - rest, atol=1e-4)
    assert np.isnan(explainer.effects(history[:1], history.items)).all()


def test_attention_sums_to_one_and_finds_the_cue(explainer):
    weights = Inside(explainer).attention(explainer.history(0)).weights
    np.testing.assert_allclose(weights.sum(axis=-1), 1, rtol=1e-5)
    found = patterns(explainer)
    np.testing.assert_allclose(found.by_distance.sum(), 1, rtol=1e-5)
    assert found.by_category[0].loc["filler"].idxmax() == "cue"
    np.testing.assert_allclose(np.diagonal(position_similarities(explainer)), 1, rtol=1e-5)


def test_recommendations_for_all_users_are_each_users_own(explainer):
    everyone = explainer.answers(3)
    own = explainer.recommend(explainer.history(explainer.histories.find_user("u7")), 3)
    assert everyone.query("user == 'u7'")["item"].tolist() == own["id"].tolist()
    assert len(everyone) == 1200


def test_the_items_other_columns_are_kept_to_colour_by(explainer):
    histories = explainer.histories
    assert histories.traits["price"][histories.find_items(["i31"])].tolist() == [31]


@pytest.mark.parametrize("repeats", ["allow", "exclude"])
def test_the_test_ranks_an_item_where_a_recommendation_has_it(tmp_path, repeats):
    run = core.train(sequence_recipe(tmp_path, None, f"repeats={repeats}", "max_length=4"))
    opened = load.explainer(run)
    ranks = run.table("results", "predictions")["rank"]
    cases = opened.problem.cases("test")
    for case, rank in enumerate(ranks):
        history = opened.problem.sequences(cases).history(case)
        assert opened.recommend(history, 30).index.get_loc(cases.targets[case]) + 1 == rank


@pytest.mark.parametrize("settings", [[], ["heads=2", "residuals=false"], ["blocks=0"]])
def test_an_items_part_of_a_score_is_what_leaving_it_out_costs(tmp_path, settings):
    opened = explained(
        sequence_recipe(tmp_path, None, "epochs=30", "max_length=4", "blend=false", *settings)
    )
    history = opened.history(0)
    best = opened.recommend(history, 2)
    assert opened.why(history, best.index[0]).margin == pytest.approx(best["score"].iloc[0])
    for against in (None, best.index[1]):
        parts = opened.why(history, best.index[0], against)
        window = opened.window(history)
        after = [opened.margin(window.without(n), best.index[0], against) for n in range(4)]
        np.testing.assert_allclose(parts.margin - parts.past["contribution"], after, atol=1e-4)
        assert history_bars(parts)["contribution"].sum() == pytest.approx(parts.margin, abs=1e-3)


def test_without_queries_attention_is_even_and_the_model_is_left_as_it_was(tmp_path):
    opened = explained(
        sequence_recipe(tmp_path, None, "epochs=10", "residuals=false", "blend=false")
    )
    history = opened.history(0)
    seen = []
    queries = [w for block in opened.model.blocks for w in block.attention.query_weights()]

    def answers():
        seen.append(Inside(opened).weights(history))
        return np.array([opened.recommend(opened.history(u), 1).index[0] for u in range(120)])

    assert changed_without(queries, answers) == Inside(opened).attention_changes() > 0
    np.testing.assert_allclose(seen[1][:, :, -1], 1 / len(history), rtol=1e-5)
    np.testing.assert_array_equal(Inside(opened).weights(history), seen[0])
