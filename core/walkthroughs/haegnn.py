"""HAEGNN's formulas on one node and a handful of its neighbours.

A node may have thousands. Those that are not shown are summed up in one more row.
"""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from ..figures import networks
from ..figures.style import MUTED, class_colours
from ..graphs.haegnn.model import STEP_SCALE
from ..narration.glossary import TERMS
from ..wording import counted, named, one, plural
from .counting import Counting
from .matrices import (
    LEAK,
    Matrix,
    applied,
    given,
    on_top,
    product,
    quotient,
    side_by_side,
    times,
    total,
)
from .steps import Step, labels

if TYPE_CHECKING:
    from ..graphs.haegnn.explanations import GraphExplainer

MOST_FEATURES, MOST_ATTENDED, MOST_CLASSES = 5, 6, 8


def graph_steps(explainer: "GraphExplainer", node: int, structure: int = 0) -> list[Step]:
    """`structure` is the place of the one that is followed in detail."""
    return list(_Walk(explainer, node, structure).steps())


class _Walk:
    def __init__(self, explainer: "GraphExplainer", node: int, structure: int) -> None:
        self.explainer, self.problem, self.inference = (
            explainer,
            explainer.problem,
            explainer.inference,
        )
        self.node, self.structure, self.settings = node, structure, explainer.problem.settings
        self.weights = {name: one.numpy() for name, one in explainer.trained.weights.items()}
        self.nodes = self.problem.similarities[structure].handful(node)
        self.all_names = self.problem.nodes["name"].to_numpy()
        self.names, self.name = labels(self.all_names[self.nodes]), named(self.all_names[node])
        self.others = plural(self.problem.target)
        self.classes = np.argsort(-self.inference.scores[node], kind="stable")

    def steps(self) -> Iterator[Step]:
        problem, place = self.problem, self.structure
        yield Step(
            "Network",
            "A few real nodes",
            f"The model is to say what kind of {problem.target} {self.name} is. Here it is with "
            f"some {self.others} near it, and a few of the things that they are linked to.",
            [networks.surroundings(problem.network, problem.target, self.nodes)],
        )
        counts = problem.similarities[place].counts
        counting = Counting(
            problem.structures[place], problem.network, counts, self.node, self.nodes
        )
        yield from counting.steps("Structures")
        similarity = yield from self._similarity(counting.counts)
        closeness = yield from self._weighted_sum(similarity)
        vector = yield from self._features()
        for layer, kind in enumerate(self.settings.layers):
            stage = f"Layer {layer + 1}: {kind.upper()}"
            if kind == "scl":
                vector = yield from self._scl(stage, layer, vector, closeness)
            else:
                vector = yield from self._cal(stage, layer, vector)
            yield self._answer_so_far(stage, vector)
        yield from self._answer(vector)

    def _similarity(self, counts: Matrix) -> Generator[Step, None, Matrix]:
        similarity, own = self.problem.similarities[self.structure], self.names[:1]
        from_it, to_them = similarity.totals
        whose = (
            ("back to itself", "of each back to itself")
            if similarity.mirrored
            else ("from it", "to each")
        )
        first = given(from_it[self.node], f"Instances {whose[0]}", own, ["in all"], "count")
        second = given(to_them[self.nodes], f"Instances {whose[1]}", ["each"], self.names, "count")
        ratio = quotient(total((2.0, counts)), total(first, second)).called(
            "Twice the count, over the two totals"
        )
        is_own = self.nodes == self.node
        found = total(times(ratio, given(~is_own)), given(is_own)).called(
            f"Similarity by {similarity.text}"
        )
        yield Step(
            "Structures",
            "Counts become similarities",
            f"{one(self.problem.target).capitalize()} with many links would have high counts with "
            "everyone. So each count is compared with how many instances the two have in all. "
            "The result lies between 0 and 1, and a node's similarity with itself is 1.",
            [counts, "÷ (", first, "+", second, ") × 2 =", found],
            "S(i, j) = 2 C(i, j) / (total of i + total of j);  S(i, i) = 1",
        )
        return found

    def _weighted_sum(self, followed: Matrix) -> Generator[Step, None, Matrix]:
        texts, own = self.settings.structures, self.nodes == self.node
        rows = [
            given(
                one.rows(self.nodes[:1])[:, self.nodes].toarray() + own, "", [one.text], self.names
            )
            for one in self.problem.similarities
        ]
        rows[self.structure] = followed
        table = on_top(*rows).called(
            "Similarity by each structure", rows=labels(texts), columns=self.names
        )
        weights = given(
            self._structure_weights, "Learned weights", ["weight"], labels(texts), "share"
        )
        closeness = product(weights, table).called("Overall similarity", rows=self.names[:1])
        use = (
            ""
            if "scl" in self.settings.layers
            else " Only an SCL uses this, and this model has none."
        )
        yield Step(
            "Structures",
            "The structures are weighed",
            "Every structure gives such a row of similarities. The model has learned a weight for "
            f"each structure, and adds the rows up with those weights.{use}",
            [weights, "×", table, "=", closeness],
            "A = Σ weight of a structure × its S",
        )
        return closeness

    @property
    def _structure_weights(self) -> np.ndarray:
        return np.asarray(
            special.softmax(STEP_SCALE * self.weights["structure_logits"].astype(float))
        )

    def _features(self) -> Generator[Step, None, Matrix]:
        own, projection = self.problem.features[[self.node]], self.inference.projection
        sizes = np.abs(own.data) * np.linalg.norm(projection[own.indices], axis=1)
        order = np.argsort(-sizes, kind="stable")
        top, rest = order[:MOST_FEATURES], order[MOST_FEATURES:]
        names = labels(self.problem.described.names.take(own.indices[top]), 44)
        others = given(
            own.data[rest] @ projection[own.indices[rest]],
            f"From its {counted(len(rest), 'other feature')}",
        )
        if not len(top):
            vector = others.called("Its vector", rows=self.names[:1])
            yield Step(
                "Features",
                "It has no features",
                f"Nothing describes {self.name}, so its vector starts as zeros.",
                [vector],
            )
            return vector
        values = given(own.data[top, None], "Its strongest features", names, ["value"])
        learned = given(projection[own.indices[top]], "Their learned vectors", names)
        vector = total(product(values.transposed, learned), others).called(
            "Its vector", rows=self.names[:1]
        )
        yield Step(
            "Features",
            "Features become a vector",
            f"What describes {self.name} are its features. The model has learned "
            f"{self.settings.dim} "
            "numbers for each feature, drawn as stripes: blue above zero, orange below. Added up, "
            "they make the node's vector.",
            [values, "×", learned, *_plus(others, len(rest)), "=", vector],
            "z = x W, where x are the features",
        )
        return vector

    def _projected(self, layer: int, own: Matrix, nodes: np.ndarray) -> tuple[Matrix, np.ndarray]:
        """H W of some nodes, of which the first is this one; and of all nodes."""
        inputs, names = self.inference.input(layer).numpy(), labels(self.all_names[nodes])
        vectors = on_top(own, given(inputs[nodes[1:]])).called("Their vectors", rows=names)
        if not layer:  # the first layer's W has made the vectors
            return vectors, inputs
        weights = self.weights[f"layers.{layer}.weight"]
        turned = product(vectors, given(weights, "The layer's learned weights"))
        return turned.called("Their vectors, as this layer sees them"), inputs @ weights

    def _scl(
        self, stage: str, layer: int, own: Matrix, closeness: Matrix
    ) -> Generator[Step, None, Matrix]:
        vectors, everyone = self._projected(layer, own, self.nodes)
        pairs = list(zip(self._structure_weights, self.problem.similarities, strict=True))
        sums = np.sum([weight * one.row_sums for weight, one in pairs], axis=0)
        totals = given(
            sums[self.nodes], "Each one's total similarity to all", ["total"], self.names
        )
        damping = applied("rsqrt", totals).called("One over its root")
        shares = times(times(closeness, damping), damping.part(columns=slice(1))).called(
            "How much each counts"
        )
        row = sum(weight * one.rows(self.nodes[:1]).toarray()[0] for weight, one in pairs)
        row = np.asarray(row / np.sqrt(sums * sums[self.node]))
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
            stage,
            "Neighbours are averaged",
            f"{TERMS['SCL']} Here the vector of {self.name} is mixed with those of "
            f"{counted(neighbours + len(self.nodes) - 1, 'neighbour')}.",
            [shares, "×", vectors, *_plus(rest, neighbours), "→", output],
            f"h ← ELU(Σⱼ A(i, j) / √(dᵢ dⱼ) × zⱼ{f' + {gate:.3g} × zᵢ' * bool(gate)}), where d "
            f"is a node's total similarity",
        )
        return output

    def _cal(self, stage: str, layer: int, own: Matrix) -> Generator[Step, None, Matrix]:
        table = self.explainer.attention(self.node, layer).drop(self.node)
        nodes = np.append(self.node, table.index[: MOST_ATTENDED - 1]).astype(int)
        rest = table.index[MOST_ATTENDED - 1 :].to_numpy()
        values, everyone = self._projected(layer, own, nodes)
        heads, scoring = self.settings.heads, self.weights[f"layers.{layer}.scoring"]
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
            raw, others = np.where(raw > 0, raw, LEAK * raw), [f"the {len(rest):,} others"]
            pooled = given(
                special.logsumexp(raw, axis=1)[:, None],
                "The others' matches, pooled",
                head_names,
                others,
            )
            mean = (special.softmax(raw, axis=1) @ everyone[rest] * stretches).sum(axis=0)
            matches, values = (
                side_by_side(matches, pooled),
                on_top(values, given(mean, "", others)).called(values.title),
            )
        shares = applied("softmax", matches).called("Attention", "share")
        yield self._attending(stage, layer, table, shares)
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
                f"A learned gate decides how much of the mixture is added or taken away. On "
                f"average "
                f"over all {self.others}, this layer changes a vector by {added:.0%} of its length."
            )
        yield Step(
            stage,
            "It gathers from them",
            f"{self.name} takes its neighbours' vectors in those shares. {then}",
            [shares, "×", values, "→", *([] if gate is None else sum_with_own), output],
            f"h ← {'' if gate is None else f'h + {gate[0]:.3g} × '}ELU(Σⱼ attention(j) × zⱼ), "
            f"head by head",
        )
        return output

    def _attending(self, stage: str, layer: int, table: pd.DataFrame, shares: Matrix) -> Step:
        depth = self.settings.layers[: layer + 1].count("cal")
        reached = len(self.inference.neighbours.around(self.nodes[:1], depth)[0]) - 1
        spokes = table.head(MOST_ATTENDED - 1).rename(
            columns={"prediction": "group", "attention": "strength"}
        )
        group = self.explainer.predictions["prediction"].iloc[self.node]
        colour = class_colours(self.explainer.classes, [group, *spokes["group"]])
        star = networks.star(self.all_names[self.node], colour.get(group, MUTED), spokes, colour)
        further = (
            f"Each CAL reaches one step further, since the neighbours have listened to theirs: "
            f"after {depth} of them, {counted(reached, self.problem.target)} can have reached "
            f"{self.name}."
        )
        first = (
            f"{TERMS['CAL']} {self.name} has {counted(len(table), 'close neighbour')} to choose "
            f"from. {TERMS['Head']}"
        )
        is_even = len(table) > 2 and table["attention"].max() < 2 * table["attention"].mean()
        evenly = " Here it hardly chooses: the shares are nearly even." * bool(is_even)
        return Step(
            stage,
            "It chooses whom to listen to",
            (first if depth == 1 else further) + evenly,
            [star, shares],
            "attention = softmax over j of LeakyReLU(a · zᵢ + b · zⱼ), for each head",
        )

    def _scores(self, vector: Matrix) -> tuple[Matrix, Matrix]:
        """Of all classes, in the order of the final answer."""
        weights, constants = self.inference.readout
        names = labels(np.take(self.explainer.classes, self.classes))
        readout = given(weights[self.classes], "Each class's learned vector", names)
        if self.problem.task == "embedding":
            vector, readout = applied("unit", vector), readout.called("Each group's centre")
        constant = given(constants[self.classes, None], "Learned constants", names, ["score"])
        return readout, total(product(readout, vector.transposed), constant).called(
            "Scores", columns=["score"]
        )

    def _likely(self, scores: Matrix, title: str) -> Matrix:
        if self.problem.task == "embedding":
            return scores.part(slice(MOST_CLASSES)).called(title, columns=["likeness"])
        is_several = self.inference.threshold is not None
        shares = (
            applied("sigmoid", scores)
            if is_several
            else applied("softmax", scores.transposed).transposed
        )
        return shares.part(slice(MOST_CLASSES)).called(title, "share", columns=["probability"])

    def _answer_so_far(self, stage: str, vector: Matrix) -> Step:
        readout, scores = self._scores(vector)
        best = named((scores.rows or [])[int(scores.values.argmax())])
        kind = "group" if self.problem.task == "embedding" else "class"
        return Step(
            stage,
            "The answer so far",
            f"If the model stopped here, it would compare the vector with that of each {kind}, "
            f"and {best} would fit best.",
            [
                vector,
                "×",
                readout.part(slice(MOST_CLASSES)).called(readout.title),
                "→",
                self._likely(scores, "So far"),
            ],
            "likeness = the cosine of the vector and a group's centre"
            if kind == "group"
            else (
                f"probabilities = "
                f"{'softmax' if self.inference.threshold is None else 'sigmoid'}(class vectors · "
                f"h + constants)"
            ),
        )

    def _answer(self, vector: Matrix) -> Iterator[Step]:
        inference, own = self.inference, self.explainer.predictions.iloc[self.node]
        _, scores = self._scores(vector)
        pictures: list[Matrix | str] = [_top(scores)]
        formula, said = "the answer is the group with the highest likeness", ""
        if blend := inference.blend:
            votes = sum(
                blend.weights[vote.term] * vote.shares()[self.node] for vote in inference.votes
            )
            linear = blend.linear.scores(self.problem.features[[self.node]])[0]
            parts = np.column_stack([linear, np.zeros_like(linear) + votes])[self.classes]
            simple = given(parts, "", scores.rows, ["the features alone", "the neighbours' votes"])
            scores = total((blend.model_weight, scores), product(simple, given(np.ones((2, 1)))))
            pictures += [f"× {blend.model_weight:.2f} +", _top(simple, "What simple methods add")]
            said = "The model's scores are blended with those of simple methods. "
        if self.problem.task == "classification":
            calibration = inference.calibration
            if calibration.intercepts is None:
                scores = total((float(calibration.slopes[self.classes[0]]), scores))
            else:
                slopes = given(calibration.slopes[self.classes, None])
                scores = total(
                    times(scores, slopes), given(calibration.intercepts[self.classes, None])
                )
            weight = f"{blend.model_weight:.3g} × score + the simple methods" if blend else "score"
            formula = (
                f"probabilities from {weight}, scaled so that they held true on the validation "
                f"cases"
            )
        final = self._likely(scores, "The answer")
        sure = f", with a probability of {final.values[0, 0]:.0%}" * (
            self.problem.task == "classification"
        )
        said += f"The answer for {self.name} is {named(own['prediction'])}{sure}."
        yield Step("Answer", "The answer", said, [*pictures, "→", final], formula)


def _plus(rest: Matrix, count: int) -> list[Matrix | str]:
    return ["+", rest] if count else []


def _top(matrix: Matrix, title: str = "The model's scores") -> Matrix:
    return matrix.part(slice(MOST_CLASSES)).called(title)
