import threading
from unittest.mock import Mock

import numpy as np
import pytest
import safetensors.numpy

from core.jobs.projections import Job
from core.screens.latest import Latest
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from tests.helpers import finished_run, graph_recipe


def test_a_view_is_made_once_for_an_address(tmp_path):
    opened = OpenedRun(finished_run(graph_recipe(tmp_path)))
    first = view_of(opened, "why", {"node": "f3"})
    assert "Film 4" in view_of(opened, "why", {"node": "f4"}).headline
    assert view_of(opened, "why", {"node": "f3", "data": "any", "stop": "talk-2"}) is first


def test_a_map_is_made_anew_when_its_projection_has_ended(tmp_path):
    opened = OpenedRun(finished_run(graph_recipe(tmp_path)))

    def method():
        controls = view_of(opened, "embeddings", {}).controls
        return next(one.value for one in controls if one.key == "method")

    assert method() == "PCA"
    job = Job.of(opened.array("embeddings"), "t-SNE", 2)
    job.folder.mkdir()
    points = np.random.default_rng(0).normal(size=(len(job.rows), 2))
    safetensors.numpy.save_file({"points": points}, job.folder / "points")
    assert method() == "t-SNE"


def test_the_least_recently_asked_goes_and_a_failure_is_not_kept():
    latest = Latest(2)
    with pytest.raises(ZeroDivisionError):
        latest.get("a", lambda: 1 / 0)
    answers = [latest.get(asked, lambda turn=turn: turn) for turn, asked in enumerate("abacab")]
    assert answers == [0, 1, 0, 3, 0, 5]


def test_a_second_asker_waits_for_the_first_answer():
    latest = Latest(2)
    again = Mock()
    second = threading.Thread(target=latest.get, args=("a", again))

    def slow():
        second.start()
        second.join(0.05)

    latest.get("a", slow)
    second.join()
    again.assert_not_called()
