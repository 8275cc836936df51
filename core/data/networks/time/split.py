"""The earliest labelled targets train, the next validate, and the latest are the test."""

from dataclasses import replace

import numpy as np

from ....errors import InputError
from ....fixes import Edit, Fix
from ....recipes.networks import NodeRecipe, Split
from ....tables.notes import Notes
from ....wording import counted, first_quoted, plural, quoted
from ..labels import PARTS, Labels, find_labels, find_target, labelled_split
from ..network import Network
from .columns import parse_moment, written
from .dates import UNKNOWN, Dates, Scale
from .periods import in_time
from .planning import AT_RANDOM

Parts = dict[str, np.ndarray]
PERIODS = "The split is by time"  # the start of the note that gives them
BY_SHARES = Fix(
    "Test on the latest share instead",
    tuple(Edit(("settings", "split", key), None) for key in ("test_from", "validation_from")),
)


def split_network(
    network: Network, recipe: NodeRecipe, notes: Notes, known: Parts | None = None
) -> tuple[Network, str, Labels, Parts]:
    """As `labelled_split`, for any kind of split. By time, the network gets its timeline."""
    split = recipe.settings.split
    if not split.by:
        network = in_time(network, split)
        target, labels, parts = labelled_split(network, recipe, notes, known)
        if parts and network.date_columns and not split.test:
            _offer(network, target, notes)
        return network, target, labels, parts
    target = find_target(network, recipe.settings.target)
    dates = _dates_for(network, target, split)
    if recipe.settings.target is None:
        notes.add(f"The {plural(target)} were taken as the target.")
    labels = find_labels(network, target, recipe, notes)
    if not labels.classes:
        raise _refusal(f"No {target} has a label to predict.", "Choose a column to predict.")
    times = dates.nodes[target]
    labels = _of_the_dated(labels, times, target, str(split.by), notes)
    nodes = np.flatnonzero(labels.truth.any(axis=1))
    starts = _starts(times[nodes], split, dates.plan.scale, target)
    places = np.searchsorted(starts, times[nodes], "right")
    parts = {part: nodes[places == place] for place, part in enumerate(PARTS)}
    _check_classes(labels, parts["train"], target, notes)
    notes.add(about_periods(dates, parts))
    return in_time(network, split), target, labels, parts


def periods_of(dates: Dates, parts: Parts) -> dict[str, tuple[str, str]]:
    """By part, its first and its last time."""
    times = dates.nodes[dates.plan.target]
    scale = dates.plan.scale
    return {
        part: (written(times[nodes].min(), scale), written(times[nodes].max(), scale))
        for part, nodes in parts.items()
    }


def about_periods(dates: Dates, parts: Parts) -> str:
    periods = periods_of(dates, parts)
    train, validation, test = (len(parts[part]) for part in PARTS)
    return (
        f"{PERIODS}: {counted(train, dates.plan.target)} up to {periods['train'][1]} train, "
        f"{validation:,} up to {periods['validation'][1]} validate, and {test:,} from "
        f"{periods['test'][0]} on are the test."
    )


def _offer(network: Network, target: str, notes: Notes) -> None:
    column = network.date_columns[0]
    notes.add(
        f"The {plural(target)} have a date, '{column}', and are split at random. To see how well "
        "their future can be told, split them by time (settings.split.by)."
    )


def _dates_for(network: Network, target: str, split: Split) -> Dates:
    dates = network.dates
    wanted = split.by, split.dates, target
    if dates is None or (dates.plan.by, dates.plan.dates, dates.plan.target) != wanted:
        what = "The data was read without these dates."
        raise _refusal(what, "Put the split into the recipe, and train from the files.")
    return dates


def _refusal(what: str, remedy: str) -> InputError:
    return InputError("settings.split.by", what, remedy).offering(AT_RANDOM)


def _of_the_dated(labels: Labels, times: np.ndarray, target: str, by: str, notes: Notes) -> Labels:
    is_dated = times != UNKNOWN
    is_labelled = labels.truth.any(axis=1)
    lost = int((is_labelled & ~is_dated).sum())
    if lost:
        notes.loss(
            f"The labels of {counted(lost, target)} without a '{by}' are neither learned nor "
            f"tested. Such {plural(target)} are answered as if they were the latest.",
            lost / is_labelled.sum(),
            [AT_RANDOM],
        )
    return replace(labels, truth=labels.truth & is_dated[:, None])


def _starts(times: np.ndarray, split: Split, scale: Scale, target: str) -> np.ndarray:
    """The first time of the validation, and of the test."""
    distinct, sizes = np.unique(times, return_counts=True)
    if len(distinct) < len(PARTS):
        values = quoted(written(time, scale) for time in distinct)
        has = f"only the '{split.by}' {values}" if len(distinct) else f"no '{split.by}'"
        what = f"The labelled {plural(target)} have {has}, and three periods need three times."
        raise _refusal(what, "Choose a finer column of time.")
    before = np.cumsum(sizes) - sizes  # how many targets come before each time
    train, validation = (
        size if isinstance(size, int) else float(size) * len(times)
        for size in (split.train, split.validation)
    )

    def nearest(count: float, first: int, last: int) -> int:
        return first + int(np.abs(before[first : last + 1] - count).argmin())

    def given(key: str, text: str, first: int, last: int) -> int:
        where = f"settings.split.{key}"
        try:
            place = int(distinct.searchsorted(parse_moment(text, scale, where)))
        except InputError as problem:
            problem.offering(BY_SHARES)
            raise
        if not first <= place <= last:
            what = f"With '{text}', one of training, validation and test has no {target}."
            span = f"{written(distinct[first], scale)} to {written(distinct[last], scale)}"
            raise InputError(where, f"{what} It can be from {span}.").offering(BY_SHARES)
        return place

    latest = len(distinct) - 1
    if split.test_from:
        test = given("test_from", split.test_from, 2, latest)
        validated = nearest(before[test] - validation, 1, test - 1)
        if split.validation_from:
            validated = given("validation_from", split.validation_from, 1, test - 1)
    elif train + validation >= len(times):
        raise InputError(
            "settings.split",
            f"{train:,.0f} training and {validation:,.0f} validation nodes leave none of the "
            f"{len(times):,} labelled ones for the test.",
            "Ask for fewer.",
        )
    else:
        validated = nearest(train, 1, latest - 1)
        test = nearest(train + validation, validated + 1, latest)
    return np.asarray(distinct[[validated, test]])


def _check_classes(labels: Labels, train: np.ndarray, target: str, notes: Notes) -> None:
    is_learned = labels.truth[train].any(axis=0)
    if is_learned.sum() < 2:
        what = f"The earliest {counted(len(train), target)} all have the same label."
        raise _refusal(what, "Train on more of them.")
    unseen = [name for name, learned in zip(labels.classes, is_learned, strict=True) if not learned]
    if unseen:
        notes.warn(
            f"No {target} of the training period has the label {first_quoted(unseen, 5)}, so the "
            "model cannot learn it."
        )
