"""The questions that can be asked of a trained model's answers."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ....analysis.projection import sampled_rows
from ....data.networks.labels import Labels
from ....data.networks.similarity.middles import middles_of
from ....errors import InputError, offer
from ..inference import Inference
from .attribution import Linearised, with_blend
from .reasons import Reasons


@dataclass(frozen=True)
class WhatIf:
    margin: float
    prediction: str


class Why:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.linearised = Linearised(inference)
        problem = inference.problem
        self.classes = problem.classes(inference.tables)
        self.middles = cache(lambda place: middles_of(problem.structures[place], problem.network))
        self.of_node = lru_cache(2)(self._of_node)
        self.of_class = lru_cache(1)(self._of_class)

    def ranked_classes(self, node: int) -> list[str]:
        scores = self.inference.scores[node]
        return [self.classes[column] for column in np.argsort(-scores, kind="stable")]

    def what_if(self, reasons: Reasons, blank: list[int]) -> WhatIf:
        """The same margin, and the answer, computed anew with some nodes' features blank."""
        anew = self.inference.scores_without(blank)[reasons.subjects]
        scores = dict(zip(self.classes, anew[0], strict=True))
        bar = scores[reasons.against] if reasons.against else self.inference.threshold_score
        predicted = self.inference.decide(anew)
        (prediction,) = Labels(self.classes, predicted).names_of(predicted)
        return WhatIf(float(scores[reasons.answer] - (bar or 0)), prediction)

    def _of_node(self, node: int, against: str | None = None, label: str | None = None) -> Reasons:
        """Why `label`, by default the top class, rather than the next one or the threshold."""
        ranked = self.ranked_classes(node)
        answer = self._known(label, "--label") or ranked[0]
        against = self._known(against, "--against")
        if against == answer:
            raise InputError(
                "--against", f"'{answer}' is the answer itself.", "Give another class."
            )
        if against is None and self.inference.threshold is None:
            against = next((name for name in ranked if name != answer), None)
        others = None if against is None else np.array([self.classes.index(against)])
        return self._reasons(np.array([node]), answer, against, others)

    def _of_class(self, name: str) -> Reasons | None:
        """The mean reasons of a sample of the nodes predicted as this class, if there are any."""
        inference = self.inference
        column = self.classes.index(name)
        is_member = inference.decide(inference.scores)[:, column]
        members = np.flatnonzero(is_member & inference.problem.has_evidence)
        if not len(members):
            return None
        nodes = members[sampled_rows(len(members), Reasons.MOST_SUBJECTS)]
        others = None
        if inference.threshold is None and len(self.classes) > 1:
            scores = inference.scores[nodes]
            scores[:, column] = -np.inf
            others = scores.argmax(axis=1)
        return self._reasons(nodes, name, None, others)

    def _reasons(
        self, nodes: np.ndarray, answer: str, against: str | None, others: np.ndarray | None
    ) -> Reasons:
        """`others` are the columns of the classes that each node's answer is compared with."""
        inference = self.inference
        vectors, constants = self.inference.readout
        # The margin is the sum of these times the nodes' scores.
        contrasts = np.zeros((len(nodes), len(self.classes)))
        contrasts[:, self.classes.index(answer)] = 1 / len(nodes)
        if others is not None:
            contrasts[np.arange(len(nodes)), others] = -1 / len(nodes)
        bar = (inference.threshold_score or 0) if others is None else 0
        blend = inference.blend
        lengths = inference.lengths(inference.embeddings[nodes])
        weight = blend.model_weight if blend else 1.0
        attribution = self.linearised.attribute(nodes, weight * contrasts @ vectors / lengths)
        if blend:
            constants = weight * constants + blend.linear.constants
            attribution = with_blend(attribution, inference, nodes, contrasts)
        margin = float((contrasts * inference.scores[nodes]).sum()) - bar
        constant = float(contrasts.sum(axis=0) @ constants) - bar
        return Reasons(
            inference, self.middles, nodes, answer, against, margin, constant, attribution
        )

    def _known(self, name: str | None, where: str) -> str | None:
        if name is not None and name not in self.classes:
            raise InputError(where, f"No class is '{name}'.", offer(name, self.classes))
        return name
