"""Histories as a network: items, joined by what follows what, with their categories."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..histories.histories import Histories
from ..networks.network import Network, Relation, assign_letters
from .adjacency import Adjacency

ITEM = "item"
FOLLOWED_BY = "followed by"
# Two such baskets in a row would make a million pairs.
LARGEST_BASKET = 1000


def adjacency_of(data: Histories | Network) -> Adjacency:
    if isinstance(data, Network):
        return Adjacency(data)
    return Adjacency(_network_of(data), is_directed=True)


def _network_of(histories: Histories) -> Network:
    items = histories.items
    nodes = {ITEM: items[["id", "name"]]}
    relations = [Relation(FOLLOWED_BY, ITEM, ITEM, _successions(histories))]
    categories = histories.categories
    links = sparse.csr_array(categories.members[: len(items)], dtype=float)
    used = np.unique(links.indices)
    if len(used):
        names = categories.names[used]
        nodes["category"] = pd.DataFrame({"id": names, "name": names})
        relations.append(Relation("category", ITEM, "category", links[:, used]))
    traits = histories.traits.head(len(items)).reindex(range(len(items)))
    traits = traits.assign(events=histories.popularity)
    return Network(nodes, assign_letters(list(nodes), {}), relations, {}, {}, {ITEM: traits})


def _successions(histories: Histories) -> sparse.csr_array:
    """How often each item came straight after each other one, or in the basket after it."""
    steps = np.unique(histories.steps, return_inverse=True)[1]
    shape = (steps[-1] + 1, len(histories.items))
    baskets = sparse.csr_array((np.ones(len(steps)), (steps, histories.item_of)), shape).sign()
    is_small = np.diff(baskets.indptr) <= LARGEST_BASKET
    has_next = np.append(is_small[:-1] & is_small[1:], False)
    has_next[steps[histories.ends - 1]] = False
    earlier = np.flatnonzero(has_next)
    return sparse.csr_array(baskets[earlier].T @ baskets[earlier + 1])
