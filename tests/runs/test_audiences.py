import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

from core.recipes.data import LaterOptions
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.views.blocks import Chart, Command, Download, flattened
from tests.helpers import answer, finished_run, graph_recipe, sequence_recipe, write


@pytest.fixture
def run(folder):
    return finished_run(sequence_recipe(folder))


def only(view, kind):
    return [one for one in flattened([view.picture, *view.blocks]) if isinstance(one, kind)]


@pytest.mark.parametrize(("ask", "key"), [("audience", "users"), ("worth", "curve")])
def test_screen_command_file_and_python_agree(command, run, ask, key):
    view = view_of(OpenedRun(run), "predict", {"ask": ask, "item": "i7", "told": "20"})
    (download,) = only(view, Download)
    (shown,) = only(view, Command)
    printed = answer(command, shown.name, str(run.folder), *shown.words, "--out", "told.csv")
    table = getattr(run, ask)("i7", 20)
    assert printed[key] == table.to_dict("records") == download.table.to_dict("records")
    pd.testing.assert_frame_equal(pd.read_csv("told.csv"), table, check_dtype=False)
    charts = only(view, Chart)
    assert [Figure(list(one.figure.data), one.figure.layout) for one in charts]


def test_a_later_file_brings_its_users_into_the_audience(command, run):
    write({"later.csv": "user,item,time\nnew,i4,1\nnew,i5,2\nnew,i6,3\n"})
    printed = answer(command, "audience", str(run.folder), "i7", "--with", "later.csv")
    chances = {one["user"]: one["chance"] for one in printed["users"]}
    assert chances["new"] > 0.3
    assert printed["new_users"] == 1
    assert "new" not in run.audience("i7", 1000)["user"].tolist()


def test_a_later_file_that_changes_what_soon_means_says_so(folder):
    rng = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=130)
    columns = {"user": rng.integers(100, size=4000), "item": rng.integers(40, size=4000)}
    events = pd.DataFrame(columns | {"time": rng.choice(days, 4000)})
    recipe = sequence_recipe(folder)
    events[events["time"] < days[100]].to_csv(folder / "events.csv", index=False)
    events[events["time"] >= days[100]].to_csv(folder / "later.csv", index=False)
    opened = OpenedRun(finished_run(recipe))
    assert not view_of(opened, "predict", {"ask": "audience"}).notes
    later = opened.with_files(folder, ["later.csv"], LaterOptions())
    (note,) = view_of(later, "predict", {"ask": "audience"}).notes
    assert "within 30 days, and no longer within 7 days" in note.text


def test_an_audience_replaces_only_an_audience(command, run):
    write({"own.csv": "user,chance,my notes\n"})
    words = ("audience", str(run.folder), "i7", "--out")
    statuses = [command(*words, name)[0] for name in ("told.csv", "told.csv", "own.csv")]
    assert statuses == [0, 0, 2]
    assert list(pd.read_csv("own.csv")) == ["user", "chance", "my notes"]


def test_an_unknown_item_and_a_network_are_refused(command, folder, run):
    status, _, errors = command("audience", str(run.folder), "i77")
    assert (status, "no such item" in errors) == (2, True)
    status, _, errors = command("worth", str(finished_run(graph_recipe(folder)).folder))
    assert (status, "finds no audience" in errors) == (2, True)
