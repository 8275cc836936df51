"""With a split by time, nothing of the future reaches the model."""

import io
import itertools

import numpy as np
import pandas as pd
import pytest
import torch

import core
from core.learning.loop import Hooks, fit
from core.learning.trainable import Validation
from core.preparation import prepare
from core.runs.archive import export_run, import_run
from core.runs.load import explainer, prepared_from, stored_problem
from core.runs.updates import create_update
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.studies import variants
from core.studies.study import plan_study
from core.tasks.classification.baselines import leave_one_out_vote
from core.views.blocks import Text
from tests.data.networks.time.seasons import CLASSES, DAYS, TESTED, VALIDATED, league, recipe_of
from tests.helpers import answer, finished_run, trainable_for, trained
from tests.studies.carrying import carried_out

FAST = ("epochs=25", "learning_rate=0.03", "layers=['scl', 'cal']")
EVERYTHING = ("structures=['XDX', 'XTX', 'XKX', 'XDSDX']", "link_features=true")
FROM_DATES = (
    f"split.validation_from={DAYS[VALIDATED]:%Y-%m-%d}",
    f"split.test_from={DAYS[TESTED]:%Y-%m-%d}",
)


def accuracies(recipe):
    """Of the blend, the model alone, and each baseline."""
    summary = trained(recipe)[1].summary
    methods = [summary["test"], summary["alone"], *summary["baselines"].values()]
    return [scores["micro_f1"] for scores in methods]


@pytest.mark.parametrize("planted", ["later features", "later links", "later labels"])
def test_a_signal_that_only_the_future_has_is_found_at_random_and_not_by_time(tmp_path, planted):
    settings = (*FAST, "structures=['XTX', 'XKX']", "link_features=true")
    tables = league(planted)
    # Of 96 coin tosses, 62 are right about once in 350 times.
    assert max(accuracies(recipe_of(tmp_path, tables, *settings))) < 0.64
    assert accuracies(recipe_of(tmp_path, tables, *settings, by=None))[0] > 0.66


def test_a_signal_that_is_known_beforehand_is_found_by_time(tmp_path):
    assert accuracies(recipe_of(tmp_path, league("grid"), *FAST))[0] > 0.75


def with_another_future(tables, race):
    """From a race on, every table has other rows, and fewer or more of them."""
    other = league("later labels", seed=1)
    other["results"]["tyre"] = np.where(np.arange(480) % 3, "wet", "soft")
    other["results"]["grid"] *= 50
    other["results"]["driver"] = other["results"]["driver"].replace("d3", "newcomer")
    other["races"]["circuit"] = "new"
    other["reports"]["keyword"] = np.where(np.arange(960) % 2, "rain", "out")
    other["reports"]["mood"] += 40

    def is_later(name, table):
        if name == "reports":
            return table["written"] > DAYS[race - 1]
        return table["id" if name == "races" else "race"].str[1:].astype(int) >= race

    changed = {
        name: pd.concat([table[~is_later(name, table)], other[name][is_later(name, other[name])]])
        for name, table in tables.items()
    }
    changed["results"] = changed["results"].iloc[:-5]
    changed["reports"] = changed["reports"][
        changed["reports"]["result"].isin(changed["results"]["id"])
    ]
    return changed


def stepped(recipe):
    """The weights after some steps, and the structures that they are of."""
    task = trainable_for(recipe)
    scores = itertools.count()
    task.validate = lambda: Validation(next(scores))  # so that the last epoch is kept
    fit(task, task.problem.settings, Hooks())
    return task.module.state_dict(), task.problem.settings.structures


@pytest.mark.parametrize("structures", [EVERYTHING[0], "structures=[]"])
def test_nothing_after_the_training_period_changes_the_weights(tmp_path, structures):
    tables = league("grid")
    settings = (*EVERYTHING, *FROM_DATES, "epochs=4", structures)
    weights, chosen = stepped(recipe_of(tmp_path, tables, *settings))
    for race, are_equal in ((VALIDATED, True), (VALIDATED - 1, False)):
        other, theirs = stepped(recipe_of(tmp_path, with_another_future(tables, race), *settings))
        is_same = chosen == theirs and all(torch.equal(weights[k], other[k]) for k in weights)
        assert is_same == are_equal


def test_nothing_after_a_targets_own_moment_changes_its_answer(tmp_path):
    tables = league("grid")
    settings = (*EVERYTHING, *FROM_DATES, "neighbours=5")
    outcomes = [
        trained(recipe_of(tmp_path, one, *settings))[1]
        for one in (tables, with_another_future(tables, TESTED + 3))
    ]
    first, second = (one.tables["predictions"] for one in outcomes)
    until = 12 * (TESTED + 3)
    pd.testing.assert_frame_equal(first[:until], second[:until], atol=1e-3)
    assert not np.allclose(first["confidence"][until:475], second["confidence"][until:], atol=0.01)
    for key in ("verdict", "vote", "shuffle_drop", "weight"):
        assert len({tuple(row[key] for row in one.summary["structures"]) for one in outcomes}) == 1


def test_only_earlier_labels_vote(tmp_path):
    problem = trainable_for(recipe_of(tmp_path, league(), "structures=['XDX', 'XRX']")).problem
    by_driver, by_race = (
        leave_one_out_vote(one, problem.labels, problem.split["train"]).votes
        for one in problem.similarities
    )
    assert (by_driver[:12].any(), by_driver[12:].any(axis=1).all()) == (False, True)
    assert not by_race.any()


@pytest.fixture
def run(tmp_path):
    return finished_run(recipe_of(tmp_path, league("grid"), *EVERYTHING), tmp_path / "run")


def test_the_reasons_add_up_and_name_nothing_later(run):
    model = explainer(run)
    tested = run.table("results", "predictions")
    np.testing.assert_allclose(
        model.inference.predictions()["confidence"], tested["confidence"], atol=1e-4
    )
    node = 12 * TESTED + 2
    reasons = model.why.of_node(node)
    assert reasons.attribution.by_node.sum() == pytest.approx(
        reasons.margin - reasons.constant, abs=1e-3
    )
    assert np.abs(reasons.attribution.by_node[12 * (TESTED + 1) :]).max() < 1e-6
    by_way = reasons.ways(10**4).groupby("structure")["contribution"].sum()
    np.testing.assert_allclose(by_way, reasons.structures()[by_way.index], atol=2e-3)
    for way in reasons.ways(5).itertuples():
        assert reasons.senders(way.place, way.middle, 500)[1].index.max() < 12 * (TESTED + 1)
    assert model.attention(node, 1).index.max() < 12 * (TESTED + 1)


def test_every_screen_opens_and_results_names_the_split(run):
    opened = OpenedRun(import_run(io.BytesIO(export_run(run)), "run.zip"))
    for screen in ("why", "how_it_works", "attention", "weights", "embeddings"):
        assert view_of(opened, screen, {"step": "1"}).headline
    said = [one.text for one in view_of(opened, "results", {}).blocks if isinstance(one, Text)]
    assert "up to 2020-06-14, and was tested on those from 2020-08-16 to 2020-10-04" in str(said)
    assert not any("share" in name for name in variants.ablations(prepared_from(run)))


def next_race(folder, labelled):
    tables = league("grid")
    results = tables["results"].tail(12).assign(id=[f"new{n}" for n in range(12)], race="r40")
    results["grid"] = np.tile([-1, 3], 6)
    results["outcome"] = np.tile(CLASSES, 6) if labelled else ""
    later = {
        "results": results,
        "races": pd.DataFrame({"id": ["r40"], "circuit": "c0", "date": "2020-10-11"}),
        "reports": pd.DataFrame(
            {"result": "x400", "written": ["2020-10-10"], "keyword": "late", "mood": 99}
        ),
    }
    for name, table in later.items():
        table.to_csv(folder / f"{name}-next.csv", index=False)
    return [f"{name}-next.csv" for name in later], later


def test_the_next_race_is_answered_and_changes_no_earlier_answer(run, folder):
    table = run.predict(next_race(folder, labelled=False)[0])
    pd.testing.assert_frame_equal(table[:480], run.predict(), atol=1e-3, check_dtype=False)
    assert table["prediction"][480:].tolist() == list(np.tile(CLASSES, 6))


def test_an_update_has_the_data_of_a_run_on_all_the_files(run, folder, tmp_path):
    names, later = next_race(folder, labelled=True)
    updated = stored_problem(create_update(run, folder, names, tmp_path / "updated"))
    tables = {name: pd.concat([one, later.get(name)]) for name, one in league("grid").items()}
    for name, column in (("races", "date"), ("reports", "written")):
        tables[name][column] = pd.to_datetime(tables[name][column])
    prepared = prepare(recipe_of(tmp_path / "all", tables, *EVERYTHING))
    whole = prepared.model.define_problem(prepared.data, prepared.recipe, prepared.notes, None)
    assert updated.split["test"].tolist() == whole.split["test"].tolist()
    assert updated.split["test"].max() == 491
    np.testing.assert_allclose(updated.features.toarray(), whole.features.toarray(), atol=1e-6)
    for one, other in zip(updated.similarities, whole.similarities, strict=True):
        assert abs(one.rows(np.arange(492)) - other.rows(np.arange(492))).max() < 1e-9


def test_a_refitted_model_knows_what_came_after_the_training_period(tmp_path):
    recipe = recipe_of(tmp_path, league("later labels"), "link_features=true", "refit=true")
    run = core.train(recipe, tmp_path / "run")
    tested, answering = (explainer(run, is_tested) for is_tested in (True, False))
    knows = ["the team 't22'" in set(one.problem.described.names) for one in (tested, answering)]
    assert knows == [False, True]
    assert len(run.predict()) == 480
    assert answering.explain("x470")["why"]["ways"]


def test_a_study_can_vary_what_is_known_beforehand(tmp_path):
    recipe = recipe_of(tmp_path, league("grid"), *FAST, "layers=['scl']")
    study = plan_study(prepare(recipe), ["split.beforehand.grid=true,false"])
    carried_out(study)
    results = [run.evaluation for run in study.runs().values()]
    assert {one.split.kind for one in results} == {"time"}
    worse, better = sorted(one.test["micro_f1"] for one in results)
    assert worse < 0.64 < 0.75 < better


def test_the_commands_about_structures_count_in_the_order_of_time(command, folder):
    (folder / "league.toml").write_text(recipe_of(folder, league()).as_toml())
    pairs = (("x12", "x0"), ("x0", "x12"))
    found = [answer(command, "structure", "league.toml", "XDX", "--pair", *one) for one in pairs]
    assert [one["count"] for one in found] == [1, 0]
