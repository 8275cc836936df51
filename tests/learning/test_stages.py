import time

import pytest

from core.learning.stages import Moment, report_scored, stage, timing, tracked
from core.models.haegnn.settings import GraphSettings
from core.runs.progress import Progress
from core.views.sentences.sentences import about_progress
from core.views.sentences.stages import about_moment, about_stages


@pytest.fixture
def wait(monkeypatch):
    """Moves a clock that otherwise stands still."""
    waits = []
    monkeypatch.setattr(time, "perf_counter", lambda: float(sum(waits)))
    return waits.append


def test_each_second_counts_for_the_innermost_stage(wait):
    with timing(lambda moment: None) as stopwatch:
        with stage("training"):
            for _ in range(2):
                wait(3)
                with stage("validation"):
                    wait(1)
        wait(2)
    assert stopwatch.seconds() == {"training": 6, "validation": 2, "saving": 2}
    assert about_stages(stopwatch.seconds()) == "The run took 10 s, and 60% of that was training."


def test_passes_within_a_loop_fill_one_bar_that_is_never_full(wait):
    moments = []
    with timing(moments.append), stage("test"):
        for _ in tracked("ab"):
            for done in (50, 100):
                wait(2)
                report_scored(done, 100)
    assert [moment.share for moment in moments] == [None, 0.25, 0.5, 0.75]
    assert about_moment(moments[-1], "user") == "Testing: 75%"


def test_a_single_pass_counts_its_cases(wait):
    moments = []
    with timing(moments.append), stage("validation"):
        wait(2)
        report_scored(70, 1000)
    assert about_moment(moments[-1], "user") == "Validating: 70 of 1,000 users"


def test_quick_epochs_are_seldom_reported_and_read_as_training(wait):
    moments = []
    with timing(moments.append), stage("training"):
        for _ in range(500):
            wait(0.01)
            with stage("validation"):
                wait(0.01)
    assert 8 < len(moments) < 15
    assert {moment.stage for moment in moments[2:]} == {"training"}


def test_the_headline_names_the_running_epoch_and_counts_down():
    settings = GraphSettings(epochs=3)
    done = [{"elapsed": 40.0, "score": 0.5}] * 2
    assert about_progress("running", "preparing", [], settings).startswith("Setting up")
    assert about_progress("running", "training", [], settings) == "Epoch 1 of at most 3."
    progress = Progress(moment=Moment("training", {}, 0.75))
    said = about_progress("running", "training", done, settings, 0, progress.of_this_epoch)
    assert said.startswith("Epoch 3 of at most 3;")
    assert said.endswith("at most about 10 seconds.")
