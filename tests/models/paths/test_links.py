import io

import numpy as np
import pandas as pd
import pytest

import core
from core.learning.predict_options import PredictOptions
from core.preparation import define_problem, prepare
from core.report.reports import report
from core.runs.archive import export_run, import_run
from core.runs.load import explainer
from core.studies.study import plan_study
from core.tables.notes import Notes
from tests.helpers import answer, finished_run, link_recipe

BOTH = 'structures=["DGI", "DSDI"]'


def test_the_planted_structure_is_suggested_learned_and_told_from_noise(tmp_path):
    assert core.train(link_recipe(tmp_path)).recipe.settings.structures[0] == "DGI"
    results = core.train(link_recipe(tmp_path, BOTH)).evaluation
    assert results.test["hit@10"] > 0.8
    assert results.leads["degree"][0] > 0.2
    assert (results.best_structure, results.structures[0].verdict) == ("DGI", "useful")
    assert results.structures[1].verdict != "useful"


@pytest.mark.parametrize("structures", [[], ["DIDI", "DGDI", "DI"]])
def test_random_links_score_at_chance(tmp_path, structures):
    recipe = link_recipe(tmp_path, f"structures={structures}", "held_out=0.3", planted=False)
    results = core.train(recipe).evaluation
    assert results.leads["chance"][0] <= 0
    assert results.test["mrr"] == pytest.approx(results.baselines["chance"]["mrr"], abs=0.03)


def test_a_targets_likeliest_sources_have_the_scores_that_predict_gives(tmp_path):
    structures = 'structures=["DGI", "DSDI", "D{G & SD}I", "DIDI"]'
    paths = explainer(finished_run(link_recipe(tmp_path, structures)))
    every = paths.predict(PredictOptions(count=len(paths.choices)))
    for target in (0, 5, 9):
        wanted = every[every["target"] == paths.choices["id"].iloc[target]]
        found = paths.likeliest_sources(target, len(paths.sources))
        scores = dict(zip(found["id"], found["score"], strict=True))
        assert scores == pytest.approx(wanted.set_index("source")["score"].to_dict(), abs=1e-4)
        assert found["score"].is_monotonic_decreasing


def test_a_stored_inverse_is_flagged_and_never_suggested(tmp_path):
    notes = Notes()
    suggested = define_problem(prepare(link_recipe(tmp_path, inverse=True)), notes)
    assert not notes.warnings
    assert not any("treated by" in text for text in suggested.settings.structures)
    texts = ["D[treated by]I", "DGD[treated by]I", "DGI"]
    define_problem(prepare(link_recipe(tmp_path, f"structures={texts}", inverse=True)), notes)
    assert [warning.partition(" all but")[0] for warning in notes.warnings] == texts[:2]


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("relation=treat", "No relation is 'treat'"),
        ("source=gene", "links drugs and illnesses"),
        ('structures=["DG"]', "Did you mean DGI"),
        ('structures=["GI"]', "start at drug"),
    ],
)
def test_a_question_that_does_not_fit_is_refused_with_its_cause(tmp_path, setting, said):
    with pytest.raises(core.InputError, match=said):
        core.train(link_recipe(tmp_path, setting))


def test_a_relation_with_too_few_links_is_refused(tmp_path):
    recipe = link_recipe(tmp_path)
    pd.read_csv(tmp_path / "treats.csv").head(9).to_csv(tmp_path / "treats.csv", index=False)
    with pytest.raises(core.InputError, match=r"'treats'.*links\. Learning and testing need 30"):
        core.train(recipe)


def test_answers_are_new_links_whose_reasons_add_up(command, folder):
    run = core.train(link_recipe(folder, BOTH))
    table = run.predict(count=3)
    known = pd.read_csv(folder / "treats.csv")
    assert list(table.columns) == ["source", "rank", "target", "name", "score", "source_name"]
    assert len(table) == 600
    assert table.merge(known, left_on=["source", "target"], right_on=["drug", "illness"]).empty
    source, rank, target, _, score, _ = table.iloc[0]
    said = answer(command, "explain", str(run.folder), source, target)
    assert (said["rank"], said["known"], said["score"]) == (rank, False, pytest.approx(score))
    assert sum(part["contribution"] for part in said["reasons"]) == pytest.approx(score)
    assert said["reasons"][0]["paths"][0]["nodes"][::2] == [source, target]
    assert run.predict(count=3, new_only=True).equals(table)
    assert set(run.predict(only=["illness3"])["target"]) == {"illness3"}


def test_a_known_link_is_no_reason_for_itself(tmp_path):
    model = explainer(core.train(link_recipe(tmp_path, 'structures=["DI", "DGI"]')))
    pair = model.find_pair(*pd.read_csv(tmp_path / "treats.csv").iloc[0])
    said = model.described(model.reasons(*pair))
    assert (said["known"], said["reasons"][0]["count"]) == (True, 0)


def test_later_files_bring_new_sources_and_update_a_refitted_run(command, folder):
    run = core.train(link_recipe(folder, BOTH, "refit=true"))
    later = folder / "later"
    later.mkdir()
    (later / "binds.csv").write_text("drug,gene\nnovel,gene5\n")
    (later / "treats.csv").write_text("drug,illness\ndrug0,illness1\ndrug0,illness2\n")
    table = run.predict([later / "binds.csv"], count=4, new_only=True)
    assert set(table["target"]) == {f"illness{n}" for n in (5, 17, 29, 41)}
    updated = answer(command, "update", str(run.folder), str(later / "treats.csv"))
    assert updated["update"]["before"]["model"]["cases"] >= 1


def test_a_run_is_moved_reported_and_studied(command, folder):
    recipe = link_recipe(folder, BOTH, "source=drug")
    run = import_run(io.BytesIO(export_run(core.train(recipe))), "run.zip")
    assert "which illnesses a drug is also linked to" in report([run])
    trials = plan_study(prepare(recipe), ablation=True).plan.trials
    assert [trial.variant for trial in trials][1:] == ["No damping", "Without DGI", "Without DSDI"]
    assert answer(command, "suggest", "paths.toml")["chosen"][0] == "DGI"
    assert answer(command, "structure", "paths.toml", "DGI")["coverage"] > 0.8
    with pytest.raises(core.InputError, match="no embeddings"):
        np.asarray(run.embeddings)
