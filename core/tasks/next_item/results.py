"""What a test of next items reports."""

from typing import Literal

from ...analysis.results import Record, Results
from ...wording import per_100, times_in_100

BasketPart = Literal["all", "repeats", "new"]


class BasketScores(Record):
    """Means over customers, of the ten recommendations."""

    customers: int  # whose next basket holds such an item
    with_a_hit: float | None
    recall: float | None
    precision: float | None


class NextItemResults(Results):
    case = "user"
    methods = frozenset({"popularity", "transitions", "same_again"})
    metrics = r"(sampled_)?(hit|ndcg)@\d+|basket_(hit|recall|precision)@10|mrr|ndcg@10_with_seen"
    metric: Literal["ndcg@10"]
    baskets: dict[BasketPart, BasketScores] | None = None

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
