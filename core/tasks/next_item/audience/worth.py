"""A backtest as a curve, and in words: tell so many users, and so many had the item."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ....analysis.results import MODEL
from ....views.hit_rates import BETTER, SAME, WITHIN_NOISE, WORSE, standing_by_case
from ....wording import counted, named
from .backtest import RANDOM, RULES, Backtest
from .horizon import Horizon

COUNTS = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
ROUND_SIZES = np.outer(10 ** np.arange(9), [1, 2, 3, 5, 7]).ravel()
FEW_HITS = 30
FAR_OFF = 1.3  # times too many or too few
FEWEST_JUDGED = 10  # items, for an interval over them
# By how the rule stands beside the audiences.
VERDICTS = {
    WORSE: "The audiences did clearly better than the best simple rule.",
    BETTER: "The best simple rule did clearly better than the audiences.",
    SAME: "The audiences did about as well as the best simple rule.",
    WITHIN_NOISE: "The audiences and the best simple rule cannot be told apart.",
}
NO_EFFECT = (
    "This counts those who had the item anyway, without being told. It is not the effect of a "
    "mailing: to measure that, tell a random half of an audience, and compare the two halves."
)


def usual_count(users: int) -> int:
    """100, unless that is over a tenth of everyone, where any list is much like any other."""
    return max((one for one in COUNTS if one <= min(100, users / 10)), default=COUNTS[0])


@dataclass(frozen=True)
class Worth:
    test: Backtest
    horizon: Horizon
    count: int
    new_only: bool
    item: int | None = None  # if it is not about the most popular

    @property
    def told(self) -> int:
        return min(self.count, self.test.most_told)

    @cached_property
    def rule(self) -> str:
        return self.test.best_rule(self.told)

    @cached_property
    def table(self) -> pd.DataFrame:
        most = self.test.most_told
        sizes = np.union1d(ROUND_SIZES[most > ROUND_SIZES], [self.told, most])
        curve = self.test.curve(sizes).set_index(["method", "told"])
        prefixes = {MODEL: "", self.rule: "rule_", RANDOM: "random_"}
        parts = [curve.xs(method).add_prefix(prefix) for method, prefix in prefixes.items()]
        table = pd.concat(parts, axis=1).assign(expected=self.test.expected[sizes])
        return table.round(4).reset_index()

    @cached_property
    def row(self) -> pd.Series:
        return self.table[self.table["told"] == self.told].iloc[0]

    @property
    def subject(self) -> str:
        if self.item is None:
            return "a popular item"
        return named(self.horizon.histories.label(self.item, 60))

    @property
    def sentence(self) -> str:
        if self.test.is_empty:
            return (
                f"Nobody who could have been told had {self.subject} in {self.horizon.held_out}, "
                "so there is nothing to count."
            )
        mean = "an average of " if self.item is None else ""
        rule = "that rule" if self.standing else "the best simple rule"
        sentences = [VERDICTS[self.standing]] if self.standing else []
        sentences += [
            f"Of {counted(self.told, 'user')} chosen for {self.subject}, {mean}{self._result('')}.",
            f"With {rule} ({RULES[self.rule]}), {self._result('rule_')}.",
        ]
        at_random = self.row["random_users"]
        if at_random > min(self.row["users"], self.row["rule_users"]):
            sentences.append(f"Of as many users at random, {self.number(at_random)} would have.")
        return " ".join(sentences)

    @cached_property
    def standing(self) -> str | None:
        """Of the rule, by how its count differs from item to item. None with too few items."""
        own, rule = (self.test.by_item(method, self.told) for method in (MODEL, self.rule))
        return standing_by_case(own, rule) if len(own) >= FEWEST_JUDGED else None

    @property
    def method(self) -> str:
        sentence = (
            f"The test holds out {self.horizon.held_out}. The audiences were made from what came "
            "before, and so were the weights behind them."
        )
        if self.item is None:
            sentence += f" The figures are means over {counted(len(self.test.items), 'item')}."
        if self.new_only:
            sentence += " Only users who had not had the item were chosen."
        return sentence

    @property
    def warnings(self) -> list[str]:
        hits = max(self.test.by_item(method, self.told).sum() for method in (MODEL, self.rule))
        if self.test.is_empty or hits >= FEW_HITS:
            return []
        return ["So few had it that the difference between the methods may be luck."]

    @property
    def about_far_off_chances(self) -> list[str]:
        expected, came = self.row["expected"], self.row["users"]
        is_telling = max(expected, came) * len(self.test.items) >= FEW_HITS
        if not is_telling or came / FAR_OFF <= expected <= came * FAR_OFF:
            return []
        return [
            f"In the test, the chances were too {'high' if expected > came else 'low'}: they "
            f"expected {self.number(expected)} users for a popular item, and {self.number(came)} "
            "had it."
        ]

    @property
    def facts(self) -> dict[str, object]:
        return {
            "sentence": self.sentence,
            "method": self.method,
            "caution": NO_EFFECT,
            "items": len(self.test.items),
            "count": self.told,
            "rule": self.rule,
            "warnings": self.warnings,
        }

    def number(self, users: float) -> str:
        if self.item is not None and users == round(users):
            return f"{users:,.0f}"
        return f"{users:,.{1 if users >= 1 else 2}f}"

    def _result(self, prefix: str) -> str:
        had = f"{self.number(self.row[f'{prefix}users'])} had it"
        if not self.test.has_revenue:
            return had
        revenue = self.row[f"{prefix}revenue"]
        return f"{had}, for a revenue of {revenue:,.{0 if revenue >= 100 else 2}f}"
