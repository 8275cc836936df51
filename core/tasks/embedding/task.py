"""Embeddings of nodes without labels, as a task."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...views.address import Address
from ...views.blocks import Block, Folded, Table, Text
from ...views.trained_run import TrainedRun
from ...wording import plural
from ..classification.task import NODE_COLUMNS, NODE_FILTERS
from ..task import Example, Task
from .results import EmbeddingResults

if TYPE_CHECKING:
    import pandas as pd

    from ...analysis.evaluation import Evaluation
    from ...views.sentences.updates import Backtest
    from .evaluation import EmbeddingProblem, Scorer

EXAMPLES = 3
OLDER_SCORE = "This older run scored a projection of its embeddings. Run it again to score them."


class Embedding(Task["EmbeddingProblem"]):
    results = EmbeddingResults
    metric = "auc"
    columns = NODE_COLUMNS
    filters = NODE_FILTERS
    examples_drawn = "They were drawn at random. Without labels, no answer can be called wrong."

    def evaluate(
        self, problem: "EmbeddingProblem", scorers: Mapping[str, "Scorer"]
    ) -> "Evaluation":
        from .evaluation import evaluate

        return evaluate(problem, scorers)

    def renamed(
        self,
        tables: Mapping[str, "pd.DataFrame"],
        problem: "EmbeddingProblem",
        classes: Mapping[str, str],
    ) -> Mapping[str, "pd.DataFrame"]:
        """A group is called after the node that is most typical of it."""
        from ..classification.renaming import renamed_nodes
        from .groups import describe_groups

        titles = tables["groups"]["group"].to_numpy()
        membership = tables["predictions"]["prediction"].to_numpy()[:, None] == titles
        groups = describe_groups(problem.network, problem.target, membership)
        names = dict(zip(titles, groups["group"], strict=True))
        return renamed_nodes(tables, problem.nodes, names) | {"groups": groups}

    def question(self, summary: Mapping[str, Any]) -> str:
        things = plural(summary["target"])
        return f"From their links alone, can a model find out which {things} belong together?"

    def about_backtest(self, backtest: "Backtest") -> str:
        return "Without labels, the earlier run cannot be judged on the new nodes."

    def details(self, run: TrainedRun["EmbeddingProblem", object], address: Address) -> list[Block]:
        from ..classification.views import prediction_blocks

        assert isinstance(run.results, EmbeddingResults)
        blocks: list[Block] = []
        if run.results.scored != "embeddings":
            blocks.append(Text(OLDER_SCORE, "info"))

        def predictions() -> list[Block]:
            return prediction_blocks(run.problem.predictions(run.tables), address)

        return [
            *blocks,
            Folded("The groups that it found", lambda: [Table("groups", run.tables["groups"])]),
            Folded("Predictions", predictions),
        ]

    def examples(self, run: TrainedRun["EmbeddingProblem", object]) -> list[Example]:
        predictions = run.problem.predictions(run.tables)
        drawn = predictions.sample(frac=1, random_state=0).head(EXAMPLES)
        return [Example({"node": node_id}) for node_id in drawn["id"]]


EMBEDDING = Embedding()
