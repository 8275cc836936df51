"""A model in the training loop, and the test of what each structure is worth to it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...analysis.projection import compressed
from ...data.networks.similarity.semsim import Similarity
from ...learning.products import ConstantMatrix, as_tensor
from ...learning.stages import stage, tracked
from ...learning.trainable import Outcome, Validation
from ...tasks.classification.blend.members import Members
from ...tasks.classification.verdicts import Judgement, judge, shuffled_among_equals
from .attention import Attention
from .graph import Graph, SimilarityProduct
from .neighbourhoods import Neighbourhoods
from .objectives import Classification, NeighbourRanking, Report
from .problem import GraphProblem, Period

# One shuffle adds as much noise as a small validation set has. A large graph does with one.
SHUFFLES = 3
MOST_NODES_SHUFFLED_AGAIN = 20_000


class GraphTraining:
    averaging = 0.0
    # Adam gives a rare feature steps as large as a common one's; only a true penalty holds it back.
    decouples_decay = False

    def __init__(
        self, problem: GraphProblem, device: torch.device, starts_deep: bool | None = None
    ) -> None:
        """Unless it is told, a network starts deep where nothing within one step gives a hint."""
        self.problem = problem
        self.device = device
        similarities = problem.similarities
        settings = problem.settings
        objective = Classification if problem.task == "classification" else NeighbourRanking
        self.objective = objective(problem, device)
        self.attends_by_structure = bool(settings.attending and settings.attending.by_structure)
        self.metric = self.objective.metric
        self.row_sums = np.stack([similarity.row_sums for similarity in similarities])
        # With a split by time, no later target is even in the graph that a part is run on.
        is_to_be_trained = problem.trained is None
        learned = problem.period("train") if is_to_be_trained else None
        validated = problem.period("validation") if is_to_be_trained else None
        with stage("neighbours"):
            self.neighbours = Neighbourhoods.found(similarities, settings, device)
            earlier = [period and self._graph_of(period) for period in (learned, validated)]
        features = ConstantMatrix(problem.features, device)
        self.graph = Graph.of(features, similarities, self.neighbours.attention(device), device)
        self.training_graph = earlier[0] or self.graph
        self.validation_graph = earlier[1] or self.graph
        self.validation_similarities = validated.similarities if validated else similarities
        torch.default_generator.manual_seed(settings.seed)
        self.module = settings.network(problem.features.shape[1], self.objective.outputs).to(device)
        if starts_deep is None:
            starts_deep = is_to_be_trained and self.objective.lacks_near_hints()
        self.starts_deep = starts_deep
        if starts_deep:
            self.module.open_gates()
        self.fills_memory = self.module.fills_memory(self.graph)

    def losses(self, rng: np.random.Generator) -> Iterator[Tensor]:
        yield self.objective.loss(self.module, self.training_graph, rng)

    def validate(self) -> Validation:
        validation = self.objective.validate(self.module, self.validation_graph)
        return replace(validation, details=self._weights())

    def baselines(self) -> dict[str, float]:
        return self.objective.baselines()

    def embeddings(self) -> np.ndarray:
        return self.module.layer_outputs(self.graph)[-1].detach().cpu().numpy()

    def outcome(self) -> Outcome:
        arrays = self.layer_arrays()
        embeddings = arrays.pop("embeddings")
        report = self.objective.report(self.module, self.graph, embeddings)
        with stage("ablation"):
            drops, ablations = self._ablate(report)
        with stage("verdicts"):
            structures = self._structures(drops)
        with stage("attention"):
            changes = self.module.attention_changes(lambda: report.predict(self.graph).predicted)
        summary = {
            "structures": structures,
            "approximate_neighbours": self.neighbours.approximate,
            "attention_changes": changes,
        }
        arrays |= report.arrays
        arrays["features"] = compressed(self.problem.features)
        return Outcome(*report.evaluation.extended(summary, ablations), embeddings, arrays)

    def layer_arrays(self) -> dict[str, np.ndarray]:
        """What an explainer needs of a pass through the model."""
        *earlier, embeddings = (out.cpu().numpy() for out in self.module.layer_outputs(self.graph))
        arrays = {f"layer-{place}": output for place, output in enumerate(earlier)}
        return arrays | self.neighbours.as_arrays() | {"embeddings": embeddings}

    def on_everything(self) -> "GraphTraining":
        return GraphTraining(self.problem.on_everything(), self.device, self.starts_deep)

    def answering_arrays(self, tested: "GraphTraining") -> dict[str, np.ndarray]:
        theirs = tested.objective
        arrays = self.layer_arrays()
        assert isinstance(theirs, Classification)
        if self.problem.settings.blend:
            weighting = theirs.weighting
            if weighting is None:  # the test was in another process
                weighting, _ = tested._members().weigh()
            arrays["linear"] = self._members().blend(weighting).as_array()
        return arrays

    def _members(self) -> Members:
        assert isinstance(self.objective, Classification)
        return Members(self.objective.simple_methods, self.module(self.graph).cpu().numpy())

    def without(self, structure: int) -> Graph:
        """The graph with one structure taken out of every layer."""
        kept = [place for place in self.graph.kept if place != structure]
        if self.attends_by_structure:
            attention = [self.graph.attention[place] for place in kept]
        else:
            attention = self._attention([self.problem.similarities[place] for place in kept])
        return Graph(
            self.graph.features,
            [self.graph.similarities[place] for place in kept],
            as_tensor(self.row_sums[kept], self.device),
            attention,
            kept,
        )

    def shuffled(self, structure: int, turn: int = 0) -> Graph:
        """The validation's graph, with a structure's links shuffled among nodes of like degree."""
        similarities = list(self.validation_similarities)
        rng = np.random.default_rng([self.problem.settings.seed, structure, turn])
        shuffled = shuffled_among_equals(similarities[structure], rng)
        similarities[structure] = shuffled
        products = list(self.validation_graph.similarities)
        products[structure] = SimilarityProduct(shuffled.operator, shuffled.mirrored, self.device)
        row_sums = np.stack([similarity.row_sums for similarity in similarities])
        if self.attends_by_structure:
            attention = list(self.validation_graph.attention)
            (attention[structure],) = self._attention([shuffled])
        else:
            attention = self._attention(similarities)
        return replace(
            self.validation_graph,
            similarities=products,
            row_sums=as_tensor(row_sums, self.device),
            attention=attention,
        )

    def judgements(self) -> list[Judgement]:
        objective = self.objective
        if not isinstance(objective, Classification):
            return [Judgement("no labels") for _ in self.graph.kept]
        whole, losses = objective.on_validation(self.module, self.validation_graph)
        turns = SHUFFLES if len(self.problem.nodes) <= MOST_NODES_SHUFFLED_AGAIN else 1
        judgements = []
        for place, vote in enumerate(tracked(objective.simple_methods.votes)):
            graphs = (self.shuffled(place, turn) for turn in tracked(range(turns)))
            outcomes = [objective.on_validation(self.module, graph) for graph in graphs]
            tallies, shuffled_losses = zip(*outcomes, strict=True)
            added_losses = np.mean(shuffled_losses, axis=0) - losses
            judgements.append(judge(vote, whole, np.vstack(tallies), added_losses))
        return judgements

    def _graph_of(self, period: Period) -> Graph:
        features = ConstantMatrix(period.features, self.device)
        attention = self._attention(period.similarities)
        return Graph.of(features, period.similarities, attention, self.device)

    def _attention(self, similarities: list[Similarity]) -> list[Attention]:
        found = Neighbourhoods.found(similarities, self.problem.settings, self.device)
        return found.attention(self.device)

    def _weights(self, nodes: np.ndarray | slice = slice(None)) -> dict[str, list[float]]:
        """The structures' `weights`, and their `shares` for some nodes, if the model has them."""
        if not self.module.learns_weights:
            return {}
        weights = self.module.structure_weights(self.graph).detach().cpu().numpy().astype(float)
        found = {"weights": weights.tolist()}
        if self.module.has_shares:
            found["shares"] = shares(weights, self.row_sums[:, nodes]).tolist()
        return found

    def _structures(self, validation_drops: list[float | None]) -> list[dict[str, Any]]:
        learned = self._weights()
        # Verdicts are slow, and stand beside the weights only.
        judgements = self.judgements() if learned else None
        return [
            {
                "structure": similarity.text,
                "weight": learned["weights"][place] if learned else None,
                "share": learned["shares"][place] if "shares" in learned else None,
                "validation_drop": validation_drops[place],
                "vote": self.objective.votes[place],
                "coverage": float(similarity.connected.mean()),
                "sentence": self.problem.sentences[similarity.text],
                **(judgements[place].as_dict() if judgements else {}),
            }
            for place, similarity in enumerate(self.problem.similarities)
        ]

    def _ablate(self, report: Report) -> tuple[list[float | None], dict[str, pd.DataFrame]]:
        """Take each structure out: the drops in validation score, and tables by node and class."""
        similarities = self.problem.similarities
        if len(similarities) == 1:
            return [None], {}
        whole = report.predict(self.graph)
        class_shares = [self._weights(members).get("shares") for members in whole.predicted.T]
        drops: list[float | None] = []
        by_node = []
        by_class = []
        for place, similarity in enumerate(tracked(similarities)):
            rest = report.predict(self.without(place))
            drops.append(whole.validation_score - rest.validation_score)
            by_node.append(rest.compared_with(whole).assign(structure=place))
            by_class += [
                {
                    "structure": similarity.text,
                    "class": name,
                    "share": its_shares[place] if its_shares else np.nan,
                    "validation_drop": whole.class_f1[column] - rest.class_f1[column],
                }
                for column, (name, its_shares) in enumerate(
                    zip(whole.classes, class_shares, strict=True)
                )
            ]
            del rest  # or the next structure's predictions would be made beside these
        return drops, {"without": pd.concat(by_node), "by_class": pd.DataFrame(by_class)}


def shares(weights: np.ndarray, row_sums: np.ndarray) -> np.ndarray:
    """How much of what a node receives from others comes by each structure, on average."""
    received = weights[:, None] * (row_sums - 1)
    totals = received.sum(axis=0)
    if not (totals > 0).any():
        return np.zeros(len(weights))
    return np.asarray((received[:, totals > 0] / totals[totals > 0]).mean(axis=1))
