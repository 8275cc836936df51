"""An SCL and a CAL, worked out for one node."""

from collections.abc import Generator

import numpy as np
import pandas as pd
from scipy import special

from .....views.figures import networks
from .....views.figures.style import MUTED, class_colours
from .....views.sentences.glossary import TERMS
from .....views.walkthroughs.matrices import (
    LEAK,
    Matrix,
    applied,
    given,
    on_top,
    product,
    side_by_side,
    times,
    total,
)
from .....views.walkthroughs.steps import Step, labels
from .....wording import counted
from ...network import STEP_SCALE
from .followed import Followed, plus

MOST_ATTENDED = 6
LAYER = "One round of listening is called a layer. "


class Layers(Followed):
    shares: Matrix  # how much each neighbour counted in the latest layer

    def again(self, layer: int, output: Matrix) -> Step:
        """Stands for the steps of the latest layer, which is of a kind that has come before."""
        kind = self.settings.layers[layer]
        said = (
            f"Layer {layer + 1} repeats the steps of layer {self.settings.layers.index(kind) + 1}, "
            "with learned numbers of its own. The neighbours have listened to theirs by now, so "
            "each round reaches one step further."
        )
        if kind == "cal":
            depth = self.settings.layers[: layer + 1].count("cal")
            reached = len(self.inference.neighbours.around(self.nodes[:1], depth)[0]) - 1
            said += (
                f" After {depth} rounds of attention, {counted(reached, self.problem.target)} can "
                f"have reached {self.name}."
            )
        pictures: list[Matrix | str] = [self.shares, "→", output]
        title = f"Layer {layer + 1} does it again"
        return Step("listening", title, said, pictures, key=f"again-{layer + 1}")

    def scl(self, layer: int, own: Matrix, closeness: Matrix) -> Generator[Step, None, Matrix]:
        vectors, everyone = self._projected(layer, own, self.nodes)
        row, sums = self.averaging
        totals = given(
            sums[self.nodes], "Each one's total similarity to all", ["total"], self.names
        )
        damping = applied("rsqrt", totals).called("One over its root")
        shares = times(times(closeness, damping), damping.part(columns=slice(1))).called(
            "How much each counts"
        )
        self.shares = shares
        row = row.copy()
        row[self.nodes] = 0
        neighbours = int(np.count_nonzero(row))
        rest = given(row @ everyone, f"From its {counted(neighbours, 'other neighbour')}")
        mixed = total(product(shares, vectors), rest).called("The mixture")
        gate = STEP_SCALE * float(self.weights.get(f"layers.{layer}.gate", [0])[0])
        kept = (
            total(mixed, (gate, vectors.part(slice(1)))).called("With some of its own vector")
            if gate
            else mixed
        )
        output = applied("elu", kept).called(
            f"Its vector after layer {layer + 1}", rows=self.names[:1]
        )
        yield Step(
            "listening",
            f"Layer {layer + 1}: Neighbours are averaged",
            f"{LAYER if not layer else ''}{TERMS['SCL']} Here the vector of {self.name} is "
            f"mixed with those of {counted(neighbours + len(self.nodes) - 1, 'neighbour')}.",
            [shares, "×", vectors, *plus(rest, neighbours), "→", output],
            f"h ← ELU(Σⱼ A(i, j) / √(dᵢ dⱼ) × zⱼ{f' + {gate:.3g} × zᵢ' if gate else ''}), where d "
            f"is a node's total similarity",
        )
        return output

    def cal(self, layer: int, own: Matrix) -> Generator[Step, None, Matrix]:
        table = self.explainer.attention(self.node, layer).drop(self.node)
        nodes = np.append(self.node, table.index[: MOST_ATTENDED - 1]).astype(int)
        rest = table.index[MOST_ATTENDED - 1 :].to_numpy()
        values, everyone = self._projected(layer, own, nodes)
        heads = self.settings.heads
        scoring = self.weights[f"layers.{layer}.scoring"]
        head_names = [f"head {head + 1}" for head in range(heads)]
        # Each head reads its own stretch of a vector.
        stretches = np.kron(np.eye(heads), np.ones(scoring.shape[2]))
        asking, offering = (stretches * scoring[:, side].ravel() for side in (0, 1))
        own_score = product(
            given(asking, "Learned weights for the node that asks", head_names),
            values.part(slice(1)).transposed,
        )
        scores = product(
            given(offering, "Learned weights for a neighbour", head_names), values.transposed
        )
        matches = applied("leaky", total(scores, own_score).called("Both scores together")).called(
            "How well each matches"
        )
        if len(rest):
            raw = offering @ everyone[rest].T + own_score.values
            raw = np.where(raw > 0, raw, LEAK * raw)
            others = [f"the {len(rest):,} others"]
            pooled = given(
                special.logsumexp(raw, axis=1)[:, None],
                "The others' matches, pooled",
                head_names,
                others,
            )
            mean = (special.softmax(raw, axis=1) @ everyone[rest] * stretches).sum(axis=0)
            matches = side_by_side(matches, pooled)
            values = on_top(values, given(mean, "", others)).called(values.title)
        shares = applied("softmax", matches).called("Attention", "share")
        self.shares = shares
        yield self._attending(layer, table, shares)
        gathered = product(given(np.ones(heads)), times(product(shares, values), given(stretches)))
        change = applied("elu", gathered.called("The mixture")).called(
            "What it gathers", rows=self.names[:1]
        )
        gate = self.weights.get(f"layers.{layer}.gate")
        output = total(change) if gate is None else total(own, (float(gate[0]), change))
        output = output.called(f"Its vector after layer {layer + 1}", rows=self.names[:1])
        added = self.explainer.layer_contribution(layer)
        sum_with_own: list[Matrix | str] = [
            own,
            f"{'+' if gate[0] >= 0 else '-'} {abs(gate[0]):.2f} ×" if gate is not None else "",
            change,
            "=",
        ]
        then = "The mixture becomes its new vector."
        if gate is not None:
            then = (
                f"The mixture is multiplied by {abs(gate[0]):.2f}, a learned number called the "
                f"gate, and {'added to' if gate[0] >= 0 else 'taken from'} its own vector. On "
                f"average over all {self.others}, this layer changes a vector by {added:.0%} of "
                "its length."
            )
        yield Step(
            "listening",
            f"Layer {layer + 1}: It gathers from them",
            f"{self.name} takes its neighbours' vectors in those shares. {then}",
            [shares, "×", values, "→", *([] if gate is None else sum_with_own), output],
            f"h ← {'' if gate is None else f'h + {gate[0]:.3g} × '}ELU(Σⱼ attention(j) × zⱼ), "
            f"head by head",
        )
        return output

    def _projected(self, layer: int, own: Matrix, nodes: np.ndarray) -> tuple[Matrix, np.ndarray]:
        """The product H W for some nodes, starting with the followed one, and for all nodes."""
        inputs = self.inference.input(layer).numpy()
        names = labels(self.all_names[nodes])
        vectors = on_top(own, given(inputs[nodes[1:]])).called("Their vectors", rows=names)
        if not layer:  # the first layer's W has made the vectors
            return vectors, inputs
        weights = self.weights[f"layers.{layer}.weight"]
        turned = product(vectors, given(weights, "The layer's learned weights"))
        return turned.called("Their vectors, as this layer sees them"), inputs @ weights

    def _attending(self, layer: int, table: pd.DataFrame, shares: Matrix) -> Step:
        spokes = table.head(MOST_ATTENDED - 1).rename(
            columns={"prediction": "group", "attention": "strength"}
        )
        group = self.explainer.predictions["prediction"].iloc[self.node]
        colour = class_colours(self.explainer.classes, [group, *spokes["group"]])
        star = networks.star(self.all_names[self.node], colour.get(group, MUTED), spokes, colour)
        said = (
            f"{LAYER if not layer else ''}{TERMS['CAL']} {self.name} has "
            f"{counted(len(table), 'close neighbour')} to choose from, and the shares that it "
            f"gives them are called its attention. {TERMS['Head']}"
        )
        is_even = len(table) > 2 and table["attention"].max() < 2 * table["attention"].mean()
        evenly = " Here it hardly chooses: the shares are nearly even." if is_even else ""
        return Step(
            "listening",
            f"Layer {layer + 1}: It chooses whom to listen to",
            said + evenly,
            [star, shares],
            "attention = softmax over j of LeakyReLU(a · zᵢ + b · zⱼ), for each head",
        )
