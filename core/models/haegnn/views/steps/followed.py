"""The node that a HAEGNN walkthrough follows, and what all its steps know of it."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from .....analysis.results import Signal
from .....views.walkthroughs.matrices import Matrix
from .....views.walkthroughs.steps import labels
from .....wording import named, plural
from ...network import STEP_SCALE

if TYPE_CHECKING:
    from ....nodes.explanations import GraphExplainer
from ...settings import GraphSettings


class Followed:
    def __init__(self, explainer: "GraphExplainer", node: int, structure: int) -> None:
        self.explainer = explainer
        self.inference = explainer.inference
        self.problem = explainer.problem
        self.node = node
        self.structure = structure
        settings = explainer.problem.settings
        assert isinstance(settings, GraphSettings)
        self.settings = settings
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

    def strongest_features(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns and values of its features, by how much they add to its vector."""
        own = self.problem.features[[self.node]]
        lengths = np.linalg.norm(self.inference.projection[own.indices], axis=1)
        order = np.argsort(-np.abs(own.data) * lengths, kind="stable")
        return own.indices[order], own.data[order]

    @cached_property
    def averaging(self) -> tuple[np.ndarray, np.ndarray]:
        """How much each other node counts for it in an SCL, and every node's total similarity."""
        pairs = list(zip(self.structure_weights, self.problem.similarities, strict=True))
        sums = np.sum([weight * one.row_sums for weight, one in pairs], axis=0)
        row = sum(weight * one.rows(self.nodes[:1]).toarray()[0] for weight, one in pairs)
        return np.asarray(row / np.sqrt(sums * sums[self.node])), sums

    def blended(self) -> dict[Signal, np.ndarray]:
        """What each signal of the blend adds to its score for each class."""
        inference = self.inference
        blend = inference.blend
        assert blend is not None
        (own,) = inference.own_scores(inference.embeddings[[self.node]])
        (linear,) = blend.linear.scores(self.problem.features[[self.node]])
        parts: dict[Signal, np.ndarray] = {"model": blend.model_weight * own, "features": linear}
        for vote in inference.votes:
            signal, _ = vote.term
            added = blend.weights[vote.term] * vote.shares_of(self.node)
            parts[signal] = parts.get(signal, 0) + added
        return parts


def plus(rest: Matrix, count: int) -> list[Matrix | str]:
    return ["+", rest] if count else []
