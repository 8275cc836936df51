"""What a test of next items reports."""

from typing import Literal

from ...analysis.results import Record, Results
from ...wording import per_100, quoted, times_in_100

BasketPart = Literal["all", "repeats", "new"]


class BasketScores(Record):
    """Means over customers, of the ten recommendations."""

    customers: int  # whose next basket holds such an item
    with_a_hit: float | None
    recall: float | None
    precision: float | None


class GoalResults(Record):
    kinds: list[str]  # that count; empty if they are too many to name
    led_up_to: float  # the share of those events that followed a look at their item
    reach: str  # how long before, at most

    @property
    def about_lead_ups(self) -> str:
        if not self.led_up_to:
            return ""
        return (
            f"Before {max(self.led_up_to, 0.01):.0%} of the events that count, the user had looked "
            f"at the same item within {self.reach}. That would give the answer away, so the model "
            "and the simple methods all guess from what came before those looks."
        )


class NextItemResults(Results):
    case = "user"
    methods = frozenset({"popularity", "transitions", "same_again", "looked_at"})
    metrics = (
        r"(sampled_)?(hit|ndcg)@\d+|basket_(hit|recall|precision)@10|mrr"
        r"|ndcg@10_with_seen|new_ndcg@10"
    )
    metric: Literal["ndcg@10"]
    baskets: dict[BasketPart, BasketScores] | None = None
    goal: GoalResults | None = None

    @property
    def caveat(self) -> str | None:
        if self.goal is None:
            return None
        kinds = f": {quoted(self.goal.kinds)}" if self.goal.kinds else ""
        return f"The score is of the events that count{kinds}. {self.goal.about_lead_ups}".strip()

    @property
    def plain_metric(self) -> str:
        return "basket_hit@10" if self.baskets else "hit@10"

    @property
    def score_in_words(self) -> str:
        share = self.test[self.plain_metric]
        if self.baskets:
            return (
                f"For {per_100(share)} customers in 100, the next basket holds at least one of "
                "the model's ten recommendations."
            )
        often = times_in_100(share)
        return f"The model makes ten guesses, and the true next item is among them {often}."

    @property
    def hidden_cases(self) -> str:
        return "latest baskets" if self.baskets else "latest events"
