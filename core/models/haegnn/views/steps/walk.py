"""HAEGNN's formulas on one node and a handful of its neighbours.

A node may have thousands. Those that are not shown are summed up in one more row.
"""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from .....views.figures import networks
from .....views.walkthroughs.counting import Counting
from .....views.walkthroughs.matrices import Matrix, given, on_top, product, quotient, times, total
from .....views.walkthroughs.steps import Step, labels, repeats
from .....wording import counted, one
from .answer import Answer
from .followed import Followed, plus
from .layers import Layers

if TYPE_CHECKING:
    from ....nodes.explanations import GraphExplainer

MOST_FEATURES = 5


def graph_steps(explainer: "GraphExplainer", node: int, structure: int = 0) -> list[Step]:
    """`structure` is the place of the one that is followed in detail."""
    followed = explainer, node, structure
    return list(_Walk(*followed).steps(Layers(*followed), Answer(*followed)))


def _layer(
    layers: Layers, answer: Answer, layer: int, vector: Matrix, closeness: Matrix
) -> Generator[Step, None, Matrix]:
    if layers.settings.layers[layer] == "scl":
        vector = yield from layers.scl(layer, vector, closeness)
    else:
        vector = yield from layers.cal(layer, vector)
    yield answer.so_far(layer, vector)
    return vector


class _Walk(Followed):
    def steps(self, layers: Layers, answer: Answer) -> Iterator[Step]:
        problem = self.problem
        place = self.structure
        yield Step(
            "neighbours",
            "A few real nodes",
            f"Each thing in the network is called a node. Here is {self.name} with "
            f"some {self.others} near it, and a few of the things that they are linked to.",
            [networks.surroundings(problem.network, problem.target, self.nodes)],
        )
        counts = problem.similarities[place].counts
        counting = Counting(
            problem.structures[place], problem.network, counts, self.node, self.nodes
        )
        yield from counting.steps("neighbours")
        similarity = yield from self._similarity(counting.counts)
        closeness = yield from self._weighted_sum(similarity)
        vector = yield from self._features()
        for layer, kind in enumerate(self.settings.layers):
            steps = _layer(layers, answer, layer, vector, closeness)
            if kind in self.settings.layers[:layer]:
                vector = yield from repeats(steps, "listening")
                yield layers.again(layer, vector)
            else:
                vector = yield from steps
        yield from answer.final(vector)

    def _similarity(self, counts: Matrix) -> Generator[Step, None, Matrix]:
        similarity = self.problem.similarities[self.structure]
        own = self.names[:1]
        from_it, to_them = similarity.totals
        whose = (
            ("back to itself", "of each back to itself")
            if similarity.mirrored
            else ("from it", "to each")
        )
        if similarity.halves and not similarity.mirrored:
            whose = ("halfway and back", "of each halfway and back")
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
            "neighbours",
            "Counts become similarities",
            f"{one(self.problem.target).capitalize()} with many links would have high counts with "
            "everyone. So each count is compared with how many instances the two have in all. "
            "The result lies between 0 and 1, and a node's similarity with itself is 1.",
            [counts, "÷ (", first, "+", second, ") × 2 =", found],
            "S(i, j) = 2 C(i, j) / (total of i + total of j);  S(i, i) = 1",
        )
        return found

    def _weighted_sum(self, followed: Matrix) -> Generator[Step, None, Matrix]:
        texts = self.settings.structures
        own = self.nodes == self.node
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
            self.structure_weights, "Learned weights", ["weight"], labels(texts), "share"
        )
        closeness = product(weights, table).called("Overall similarity", rows=self.names[:1])
        use = (
            ""
            if "scl" in self.settings.layers
            else " Only a layer that averages uses this, and this model has none."
        )
        yield Step(
            "neighbours",
            "The structures are weighed",
            "Every structure gives such a row of similarities. The model has learned a weight for "
            f"each structure, and adds the rows up with those weights.{use}",
            [weights, "×", table, "=", closeness],
            "A = Σ weight of a structure × its S",
        )
        return closeness

    def _features(self) -> Generator[Step, None, Matrix]:
        projection = self.inference.projection
        columns, sizes = self.strongest_features()
        top = columns[:MOST_FEATURES]
        rest = columns[MOST_FEATURES:]
        names = labels(self.problem.described.names.take(top), 44)
        others = given(
            sizes[MOST_FEATURES:] @ projection[rest],
            f"From its {counted(len(rest), 'other feature')}",
        )
        if not len(top):
            vector = others.called("Its vector", rows=self.names[:1])
            yield Step(
                "features",
                "It has no features",
                f"Nothing describes {self.name}, so its list of numbers, or vector, is all zeros.",
                [vector],
            )
            return vector
        values = given(sizes[:MOST_FEATURES, None], "Its strongest features", names, ["value"])
        learned = given(projection[top], "Their learned vectors", names)
        vector = total(product(values.transposed, learned), others).called(
            "Its vector", rows=self.names[:1]
        )
        yield Step(
            "features",
            "Features become a vector",
            f"What describes {self.name} are its features. The model has learned "
            f"{self.settings.dim} numbers for each feature, drawn as stripes: blue above zero, "
            "orange below. Such a list is called a vector. Added up, they make the vector of "
            f"{self.name}.",
            [values, "×", learned, *plus(others, len(rest)), "=", vector],
            "z = x W, where x are the features",
        )
        return vector
