"""What a trained model attends to."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch

from ...analysis.projection import sampled_rows
from ...data.networks.update import Update
from ...learning.cores import CPU
from ...learning.predict_options import PredictOptions
from ...learning.trained import Trained
from ...tables.later.changes import Changes
from ...tasks.classification.results import GraphResults, StructureResults
from .inference import Inference
from .neighbourhoods import Neighbourhoods
from .network import AttentionLayer
from .predictions import backtest, for_nodes, run_on
from .problem import GraphProblem
from .reasons.why import Why
from .training import GraphTraining

ITSELF = "itself"
SAMPLED_NODES = 1000
MOST_REASONS = 10


class GraphExplainer:
    def __init__(self, problem: GraphProblem, trained: Trained) -> None:
        self.problem = problem
        self.trained = trained
        self.inference = inference = Inference(problem, trained)
        self.tables = inference.tables
        if not trained.is_as_tested:
            self.tables.pop("without", None)
            self.tables["predictions"] = inference.predictions()
        self.predictions = problem.predictions(self.tables)
        self.classes = problem.classes(self.tables)
        self.why = Why(inference)
        layers = enumerate(inference.model.layers)
        self.layers = {place: layer for place, layer in layers if isinstance(layer, AttentionLayer)}
        self.class_attention = cache(self._class_attention)

    @property
    def neighbours(self) -> Neighbourhoods:
        return self.inference.neighbours

    def output(self, layer: int) -> np.ndarray:
        return self.inference.output(layer).numpy()

    def input(self, layer: int) -> np.ndarray:
        return self.inference.input(layer).numpy()

    @cached_property
    def attention_changes(self) -> float | None:
        stored = self.trained.results.attention_changes
        return self.inference.attention_changes() if stored is None else stored

    @cached_property
    def structures(self) -> list[StructureResults]:
        """Each structure's results, with a verdict also for the first runs, which stored none."""
        results = self.trained.results
        assert isinstance(results, GraphResults)
        if results.has_verdicts:
            return results.structures
        task = GraphTraining(self.problem, CPU)
        task.module.eval().requires_grad_(False).load_state_dict(self.trained.weights)
        return [
            one.model_copy(update=judged.as_dict() | {"sentence": sentence})
            for one, judged, sentence in zip(
                results.structures, task.judgements(), self.problem.sentences.values(), strict=True
            )
        ]

    @cached_property
    def telling_node(self) -> int:
        """A test node with a right and clear answer, which more structures connect than most."""
        table = self.predictions
        degrees = np.sum([one.connected for one in self.problem.similarities], axis=0)
        preferences = [table["evidence"].to_numpy(), degrees > 0]
        if self.problem.task == "classification":
            preferences.append((table["part"] == "test").to_numpy())
            preferences.append((table["label"] == table["prediction"]).to_numpy())
        rows = np.arange(len(table))
        for is_preferred in preferences:
            rows = rows[is_preferred[rows]] if is_preferred[rows].any() else rows
        if "confidence" in table:  # the reasons for a toss-up point both ways
            confidence = table["confidence"].to_numpy()[rows]
            rows = rows[~(confidence < np.median(confidence))]
        return int(rows[np.argsort(degrees[rows], kind="stable")[len(rows) * 3 // 4]])

    @property
    def example(self) -> tuple[str, np.ndarray]:
        """A type, and a few of its nodes that are close to each other."""
        found = (one.handful(self.telling_node) for one in self.problem.similarities)
        return self.problem.target, max(found, key=len)

    def layer_contribution(self, layer: int) -> float:
        """The size of what a layer adds, relative to its output. Near 0, its gate is closed."""
        if self.layers[layer].gate is None:
            return 1.0
        before = self.input(layer)[:10_000]
        after = self.output(layer)[:10_000]
        return float(np.linalg.norm(after - before) / (np.linalg.norm(after) + 1e-12))

    def attention(self, node: int, layer: int) -> pd.DataFrame:
        """A row for each neighbour, most attended first: `attention` is the mean of the heads."""
        neighbours, heads = self._weights(node, layer)
        table = self.predictions.take(neighbours)[["id", "name", "prediction"]].assign(
            attention=heads.mean(axis=0),
            via=self.connections(node, neighbours),
            **{f"head {number + 1}": weights for number, weights in enumerate(heads)},
        )
        return table.sort_values("attention", ascending=False, kind="stable")

    def connections(self, node: int, others: np.ndarray) -> list[str]:
        """For each of the others, the structures that link the node to it."""
        linked = {
            s.text: s.counts.pairs(np.full(len(others), node), others) > 0
            for s in self.problem.similarities
        }
        return [
            ITSELF if other == node else ", ".join(t for t, on in linked.items() if on[place])
            for place, other in enumerate(others)
        ]

    def structures_between(self, node: int, other: int) -> list[str]:
        pair = np.array([node]), np.array([other])
        return [s.text for s in self.problem.similarities if s.counts.pairs(*pair)[0] > 0]

    def without_each_structure(self, node: int) -> pd.DataFrame:
        """The node's prediction, and the confidence lost, with each structure taken out."""
        if "without" not in self.tables:
            return pd.DataFrame(columns=["structure", "prediction", "confidence lost"])
        rows = self.tables["without"].iloc[node :: len(self.predictions)]
        rows = rows.assign(structure=self.problem.settings.structures)
        return rows[["structure", "prediction", "confidence lost"]].reset_index(drop=True)

    def explain(
        self,
        node_id: str,
        against: str | None = None,
        without: Sequence[str] = (),
        label: str | None = None,
    ) -> dict[str, Any]:
        """What `explain` prints. The neighbours are those of the last attention layer, if any."""
        node, *blank = (
            self.problem.network.find_node(self.problem.target, one) for one in (node_id, *without)
        )
        reasons = self.why.of_node(node, against, label)
        why = reasons.as_dict(MOST_REASONS)
        if blank:
            what_if = self.why.what_if(reasons, blank)
            why |= {"margin_without": what_if.margin, "prediction_without": what_if.prediction}
        found: dict[str, Any] = {"neighbours": [], "layer_adds": None}
        if self.layers:
            last = max(self.layers)
            neighbours = self.attention(node, last)
            listed = neighbours[["id", "name", "attention", "prediction", "via"]].to_dict("records")
            found = {"neighbours": listed, "layer_adds": self.layer_contribution(last)}
        ablated = self.without_each_structure(node).rename(columns=lambda c: c.replace(" ", "_"))
        own = self.predictions.take([node]).to_dict("records")[0]
        return (
            {str(k): v for k, v in own.items()}
            | {"why": why, "without": ablated.to_dict("records")}
            | found
        )

    def answers(self) -> pd.DataFrame:
        return self.predictions

    def predict(self, options: PredictOptions) -> pd.DataFrame:
        return for_nodes(self.inference, self.predictions, options)

    def with_later_files(self, update: Update) -> tuple["GraphExplainer", Changes]:
        network, changes = update.for_answers()
        problem = self.problem.grown(network)
        return GraphExplainer(problem, run_on(self.inference, problem)), changes

    def backtest(self, update: Update) -> dict[str, dict[str, float]]:
        if update.new_labels.empty:
            return {}
        return backtest(self.with_later_files(update)[0].inference, update.new_labels)

    @property
    def choices(self) -> pd.DataFrame:
        return self.problem.nodes

    @property
    def categories(self) -> list[str]:
        return self.classes

    def check(self) -> None:
        """Fails if the stored parts do not fit together."""
        size = len(self.problem.nodes)
        layers = range(len(self.problem.settings.layer_names))
        if {len(self.predictions), *(len(self.output(layer)) for layer in layers)} != {size}:
            raise ValueError("its results are of other nodes than its data")
        self.without_each_structure(size - 1)
        if self.layers:
            self.attention(size - 1, max(self.layers))

    def _weights(self, node: int, layer: int) -> tuple[np.ndarray, np.ndarray]:
        """The neighbours, and each head's attention to them, summed over the groups by weight."""
        neighbours = self.neighbours.of(node)
        attending = self.layers[layer]
        order = np.argsort(neighbours)
        by_group = []
        for group, weight in enumerate(attending.group_weights):
            members = self.neighbours.groups[group].of(node)
            inputs = torch.from_numpy(self.input(layer)[members])
            heads = attending.weights(inputs, int((members == node).argmax()), group).numpy()
            spread = np.zeros((len(heads), len(neighbours)), heads.dtype)
            spread[:, order[np.searchsorted(neighbours, members, sorter=order)]] = weight * heads
            by_group.append(spread)
        return neighbours, np.sum(by_group, axis=0)

    def _class_attention(self, layer: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Of the attention that one predicted class gives to other nodes, each class's share.

        The second table is what even attention over the same neighbours would give.
        """
        names = self.predictions["prediction"]
        order = pd.Index([*self.classes, *sorted(set(names.unique()) - set(self.classes))])
        codes = order.get_indexer(pd.Index(names))
        sums = np.zeros((2, len(order), len(order)))
        for node in sampled_rows(len(names), SAMPLED_NODES):
            neighbours, heads = self._weights(node, layer)
            for table, given in zip(sums, (heads.mean(axis=0), 1 / len(neighbours)), strict=True):
                to_others = given * (neighbours != node)
                table[codes[node]] += np.bincount(codes[neighbours], to_others, len(order))
        used = order[np.sort(np.argsort(-sums[0].sum(axis=1), kind="stable")[:30])]
        tables = (pd.DataFrame(table, order, order) for table in sums)
        learned, even = (one.div(one.sum(axis=1), axis=0).loc[used, used] for one in tables)
        return learned, even
