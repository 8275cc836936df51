"""What a trained HAEGNN attends to and why it predicts what it does, with names.

Layer outputs and neighbour lists were stored with the run, so nothing here needs the whole graph.
"""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...analysis.projection import sampled_rows
from ..similarity.neighbours import Neighbours
from .model import CAL, HAEGNN
from .problem import GraphProblem

ITSELF = "itself"
SAMPLED_NODES = 1000


class GraphExplainer:
    def __init__(
        self,
        problem: GraphProblem,
        weights: Mapping[str, Tensor],
        array: Callable[[str], np.ndarray],
        tables: Mapping[str, pd.DataFrame],
    ) -> None:
        self.problem, self.array, self.tables = problem, cache(array), tables
        self.predictions, settings = tables["predictions"], problem.settings
        sizes = len(weights["layers.0.weight"]), len(settings.structures)
        model = HAEGNN(*sizes, len(weights["classifier.bias"]), settings)
        model.load_state_dict(weights)
        self.layers = {n: layer for n, layer in enumerate(model.layers) if isinstance(layer, CAL)}
        if 0 in self.layers:
            # With W moved into its input, a first CAL reads dense vectors like any other.
            self._projected_features = problem.features @ weights["layers.0.weight"].numpy()
            self.layers[0].weight.data = torch.eye(settings.dim)
        model.eval().requires_grad_(False)
        self.class_attention = cache(self._class_attention)

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours.unpacked(self.array("neighbours"))

    @cached_property
    def classes(self) -> list[str]:
        return self.problem.classes(self.tables)

    def output(self, layer: int) -> np.ndarray:
        is_last = layer == len(self.problem.settings.layers) - 1
        return self.array("embeddings" if is_last else f"layer-{layer}")

    def input(self, layer: int) -> np.ndarray:
        return self.output(layer - 1) if layer else np.asarray(self._projected_features)

    def layer_contribution(self, layer: int) -> float:
        """The size of what a CAL adds, relative to its output. Near 0, its gate is closed."""
        if self.layers[layer].gate is None:
            return 1.0
        before, after = self.input(layer)[:10_000], self.output(layer)[:10_000]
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

    def explain(self, node_id: str) -> dict[str, Any]:
        """What `explain` prints. The neighbours are those of the last CAL, if there is one."""
        node = self.problem.network.find_node(self.problem.target, node_id)
        found: dict[str, Any] = {"neighbours": [], "layer_adds": None}
        if self.layers:
            neighbours = self.attention(node, last := max(self.layers))
            listed = neighbours[["id", "name", "attention", "prediction", "via"]].to_dict("records")
            found = {"neighbours": listed, "layer_adds": self.layer_contribution(last)}
        without = self.without_each_structure(node).rename(columns=lambda c: c.replace(" ", "_"))
        own = self.predictions.take([node]).to_dict("records")[0]
        return {str(k): v for k, v in own.items()} | {"without": without.to_dict("records")} | found

    def answers(self) -> pd.DataFrame:
        return self.predictions

    def check(self) -> None:
        """Fails if the stored parts do not fit together."""
        size, layers = len(self.problem.nodes), range(len(self.problem.settings.layers))
        if {len(self.predictions), *(len(self.output(layer)) for layer in layers)} != {size}:
            raise ValueError("its results are of other nodes than its data")
        self.explain(self.problem.nodes["id"].iloc[-1])

    def _weights(self, node: int, layer: int) -> tuple[np.ndarray, np.ndarray]:
        neighbours = self.neighbours.of(node)
        inputs, own = torch.from_numpy(self.input(layer)[neighbours]), (neighbours == node).argmax()
        return neighbours, self.layers[layer].weights(inputs, int(own)).numpy()

    def _class_attention(self, layer: int) -> pd.DataFrame:
        """Of the attention that one predicted class gives to other nodes, each class's share."""
        names = self.predictions["prediction"]
        order = pd.Index([*self.classes, *sorted(set(names.unique()) - set(self.classes))])
        codes, sums = order.get_indexer(pd.Index(names)), np.zeros((len(order), len(order)))
        for node in sampled_rows(len(names), SAMPLED_NODES):
            neighbours, heads = self._weights(node, layer)
            given = heads.mean(axis=0) * (neighbours != node)
            sums[codes[node]] += np.bincount(codes[neighbours], given, len(order))
        table = pd.DataFrame(sums, order, order)
        used = order[np.sort(np.argsort(-sums.sum(axis=1), kind="stable")[:30])]
        return table.div(table.sum(axis=1), axis=0).loc[used, used]
