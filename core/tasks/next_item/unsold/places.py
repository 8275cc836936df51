"""Places in the users' lists for items without events, which would never win one by their score."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from ....data.histories.categories import Categories
from ....data.histories.histories import Histories
from ....data.histories.sequences import Indices
from ....errors import InputError
from ....learning.predict_options import PredictOptions
from ....tables import limits
from ....wording import counted, first_quoted
from ..offers.columns import user_ids
from ..offers.filters import check_categories, passes
from .interest import Unsold

Lists = Callable[[PredictOptions], pd.DataFrame]
MOST_NAMED = 3


def wants_unsold(histories: Histories, options: PredictOptions) -> bool:
    if options.unsold and options.again_only:
        what = "An item without events cannot be one that a user has had."
        raise InputError("--unsold and --again-only", what, "Choose one.")
    if options.only is None or options.again_only:
        return bool(options.unsold)
    sold = int(histories.items["id"].isin(options.only).sum())
    return bool(options.unsold) or sold < len(options.only)


def with_places(
    lists: Lists, histories: Histories, unsold: Unsold, options: PredictOptions
) -> pd.DataFrame:
    """The model's `lists`, with the last places for unsold items.

    Those that `only` names also fill any places that the other items leave empty.
    """
    everything = unsold.catalogue.items
    categories = Categories.of(everything["category"])
    check_categories(categories, options)
    is_allowed = passes(everything, categories, options)
    ids = frozenset(everything["id"][: unsold.catalogue.sold][is_allowed[: unsold.catalogue.sold]])
    table = lists(replace(options, only=ids, category=None, not_category=None))
    items = unsold.items[is_allowed[unsold.items]]
    said = _about_the_rest(unsold, is_allowed, items, options)
    if not len(items):
        table.attrs["short"] = [*table.attrs["short"], *said]
        return table
    users = pd.Index(user_ids(histories))
    if options.subjects is not None:
        users = users.take(list(options.subjects))
    limits.check("--count", min(options.count, len(items)) * len(users), limits.ROWS, "rows")
    owners = users.get_indexer(pd.Index(table["user"]))
    lengths = np.bincount(owners, minlength=len(users))
    places = np.full(len(users), options.unsold)
    if options.only is not None:
        places = np.maximum(places, options.count - lengths)
    if not places.any():
        table.attrs["short"] = [
            *said,
            f"The lists are full without the {counted(len(items), 'item')} that the model has no "
            "events of. Keep places for new items (in a command, --unsold).",
        ]
        return table
    best, scores = unsold.best(items, unsold.rows_of(users), int(places.max()))
    is_listed = (scores > -np.inf) & (np.arange(best.shape[1]) < places[:, None])
    lengths = np.minimum(lengths, options.count - is_listed.sum(axis=1))
    is_kept = table["rank"].to_numpy() <= lengths[owners]
    rows, columns = is_listed.nonzero()
    chosen = everything.take(best[rows, columns])
    added = {
        "user": users.array.take(rows),
        "rank": lengths[rows] + columns + 1,
        "item": chosen["id"].array,
        "name": chosen["name"].array,
        "score": scores[rows, columns],
        "category": chosen["category"].array,
        "had_before": False,
    }
    more = pd.DataFrame(added).reindex(columns=table.columns).astype(table.dtypes)
    order = np.argsort(np.append(owners[is_kept], rows), kind="stable")
    table = pd.concat([table[is_kept], more]).take(order).reset_index(drop=True)
    short = int((lengths + is_listed.sum(axis=1) < options.count).sum())
    if short:
        said.append(
            f"{options.short_lists(short, 'user', options.count)}, because "
            "no other item that they could be offered passes the filters."
        )
    table.attrs = {"short": said}
    return table


def _about_the_rest(
    unsold: Unsold, is_allowed: np.ndarray, items: Indices, options: PredictOptions
) -> list[str]:
    """Why kept places go to other items, and which of the wanted items cannot be offered."""
    catalogue = unsold.catalogue
    said = []
    if options.unsold and not len(unsold.items):
        said.append(f"No places were kept. {unsold.why_none()}")
    elif len(items) < options.unsold:
        said.append(
            f"Only {len(items):,} of the new items can be offered, so other items take the rest of "
            "the kept places."
        )
    blank = np.setdiff1d(catalogue.sold + np.flatnonzero(is_allowed[catalogue.sold :]), items)
    if len(blank) and options.only is not None:
        names = first_quoted(catalogue.items["id"].take(blank), MOST_NAMED)
        said.append(f"No event and no shared feature says who would want {names}.")
    return said
