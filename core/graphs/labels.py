"""The target type, its classes, and the split of its labelled nodes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError, offer
from ..recipes.data import ReadOptions
from ..recipes.recipe import GraphRecipe
from ..recipes.settings import Split
from ..tables.ids import as_ids
from ..tables.notes import Notes
from ..tables.read import read_table
from ..wording import counted, plural, quoted
from .network import Network

PARTS = ("train", "validation", "test")
SMALLEST_CLASS = len(PARTS)
MOST_CLASSES = 1000


@dataclass(frozen=True)
class Labels:
    classes: list[str]
    truth: np.ndarray  # (nodes, classes), boolean

    @property
    def is_multilabel(self) -> bool:
        """Whether a node can have more than one label."""
        return bool(self.truth.sum(axis=1).max(initial=0) > 1)

    def names_of(self, mask: np.ndarray) -> list[str]:
        """The class names in each row of a boolean matrix."""
        names = np.array(self.classes, dtype=object)
        if (mask.sum(axis=1) == 1).all():
            return list(names[mask.argmax(axis=1)])
        return [" + ".join(names[row]) for row in mask]


def find_target(network: Network, wanted: str | None) -> str:
    if wanted is None:
        if network.labels:
            return max(network.labels, key=lambda kind: network.labels[kind]["node"].nunique())
        return max(network.nodes, key=lambda kind: len(network.links_from(kind)))
    if wanted not in network.nodes:
        raise InputError("settings.target", f"No type is '{wanted}'.", offer(wanted, network.nodes))
    return wanted


def find_labels(network: Network, target: str, recipe: GraphRecipe, notes: Notes) -> Labels:
    """No classes at all if the target has no labels."""
    size, settings = network.size(target), recipe.settings
    if target not in network.labels:
        return Labels([], np.zeros((size, 0), dtype=bool))
    said = network.labels[target]
    names = said["label"].replace(recipe.data.class_names)
    labelled = said["node"].nunique()
    if settings.classes:
        known = pd.concat([said["label"], names]).unique()
        for wanted in settings.classes:
            if wanted not in known:
                what = f"No {target} has the label '{wanted}'."
                raise InputError("settings.classes", what, offer(wanted, known))
        kept = said["label"].isin(settings.classes) | names.isin(settings.classes)
        said, names = said[kept], names[kept]
        if lost := labelled - said["node"].nunique():
            notes.add(f"{counted(lost, target)} outside the chosen classes count as unlabelled.")
    pairs = pd.DataFrame({"node": said["node"], "name": names})
    pairs = pairs.drop_duplicates("node" if settings.first_label else None)
    sizes = pairs["name"].value_counts()
    if small := sorted(sizes.index[sizes < SMALLEST_CLASS]):
        notes.add(
            f"{counted(len(small), 'class')} with fewer than {SMALLEST_CLASS} {plural(target)} "
            f"cannot be split, and count as unlabelled: {quoted(small[:5])}."
        )
    classes = pd.Index(sorted(sizes.index[sizes >= SMALLEST_CLASS]))
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(
            f"The labels of the {plural(target)}",
            f"They have {counted(len(classes), 'class')} with {SMALLEST_CLASS} or more members; "
            f"training needs between 2 and {MOST_CLASSES:,}.",
            "Choose another column to predict, or none.",
        )
    pairs = pairs[pairs["name"].isin(classes)]
    truth = np.zeros((size, len(classes)), dtype=bool)
    truth[pairs["node"].to_numpy(), classes.get_indexer(pd.Index(pairs["name"]))] = True
    return Labels(list(classes), truth)


def split_nodes(
    labels: Labels, ids: pd.Series, recipe: GraphRecipe, notes: Notes
) -> dict[str, np.ndarray]:
    split = recipe.settings.split
    if split.test is None:
        return _stratified(labels.truth, split, recipe.settings.seed)
    parts: dict[str, np.ndarray] = {}
    labelled = np.asarray(labels.truth.any(axis=1))
    for part in PARTS:
        name = str(getattr(split, part))
        table = read_table(recipe.origin, name, ReadOptions(header=False), Notes())
        listed = as_ids(table.cells.iloc[:, 0]).drop_duplicates()
        nodes = pd.Index(ids).get_indexer(pd.Index(listed))
        if (unknown := listed.iloc[1:][nodes[1:] < 0]).size:  # the first row may be a header
            raise table.problem(unknown, "is not the id of a target node.", "Remove it.")
        nodes = nodes[nodes >= 0]
        if len(nodes) < len(listed):
            notes.add(f"{name}: '{listed.iloc[0]}' is no node's id, and was taken as a header.")
        if blank := int((~labelled[nodes]).sum()):
            notes.add(f"{name}: left out {counted(blank, 'node')} without a label.")
        for other, earlier in parts.items():
            if (shared := np.intersect1d(nodes, earlier)).size:
                what = f"'{ids.iloc[shared[0]]}' is also among the {other} nodes."
                raise InputError(name, what, "List each node in one file only.")
        parts[part] = np.sort(nodes[labelled[nodes]])
        if not parts[part].size:
            raise InputError(name, "It lists no labelled node.", "Add some.")
    return parts


def _stratified(truth: np.ndarray, split: Split, seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    nodes = rng.permutation(np.flatnonzero(truth.any(axis=1)))
    # A node with several labels is counted with its rarest.
    strata = np.where(truth[nodes], truth.sum(axis=0), np.inf).argmin(axis=1)
    sizes = np.bincount(strata)
    classes = int((sizes >= SMALLEST_CLASS).sum())
    train, validation = (
        size if isinstance(size, int) else max(round(float(size) * len(nodes)), classes, 1)
        for size in (split.train, split.validation)
    )
    if train + validation >= len(nodes):
        raise InputError(
            "settings.split",
            f"{train:,} training and {validation:,} validation nodes leave none of the "
            f"{len(nodes):,} labelled ones for the test.",
            "Ask for fewer.",
        )
    # Spacing each class evenly along a line makes every stretch of it stratified. Each class
    # first gives one node to the start, the middle and the end, so that no part lacks it.
    rank = pd.Series(strata).groupby(strata).cumcount().to_numpy()
    place = (rank + 0.5) / sizes[strata]
    place[rank == sizes[strata] - 1] = 2
    place[rank == 0] = -1
    is_held = (rank == sizes[strata] - 2) & (rank > 0)
    first = np.argsort(np.where(is_held, 1.5, place), kind="stable")
    rest = first[train:]
    rest = rest[np.argsort(np.where(is_held, -1, place)[rest], kind="stable")]
    chosen = (first[:train], rest[:validation], rest[validation:])
    return {part: np.sort(nodes[rows]) for part, rows in zip(PARTS, chosen, strict=True)}
