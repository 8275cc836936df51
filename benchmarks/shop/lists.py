"""What is new to each customer, what is due again, and whether the chances come true."""

from typing import cast

import numpy as np
import pandas as pd

from core.analysis.calibration import calibration_error, reliability
from core.data.histories.sequences import DAY
from core.learning.predict_options import PredictOptions
from core.models.model import Predictor
from core.runs.load import explainer
from core.tasks.next_item.lists.kinds import HORIZON

from ..harness import Targets
from .months import Month

HALF_LIFE = 60
LEAST_NEW = 0.090
LEAD_AGAIN = 1.1
MOST_MISCALIBRATED = 0.25  # of how often a listed item was bought
WITHOUT_REFIT = {
    "new to them": PredictOptions(new_only=True),
    "due again": PredictOptions(again_only=True),
}


def measure(month: Month, targets: Targets) -> None:
    lists = {
        "what comes next": month.run.predict(),
        "new to them": month.run.predict(new_only=True),
        "due again": month.run.predict(again_only=True),
    }
    simple = month.precision(_by_faded_counts(month))
    print(f"counts that halve in {HALF_LIFE} days: precision {simple:.4f}")
    targets.at_least("new to them, precision", month.precision(lists["new to them"]), LEAST_NEW)
    again = month.precision(lists["due again"])
    targets.at_least("due again, precision", again, LEAD_AGAIN * simple)
    tested = cast(Predictor, explainer(month.run, tested=True))
    for name, options in WITHOUT_REFIT.items():
        precision = month.precision(tested.predict(options))
        print(f"{name}, without the refit: precision {precision:.4f}")
    for name, table in lists.items():
        bands = _reliability(month, table)
        print(bands.to_string(index=False))
        happened = np.average(bands["happened"], weights=bands["cases"])
        error = calibration_error(bands)
        targets.at_most(f"{name}, calibration error", error, MOST_MISCALIBRATED * happened)


def _by_faded_counts(month: Month) -> pd.DataFrame:
    before = month.before
    days = (month.first_day - before["time"]).dt.total_seconds() / DAY
    counts = before.assign(count=0.5 ** (days / HALF_LIFE)).groupby(["user", "item"])["count"].sum()
    return counts.sort_values(ascending=False, kind="stable").reset_index()


def _reliability(month: Month, lists: pd.DataFrame) -> pd.DataFrame:
    """Against the first basket of each customer who came back within the chances' horizon."""
    during = month.during[(month.during["time"] - month.first_day).dt.days < HORIZON]
    first = during.sort_values("time", kind="stable").groupby("user")["basket"].transform("first")
    bought = during[during["basket"] == first.reindex(during.index)].set_index(["user", "item"])
    listed = lists[lists["user"].isin(during["user"])].set_index(["user", "item"])
    return reliability(listed["chance"].to_numpy(), listed.index.isin(bought.index))
