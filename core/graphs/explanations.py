"""What a trained HAEGNN attends to, with names."""

import numpy as np
import pandas as pd
import torch

from .haegnn import CAL
from .task import GraphTask


class GraphExplainer:
    def __init__(self, task: GraphTask) -> None:
        self.task = task
        with torch.no_grad():
            self.outputs = task.module.layer_outputs(task.graph)
        self.layers = {
            place: layer for place, layer in enumerate(task.module.layers) if isinstance(layer, CAL)
        }

    def openness(self, layer: int) -> float:
        """The size of what a CAL adds, relative to its output. Near 0, its gate is closed."""
        cal, output = self.layers[layer], self.outputs[layer]
        if cal.gate is None:
            return 1.0
        with torch.no_grad():
            before = self.outputs[layer - 1] if layer else self.task.graph.features @ cal.weight
            return float((output - before).norm() / output.norm().clamp(min=1e-12))

    def attention(self, node: int, layer: int) -> pd.DataFrame:
        """A row for each neighbour, most attended first: `attention` is the mean of the heads."""
        task = self.task
        assert task.neighbours is not None
        neighbours = task.neighbours.of(node).astype(np.int64)
        inputs = self.outputs[layer - 1] if layer else task.graph.features
        with torch.no_grad():
            heads = self.layers[layer].weights(inputs, node, torch.from_numpy(neighbours)).numpy()
        linked = {
            s.text: s.pairs(np.full(len(neighbours), node), neighbours) > 0
            for s in task.problem.similarities
        }
        table = task.problem.nodes.iloc[neighbours].assign(
            attention=heads.mean(axis=0),
            via=[
                "itself" if other == node else ", ".join(t for t, on in linked.items() if on[place])
                for place, other in enumerate(neighbours)
            ],
            **{f"head {number + 1}": weights for number, weights in enumerate(heads)},
        )
        return table.sort_values("attention", ascending=False)
