"""A run of a network, put to work on later files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import core
from core.recipes.recipe import check_recipe
from core.runs.load import explainer, stored_problem
from core.runs.predicting import update_of, with_files
from core.tasks.classification.calibration import Calibration, reliability
from tests.helpers import answer, graph_recipe, planted_recipe, write

NEW = "id,club,street,text\nann,redclub,3,redword unheard w1\nbob,blueclub,99,blueword\ncy,,,\n"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    return core.train(planted_recipe(folder, "club", 0, 0, "epochs=20"), folder / "run")


def grown(run, *names):
    return with_files(run, explainer(run), Path(), names)


def test_without_news_the_answers_are_the_screens_with_each_classs_probability(run):
    table = run.predict()
    shown = run.table("results", "predictions")
    assert list(table.columns) == ["id", "name", "prediction", "confidence", "blue", "green", "red"]
    pd.testing.assert_frame_equal(table.iloc[:, :4], shown[table.columns[:4]])
    probabilities = table.iloc[:, 4:]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(probabilities.max(axis=1), table["confidence"], atol=1e-4)
    assert (probabilities.idxmax(axis=1) == table["prediction"]).all()
    pd.testing.assert_frame_equal(
        run.predict(run.folder.parent / "people.csv"), table, atol=1e-4, check_dtype=False
    )


def test_new_nodes_are_classified_and_explained(run, command):
    write({"next.csv": NEW})
    table = run.predict("next.csv", new_only=True).set_index("id")
    assert table["prediction"][["ann", "bob"]].tolist() == ["red", "blue"]
    assert np.isnan(table["confidence"]["cy"])
    assert run.predict("next.csv", only=["ann", "bob"], category="red")["id"].tolist() == ["ann"]
    why = answer(command, "explain", str(run.folder), "ann", "--with", "next.csv")["why"]
    assert why["ways"][0]["name"] == "redclub"
    total = sum(row["contribution"] for row in why["features"])
    assert total == pytest.approx(why["margin"] - why["constant"], abs=1e-3)


def test_a_later_label_never_reaches_an_answer(run, folder):
    pd.read_csv(write({"next.csv": NEW})[0]).assign(label="green").to_csv("told.csv", index=False)
    pd.testing.assert_frame_equal(run.predict("told.csv"), run.predict("next.csv"))


@pytest.mark.parametrize("labelled", [True, False])
def test_a_copy_of_a_node_gets_its_features_from_the_stored_scales_and_weights(
    tmp_path, folder, labelled
):
    content = graph_recipe(tmp_path, "link_features=true", labelled=labelled).as_dict()
    content["data"]["tables"][0] |= {"features": ["mood", "title", "studio"]}
    content["data"]["tables"][0] |= {"where": [["genre", "!=", ""]]} if labelled else {}
    run = core.train(check_recipe(content).located(tmp_path))
    copy = pd.read_csv(tmp_path / "films.csv").iloc[[5]].assign(id="copy").drop(columns="genre")
    copy.to_parquet("later.parquet")
    old = stored_problem(run).features
    new = grown(run, "later.parquet")[0].problem.features
    np.testing.assert_allclose(
        new.toarray(), np.vstack([old.toarray(), old[[5]].toarray()]), atol=1e-6
    )
    assert run.predict("later.parquet")["id"].iloc[-1] == "copy"


def test_files_without_headers_are_matched_by_name_and_common_nodes_stay_out(folder):
    write(
        {
            "labels.txt": "".join(f"{n}\t{n % 2}\n" for n in range(40)),
            "clubs.txt": "".join(f"{n}\t{n % 4}\n{n}\t9\n" for n in range(40)),
        }
    )
    tables = [
        {"file": "labels.txt", "nodes": {"1": "person"}, "label": "2"},
        {"file": "clubs.txt", "nodes": {"1": "person", "2": "club"}},
    ]
    data = {"tables": tables, "types": {"club": {"max_share": 0.5}}}
    run = core.train(check_recipe({"data": data, "settings": {"epochs": 2, "structures": ["PCP"]}}))
    write({"clubs_june.txt": "77\t1\n77\t9\n0\t0\n", "june.txt": "77\t1\n"})
    opened, changes = grown(run, "clubs_june.txt")
    assert (changes.counts["new_links"], opened.problem.network.size("club")) == (1, 4)
    with pytest.raises(core.InputError, match=r"fit 'clubs\.txt' and 'labels\.txt' alike"):
        run.predict("june.txt")


def test_an_update_learns_the_new_labels_and_words_and_judges_the_old_run(run, command):
    pd.read_csv(write({"next.csv": NEW})[0]).assign(label=["RED", "green", ""]).to_csv(
        "told.csv", index=False
    )
    results = answer(command, "update", str(run.folder), "told.csv", "--out", "later")
    before = results["update"]["before"]["model"]
    assert (before["cases"], before["micro_f1"], results["update"]["counts"]["new_targets"]) == (
        2,
        0.5,
        3,
    )
    problem = stored_problem(core.open_run("later"))
    assert (problem.labels.classes, problem.labels.truth.sum()) == (["blue", "green", "red"], 452)
    assert "the word 'unheard' in 'text'" in problem.described.names.tolist()


def test_a_refit_trains_on_every_label_and_keeps_the_scores(tmp_path, command):
    plain, refitted = (
        core.train(graph_recipe(tmp_path, f"refit={on}")) for on in ("false", "true")
    )
    assert refitted.results["test"] == plain.results["test"]
    opened = explainer(refitted)
    assert (set(opened.predictions["part"]), len(opened.inference.blend.voters)) == ({"train"}, 150)
    assert not np.allclose(refitted.predict()["confidence"], plain.predict()["confidence"])
    assert answer(command, "report", str(refitted.folder), "--out", "report.html")


@pytest.mark.parametrize("several", [False, True])
def test_calibration_makes_stated_confidence_come_true(several):
    rng = np.random.default_rng(0)
    true = 1.5 * rng.normal(size=(20_000, 3))
    if several:
        truth = true + rng.logistic(size=true.shape) > 0
        scores = 4 * true + 2
    else:
        truth = np.eye(3, dtype=bool)[(true + rng.gumbel(size=true.shape)).argmax(1)]
        scores = 4 * true
    stated = Calibration.fit(scores[:3000], truth[:3000], several).probabilities(scores)
    top = np.arange(len(scores)), scores.argmax(axis=1)
    for confidences, is_true in ((stated[top], True), (softmax(scores, axis=1)[top], False)):
        table = reliability(confidences, truth[top]).query("cases > 500")
        assert np.allclose(table["stated"], table["right"], atol=0.03) == is_true


def test_a_label_that_the_run_has_never_seen_is_named_and_is_a_miss(run, folder):
    write({"next.csv": "id,club,street,text,label\nann,redclub,3,w1,purple\nbo,redclub,3,w1,red\n"})
    assert "after an update: 'purple'" in " ".join(run.predict("next.csv").attrs["notes"])
    stored = explainer(run)
    before = stored.backtest(update_of(run, stored, Path(), ["next.csv"]))["model"]
    assert (before["cases"], before["micro_f1"]) == (2, 0.5)
