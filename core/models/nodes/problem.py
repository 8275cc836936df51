"""A network together with what is to be learned on it. Nothing here needs torch."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ...analysis.projection import Embedded
from ...analysis.traits import Traits, joined, linked_to, of_features, of_links
from ...data.features import meaning
from ...data.features.encoding import Encoding
from ...data.networks.features import Features, Reached, linked_nodes
from ...data.networks.labels import PARTS, Labels, find_target
from ...data.networks.meaning import Reader
from ...data.networks.network import Network
from ...data.networks.pitfalls import isolated, note_lack_of_evidence
from ...data.networks.similarity.in_time import reached
from ...data.networks.similarity.neighbours import check_all_neighbours
from ...data.networks.similarity.semsim import Similarity, check_before_building
from ...data.networks.structures.description import in_words
from ...data.networks.structures.parsing import parse_path, parse_structure
from ...data.networks.structures.structure import Structure, as_text
from ...data.networks.time.beforehand import ask_about_outcomes
from ...data.networks.time.features import encoded, fitted_on, known_links
from ...data.networks.time.periods import in_time, known_with, until
from ...data.networks.time.split import periods_of, split_network
from ...errors import InputError
from ...fixes import Fix
from ...recipes.settings import NeuralSettings, check_heads
from ...tables.notes import Notes
from ...tasks.classification.results import SplitResults
from ...tasks.embedding.pairs import as_mask, hold_out_pairs
from ...wording import counted, plural, possessive
from .settings import NodeModelRecipe, NodeModelSettings
from .suggestions.appraisal import Testbed
from .suggestions.ranking import suggest

Parts = dict[str, np.ndarray]


@dataclass(frozen=True)
class Period:
    """The targets that are known while one part of the split is learned from, or validated on."""

    nodes: np.ndarray
    features: sparse.csr_array
    similarities: list[Similarity]


@dataclass(frozen=True)
class GraphProblem:
    network: Network  # with its timeline, if the split is by time
    settings: NodeModelSettings  # with every guess and preset resolved
    labels: Labels
    # By part: the labelled nodes, or in a graph without labels rows of (node, neighbour, negative).
    split: dict[str, np.ndarray]
    trained: "GraphProblem | None" = (
        None  # what the model was trained on, if this has grown from it
    )

    @property
    def task(self) -> Literal["classification", "embedding"]:
        return "classification" if self.labels.classes else "embedding"

    @cached_property
    def data(self) -> Network:
        return replace(self.network, timeline=None) if self.network.timeline else self.network

    @property
    def reusable_split(self) -> Parts:
        return self.split

    @property
    def target(self) -> str:
        return find_target(self.network, self.settings.target)

    @property
    def nodes(self) -> pd.DataFrame:
        return self.network.nodes[self.target]

    @cached_property
    def similarities(self) -> list[Similarity]:
        found = _similarities(self.network, self.target, self.settings.structures)
        if self.task == "classification":
            return found
        held_out = as_mask(np.vstack(list(self.split.values())), len(self.nodes))
        return [similarity.holding_out(held_out) for similarity in found]

    @cached_property
    def described(self) -> Features:
        network = self.network
        target = self.target
        settings = self.settings
        paths = [(text, parse_path(text, network, target)) for text in settings.features_from]
        bags: list[list[Reached]] = [
            [(path[-1].target, f" (by {text})" * (len(paths) > 1), reached(path, network))]
            for text, path in paths
        ]
        linked = known_links if network.timeline else linked_nodes
        past = None
        if network.timeline:
            past = self.known_at("train")
            network = encoded(network, target, (self.trained or self)._encodings_of_the_past)
        if settings.link_features or not (bags or target in network.features):
            bags.append(linked(network, target))
        trained = self.trained.described if self.trained else None
        wholes = self.reader.features() if settings.text_model else []
        return Features(network, target, bags, trained, past, wholes)

    @property
    def feature_sources(self) -> list[slice]:
        return self.described.sources

    @cached_property
    def reader(self) -> Reader:
        settings = self.settings
        paths = [parse_path(text, self.network, self.target) for text in settings.features_from]
        is_described = paths or self.target in self.network.features
        ways = [*self.structures, *paths] if is_described and not settings.link_features else None
        return Reader(self.network, self.target, ways)

    def meaning_tables(self, encode: meaning.Encode) -> dict[str, pd.DataFrame]:
        return meaning.as_tables(self.reader.fit(encode, self.known_at("train")))

    def with_meanings(self, later: Network, encode: meaning.Encode) -> Network:
        reader = replace(self.reader, network=in_time(later, self.settings.split))
        return replace(later, meanings=reader.grown(encode))

    @cached_property
    def _encodings_of_the_past(self) -> list[Encoding]:
        return fitted_on(self.network, self.target, self.known_at("train"))

    def known_at(self, part: str) -> np.ndarray:
        """The targets that are there at the end of a part: all, unless the split is by time."""
        if self.network.timeline is None or not len(self.split[part]):
            return np.arange(len(self.nodes))
        return known_with(self.network, self.target, self.split[part])

    def period(self, part: str) -> Period | None:
        """None if every target is there by then."""
        nodes = self.known_at(part)
        if len(nodes) == len(self.nodes):
            return None
        earlier = until(self.network, self.target, nodes)
        similarities = _similarities(earlier, self.target, self.settings.structures)
        return Period(nodes, self.features[nodes], similarities)

    @property
    def kind_of_split(self) -> SplitResults:
        split = self.settings.split
        if not split.by or self.network.dates is None:
            return SplitResults(kind="files" if split.test else "random")
        periods = periods_of(self.network.dates, self.split)
        return SplitResults(kind="time", by=split.by, periods=periods)

    @property
    def features(self) -> sparse.csr_array:
        if not self.described.matrix.nnz:
            what = f"The {possessive(plural(self.target))} features are all empty."
            raise InputError("settings.features_from", what, "Choose other features.")
        return self.described.matrix

    @cached_property
    def structures(self) -> list[Structure]:
        return [
            parse_structure(text, self.network, self.target) for text in self.settings.structures
        ]

    @cached_property
    def sentences(self) -> dict[str, str]:
        pairs = zip(self.settings.structures, self.structures, strict=True)
        return {text: in_words(structure, self.network) for text, structure in pairs}

    @cached_property
    def has_evidence(self) -> np.ndarray:
        """Which nodes have a feature, or a structure that leads to another node."""
        connected = np.any([similarity.connected for similarity in self.similarities], axis=0)
        return np.asarray(connected | (self.features.count_nonzero(axis=1) > 0))

    def on_everything(self) -> "GraphProblem":
        """With every label in training."""
        labelled = np.sort(np.concatenate(list(self.split.values())))
        return replace(self, split=dict.fromkeys(PARTS, labelled[:0]) | {"train": labelled})

    def grown(self, network: Network) -> "GraphProblem":
        """On a network whose first nodes are this one's. The model knows no label of the others."""
        truth = np.pad(
            self.labels.truth, [(0, network.size(self.target) - len(self.nodes)), (0, 0)]
        )
        network = in_time(network, self.settings.split)
        return replace(
            self, network=network, labels=Labels(self.labels.classes, truth), trained=self
        )

    def by_node(self, names: list[str], confidence: np.ndarray) -> pd.DataFrame:
        """The table of predictions."""
        if self.task == "embedding":
            return self.nodes.assign(prediction=names, evidence=self.has_evidence)
        parts = np.full(len(self.nodes), "unlabelled", dtype=object)
        for part, nodes in self.split.items():
            parts[nodes] = part
        return self.nodes.assign(
            label=self.labels.names_of(self.labels.truth),
            prediction=names,
            confidence=confidence,
            part=parts,
            evidence=self.has_evidence,
        )

    def predictions(self, results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """The first runs did not store which answers have evidence."""
        stored = results["predictions"]
        return stored if "evidence" in stored else stored.assign(evidence=self.has_evidence)

    def classes(self, results: Mapping[str, pd.DataFrame]) -> list[str]:
        """Or, without labels, the groups that were found."""
        return list(results["groups"]["group"]) if self.task == "embedding" else self.labels.classes

    def embedded(self, results: Mapping[str, pd.DataFrame]) -> Embedded:
        traits = self.network.traits.get(self.target, pd.DataFrame())
        predictions = self.predictions(results)
        outcomes = None
        if self.task == "classification":
            is_right = predictions["label"] == predictions["prediction"]
            outcomes = is_right.map({True: "Right", False: "Wrong"})
            outcomes = outcomes.where(predictions["part"] == "test", "")
        return Embedded(
            self.target,
            predictions,
            "prediction",
            self.classes(results),
            traits,
            prominence=self.network.degrees(self.target),
            features=self._features_as_traits,
            outcomes=outcomes,
        )

    def _features_as_traits(self) -> Traits:
        """With the nodes that each is linked to, whether or not the model sees those."""
        network = self.network
        parts = [of_features(self.described.matrix, self.described.names, network.nodes)]
        for relation, kind, links in network.links_from(self.target):
            how = relation.name if network.between(self.target, kind)[1:] else ""
            parts.append(
                of_links(links, network.nodes[kind]["name"], partial(linked_to, kind, how))
            )
        return joined(parts, len(self.nodes))

    def as_tables(self) -> dict[str, pd.DataFrame]:
        truth = pd.DataFrame(self.labels.truth).rename(columns=str)
        parts = {part: pd.DataFrame(rows).rename(columns=str) for part, rows in self.split.items()}
        classes = pd.DataFrame({"class": self.labels.classes}, dtype="str")
        return self.network.as_tables() | parts | {"truth": truth, "classes": classes}

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame], settings: NodeModelSettings) -> Self:
        network = in_time(Network.from_tables(tables), settings.split)
        classes = list(tables["classes"]["class"])
        size = network.size(find_target(network, settings.target))
        labels = Labels(classes, tables["truth"].to_numpy(bool).reshape(size, len(classes)))
        split: dict[str, np.ndarray] = {
            part: tables[part].to_numpy(copy=True) for part in PARTS if part in tables
        }
        if classes:
            split = {part: rows.ravel() for part, rows in split.items()}
        return cls(network, settings, labels, split)


def define_problem(
    network: Network,
    recipe: NodeModelRecipe,
    settings: NodeModelSettings,
    notes: Notes,
    known: Parts | None = None,
) -> GraphProblem:
    """Split the data, and refuse what cannot be trained. `settings` have their preset filled in."""
    if network.meanings:  # they are another run's, fitted to its split and its encoder
        network = replace(network, meanings={})
    attending = settings.attending
    if attending and isinstance(settings, NeuralSettings):
        check_heads(settings)
    if settings.target is None and settings.structures and not network.labels:
        start = parse_structure(settings.structures[0], network, None)[0].source
        aimed = recipe.settings.model_copy(update={"target": start})
        recipe = recipe.model_copy(update={"settings": aimed})
    network, target, labels, split = split_network(network, recipe, notes, known)
    if network.timeline:
        ask_about_outcomes(network, labels, split["train"], recipe, notes)
    texts = settings.structures
    if not texts:
        texts = list(
            suggest(Testbed.of(network, target, labels, split)).query("chosen")["structure"]
        )
        notes.add(f"No structures were given, so these were chosen: {', '.join(texts)}.")
    for text in texts:
        check_before_building(parse_structure(text, network, target), network)
    similarities = _similarities(network, target, texts)
    repeated = len(texts) - len(similarities)
    if repeated:
        notes.add(f"{counted(repeated, 'structure')} said the same as another, and counted once.")
    for similarity in similarities:
        similarity.check_cost()
        if not similarity.connected.any():
            rest = [one.text for one in similarities if one is not similarity] or None
            removal = Fix.of("Remove this structure", "settings", "structures", value=rest)
            notes.warn(f"{similarity.text} connects no {target} to another.", removal)
    if attending and attending.neighbours == 0:
        for group in attending.groups(similarities):
            check_all_neighbours(group)
    if not labels.classes:
        notes.add(f"No {target} has a label, so the model learns to tell neighbours from others.")
        split = hold_out_pairs(similarities, target, settings.seed)
    if target not in network.features and not settings.features_from:
        notes.add(f"The {plural(target)} have no features, so each gets a bag of its neighbours.")
    resolved: dict[str, object] = {
        "target": target,
        "structures": [similarity.text for similarity in similarities],
    }
    if not labels.classes and settings.refit:
        notes.add("Without labels, next to nothing is held out, so there is no refit.")
        resolved["refit"] = False
    problem = GraphProblem(network, settings.model_copy(update=resolved), labels, split)
    if labels.classes:
        vars(problem)["similarities"] = similarities  # a cached property, which is slow to fill
    if settings.text_model:
        problem.reader.announce(notes)
    unknown = ~problem.has_evidence  # also shows a mistake in features_from before a run starts
    if unknown.sum() > isolated(network, target).sum():
        note_lack_of_evidence(
            unknown, network, target, "no feature, and no neighbour by a structure", notes
        )
    return problem


def _similarities(network: Network, target: str, texts: list[str]) -> list[Similarity]:
    structures = (parse_structure(text, network, target) for text in texts)
    distinct = {as_text(structure, network): structure for structure in structures}
    return [Similarity.of(structure, network) for structure in distinct.values()]
