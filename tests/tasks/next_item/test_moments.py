from dataclasses import replace

import numpy as np
import pytest

from core.data.histories.sequences import DAY, History, Sequences
from core.recipes.recipe import load_recipe, with_overrides
from core.tasks.next_item.edits import Edits
from tests.helpers import trainable_for

DAYS = {"ann": [1, 3, 6, 10, 15], "bob": [2, 4, 8, 16, 20], "cy": [5, 7, 9, 11, 12]}


def problem_of(folder, *settings):
    rows = [f"{user},i{day % 7},2024-01-{day:02}\n" for user, days in DAYS.items() for day in days]
    (folder / "events.csv").write_text("user,item,time\n" + "".join(rows))
    (folder / "r.toml").write_text('model = "sasrec"\n[data]\nevents = "events.csv"\n')
    return trainable_for(with_overrides(load_recipe(folder / "r.toml"), settings)).problem


def test_a_whole_history_is_asked_at_the_last_moment_of_the_data(tmp_path):
    histories = problem_of(tmp_path).histories
    assert History.of(histories, 0).days_ago.tolist() == [19, 17, 14, 10, 5]
    latest = Sequences.whole(histories).last(2)[np.array([2, 0])]
    assert latest.days_ago.tolist() == [9, 8, 10, 5]


def test_the_time_of_a_held_out_event_stays_unknown(tmp_path):
    problem = problem_of(tmp_path)
    assert problem.sequences(problem.cases("test")).history(0).days_ago.tolist() == [9, 7, 4, 0]


def test_with_a_split_by_time_nobody_is_asked_before_the_period(tmp_path):
    problem = problem_of(tmp_path, "split=time", "held_out=0.2")
    asked = problem.sequences(problem.cases("test"))
    # The period follows the 12th. Ann's latest known event is of the 10th, and Bob's of the 16th.
    assert asked.last(1).days_ago.tolist() == [2, 0]


@pytest.mark.parametrize(
    ("edit", "days_ago"),
    [
        (lambda own: own.without(1), [19, 14, 10, 5]),
        (lambda own: own[:2].then([4]), [19, 17, 0]),
        (lambda own: own[np.array([0, 2, 1])], [19, 17, 14]),
        (lambda own: replace(own[:2], now=own.now - 16 * DAY), [3, 1]),
    ],
)
def test_an_address_keeps_the_times_of_an_edited_history(tmp_path, edit, days_ago):
    edits = Edits(problem_of(tmp_path).histories, 0)
    edited = edit(edits.own)
    again = edits.read(edits.written(edited))
    assert (again.items.tolist(), again.days_ago.tolist()) == (edited.items.tolist(), days_ago)
