"""From a node's vector to its class or group."""

from collections.abc import Iterator

import numpy as np

from .....views.sentences.glossary import SIGNALS
from .....views.walkthroughs.matrices import Matrix, applied, given, product, times, total
from .....views.walkthroughs.steps import Step, labels
from .....wording import named
from .followed import Followed

MOST_CLASSES = 8


class Answer(Followed):
    def so_far(self, layer: int, vector: Matrix) -> Step:
        readout, scores = self._scores(vector)
        best = named((scores.rows or [])[int(scores.values.argmax())])
        kind = "group" if self.problem.task == "embedding" else "class"
        return Step(
            "listening",
            f"Layer {layer + 1}: The answer so far",
            f"Each {kind} has a vector too. If the model stopped here, it would compare the "
            f"vector of {self.name} with those, and {best} would fit best.",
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

    def final(self, vector: Matrix) -> Iterator[Step]:
        inference = self.inference
        own = self.explainer.predictions.iloc[self.node]
        readout, scores = self._scores(vector)
        yield self._own(vector, readout, scores)
        pictures: list[Matrix | str] = [_top(scores)]
        formula = "the answer is the group with the highest likeness"
        said = ""
        blend = inference.blend
        if blend:
            parts = self.blended()
            del parts["model"]
            added = np.column_stack(list(parts.values()))[self.classes]
            simple = given(added, "", scores.rows, [SIGNALS[signal][0] for signal in parts])
            ones = given(np.ones((len(parts), 1)))
            scores = total((blend.model_weight, scores), product(simple, ones))
            pictures += [f"× {blend.model_weight:.2f} +", _top(simple, "What simple methods add")]
            said = (
                f"The neural network's scores are multiplied by {blend.model_weight:.2f}, which "
                "says how far it is trusted, and those of simple methods are added. The weights "
                "are those that worked best on cases kept out of training. "
            )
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
        sure = ""
        if self.problem.task == "classification":
            sure = f", with a probability of {final.values[0, 0]:.0%}"
        said += f"The answer for {self.name} is {named(own['prediction'])}{sure}."
        yield Step(
            "balance" if blend else "answer", "The answer", said, [*pictures, "→", final], formula
        )

    def _own(self, vector: Matrix, readout: Matrix, scores: Matrix) -> Step:
        best = named((scores.rows or [])[int(scores.values.argmax())])
        return Step(
            "map",
            "The neural network's scores",
            f"The last vector of {self.name} is its place on the map. It is multiplied number by "
            "number with the vector of each possible answer, and the results are added up. All "
            "these learned sums together are called a neural network, and it scores "
            f"{best} highest.",
            [vector, "×", _top(readout, readout.title), "→", _top(scores)],
            "score of an answer = its vector · h + its constant",
            key="scores",
        )

    def _scores(self, vector: Matrix) -> tuple[Matrix, Matrix]:
        """The scores of all classes, in the order of the final answer."""
        weights, constants = self.inference.readout
        names = labels(np.take(self.explainer.classes, self.classes))
        readout = given(weights[self.classes], "Each class's learned vector", names)
        if self.problem.task == "embedding":
            vector = applied("unit", vector)
            readout = readout.called("Each group's centre")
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


def _top(matrix: Matrix, title: str = "The neural network's scores") -> Matrix:
    return matrix.part(slice(MOST_CLASSES)).called(title)
