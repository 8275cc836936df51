import numpy as np
import pandas as pd

from core.data.histories.histories import Histories
from core.tables.notes import Notes
from core.tasks.next_item import splits


def histories_of(*times_by_user, steps=None):
    users = np.repeat(range(len(times_by_user)), [len(times) for times in times_by_user])
    events = pd.DataFrame({"user": users, "item": 0, "time": np.concatenate(times_by_user)})
    events["step"] = np.arange(len(events)) if steps is None else steps
    ids = pd.DataFrame({"id": range(len(times_by_user))})
    return Histories(ids, pd.DataFrame({"id": [0]}), events)


def within_histories(split, histories):
    """For each user: where training ends, validation starts and ends, and the test starts."""
    places = split[["train_end", "validation", "validation_end", "test"]].to_numpy()
    return (places - histories.starts[:, None]).tolist()


def test_three_events_are_enough_to_validate_and_to_test():
    histories = histories_of(range(2), range(3), range(5))
    found = within_histories(splits.by_last_events(histories), histories)
    assert found == [[2, 2, 2, 2], [1, 1, 2, 2], [3, 3, 4, 4]]


def test_only_some_of_many_users_validate_and_all_are_tested(monkeypatch):
    monkeypatch.setattr(splits, "MOST_VALIDATED", 2)
    histories = histories_of(*[range(4)] * 5)
    found = sorted(within_histories(splits.by_last_events(histories), histories))
    assert found == [[2, 2, 3, 3]] * 2 + [[2, 3, 3, 3]] * 3
    monkeypatch.setattr(splits, "MOST_BLENDED", 4)
    blending = splits.by_last_events(histories)["blending"] - histories.starts
    assert sorted(blending) == [2, 2, 2, 2, 3]


def test_a_split_by_time_worked_out_on_paper():
    # Of the times 0 to 19, the validation period has 12 to 15 and the test period 16 to 19.
    histories = histories_of(
        [0, 1, 2, 12, 13, 16, 17], [3, 4, 5, 6, 18], [7, 8, 9, 10, 11, 14], [15], [19]
    )
    assert within_histories(splits.by_time(histories, 0.2, Notes()), histories) == [
        [3, 4, 5, 6],
        [4, 4, 4, 4],  # nothing in the validation period
        [5, 5, 6, 6],  # nothing in the test period
        [0, 1, 1, 1],  # a first event has nothing to be predicted from
        [0, 0, 0, 1],
    ]


def test_a_basket_that_ends_in_a_held_out_period_is_not_trained_on():
    steps = [0, 1, 1, 2, *range(3, 9)]
    histories = histories_of([0, 1, 7, 9], [2, 3, 4, 5, 8, 10], steps=steps)
    assert within_histories(splits.by_time(histories, 0.25, Notes()), histories)[0] == [1, 1, 3, 3]
