"""A stored network under the names of another reading of its files."""

from dataclasses import replace

from ....recipes.recipe import NetworkRecipe
from ...renaming import Renaming
from ..network import Network
from ..relations import subject_of
from .classes import class_names


def renaming(
    stored: Network, trained: NetworkRecipe, network: Network, recipe: NetworkRecipe
) -> Renaming | None:
    # Even a name can change a network: a table that has one lists its nodes, for `listed_only`.
    if _outline(stored) != _outline(network):
        return None
    nodes = {}
    for kind, table in stored.nodes.items():
        names = table["id"].map(network.nodes[kind].set_index("id")["name"])
        if names.isna().any():
            return None
        nodes[kind] = table.assign(name=names.astype("str"))
    target = subject_of(stored, trained)
    labels = stored.labels[target]["label"].unique() if target in stored.labels else []
    before = class_names(stored, target, trained.data)
    now = class_names(network, target, recipe.data)
    classes = {label: (before.get(label, label), now.get(label, label)) for label in labels}
    renamed = replace(stored, nodes=nodes, linked_values=network.linked_values)
    return Renaming(renamed.name_tables(), classes)


def _outline(network: Network) -> tuple[dict[str, int], int]:
    sizes = {kind: network.size(kind) for kind in network.nodes}
    return sizes, sum(relation.links.nnz for relation in network.relations)
