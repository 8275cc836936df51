import numpy as np
import pandas as pd
import pytest

from core.preparation import define_problem, prepare
from core.recipes.recipe import check_recipe
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tables.notes import Notes
from core.views.blocks import Text
from core.workspace.drafting.mending import mended
from tests.helpers import finished_run

CONTENT = {"data": {"events": "log.csv"}, "settings": {"dim": 16, "epochs": 1}}
EVENTS = 3000
QUICK = "Items come and go quickly"


def write_log(folder, items):
    times = pd.date_range("2024-01-01", periods=EVENTS, freq="h")
    users = np.random.default_rng(0).integers(100, size=EVENTS)
    log = pd.DataFrame({"user": users, "item": items, "time": times})
    log.to_csv(folder / "log.csv", index=False)


def notes_of(content, folder):
    notes = Notes()
    define_problem(prepare(check_recipe(content).located(folder)), notes)
    return notes


def test_news_get_a_warning_whose_button_tests_by_time(folder):
    write_log(folder, np.arange(EVENTS) // 20)
    notes = notes_of(CONTENT, folder)
    (warning,) = notes.warnings
    assert warning.startswith(f"{QUICK} here: 100% of the latest tenth")
    (fix,) = notes.fixes[warning]
    by_time = mended(CONTENT, fix)
    assert by_time["settings"]["split"] == "time"
    assert not notes_of(by_time, folder).warnings
    run = finished_run(check_recipe(by_time).located(folder))
    above_the_list = view_of(OpenedRun(run), "predict", {}).notes
    assert QUICK in " ".join(one.text for one in above_the_list if isinstance(one, Text))


@pytest.mark.parametrize("items", [50, 20_000])
def test_a_lasting_catalogue_gets_none_however_rare_its_items_are(folder, items):
    write_log(folder, np.random.default_rng(1).integers(items, size=EVENTS))
    assert not [one for one in notes_of(CONTENT, folder).warnings if QUICK in one]
