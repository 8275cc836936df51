import html
import io
import re

import pandas as pd
import pytest

import core
from core.learning.stages import STAGES
from core.preparation import prepare
from core.report.reports import report
from core.runs.archive import export_run, import_run
from core.runs.create import create_run
from core.runs.train import claim_run, train_run
from core.views.sentences.sentences import verdict
from tests.helpers import answer, write


def task_of(run):
    return run.model.task_of(run.evaluation)


def losses(run):
    return [epoch["loss"] for epoch in run.progress().epochs]


def test_training_gives_a_score_within_its_interval_beside_baselines(run):
    results = run.evaluation
    low, high = results.intervals["model"]
    assert run.state == "finished"
    assert low <= results.test[task_of(run).metric] <= high
    assert results.best_baseline in results.baselines


def test_its_stages_have_names_and_add_up_to_its_time(run):
    stages = run.results["stages"]
    assert {"setup", "training", "validation", "test"} <= stages.keys() <= STAGES.keys()
    assert sum(stages.values()) == pytest.approx(run.results["seconds"])
    assert stages["training"] >= sum(epoch["seconds"] for epoch in run.progress().epochs)


def test_a_stopped_run_resumes_to_the_same_result(sample, run, tmp_path):
    stopped = create_run(prepare(sample.recipe(tmp_path)))
    with claim_run(stopped):
        train_run(stopped, "cpu", lambda epoch: stopped.stop())
    assert stopped.state == "stopped"
    assert len(losses(stopped)) < len(losses(run))
    earlier = stopped.results["stages"]
    with claim_run(stopped):
        train_run(stopped, "cpu")
    assert all(stopped.results["stages"][name] > earlier[name] for name in earlier)
    assert losses(stopped) == losses(run)
    assert stopped.results["test"] == run.results["test"]


def test_an_exported_run_gives_the_same_answers(run):
    copy = import_run(io.BytesIO(export_run(run)), "copy.zip")
    pd.testing.assert_frame_equal(copy.predict(), run.predict())


def test_the_command_writes_the_tasks_columns(run, command):
    answer(command, "predict", str(run.folder), "--out", "answers.parquet")
    written = pd.read_parquet("answers.parquet")
    assert task_of(run).columns.is_header(list(written.columns))
    pd.testing.assert_frame_equal(written, run.predict())


def test_later_files_get_answers_and_make_an_update(sample, run, command):
    files = write(sample.later_files)
    subject = task_of(run).columns.subject
    before = set(run.predict()[subject])
    assert set(run.predict(files)[subject]) - before == {"newcomer"}
    answer(command, "update", str(run.folder), *files, "--out", "updated")
    updated = core.open_run("updated")
    assert updated.state == "finished"
    assert set(updated.predict()[subject]) - before == {"newcomer"}


def test_a_report_has_the_verdict_and_the_recipe(run):
    page = html.unescape(report([run]))
    assert verdict(run.evaluation, run.progress().baselines) in page
    assert f'model = "{run.model.key}"' in page
    body = page.partition("<body>")[2].partition("<script>")[0]
    assert re.findall(r"(?:Click|Tick) \w+", body) == []
