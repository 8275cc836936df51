"""Next items, as a task."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...analysis.results import MODEL
from ...views.address import Address
from ...views.blocks import Block
from ...views.questions import PredictQuestion
from ...views.sentences.glossary import METHOD_NAMES
from ...views.trained_run import TrainedRun
from ...wording import counted
from ..audiences import AudienceFinder, FindsAudiences
from ..examples import GOOD_AND_BAD
from ..task import Example, FilterLabels, PredictionColumns, Relates, Task
from .results import NextItemResults

if TYPE_CHECKING:
    import pandas as pd

    from ...analysis.evaluation import Evaluation
    from ...tables.notes import Notes
    from ...views.sentences.updates import Backtest
    from .problem import NextItemProblem
    from .scorers import Scorer


class NextItem(Task["NextItemProblem"], FindsAudiences, Relates):
    results = NextItemResults
    metric = "ndcg@10"
    paper_metrics = ("hit@10", "ndcg@10_with_seen", "sampled_hit@10", "sampled_ndcg@10")
    columns = PredictionColumns(
        names=(
            *("user", "rank", "item", "name", "score"),
            *("category", "had_before", "last_had", "chance"),
        ),
        subject="user",
        answer=("item", "asked"),
        earlier_lengths=(5,),
        sometimes=("due",),
    )
    filters = FilterLabels(
        find="Find a user or an item",
        only="Only the items in a file, such as those on offer now",
        count="Items for each user",
        category="Only the categories",
        not_category="Not the categories",
    )
    held_out = "the latest events"
    examples_drawn = GOOD_AND_BAD

    def evaluate(self, problem: "NextItemProblem", scorers: Mapping[str, "Scorer"]) -> "Evaluation":
        from .evaluation import evaluate

        return evaluate(problem, scorers)

    def renamed(
        self,
        tables: Mapping[str, "pd.DataFrame"],
        problem: "NextItemProblem",
        classes: Mapping[str, str],
    ) -> Mapping[str, "pd.DataFrame"]:
        tested = tables["predictions"]
        names = problem.histories.items.set_index("id")["name"]
        return {"predictions": tested.assign(name=tested["next item"].map(names))}

    def question(self, summary: Mapping[str, Any]) -> str:
        return "From what someone has had so far, can a model guess what they will have next?"

    def about_backtest(self, backtest: "Backtest") -> str:
        own = backtest[MODEL]
        has_baskets = "basket_hit@10" in own
        metric = "basket_hit@10" if has_baskets else "hit@10"
        step = "basket" if has_baskets else "event"
        baselines = [name for name in backtest if name != MODEL]
        best = max(baselines, key=lambda name: backtest[name][metric])
        return (
            f"Of the {counted(int(own['cases']), 'known user')} who came back, {own[metric]:.0%} "
            f"had one of the earlier run's ten recommendations in their next {step}. For the best "
            f"simple method, {METHOD_NAMES[best].lower()}, it is {backtest[best][metric]:.0%}."
        )

    def details(self, run: TrainedRun["NextItemProblem", object], address: Address) -> list[Block]:
        from .views import details

        return details(run, address)

    def questions(self) -> Sequence[PredictQuestion]:
        from .questions import QUESTIONS

        return QUESTIONS

    def audiences(self, problem: "NextItemProblem") -> AudienceFinder:
        from .audience.audiences import Audiences

        return Audiences(problem.histories, problem.allows_repeats)

    def related(
        self, problem: "NextItemProblem", item: str, count: int, notes: "Notes"
    ) -> "pd.DataFrame":
        from .related.relations import related

        return related(problem.histories, item, count, notes)

    def examples(self, run: TrainedRun["NextItemProblem", object]) -> list[Example]:
        from .views import examples

        return examples(run)


NEXT_ITEM = NextItem()
