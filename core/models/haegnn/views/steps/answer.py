"""From a node's vector to its class or group."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from .....views.walkthroughs.matrices import Matrix, applied, given, product, times, total
from .....views.walkthroughs.steps import Step, labels
from .....wording import named
from .followed import Followed

if TYPE_CHECKING:
    pass

MOST_CLASSES = 8


class Answer(Followed):
    def so_far(self, stage: str, vector: Matrix) -> Step:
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

    def final(self, vector: Matrix) -> Iterator[Step]:
        inference = self.inference
        own = self.explainer.predictions.iloc[self.node]
        _, scores = self._scores(vector)
        pictures: list[Matrix | str] = [_top(scores)]
        formula = "the answer is the group with the highest likeness"
        said = ""
        blend = inference.blend
        if blend:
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
        sure = ""
        if self.problem.task == "classification":
            sure = f", with a probability of {final.values[0, 0]:.0%}"
        said += f"The answer for {self.name} is {named(own['prediction'])}{sure}."
        yield Step("Answer", "The answer", said, [*pictures, "→", final], formula)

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


def _top(matrix: Matrix, title: str = "The model's scores") -> Matrix:
    return matrix.part(slice(MOST_CLASSES)).called(title)
