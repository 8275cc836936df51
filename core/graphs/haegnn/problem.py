"""A network together with what is to be learned on it. Nothing here needs torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ...analysis.projection import Embedded
from ...analysis.results import TaskName
from ...errors import InputError
from ...features import encoding
from ...recipes.presets import check_heads, graph_settings
from ...recipes.recipe import GraphRecipe
from ...recipes.settings import GraphSettings
from ...tables.notes import Notes
from ...wording import counted, plural
from ..data.labels import PARTS, Labels, find_target, labelled_split
from ..data.network import Network
from ..evaluation.pairs import as_mask, hold_out_pairs
from ..similarity.counts import count_matrix
from ..similarity.neighbours import check_all_neighbours
from ..similarity.semsim import Similarity
from ..structures.parsing import parse_path, parse_structure
from ..structures.structure import as_text
from ..suggestions.appraisal import Testbed
from ..suggestions.ranking import suggest

Parts = dict[str, np.ndarray]


@dataclass(frozen=True)
class GraphProblem:
    network: Network
    settings: GraphSettings  # with every guess and preset resolved
    labels: Labels
    # By part: the labelled nodes, or in a graph without labels rows of (node, neighbour, negative).
    split: dict[str, np.ndarray]

    @property
    def task(self) -> TaskName:
        return self.labels.task

    @property
    def data(self) -> Network:
        return self.network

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
    def features(self) -> sparse.csr_array:
        network, target = self.network, self.target
        blocks = [network.features[target]] if target in network.features else []
        for text in self.settings.features_from:
            blocks.append(encoding.bag(count_matrix(parse_path(text, network, target), network)))
        if not blocks or self.settings.link_features:
            links = [links for _, _, links in network.links_from(target)]
            blocks.append(encoding.bag(sparse.hstack(links, format="csr")))
        joined = sparse.hstack(blocks, format="csr", dtype=np.float32)
        if not joined.nnz:
            what = f"The {plural(target)}' features are all empty."
            raise InputError("settings.features_from", what, "Choose other features.")
        joined.indices, joined.indptr = (
            joined.indices.astype(np.int32),
            joined.indptr.astype(np.int32),
        )
        return joined

    def classes(self, results: Mapping[str, pd.DataFrame]) -> list[str]:
        """Or, without labels, the groups that were found."""
        return list(results["groups"]["group"]) if self.task == "embedding" else self.labels.classes

    def embedded(self, results: Mapping[str, pd.DataFrame]) -> Embedded:
        traits = self.network.traits.get(self.target, pd.DataFrame())
        return Embedded(
            self.target, results["predictions"], "prediction", self.classes(results), traits
        )

    def as_tables(self) -> dict[str, pd.DataFrame]:
        truth = pd.DataFrame(self.labels.truth).rename(columns=str)
        parts = {part: pd.DataFrame(rows).rename(columns=str) for part, rows in self.split.items()}
        classes = pd.DataFrame({"class": self.labels.classes}, dtype="str")
        return self.network.as_tables() | parts | {"truth": truth, "classes": classes}

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame], settings: GraphSettings) -> Self:
        network = Network.from_tables(tables)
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
    network: Network, recipe: GraphRecipe, notes: Notes, known: Parts | None = None
) -> GraphProblem:
    """Resolve the settings and split the data. Whatever cannot be trained is refused here."""
    settings = graph_settings(recipe.settings)
    if "cal" in settings.layers:
        check_heads(settings)
    target, labels, split = labelled_split(network, recipe, notes, known)
    texts = settings.structures
    if not texts:
        texts = list(
            suggest(Testbed.of(network, target, labels, split)).query("chosen")["structure"]
        )
        notes.add(f"No structures were given, so these were chosen: {', '.join(texts)}.")
    similarities = _similarities(network, target, texts)
    if repeated := len(texts) - len(similarities):
        notes.add(f"{counted(repeated, 'structure')} said the same as another, and counted once.")
    for similarity in similarities:
        similarity.check_cost()
        if not similarity.connected.any():
            notes.warn(f"{similarity.text} connects no {target} to another.")
    if settings.neighbours == 0 and "cal" in settings.layers:
        check_all_neighbours(similarities)
    if labels.task == "embedding":
        notes.add(f"No {target} has a label, so the model learns to tell neighbours from others.")
        split = hold_out_pairs(similarities, target, settings.seed)
    if target not in network.features and not settings.features_from:
        notes.add(f"The {plural(target)} have no features, so each gets a bag of its neighbours.")
    resolved = {"target": target, "structures": [similarity.text for similarity in similarities]}
    problem = GraphProblem(network, settings.model_copy(update=resolved), labels, split)
    _ = problem.features  # a mistake in features_from should show before a run is started
    return problem


def _similarities(network: Network, target: str, texts: list[str]) -> list[Similarity]:
    structures = (parse_structure(text, network, target) for text in texts)
    distinct = {as_text(structure, network): structure for structure in structures}
    return [Similarity.of(structure, network) for structure in distinct.values()]
