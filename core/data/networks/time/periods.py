"""A network as it was known at a moment."""

from dataclasses import replace

import numpy as np

from ....recipes.networks import Split
from ..network import Network
from .dates import ALWAYS, UNKNOWN, Dates
from .timeline import TimedLinks, Timeline


def in_time(network: Network, split: Split) -> Network:
    """With its timeline if the split is by time, and else without any."""
    dates = network.dates
    if not split.by or dates is None:
        return replace(network, timeline=None) if network.timeline else network
    target = dates.plan.target
    times = np.union1d(dates.nodes[target], [UNKNOWN])
    answers = {name.casefold(): is_known for name, is_known in split.beforehand.items()}
    late_tables = [
        place
        for place, table in enumerate(dates.plan.tables)
        if not answers.get(table.name.casefold(), table.is_own)
    ]
    left_out = frozenset(name for name, is_known in answers.items() if not is_known)
    links = []
    for place, relation in enumerate(network.relations):
        stated = dates.links[place]
        other = relation.target if relation.source == target else relation.source
        of_rows, of_links = link_times(network, dates, place)
        is_outcome = target in (relation.source, relation.target) and other.casefold() in left_out
        moments = times.searchsorted(of_links, "right" if is_outcome else "left")
        is_late = stated["table"].isin(late_tables).to_numpy()
        moments = np.maximum(moments, is_late * times.searchsorted(of_rows, "right"))
        ends = stated["source"].to_numpy(), stated["target"].to_numpy()
        links.append(TimedLinks(*ends, stated["weight"].to_numpy(), moments, relation.links.shape))
    nodes = {kind: times.searchsorted(own) for kind, own in dates.nodes.items()}
    return replace(network, timeline=Timeline(nodes, links, left_out, frozenset(late_tables)))


def link_times(network: Network, dates: Dates, place: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of a relation's dated links: its row's time, and that or its later end's."""
    relation = network.relations[place]
    links = dates.links[place]
    sources = dates.nodes[relation.source][links["source"]]
    targets = dates.nodes[relation.target][links["target"]]
    of_rows = links["time"].to_numpy()
    of_links = np.maximum.reduce([of_rows, sources, targets])
    return np.where(of_rows == ALWAYS, of_links, of_rows), of_links


def as_of(network: Network, moment: int) -> Network:
    """All the nodes, with the links that were known by then. It has no timeline."""
    assert network.timeline is not None
    pairs = zip(network.relations, network.timeline.links, strict=True)
    relations = [replace(one, links=links.matrix(links.moments <= moment)) for one, links in pairs]
    return replace(network, relations=relations, timeline=None)


def known_with(network: Network, target: str, nodes: np.ndarray) -> np.ndarray:
    """The targets that are no later than the last of these."""
    assert network.timeline is not None
    moments = network.timeline.nodes[target]
    return np.flatnonzero(moments <= moments[nodes].max())


def until(network: Network, target: str, nodes: np.ndarray) -> Network:
    """The nodes and links at the moment of the last of these targets, without the later targets.

    The others are numbered as `known_with` lists them.
    """
    timeline = network.timeline
    assert timeline is not None
    kept = known_with(network, target, nodes)
    moment = timeline.nodes[target][kept].max()
    tables = network.nodes | {target: network.nodes[target].take(kept).reset_index(drop=True)}
    links = []
    relations = []
    for relation, own in zip(network.relations, timeline.links, strict=True):
        known = own.moments <= moment
        sources, targets = (
            kept.searchsorted(ends[known]) if kind == target else ends[known]
            for kind, ends in ((relation.source, own.sources), (relation.target, own.targets))
        )
        shape = len(tables[relation.source]), len(tables[relation.target])
        links.append(TimedLinks(sources, targets, own.weights[known], own.moments[known], shape))
        relations.append(replace(relation, links=links[-1].matrix()))
    moments = timeline.nodes | {target: timeline.nodes[target][kept]}
    earlier = Timeline(moments, links)
    return Network(tables, network.letters, relations, {}, {}, timeline=earlier)
