"""Asking about what may only be known once the outcome is."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from ....fixes import Edit, Fix
from ....recipes.networks import NodeRecipe
from ....tables import vocabulary
from ....tables.notes import Notes
from ....wording import counted, listed, one, plural, quoted
from ..labels import Labels
from ..network import FeatureColumn, Network
from ..similarity.in_time import reached
from ..structures.structure import steps_from
from .dates import Dates
from .features import known_columns
from .periods import link_times
from .reading import ignoring_dates

QUESTION = "Is this known beforehand?"
OUTCOME_WORDS = frozenset(
    {"result", "outcome", "status", "point", "score", "position", "rank", "win", "won", "winner"}
    | {"final", "finish", "finished", "actual", "duration", "lap", "millisecond", "fastest"}
    | {"shipped", "delivered", "delivery", "closed", "resolved", "resolution", "completed"}
    | {"cancelled", "canceled", "refund", "refunded", "return", "returned", "paid"}
)
# Matthews' correlation, between a class and what one column says of it.
TELLING = 0.8
FEWEST_JUDGED = 20
FEWEST_UPCOMING = 5
MOST_RANGES = 50
NOTABLE_SHARE = 0.05


def answers_in_force(network: Network) -> dict[str, bool]:
    """All that `split.beforehand` can speak of, and what holds where it does not."""
    dates = network.dates
    assert dates is not None
    target = dates.plan.target
    names = [one.encoding.column for one in network.columns if one.encoding.owner == target]
    names += [step.target for step in steps_from(network, target)]
    # The rows that make up a target, and those that it refers to, are there with it.
    others = (one for one in dates.plan.tables if not (one.is_own and one.dates_its_subjects))
    tables = {table.name: table.is_own for table in others}
    return tables | dict.fromkeys(names, True)


def ask_about_outcomes(
    network: Network, labels: Labels, train: np.ndarray, recipe: NodeRecipe, notes: Notes
) -> None:
    """It reads no label but those of the training nodes."""
    dates = network.dates
    assert dates is not None
    target = dates.plan.target
    given = recipe.settings.split.beforehand
    possible = {name.casefold() for name in answers_in_force(network)}
    for name in given:
        if name.casefold() not in possible:
            said = f"settings.split.beforehand names '{name}', which is no feature, link or table."
            notes.warn(said, _answer("Remove it", [name], None))
    answered = {name.casefold() for name in given}
    suspects = dict.fromkeys(_suspects(network, dates, labels, train, recipe))
    names = [name for name in suspects if name.casefold() not in answered]
    if names:
        notes.warn(
            f"{QUESTION} The outcome seems to fill in {one(target)}'s {quoted(names)}. The score "
            "only holds for the future if all that the model uses is known before the outcome.",
            _answer("No, only afterwards", names, False),
            *(_answer(f"Yes, {quoted([name])} is", [name], True) for name in names),
        )
    tables = [name for name in _simultaneous(network, dates) if name.casefold() not in answered]
    if tables:
        notes.warn(
            f"{QUESTION} Rows of {listed(tables)} have the very time of {one(target)}. Unless they "
            f"are known before its outcome, they count for later {plural(target)} only, as now.",
            _answer("No, only afterwards", tables, False),
            *(_answer(f"Yes, {name} is", [name], True) for name in tables),
        )
    _note_later_references(network, dates, notes)
    _note_pruning(recipe, notes)


def _answer(label: str, names: Iterable[str], is_known: bool | None) -> Fix:
    paths = (("settings", "split", "beforehand", name) for name in names)
    return Fix(label, tuple(Edit(path, is_known) for path in paths))


def _suspects(
    network: Network, dates: Dates, labels: Labels, train: np.ndarray, recipe: NodeRecipe
) -> Iterator[str]:
    target = dates.plan.target
    times = dates.nodes[target]
    in_order = train[np.argsort(times[train], kind="stable")]
    is_early = times[in_order] < times[in_order[len(train) * 2 // 3]]
    judged = in_order[is_early], in_order[~is_early]
    is_labelled = labels.truth.any(axis=1)
    upcoming = np.flatnonzero(~is_labelled & (times > times[is_labelled].max()))
    shares_its_source = _made_like_the_label(recipe)

    def is_suspect(name: str, marks: sparse.csr_array) -> bool:
        is_filled = marks.count_nonzero(axis=1) > 0
        is_still_blank = len(upcoming) >= FEWEST_UPCOMING and not is_filled[upcoming].any()
        return (
            vocabulary.says(name, OUTCOME_WORDS)
            or name.casefold() in shares_its_source
            or (is_still_blank and is_filled[train].mean() > 0.5)
            or _foretells(marks, labels.truth, *judged)
        )

    for column in known_columns(network, target):
        name = column.encoding.column
        is_of_the_past = name in dates.values and not _has_present_values(network, dates, name)
        if not is_of_the_past and (
            name in dates.plan.later_columns
            or is_suspect(name, _marks(column, network.size(target), judged[0]))
        ):
            yield name
    for step in steps_from(network, target):
        links = reached((step,), network)
        if links.nnz and is_suspect(step.target, links.sign()):
            yield step.target


def _has_present_values(network: Network, dates: Dates, column: str) -> bool:
    """Whether any value that a target knows is of its very time."""
    assert network.timeline is not None
    values = dates.values[column]
    is_present = values["time"] == dates.nodes[dates.plan.target][values["node"]]
    return bool((is_present & ~values["table"].isin(network.timeline.late_tables)).any())


def _made_like_the_label(recipe: NodeRecipe) -> set[str]:
    """The columns that a label is derived from, and the others that are derived from those."""
    found = set()
    for entry in recipe.data.tables:
        if entry.label in entry.derive:
            source = entry.derive[entry.label].source
            found |= {source, *(name for name, how in entry.derive.items() if how.source == source)}
    return {name.casefold() for name in found}


def _marks(column: FeatureColumn, size: int, early: np.ndarray) -> sparse.csr_array:
    """For each target, its values, or the range that its number is in."""
    values = column.values
    values = values[values["value"].notna() & (values["value"] != "")]
    if column.encoding.is_numeric:
        known = values["value"][values["node"].isin(early)]
        bounds = known.quantile(np.linspace(0, 1, MOST_RANGES), interpolation="lower").unique()
        codes = np.searchsorted(bounds, values["value"], "right")
    else:
        codes = pd.factorize(values["value"])[0]
    shape = size, int(codes.max(initial=0)) + 1
    return sparse.csr_array((np.ones(len(codes)), (values["node"], codes)), shape).sign()


def _foretells(
    marks: sparse.csr_array, truth: np.ndarray, early: np.ndarray, late: np.ndarray
) -> bool:
    """Whether the early targets with the same marks, or with none, tell a class of the late."""
    if min(len(early), len(late)) < FEWEST_JUDGED:
        return False
    is_blank = marks.count_nonzero(axis=1) == 0
    marks = sparse.hstack([marks, sparse.csr_array(is_blank[:, None].astype(float))], format="csr")
    votes = marks[late] @ (marks[early].T @ truth[early].astype(np.float32))
    voters = marks[late] @ marks[early].sum(axis=0)
    said = 2 * votes > voters[:, None]
    right = truth[late]
    covariance = (said & right).mean(axis=0) - said.mean(axis=0) * right.mean(axis=0)
    spreads = said.std(axis=0) * right.std(axis=0)
    return bool(((spreads > 0) & (covariance >= TELLING * spreads)).any())


def _simultaneous(network: Network, dates: Dates) -> list[str]:
    """The other tables whose rows mostly have the time of some target."""
    tables = dates.plan.tables
    target_times = dates.nodes[dates.plan.target]
    stated = [
        (links["table"].to_numpy(), link_times(network, dates, place)[0])
        for place, links in enumerate(dates.links)
    ]
    stated += [(one["table"].to_numpy(), one["time"].to_numpy()) for one in dates.values.values()]
    shared = np.zeros(len(tables))
    sizes = np.zeros(len(tables))
    for places, times in stated:
        shared += np.bincount(places, np.isin(times, target_times), len(tables))
        sizes += np.bincount(places, minlength=len(tables))
    pairs = zip(tables, 2 * shared > sizes, strict=True)
    return list(dict.fromkeys(table.name for table, is_so in pairs if is_so and not table.is_own))


def _note_later_references(network: Network, dates: Dates, notes: Notes) -> None:
    """A target that refers to something later than itself suggests a wrong column of dates."""
    target = dates.plan.target
    own_tables = [
        place
        for place, table in enumerate(dates.plan.tables)
        if table.dates_its_subjects and target in table.subjects
    ]
    for relation, links in zip(network.relations, dates.links, strict=True):
        ends = {"source": relation.source, "target": relation.target}
        stated = links[links["table"].isin(own_tables)]
        for own, other in (("source", "target"), ("target", "source")):
            if ends[own] != target or ends[other] == target:
                continue
            is_later = dates.nodes[ends[other]][stated[other]] > dates.nodes[target][stated[own]]
            if is_later.sum() > NOTABLE_SHARE * len(stated):
                tables = [table for table in dates.plan.tables if ends[other] in table.subjects]
                notes.warn(
                    f"{counted(int(is_later.sum()), target)} refer to {one(ends[other])} with a "
                    "later date or with none, so the model does not see that link.",
                    *(ignoring_dates(table) for table in tables if table.dates_its_subjects),
                )


def _note_pruning(recipe: NodeRecipe, notes: Notes) -> None:
    for kind, options in recipe.data.types.items():
        if options.min_links or options.max_share < 1:
            edits = (Edit(("data", "types", kind, key), None) for key in ("min_links", "max_share"))
            notes.warn(
                f"Which {plural(kind)} are dropped for their number of links is judged by the "
                "links of all times, so it tells a little of the future.",
                Fix(f"Keep all {plural(kind)}", tuple(edits)),
            )
