"""How HAEGNN gets from one node's links to its answer, without a formula."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .....analysis.projection import sampled_rows
from .....analysis.results import Signal
from .....data.networks.similarity.instances import instance_nodes
from .....data.networks.structures.structure import inner_types
from .....views.figures import networks
from .....views.figures.drawing import Drawing
from .....views.figures.style import MUTED, class_colours, colours
from .....views.walkthroughs.story import (
    Bars,
    Crowd,
    Map,
    Mark,
    Row,
    Scene,
    balance,
    percent,
    short,
)
from .....wording import counted, listed, named, shortened
from .followed import Followed

if TYPE_CHECKING:
    from ....nodes.explanations import GraphExplainer

SPOKES = 8
REACHED = 3
CROWD = 150
ANSWERS = 5
GROUNDS: dict[Signal, str] = {
    "model": "the model itself: its side of the map",
    "features": "a simple rule that ignores the neighbours",
    "vote": "a vote of those whose class was given",
    "guesses": "a vote of all, with guesses for the others",
}


def graph_story(explainer: "GraphExplainer", node: int, structure: int = 0) -> list[Scene]:
    """`structure` is the place of the one that is drawn."""
    return list(_Story(explainer, node, structure).scenes())


class _Story(Followed):
    def __init__(self, explainer: "GraphExplainer", node: int, structure: int) -> None:
        super().__init__(explainer, node, structure)
        self.class_names = explainer.classes
        self.has_labels = self.problem.task == "classification"
        self.kind = "class" if self.has_labels else "group"
        self.winner = int(self.classes[0])
        (own,) = self.inference.own_scores(self.inference.embeddings[[node]])
        self.favourite = int(own.argmax())
        leading = [self.favourite, *self.classes]
        self.colours = class_colours(self.class_names, (self.class_names[one] for one in leading))

    def scenes(self) -> Iterator[Scene]:
        yield self._features()
        yield self._neighbours()
        yield self._listening()
        if len(self.classes) > 1:
            rival = int(self.classes[1]) if self.favourite == self.winner else self.favourite
            yield self._map(rival)
            if self.inference.blend:
                yield self._balance(rival)
        yield self._answer()

    def _colour(self, column: int) -> str:
        return self.colours.get(self.class_names[column], MUTED)

    def _star(self, spokes: pd.DataFrame) -> Drawing:
        return networks.star(self.all_names[self.node], networks.NOT_A_NODE, spokes, self.colours)

    def _features(self) -> Scene:
        columns, _ = self.strongest_features()
        features = list(dict.fromkeys(map(self.problem.described.reason, columns)))
        names = [name for name, _ in features[:SPOKES]]
        choices = f"Which of {counted(len(self.classes), self.kind)}"
        question = f"{choices} does the {self.problem.target} {self.name} belong to?"
        if self.has_labels and 1 < len(self.classes) <= 4:
            options = listed((named(name, 24) for name in self.class_names), "or")
            question = f"Does the {self.problem.target} {self.name} belong to {options}?"
        if self.inference.threshold is not None:
            question = f"{question[:-1]}, or to several?"
        start = "Nothing describes it, so the model can only go by its links."
        if names:
            start = (
                "The model starts from its features: what describes it or goes with it, such as "
                f"{shortened(names[0], 50)}."
            )
        spokes = pd.DataFrame({"name": names, "group": "", "strength": 1.0})
        drawing = self._star(spokes)
        for edge in drawing.edges:
            edge["width"] = 1.5
        note = f"{SPOKES} of its {len(features):,} features." if len(features) > SPOKES else ""
        return Scene("features", "The question", f"{question} {start}", drawing, note)

    def _neighbours(self) -> Scene:
        problem = self.problem
        network = problem.network
        structure = problem.structures[self.structure]
        meaning = list(problem.sentences.values())[self.structure]
        kinds = len(problem.structures)
        everyone = int(np.count_nonzero(self.averaging[0]))
        joins = f"joins {meaning[0].lower()}{meaning[1:]}"
        count = problem.similarities[self.structure].rows(self.nodes[:1]).nnz
        found = counted(everyone, problem.target) if everyone else "none"
        said = f"Next the model looks for the neighbours of {self.name}, and finds {found}"
        if kinds > 1:
            said += (
                f", through {kinds} kinds of connection. One kind {joins}, and gives "
                f"{f'{count:,}' if count else 'none'} of them."
            )
        else:
            said += f". It knows one kind of connection, which {joins}."
        ways = [
            instance_nodes(structure, network, self.node, other, 1)[0]
            for other in self.nodes[1 : 1 + REACHED]
        ]
        colour = colours(network.nodes)
        legend = {kind: colour[kind] for kind in (problem.target, *inner_types(structure))}
        if not ways:
            drawing = networks.diagram(structure, network)
            return Scene("neighbours", "Neighbours", said, drawing)
        return Scene(
            "neighbours",
            "Neighbours",
            said,
            networks.instance_drawing(structure, network, np.vstack(ways)),
            f"One way to each of the {len(ways)} closest." if count > REACHED else "",
            legend,
        )

    def _heard(self) -> pd.Series:
        """By neighbour, its share of what the first layer takes from them, the largest first."""
        if self.settings.layers[0] == "cal":
            sizes = self.explainer.attention(self.node, 0)["attention"].drop(self.node)
        else:
            row, _ = self.averaging
            (neighbours,) = row.nonzero()
            sizes = pd.Series(row[neighbours], neighbours)
        shares: pd.Series = sizes / sizes.sum()
        return shares.sort_values(ascending=False, kind="stable")

    def _listening(self) -> Scene:
        heard = self._heard()
        if heard.empty:
            said = f"{self.name} would now listen to its neighbours, but it has none."
            spokes = pd.DataFrame(columns=["name", "group", "strength"])
            return Scene("listening", "Listening", said, self._star(spokes))
        tops = self.inference.scores[heard.index].argmax(axis=1)
        by_class = np.bincount(tops, heard.to_numpy())
        groups = [self.class_names[column] for column in tops[:SPOKES]]
        loudest = heard.head(SPOKES)
        spokes = pd.DataFrame(
            {"name": self.all_names[loudest.index], "group": groups, "strength": loudest}
        )
        first, *later = self.settings.layers
        whom = f"its {counted(len(heard), 'neighbour')}, above all to the closest"
        if first == "cal":
            whom = f"its {counted(len(heard), 'closest neighbour')}, to each as much as it chooses"
        note = "A thicker line counts for more."
        if len(heard) > SPOKES:
            note = f"The {SPOKES} that count most. {note}"
        if later:
            note += f" This is the first of {len(later) + 1} rounds of listening."
        legend = {short(name): self.colours[name] for name in groups if name in self.colours}
        if not set(groups) <= set(self.colours):
            legend[f"Any other {self.kind}"] = MUTED
        return Scene(
            "listening",
            "Listening",
            f"{self.name} listens to {whom}, and mixes "
            f"their features into its own. Of what it hears, {by_class.max():.0%} comes from "
            f"{self.others} whose likeliest {self.kind} is "
            f"{named(self.class_names[by_class.argmax()])}.",
            self._star(spokes),
            note,
            legend,
        )

    def _members(self, column: int, other: int) -> np.ndarray:
        if self.has_labels:
            known = self.problem.split["train"]
            truth = self.problem.labels.truth[known]
            nodes = known[truth[:, column] & ~truth[:, other]]
        else:
            nodes = np.flatnonzero(self.inference.scores.argmax(axis=1) == column)
        nodes = nodes[nodes != self.node]
        return np.asarray(nodes[sampled_rows(len(nodes), CROWD)])

    def _map(self, rival: int) -> Scene:
        """From left to right is the model's own lead of one class, so the sides show its choice."""
        left = self._members(rival, self.winner)
        right = self._members(self.winner, rival)
        vectors = self.inference.embeddings[np.concatenate([[self.node], left, right])]
        scores = self.inference.own_scores(vectors)
        lead = scores[:, self.winner] - scores[:, rival]
        places = np.column_stack([lead / max(np.abs(lead).max(), 1e-12), _across(vectors, lead)])
        x, y = places[0].tolist()
        label = short(self.all_names[self.node])
        crowds = [
            Crowd.at(places[1 : 1 + len(left)], self._colour(rival)),
            Crowd.at(places[1 + len(left) :], self._colour(self.winner)),
        ]
        sides = short(self.class_names[rival]), short(self.class_names[self.winner])
        chosen = named(self.class_names[self.favourite])
        so = ", which the model by itself puts first" if self.inference.blend else ""
        note = f"The dots are {self.others} whose class was given in training."
        if not self.has_labels:
            note = f"The dots are {self.others} of the two groups."
        if len(self.classes) > 2:
            note += f" Only 2 of the {len(self.classes)} regions are drawn."
        return Scene(
            "map",
            "A map",
            f"The result is a place for {self.name} on a map, on which each {self.kind} has its "
            f"region. It lands in that of {chosen}{so}.",
            Map([Mark(x, y, networks.NOT_A_NODE, 15, label, shape="star")], crowds, sides=sides),
            note,
            {side: crowd.colour for side, crowd in zip(sides, crowds, strict=True)},
        )

    def _balance(self, rival: int) -> Scene:
        is_overruled = self.favourite != self.winner
        leads = {
            signal: (float(scores[self.winner] - scores[rival]), GROUNDS[signal])
            for signal, scores in self.blended().items()
        }
        opening = "Simple methods, such as a vote of the neighbours, join the model's opinion."
        if not self.inference.votes:
            opening = "Simple methods join the model's opinion."
        names = self.class_names
        return balance(opening, names[self.winner], names[rival], leads, is_overruled)

    def _answer(self) -> Scene:
        inference = self.inference
        own = self.explainer.predictions.iloc[self.node]
        values = (inference.probabilities if self.has_labels else inference.scores)[self.node]
        (is_given,) = inference.decide(inference.scores[[self.node]])
        rows = [
            Row(
                short(self.class_names[column]),
                float(values[column]),
                percent(values[column]) if self.has_labels else f"{values[column]:.2f}",
                self._colour(column),
                is_strong=bool(is_given[column]),
            )
            for column in self.classes[:ANSWERS]
        ]
        said = f"So the answer for {self.name} is {named(own['prediction'])}"
        if not own["evidence"]:
            said += ". With no feature and no neighbour to go by, that is only a guess"
        elif self.has_labels and is_given.sum() == 1:
            said += f", with a probability of {rows[0].amount}"
        if own["evidence"] and own.get("label"):
            is_right = own["label"] == own["prediction"]
            said += ". That is right" if is_right else f". The right one is {named(own['label'])}"
            if own["part"] == "train":
                said += ", and the model was trained on this one"
        note = "How probable each class is."
        if not self.has_labels:
            note = "How alike it is to the middle of each group, where 1 is the most."
        return Scene("answer", "The answer", f"{said}.", Bars(rows), note)


def _across(vectors: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """From -1 to 1: the main way in which the vectors differ, apart from in their lead."""
    known = np.column_stack([lead, np.ones(len(lead))])
    rest = vectors - known @ np.linalg.lstsq(known, vectors)[0]
    heights = np.linalg.svd(rest, full_matrices=False)[0][:, 0]
    return np.asarray(heights / max(np.abs(heights).max(), 1e-12))
