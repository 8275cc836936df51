"""What describes each target at its own moment, in numbers that only the past has set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from ....tables.notes import Notes
from ...features.encoding import Encoding
from ..columns import Block, blocks_of, by_type, fit_column
from ..features import Reached, linked_nodes
from ..network import FeatureColumn, Network
from ..similarity.in_time import reached
from ..structures.structure import steps_from


def known_columns(network: Network, target: str) -> Iterator[FeatureColumn]:
    """The targets' columns, with the values that each had at its moment."""
    timeline = network.timeline
    dates = network.dates
    assert timeline is not None
    assert dates is not None
    for column in network.columns:
        name = column.encoding.column
        if column.encoding.owner != target or name.casefold() in timeline.left_out:
            continue
        if name not in dates.values:
            yield column
            continue
        values = dates.values[name]
        now = dates.nodes[target][values["node"]]
        is_late = values["table"].isin(timeline.late_tables)
        is_known = (values["time"] < now) | ((values["time"] == now) & ~is_late)
        yield replace(column, values=values.loc[is_known, ["node", "value"]])


def fitted_on(network: Network, target: str, nodes: np.ndarray) -> list[Encoding]:
    """An encoding for each known column that these targets, in ascending order, have values in."""
    encodings = []
    for column in known_columns(network, target):
        values = column.values[column.values["node"].isin(nodes)]
        if (values["value"].notna() & (values["value"] != "")).any():
            values = values.assign(node=nodes.searchsorted(values["node"]))
            key = target, column.encoding.column
            fitted = fit_column(key, values, len(nodes), Notes()).encoding
            if fitted.method == "categories":  # these are fitted anew whenever a run is opened
                fitted = replace(fitted, vocabulary=sorted(fitted.vocabulary))
            encodings.append(fitted)
    return encodings


def encoded(network: Network, target: str, encodings: Sequence[Encoding]) -> Network:
    """With these encodings of the known columns as the targets' features, and any from an array."""
    values = {one.encoding.column: one.values for one in known_columns(network, target)}
    columns = [FeatureColumn(one, values[one.column]) for one in encodings]
    blocks = blocks_of(columns, {target: pd.Index(network.nodes[target]["id"])})
    if target in network.features:
        first = sum(len(c.encoding.names) for c in network.columns if c.encoding.owner == target)
        names = network.feature_names[target][first:]
        blocks[target, ""] = Block(network.features[target][:, first:], names)
    features, feature_names = by_type(blocks)
    return replace(network, features=features, feature_names=feature_names)


def known_links(network: Network, target: str) -> list[Reached]:
    """As `linked_nodes`. A node of the target's very time, as its race, never comes again."""
    assert network.dates is not None
    times = network.dates.nodes
    found = []
    steps = steps_from(network, target)
    for (kind, how, _), step in zip(linked_nodes(network, target), steps, strict=True):
        links = reached((step,), network).tocoo()
        lasts = times[kind][links.col] != times[target][links.row]
        ends = links.row[lasts], links.col[lasts]
        found.append((kind, how, sparse.csr_array((links.data[lasts], ends), links.shape)))
    return found
