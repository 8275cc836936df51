"""The target type, its classes, and the split of its labelled nodes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import InputError, offer
from ...recipes.data import ReadOptions
from ...recipes.networks import NodeRecipe, Split
from ...tables.ids import as_ids
from ...tables.notes import Notes
from ...tables.read import read_table
from ...wording import counted, first_quoted, plural
from .naming.classes import class_names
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


def labelled_split(
    network: Network, recipe: NodeRecipe, notes: Notes, known: dict[str, np.ndarray] | None = None
) -> tuple[str, Labels, dict[str, np.ndarray]]:
    """The target, its labels and their split, which is empty if there are none.

    `known` stands in for the files of ids, if the recipe names any.
    """
    target = find_target(network, recipe.settings.target)
    if recipe.settings.target is None:
        notes.add(f"The {plural(target)} were taken as the target.")
    labels = find_labels(network, target, recipe, notes)
    if not labels.classes:
        return target, labels, {}
    ids = network.nodes[target]["id"]
    if not recipe.settings.split.test:
        return target, labels, split_nodes(labels, ids, recipe, notes)
    parts = known or split_nodes(labels, ids, recipe, notes)
    # The files of ids were written before these nodes had labels, so they join the training.
    later = network.labelled_later.get(target, np.zeros(0, int))
    parts = {part: np.setdiff1d(nodes, later) for part, nodes in parts.items()}
    parts["train"] = np.union1d(parts["train"], later)
    is_labelled = np.asarray(labels.truth.any(axis=1))
    return target, labels, {part: nodes[is_labelled[nodes]] for part, nodes in parts.items()}


def find_target(network: Network, wanted: str | None) -> str:
    if wanted is None:
        if network.labels:
            sizes = {
                kind: (labels["label"].nunique() > 1, labels["node"].nunique())
                for kind, labels in network.labels.items()
            }
            return max(sizes, key=sizes.__getitem__)
        return max(network.nodes, key=lambda kind: len(network.links_from(kind)))
    if wanted not in network.nodes:
        raise InputError("settings.target", f"No type is '{wanted}'.", offer(wanted, network.nodes))
    return wanted


def find_labels(network: Network, target: str, recipe: NodeRecipe, notes: Notes) -> Labels:
    """No classes at all if the target has no labels."""
    size = network.size(target)
    if target not in network.labels:
        return Labels([], np.zeros((size, 0), dtype=bool))
    pairs = _chosen_labels(network, target, recipe, notes)
    sizes = pairs["name"].value_counts()
    small = sorted(sizes.index[sizes < SMALLEST_CLASS])
    if small:
        notes.add(
            f"{counted(len(small), 'class')} with fewer than {SMALLEST_CLASS} {plural(target)} "
            f"cannot be split, and count as unlabelled: {first_quoted(small, 5)}."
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


def _chosen_labels(network: Network, target: str, recipe: NodeRecipe, notes: Notes) -> pd.DataFrame:
    """A row of `node` and class `name` for each label that the settings keep."""
    settings = recipe.settings
    given = network.labels[target]
    labelled = given["node"].nunique()
    names = given["label"].replace(class_names(network, target, recipe.data))
    if settings.classes:
        known = pd.concat([given["label"], names]).unique()
        for wanted in settings.classes:
            if wanted not in known:
                what = f"No {target} has the label '{wanted}'."
                raise InputError("settings.classes", what, offer(wanted, known))
        kept = given["label"].isin(settings.classes) | names.isin(settings.classes)
        given = given[kept]
        names = names[kept]
        lost = labelled - given["node"].nunique()
        if lost:
            notes.add(f"{counted(lost, target)} outside the chosen classes count as unlabelled.")
    pairs = pd.DataFrame({"node": given["node"], "name": names})
    return pairs.drop_duplicates("node" if settings.first_label else None)


def split_nodes(
    labels: Labels, ids: pd.Series, recipe: NodeRecipe, notes: Notes
) -> dict[str, np.ndarray]:
    split = recipe.settings.split
    if split.test is None:
        return _stratified(labels.truth, split, recipe.settings.seed)
    return _from_files(labels, ids, recipe, notes)


def _from_files(
    labels: Labels, ids: pd.Series, recipe: NodeRecipe, notes: Notes
) -> dict[str, np.ndarray]:
    parts: dict[str, np.ndarray] = {}
    labelled = np.asarray(labels.truth.any(axis=1))
    for part in PARTS:
        name = str(getattr(recipe.settings.split, part))
        table = read_table(recipe.origin, name, ReadOptions(header=False), Notes())
        listed = as_ids(table.cells.iloc[:, 0]).drop_duplicates()
        nodes = pd.Index(ids).get_indexer(pd.Index(listed))
        unknown = listed.iloc[1:][nodes[1:] < 0]
        if unknown.size:  # the first row may be a header
            raise table.problem(unknown, "is not the id of a target node.", "Remove it.")
        nodes = nodes[nodes >= 0]
        if len(nodes) < len(listed):
            notes.add(f"{name}: '{listed.iloc[0]}' is no node's id, and was taken as a header.")
        blank = int((~labelled[nodes]).sum())
        if blank:
            notes.add(f"{name}: left out {counted(blank, 'node')} without a label.")
        for other, earlier in parts.items():
            shared = np.intersect1d(nodes, earlier)
            if shared.size:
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
    by_rarity = np.argsort(truth.sum(axis=0), kind="stable")
    strata = by_rarity[truth[np.ix_(nodes, by_rarity)].argmax(axis=1)]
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
    rank = pd.Series(strata).groupby(strata).cumcount().to_numpy()  # within the node's class
    rows = _deal(rank, sizes[strata], train, validation)
    return {part: np.sort(nodes[chosen]) for part, chosen in zip(PARTS, rows, strict=True)}


def _deal(
    rank: np.ndarray, class_size: np.ndarray, train: int, validation: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of each part, given each node's rank within its class and that class's size."""
    # Spacing each class evenly from 0 to 1 makes every stretch of that line stratified.
    position = (rank + 0.5) / class_size
    # Each class reserves a node for each part, so that none lacks it. Training comes first.
    for_training = rank == 0
    for_test = (rank == class_size - 1) & ~for_training
    for_validation = (rank == class_size - 2) & ~for_training
    first = -1.0
    late = 1.5
    last = 2.0

    training_turn = np.select(
        [for_training, for_validation, for_test], [first, late, last], position
    )
    order = np.argsort(training_turn, kind="stable")
    training_rows = order[:train]
    rest = order[train:]

    validation_turn = np.where(for_validation, first, training_turn)
    rest = rest[np.argsort(validation_turn[rest], kind="stable")]
    return training_rows, rest[:validation], rest[validation:]
