"""Missing links, as a task."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...analysis.results import MODEL
from ...views.address import Address
from ...views.blocks import Block, Column, Download, Folded, Table, Text
from ...views.trained_run import TrainedRun
from ...wording import counted, named, one, plural
from ..task import FilterLabels, PredictionColumns, Task
from .results import LinkResults

if TYPE_CHECKING:
    import pandas as pd

    from ...analysis.evaluation import Evaluation
    from ...views.sentences.updates import Backtest
    from .evaluation import LinkProblem, Scorer

WORSE_THAN_CHANCE = (
    "Picking what has the most links does worse than chance here. That happens where all have "
    "about as many links, since hiding one leaves its owner with fewer than the others. So "
    "compare the model with chance."
)
TIES = "A link that ties with other candidates has the middle of their ranks."


class MissingLinks(Task["LinkProblem"]):
    results = LinkResults
    metric = "mrr"
    columns = PredictionColumns(
        names=("source", "rank", "target", "name", "score", "source_name"),
        subject="source",
        subject_name="source_name",
        answer=("target", "other"),
        earlier_lengths=(5,),
    )
    held_out = "the held-out links"
    filters = FilterLabels(
        find="Find a source or a target",
        only="Only the targets in a file",
        count="Links for each node",
    )

    def evaluate(self, problem: "LinkProblem", scorers: Mapping[str, "Scorer"]) -> "Evaluation":
        from .evaluation import evaluate

        return evaluate(problem, scorers)

    def renamed(
        self,
        tables: Mapping[str, "pd.DataFrame"],
        problem: "LinkProblem",
        classes: Mapping[str, str],
    ) -> Mapping[str, "pd.DataFrame"]:
        links = problem.links
        tested = tables["tested"].copy()
        for end, kind in (("source", links.question.source), ("target", links.question.target)):
            names = links.network.nodes[kind].set_index("id")["name"]
            tested[f"{end}_name"] = tested[end].map(names)
        return {"tested": tested}

    def question(self, summary: Mapping[str, Any]) -> str:
        asked = summary["predicted"]
        return (
            f"From the links that are known, can a model tell which {plural(asked['target'])} "
            f"{one(asked['source'])} is also linked to by {named(asked['relation'])}?"
        )

    def about_predictions(self, table: "pd.DataFrame") -> str:
        first = table.iloc[0]
        return (
            f"The likeliest new link of {named(first['source_name'])} is to {named(first['name'])}."
        )

    def about_backtest(self, backtest: "Backtest") -> str:
        own = backtest[MODEL]
        return (
            f"Of {counted(int(own['cases']), 'new link')} between known nodes, the earlier run had "
            f"{own['hit@10']:.0%} among its first ten guesses."
        )

    def details(self, run: TrainedRun["LinkProblem", object], address: Address) -> list[Block]:
        results = run.results
        assert isinstance(results, LinkResults)
        blocks: list[Block] = []
        # A lead over a baseline that is worse than chance is no achievement.
        if results.intervals["degree"][1] < results.baselines["chance"][results.metric]:
            blocks.append(Text(WORSE_THAN_CHANCE, "info"))

        def hidden_links() -> list[Block]:
            tested = run.tables["tested"].sort_values("rank", kind="stable")
            ends = {"source_name": Column("From"), "target_name": Column("To")}
            return [
                Text(f"The best single structure is {results.best_structure}."),
                Table("tested", tested[[*ends, "rank"]], ends | {"rank": Column(form="g")}, TIES),
                Download("All of them", "tested", tested),
            ]

        return [*blocks, Folded("The hidden links, and where the model ranked them", hidden_links)]


MISSING_LINKS = MissingLinks()
