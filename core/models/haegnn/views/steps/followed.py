"""The node that a HAEGNN walkthrough follows, and what all its steps know of it."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from .....views.walkthroughs.matrices import Matrix
from .....views.walkthroughs.steps import labels
from .....wording import named, plural
from ...network import STEP_SCALE

if TYPE_CHECKING:
    from ...explanations import GraphExplainer


class Followed:
    def __init__(self, explainer: "GraphExplainer", node: int, structure: int) -> None:
        self.explainer = explainer
        self.inference = explainer.inference
        self.problem = explainer.problem
        self.node = node
        self.structure = structure
        self.settings = explainer.problem.settings
        self.weights = {name: one.numpy() for name, one in explainer.trained.weights.items()}
        self.nodes = self.problem.similarities[structure].handful(node)
        self.all_names = self.problem.nodes["name"].to_numpy()
        self.names = labels(self.all_names[self.nodes])
        self.name = named(self.all_names[node])
        self.others = plural(self.problem.target)
        self.classes = np.argsort(-self.inference.scores[node], kind="stable")

    @property
    def structure_weights(self) -> np.ndarray:
        return np.asarray(
            special.softmax(STEP_SCALE * self.weights["structure_logits"].astype(float))
        )


def plus(rest: Matrix, count: int) -> list[Matrix | str]:
    return ["+", rest] if count else []
