import subprocess
import sys
import time

import pytest

from core.preparation import prepare
from core.runs.archive import export_run
from core.runs.create import create_run
from core.runs.run import list_runs
from core.runs.train import claim_run
from core.studies.study import list_studies, plan_study
from core.wording import tag
from pages.widgets.shared.text import plain
from tests.helpers import ROOT, finished_run, graph_recipe, wait_for
from tests.pages.screen import choose, click, done, labelled, lead, notice, text_of, upload
from tests.studies.carrying import carried_out


@pytest.fixture
def run(tmp_path):
    return finished_run(graph_recipe(tmp_path))


def test_a_run_is_renamed_deleted_and_imported(visit, run):
    app = done(labelled(visit("runs").text_input, "Name").set_value("First try"))
    assert app.dataframe[0].value["name"].tolist() == ["First try"]
    content = export_run(run)
    assert "No model has been trained" in lead(click(app, "Delete this run"))
    assert "not a whole exported run" in text_of(upload(app, {"bad.zip": b"x"}).error)
    assert "1 run on this computer" in lead(upload(visit("runs"), {"run.zip": content}))


@pytest.mark.usefixtures("no_workers")
def test_a_run_is_done_again_with_a_change_and_compared_with_its_original(visit, run, tmp_path):
    finished_run(run.recipe.located(tmp_path))  # a newer one, which is not the original
    app = visit("runs", run=run.id)
    app.session_state["again"] = True
    labelled(done(app).number_input, "Dim").set_value(8)
    app.session_state["again"] = True
    labelled(done(app).button, "Start").click()
    app.session_state["again"] = True
    done(app)
    wait_for(lambda: [one.state for one in list_runs()[0]] == ["finished"] * 3)
    app = visit("runs", view="Compare")
    again = list_runs()[0][0]
    assert lead(app).startswith(f"Against “{tag(run.id)} films”, “{tag(again.id)} films” ")
    assert app.dataframe[1].value.to_dict("split")["data"] == [["dim", "16", "8"]]


@pytest.mark.usefixtures("no_workers")
def test_a_study_is_started_from_the_form(visit, run):
    app = choose(visit("runs", view="Studies"), "Settings to vary", ["heads", "layers", "split"])
    labelled(app.text_input, "Values of heads").set_value("2, 3")
    labelled(app.number_input, "Seeds").set_value(1)
    assert not click(app, "Start the study").error
    (study,), _ = list_studies()
    wait_for(lambda: not study.is_active)
    assert lead(done(app)).endswith("1 run failed.")
    assert "multiple of heads" in text_of(app.markdown)


def test_a_study_is_deleted_with_its_runs_and_undo_brings_all_back(visit, run, tmp_path):
    study = carried_out(plan_study(prepare(graph_recipe(tmp_path)), seeds=3))
    app = click(visit("runs", view="Studies"), "Delete it with the 2 runs that only it has")
    assert notice(app).endswith("is in the trash, with 2 runs.")
    assert ([one.id for one in list_runs()[0]], list_studies()[0]) == ([run.id], [])
    assert "3 of 3 runs" in str(click(app, "Undo").get("progress")[0].proto)
    assert list_studies()[0] == [study]


def test_ten_viewers_of_a_presentation_each_keep_their_own_selection(visit, run, monkeypatch):
    monkeypatch.setenv("PATHLENS_PRESENT", "1")
    viewers = [visit("attention", run=run.folder.name, node=f"f{n}") for n in range(10)]
    for number, app in enumerate(viewers):
        assert f"“Film {number}” attends" in lead(done(app))
        assert not app.get("download_button")


def test_home_draws_its_samples_without_torch_or_pandas(run):
    script = """
import sys
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest
PagesManager.is_pages_directory_enabled = False
app = AppTest.from_file(sys.argv[1], default_timeout=60).run()
print(app.subheader[-1].value, len(app.get("image")), *{"torch", "pandas"} & set(sys.modules))
"""
    said = subprocess.check_output(
        [sys.executable, "-c", script, ROOT / "app.py"], cwd=ROOT, text=True
    )
    assert said.strip() == "Recent runs 4"


def test_train_shows_the_stages_during_a_run_and_after_it(visit, tmp_path):
    run = finished_run(graph_recipe(tmp_path))
    after = visit("train", run=run.id)
    assert any("of that was training" in one.value for one in after.caption)
    running = create_run(prepare(graph_recipe(tmp_path)))
    with claim_run(running):
        running.record(stage="evaluating")
        moment = {"stage": "verdicts", "seconds": {"training": 12.0}, "share": 0.4}
        running.record(moment=moment, at=time.time())
        during = visit("train", run=running.id)
    assert during.button(f"stop-{running.id}").disabled  # a stopped run would be tested too
    (bar,) = during.get("progress")
    assert (bar.proto.value, bar.proto.text) == (40, plain("Judging the structures: 40%"))
    assert any(plain("Training: 12 s") in one.value for one in during.markdown)
