"""Online Retail's customers with even ids: a run up to a day, and the 31 days that follow."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from core.recipes.recipe import check_recipe, with_overrides
from core.runs.api import train
from core.runs.run import Run, open_run

from ..blends import recipe_of

RETAIL = "onlineretail.csv"
# Settings are chosen on October. November is the test.
FIRST_DAYS = {"October": "2011-10-01", "November": "2011-11-01"}
DAYS = 31


@dataclass(frozen=True)
class Month:
    data: Path
    name: str
    folder: Path  # a run that is already there is not trained again
    seed: int = 0

    @property
    def first_day(self) -> pd.Timestamp:
        return pd.Timestamp(FIRST_DAYS[self.name])

    @cached_property
    def before(self) -> pd.DataFrame:
        """The purchases that the run may know: user, item, time, basket and revenue."""
        return self._purchases[self._purchases["time"] < self.first_day]

    @cached_property
    def during(self) -> pd.DataFrame:
        """The month's purchases by customers who had bought before."""
        purchases = self._purchases
        days = (purchases["time"] - self.first_day).dt.days
        is_known = purchases["user"].isin(self.before["user"])
        return purchases[days.between(0, DAYS - 1) & is_known]

    @cached_property
    def run(self) -> Run:
        """With `refit`."""
        home = self.folder / f"{self.name}-{self.seed}"
        if (home / "run" / "results.json").exists():
            return open_run(home / "run")
        home.mkdir(parents=True, exist_ok=True)
        is_earlier = pd.to_datetime(self._rows["InvoiceDate"]) < self.first_day
        self._rows[is_earlier].to_csv(home / RETAIL, index=False)
        recipe = check_recipe(recipe_of(self.data, "retail").as_dict()).located(home)
        return train(with_overrides(recipe, ["refit=true", f"seed={self.seed}"]), home / "run")

    def precision(self, lists: pd.DataFrame, length: int = 10) -> float:
        """Of lists with `user` and `item`, over the customers who came back.

        An empty place is a miss.
        """
        bought = self.during[["user", "item"]].drop_duplicates()
        listed = lists.groupby("user").head(length)[["user", "item"]]
        return len(listed.merge(bought)) / (length * bought["user"].nunique())

    @cached_property
    def _rows(self) -> pd.DataFrame:
        rows = pd.read_csv(self.data / RETAIL, dtype=str).dropna(subset="CustomerID")
        customers = rows["CustomerID"].astype(float).astype(int)
        return rows.assign(CustomerID=customers.astype(str))[customers % 2 == 0]

    @cached_property
    def _purchases(self) -> pd.DataFrame:
        rows = self._rows
        rules = recipe_of(self.data, "retail").as_dict()["data"]["where"]
        fees = next(values for column, _, values in rules if column == "StockCode")
        quantities = rows["Quantity"].astype(float)
        purchases = {
            "user": rows["CustomerID"],
            "item": rows["StockCode"],
            "time": pd.to_datetime(rows["InvoiceDate"]),
            "basket": rows["InvoiceNo"],
            "revenue": quantities * rows["UnitPrice"].astype(float),
        }
        return pd.DataFrame(purchases)[(quantities > 0) & ~rows["StockCode"].isin(fees)]
