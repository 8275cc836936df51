"""Finding better settings."""

import json
from itertools import product
from pathlib import Path

import pytest

import core
from core import InputError
from core.preparation import prepare
from core.report.reports import report
from core.runs.run import list_runs
from core.studies.comparison import compare_runs
from core.studies.conclusion import conclude
from core.studies.proposals import propose
from core.studies.search import plan_search
from core.studies.space import fixed_settings, search_space
from core.views.sentences.search import about_gain
from tests.helpers import answer, graph_recipe, sequence_recipe
from tests.studies.carrying import carried_out, train_here, without_workers
from tests.toy.registering import toy_registered
from tests.toy.sample import staying_recipe


def histories(folder, *settings):
    return sequence_recipe(folder, None, "epochs=1", *settings)


def course(study):
    return [(one["settings"], one["validation"]) for one in study.outcomes()]


@pytest.mark.parametrize("make", [histories, graph_recipe])
@pytest.mark.parametrize(
    "given",
    [
        ["preset=paper"],
        ["dim=9", "heads=3", "dropout=0.123"],
        ["dim=1024", "learning_rate=1", "dropout=0.95", "weight_decay=10"],
        ["dim=2", "heads=2", "dropout=0", "weight_decay=0"],
    ],
)
def test_a_space_holds_the_given_values_and_only_settings_that_can_be_trained(
    tmp_path, make, given
):
    prepared = prepare(make(tmp_path, *given))
    space = search_space(prepared)
    settings = prepared.settings()
    assert not fixed_settings(settings) & set(space)
    for key, values in space.items():
        assert values.count(getattr(settings, key)) == 1 < len(values)
        for value in values:
            one = prepared.with_settings(settings.model_dump() | {key: value}).settings()
            assert one.dim % one.heads == 0
    if settings.preset == "paper":
        assert not {"loss", "averaging", "neighbours", "gates"} & set(space)


def test_proposals_are_new_repeatable_and_drawn_to_what_scored_well():
    space = {"a": list(range(12)), "b": list(range(12))}
    grid = [{"a": a, "b": b} for a, b in product(range(0, 12, 2), repeat=2)]
    high, low = ([(point, sign * point["a"]) for point in grid] for sign in (1, -1))
    upwards = propose(space, high, 4, 0)
    downwards = propose(space, low, 4, 0)
    assert upwards == propose(space, high, 4, 0)
    assert min(point["a"] for point in upwards) > max(point["a"] for point in downwards)
    rest = propose({"a": list(range(8))}, [({"a": a}, a) for a in (4, 5, 6, 7)], 4, 0)
    assert sorted(point["a"] for point in rest) == [0, 1, 2, 3]


def test_the_command_ends_with_the_best_run_by_validation_and_its_verdict(command):
    words = (
        "sasrec.toml",
        "--set",
        "epochs=1",
        "--set",
        "learning_rate=0.0005",
        "--set",
        "blend=false",
    )
    given = answer(command, "train", *words)["run"]
    with without_workers():
        found = answer(command, "study", *words, "--search", "5")
        status, output, _ = command("study", *words, "--search", "5")
    runs = found["runs"]
    best = found["best"]
    assert (runs[0]["run"], len({one["run"] for one in runs}), len(list_runs()[0])) == (given, 5, 5)
    assert len({one["test_set"] for one in runs}) == 1
    assert best["run"] == max(runs, key=lambda one: one["validation"]["ndcg@10"])["run"] != given
    pair = [core.open_run(folder) for folder in (given, best["run"])]
    paired = compare_runs(pair).scores.iloc[1]
    assert all(best[key] == paired[key] for key in ("difference", "low", "high", "verdict"))
    before, after = (run.recipe.as_dict()["settings"] for run in pair)
    assert best["settings"] == after == before | best["changes"]
    assert (status, best["run"] in output, best["sentence"] in output) == (0, True, True)
    answer(command, "report", found["study"], "--out", "search.html")
    assert "the noise (95% interval" in Path("search.html").read_text(encoding="utf-8")


def test_neither_a_stop_nor_a_killed_run_nor_the_test_scores_change_a_search(tmp_path, monkeypatch):
    prepared = prepare(histories(tmp_path))
    whole = carried_out(plan_search(prepared, 6))
    expected = course(whole)
    chosen = conclude(whole, whole.outcomes()).variant
    monkeypatch.setenv("PATHLENS_HOME", str(tmp_path / "other"))
    study = plan_search(prepared, 6)
    started = []

    def unreliably(run, device):
        started.append(run.id)
        if len(started) == 3:
            run.record(stage="preparing")  # and no more, as when its worker is killed
            return
        train_here(run, device)
        results = json.loads(run.results_file.read_text(encoding="utf-8"))
        results["test"]["ndcg@10"] = 1 - results["validation"]["ndcg@10"]
        run.results_file.write_text(json.dumps(results), encoding="utf-8")

    carried_out(study, study.stop, unreliably)
    assert [one["state"] for one in study.outcomes()] == ["finished"] + ["waiting"] * 5
    assert conclude(study, study.outcomes()) is None
    assert "has finished 1 of its 6 runs" in report(study)
    carried_out(study, train=unreliably)
    assert (study.id, course(study), len(started)) == (whole.id, expected, 7)
    assert conclude(study, study.outcomes()).variant == chosen


def test_failed_runs_end_no_search_and_the_given_settings_can_be_best(tmp_path):
    def only_as_given(run, device):
        if run.about.name.startswith("As given"):
            train_here(run, device)
        else:
            run.failure_file.write_text('{"message": "Memory ran out."}')

    study = carried_out(plan_search(prepare(graph_recipe(tmp_path)), 5), train=only_as_given)
    found = conclude(study, study.outcomes())
    assert (found.variant, found.changes, found.gain) == ("As given", {}, {"verdict": "as given"})
    assert found.sentence.endswith("The search found nothing better. 4 runs failed.")


@pytest.mark.parametrize(
    ("verdict", "difference", "words"),
    [
        ("better", 0.1, "The gain is beyond the noise"),
        ("within the noise", 0.1, "The gain is within the noise"),
        ("within the noise", -0.1, "That is no gain"),
        ("worse", -0.1, "it tests worse"),
    ],
)
def test_only_a_higher_test_score_is_called_a_gain(verdict, difference, words):
    gain = {"verdict": verdict, "difference": difference, "low": -0.2, "high": 0.2}
    assert words in about_gain("auc", 0.5 + difference, 0.5, gain)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["1"], "two runs or more"),
        (["501"], "at most 500"),
        (["400", "--set", "preset=paper"], "more than the 225 choices"),
        (["3", "--seeds", "2"], "Leave out"),
        (["3", "--set", "heads=3"], "multiple of heads"),
    ],
)
def test_a_search_that_cannot_be_done_is_refused(command, workspace, words, cause):
    status, _, errors = command("study", "sasrec.toml", "--search", *words)
    assert (status != 0, cause in errors) == (True, True)
    assert not list(workspace.glob("studies/*"))


def test_a_new_model_is_searched_over_its_own_space(tmp_path):
    with toy_registered():
        carried_out(plan_search(prepare(staying_recipe(tmp_path)), 4))
        rates = [run.recipe.settings.learning_rate for run in list_runs()[0] if run.is_trained]
    assert sorted(rates) == [0.0004, 0.004, 0.04, 0.4]


def test_a_search_in_which_nothing_trains_proposes_no_more(tmp_path):
    def failing(run, device):
        run.failure_file.write_text('{"message": "The cluster could not train it."}')

    study = carried_out(plan_search(prepare(histories(tmp_path)), 5), train=failing)
    assert [one["state"] for one in study.outcomes()] == ["failed"] * 4 + ["waiting"]


def test_a_damaged_list_of_proposals_is_named(tmp_path):
    study = plan_search(prepare(histories(tmp_path)), 3)
    (study.folder / "proposed.json").write_text('{"trials": 3}')
    with pytest.raises(InputError, match=r"proposed\.json"):
        study.outcomes()
