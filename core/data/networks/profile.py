"""What a prepared network looks like, in counts and small tables."""

from typing import Any

import pandas as pd

from ...recipes.recipe import NetworkRecipe
from .naming.classes import class_names
from .network import Network
from .relations import subject_of, summarise_question


def summarise_network(network: Network, recipe: NetworkRecipe) -> dict[str, Any]:
    target = subject_of(network, recipe)
    relations = relation_table(network)
    classes = class_sizes(network, target, recipe)
    return summarise_question(network, recipe) | {
        "nodes": {kind: network.size(kind) for kind in network.nodes},
        "letters": network.letters,
        "relations": relations.to_dict("records"),
        "edges": int(relations["edges"].sum()),
        "target": target,
        "labelled": int(network.labels[target]["node"].nunique())
        if target in network.labels
        else 0,
        "classes": dict(zip(classes["class"], classes["nodes"].tolist(), strict=True)),
    }


def type_table(network: Network) -> pd.DataFrame:
    rows = [
        (kind, letter, network.size(kind), int((network.degrees(kind) == 0).sum()))
        for kind, letter in network.letters.items()
    ]
    return pd.DataFrame(rows, columns=["type", "letter", "nodes", "isolated"])


def relation_table(network: Network) -> pd.DataFrame:
    rows = [(r.name, r.source, r.target, int(r.links.nnz)) for r in network.relations]
    return pd.DataFrame(rows, columns=["name", "source", "target", "edges"])


def class_sizes(network: Network, target: str, recipe: NetworkRecipe) -> pd.DataFrame:
    labels = (
        network.labels[target]["label"] if target in network.labels else pd.Series([], dtype="str")
    )
    sizes = labels.replace(class_names(network, target, recipe.data)).value_counts().sort_index()
    return sizes.rename_axis("class").reset_index(name="nodes")


def hubs(network: Network, kind: str, most: int = 15) -> pd.DataFrame:
    return network.nodes[kind].assign(links=network.degrees(kind)).nlargest(most, "links")
