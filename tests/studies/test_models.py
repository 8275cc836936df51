"""The study that compares models, and the papers' exhibits."""

import numpy as np
import pandas as pd
import pytest

import core
from core.jobs.projections import Job
from core.preparation import prepare
from core.recipes.recipe import with_model
from core.report.reports import report
from core.screens.several_runs import study_view
from core.studies import standings
from core.studies.conclusion import about_the_wait
from core.studies.models import plan_comparison
from core.studies.study import plan_study
from core.studies.summary import in_reading_order
from core.talk.sources import Sources
from core.views.blocks import Chart, Computing, Picture, Text, flattened, picture_key
from core.views.sentences.comparisons import about_a_series, about_the_simple_method
from tests.helpers import answer, finished_run, graph_recipe, link_recipe, sequence_recipe
from tests.studies.carrying import carried_out, without_workers


def pictures(view):
    blocks = flattened([view.picture, *view.blocks])
    return {picture_key(one): one for one in blocks if isinstance(one, Picture)}


@without_workers()
def test_the_models_answer_alone_on_one_split_and_the_blend_has_its_own_row(command):
    own = core.open_run(answer(command, "train", "sasrec.toml", "--set", "epochs=1")["run"])
    words = "study", "sasrec.toml", "--set", "epochs=1", "--models", "SASRec, fpmc,gru4rec,fpmc"
    found = answer(command, *words)
    assert found["sentence"].startswith("In the test, SASRec alone scores NDCG@10")
    runs = {one["variant"]: one for one in found["runs"]}
    assert list(runs) == ["SASRec", "FPMC", "GRU4Rec", "SASRec with its blend"]
    assert len({one["test_set"] for one in runs.values()}) == 1
    opened = [core.open_run(one["run"]) for one in runs.values()]
    assert [run.about.model for run in opened] == ["sasrec", "fpmc", "gru4rec", "sasrec"]
    assert [run.recipe.settings.blend for run in opened] == [False, False, False, True]
    assert {run.recipe.settings.epochs for run in opened} == {1}
    assert runs["SASRec with its blend"]["test"] == own.results["test"]
    assert all(one["training_seconds"] > 0 for one in runs.values())


def test_the_exhibits_show_the_runs_own_scores_on_screen_slide_and_report(folder):
    prepared = prepare(graph_recipe(folder, "epochs=1", "structures=['FSF']"))
    study = carried_out(plan_comparison(prepared, ["haegnn", "gcn"], has_series=True))
    outcomes = {one["variant"]: one for one in study.outcomes()}
    assert list(outcomes)[:4] == ["HAEGNN", "GCN", "HAEGNN with its blend", "HAEGNN, order 1"]
    assert outcomes["HAEGNN, order 4"]["run"] == outcomes["HAEGNN"]["run"]
    view = Sources().view("runs", {"study": study.id})
    own, other, blended = (one["test"]["macro_f1"] for one in list(outcomes.values())[:3])
    assert view.headline.startswith(f"In the test, HAEGNN alone scores Macro-F1 {own:.3f}. It is ")
    assert f"GCN ({other:.3f}). HAEGNN with its blend scores {blended:.3f}." in view.headline
    assert view.headline.endswith("and no model here does better.")
    assert view.notes[0].text.startswith(
        "For HAEGNN, GCN and HAEGNN with its blend, the best epoch"
    )

    shown = pictures(view)
    table = shown["table-by-training-share-nmi"].rows.set_index("Training share")
    assert table.shape == (4, 2)
    assert table["GCN"]["40%"] == outcomes["GCN, training share 40%"]["test"]["nmi"]
    (line,) = shown["chart-by-order"].figure.data
    orders = [outcomes[f"HAEGNN, order {n}"]["test"]["macro_f1"] for n in (1, 2, 3, 4)]
    assert (list(line["x"]), list(line["y"])) == ([0, 1, 2, 3], orders)
    times = shown["chart-times"].numbers.set_index("variant")["seconds"]
    assert times["GCN"] == outcomes["GCN"]["training_seconds"]
    page = report(study)
    assert "The models are HAEGNN and GCN." in page
    assert all(title in page for title in ("By order", "By training share", "side by side"))

    assert shown["chart-embeddings"].caption.startswith("The dots are 30 films whose labels no")
    assert "(PCA)" in shown["chart-embeddings"].caption
    assert "“Prediction”" not in shown["chart-embeddings"].caption
    for name in ("HAEGNN", "GCN"):
        blocks = list(flattened(study_view(study, study.outcomes()).blocks))
        assert sum(isinstance(one, Computing) for one in blocks) == 1
        embeddings = core.open_run(outcomes[name]["run"]).array("embeddings")
        Job.of(embeddings, "t-SNE", 2).keep(np.ascontiguousarray(embeddings[:, :2]))
    assert "(t-SNE)" in pictures(study_view(study, study.outcomes()))["chart-embeddings"].caption


def test_a_comparison_can_be_read_after_each_of_its_runs(folder):
    prepared = prepare(graph_recipe(folder, "epochs=1", "structures=['FSF']", "blend=false"))
    study = plan_comparison(prepared, ["gcn", "han"], seeds=2)
    views = [study_view(study, study.outcomes())]
    carried_out(study, lambda: views.append(study_view(study, study.outcomes())))
    assert views[0].headline == "No run has finished yet."
    assert views[1].notes[0].text == "This is not final: 1 of its 4 runs have finished."
    assert "HAN" not in views[1].headline
    assert "HAN scores" in views[3].headline  # its second seed is still to come
    assert "HAN (" in views[-1].headline
    assert not any("not final" in note.text for note in views[-1].notes)


def test_the_models_that_a_simple_method_beats_are_named():
    models = pd.Series({"HAEGNN": 0.84, "GCN": 0.54, "HAN": 0.74})
    assert about_the_simple_method("Words", 0.83, models).endswith("more than GCN and HAN.")
    assert about_the_simple_method("Words", 0.85, models).endswith("no model here does better.")
    assert about_the_simple_method("Words", 0.5, models).endswith("scores 0.500.")


def test_the_wait_is_the_finished_runs_mean_for_each_that_has_not_ended():
    runs = [{"state": "finished", "seconds": taken, "error": None} for taken in (40, 80)]
    runs.append({"state": "failed", "seconds": None, "error": "No memory."})
    waiting = [{"state": "waiting", "seconds": None, "error": None}] * 5
    assert about_the_wait(runs + waiting).endswith("the rest take about 5 minutes.")
    assert about_the_wait(runs) == about_the_wait(waiting) == ""


@pytest.mark.parametrize(
    ("leads", "standing"),
    [
        ([0.03, 0.05], "better"),
        ([-0.03, -0.05], "worse"),
        ([0.01, 0.01], "within the noise"),  # the choice of cases explains it
        ([0.09, -0.01], "within the noise"),  # one seed does
    ],
)
def test_a_model_is_better_only_beyond_both_kinds_of_luck(monkeypatch, leads, standing):
    def lead(own, other):
        return {"difference": leads[other], "low": leads[other] - 0.02, "high": leads[other] + 0.02}

    monkeypatch.setattr(standings, "_lead", lead)
    runs = [{"variant": one, "seed": n, "run": n, "test": True} for n in (0, 1) for one in "AB"]
    assert standings.standings(runs) == {"B": standing}


def test_a_trained_model_is_better_than_one_that_has_hardly_learned(folder):
    prepared = prepare(sequence_recipe(folder, None, "blend=false", "epochs=8"))
    slow = finished_run(sequence_recipe(folder, None, "blend=false", "learning_rate=1e-6"))
    (own,) = carried_out(plan_comparison(prepared, ["sasrec"])).outcomes()
    other = own | {"variant": "Slow", "run": str(slow.folder)}
    assert standings.standings([own, other]) == {"Slow": "better"}


def test_a_varied_setting_gives_a_line_for_each_model(folder):
    prepared = prepare(graph_recipe(folder, "epochs=1", "structures=['FSF']"))
    study = carried_out(plan_comparison(prepared, ["gcn,gat"], ["dim=8,16"]))
    blocks = study_view(study, study.outcomes()).blocks
    (chart,) = (one for one in blocks if isinstance(one, Chart))
    assert [line["name"] for line in chart.figure.data[:2]] == ["GCN", "GAT"]
    assert any("The highest mean Macro-F1" in one.text for one in blocks if isinstance(one, Text))


def test_a_run_of_another_model_is_reused_and_never_taken_for_the_first(folder):
    recipe = graph_recipe(folder, "blend=false")
    own = finished_run(with_model(recipe, "gcn"))
    study = carried_out(plan_comparison(prepare(recipe), ["gcn"]))
    assert [one["run"] for one in study.outcomes()] == [str(own.folder)]
    assert plan_study(prepare(recipe)).outcomes()[0]["run"] is None


@pytest.mark.parametrize(
    ("models", "more", "cause"),
    [
        (["gcnn"], {}, "'gcnn' is no model.*gcn"),
        (["fpmc"], {}, "FPMC answers another question.*haegnn, gcn, gat and han"),
        ([" , "], {}, "lists no model"),
        (["gcn"], {"vary": ["gates=true,false"]}, "GCN has no setting 'gates'"),
        (["gcn"], {"vary": ["dim=8"], "has_series": True}, "Leave out --vary"),
        (["gcn,gat"], {"seeds": 300}, "600 runs"),
    ],
)
def test_a_wrong_list_is_refused_with_its_cause(folder, models, more, cause):
    with pytest.raises(core.InputError, match=cause):
        plan_comparison(prepare(graph_recipe(folder)), models, **more)


def test_a_model_without_a_blend_or_series_has_one_row(folder):
    study = plan_comparison(prepare(link_recipe(folder)), ["paths"], has_series=True)
    assert [trial.variant for trial in study.plan.trials] == ["Paths"]
    study = plan_comparison(prepare(sequence_recipe(folder)), ["fpmc"], has_series=True)
    assert [trial.variant for trial in study.plan.trials] == ["FPMC"]


def test_variants_that_differ_by_a_number_stand_in_its_order():
    ranked = [
        "Order 3",
        "As given",
        "Order 1",
        "rate = 0.01",
        "Order 10",
        "rate = 1e-05",
        "Order 2",
    ]
    assert list(in_reading_order(pd.DataFrame({"variant": ranked}))["variant"]) == [
        *("Order 1", "Order 2", "Order 3", "Order 10"),
        *("As given", "rate = 1e-05", "rate = 0.01"),
    ]


@pytest.mark.parametrize(
    ("spread", "verdict"),
    [(0.1, "within the noise"), (0.01, "more than twice"), (np.nan, "With one seed")],
)
def test_a_line_claims_a_rise_only_beyond_the_noise(spread, verdict):
    points = {"line": "HAEGNN", "axis": "Order", "tick": ["1", "2"], "macro_f1": [0.8, 0.85]}
    said = about_a_series(pd.DataFrame(points).assign(macro_f1_spread=spread, runs=3), "macro_f1")
    assert "0.800 at order 1 and 0.850 at order 2" in said
    assert verdict in said
