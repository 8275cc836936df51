"""A heterogeneous network: nodes of several types, and relations between them."""

import re
import string
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ...errors import InputError, offer
from ...tables.ids import is_among
from ...tables.later import readings
from ...tables.later.readings import Reading
from ..features import encoding, meaning
from ..features.encoding import Encoding
from ..features.meaning import Meanings, Text
from .keys.filters import Removals
from .time.dates import Dates
from .time.timeline import Timeline


@dataclass(frozen=True)
class Relation:
    name: str
    source: str
    target: str
    links: sparse.csr_array  # sources x targets, float64 weights


@dataclass(frozen=True)
class FeatureColumn:
    encoding: Encoding
    values: pd.DataFrame  # node, value


@dataclass(frozen=True)
class Network:
    nodes: dict[str, pd.DataFrame]  # by type: id, name
    letters: dict[str, str]
    relations: list[Relation]
    labels: dict[str, pd.DataFrame]  # by type: node, label; one row a label, in the files' order
    features: dict[str, sparse.csr_array]
    traits: dict[str, pd.DataFrame] = field(default_factory=dict)  # by type; the model sees none
    feature_names: dict[str, list[str]] = field(default_factory=dict)  # the first runs have none
    # The rest is only for later files, and the first runs have none of it either.
    readings: list[Reading | None] = field(default_factory=list)
    columns: list[FeatureColumn] = field(default_factory=list)  # in the order of `features`
    too_common: dict[str, list[str]] = field(default_factory=dict)  # ids that max_share dropped
    # By type, the nodes whose first label came in a later file. Once split, this is not needed.
    labelled_later: dict[str, np.ndarray] = field(default_factory=dict)
    # The cells that other tables' rows are named by: type, column, id, value.
    linked_values: pd.DataFrame = field(default_factory=pd.DataFrame)
    removals: Removals = field(default_factory=Removals)
    date_columns: Sequence[str] = ()  # those by which the targets could be split
    dates: Dates | None = None  # only if they are
    timeline: Timeline | None = None  # with one, each node is counted as of its own moment
    # A run adds these as it starts to train, so `as_tables` leaves them out.
    meanings: dict[Text, Meanings] = field(default_factory=dict)

    def size(self, kind: str) -> int:
        return len(self.nodes[kind])

    def between(self, one: str, other: str) -> list[Relation]:
        return [r for r in self.relations if {r.source, r.target} == {one, other}]

    def links_from(self, kind: str) -> list[tuple[Relation, str, sparse.csr_array]]:
        """Each way to leave a type: the relation, the type reached, and the links that way."""
        ways = []
        for relation in self.relations:
            links = relation.links
            if relation.source == relation.target == kind:
                ways.append((relation, kind, links.maximum(links.T).tocsr()))
            elif relation.source == kind:
                ways.append((relation, relation.target, links))
            elif relation.target == kind:
                ways.append((relation, relation.source, links.T.tocsr()))
        return ways

    def degrees(self, kind: str) -> np.ndarray:
        counts = (np.diff(links.indptr) for _, _, links in self.links_from(kind))
        return sum(counts, np.zeros(self.size(kind), dtype=np.int64))

    def shown_names(self, kind: str, nodes: np.ndarray) -> pd.Series:
        """A name that several nodes have is followed by the id."""
        table = self.nodes[kind].take(nodes)
        every = self.nodes[kind]["name"]
        alike = every[is_among(every, table["name"])]
        repeats = is_among(table["name"], alike[alike.duplicated()])
        return table["name"].mask(repeats, table["name"] + " (" + table["id"] + ")")

    def find_node(self, kind: str, node_id: str) -> int:
        """By its id, or else by a name that no other node has."""
        ids = self.nodes[kind]["id"]
        found, named = (np.flatnonzero(self.nodes[kind][key] == node_id) for key in ("id", "name"))
        found = named if not found.size and named.size == 1 else found
        if not found.size:
            raise InputError(f"'{node_id}'", f"There is no such {kind}.", offer(node_id, ids))
        return int(found[0])

    def as_tables(self) -> dict[str, pd.DataFrame]:
        """The network as tables whose names do not depend on the user's text."""
        kinds = list(self.nodes)
        widths = [self.features[kind].shape[1] if kind in self.features else 0 for kind in kinds]
        tables = {
            "types": pd.DataFrame(
                {"type": kinds, "letter": [self.letters[k] for k in kinds], "features": widths}
            ),
            "relations": pd.DataFrame(
                [(r.name, r.source, r.target) for r in self.relations],
                columns=["name", "source", "target"],
            ),
        }
        tables |= self.name_tables()
        for place, kind in enumerate(kinds):
            if kind in self.labels:
                tables[f"labels-{place}"] = self.labels[kind]
            if kind in self.traits:
                tables[f"traits-{place}"] = self.traits[kind]
            if kind in self.features:
                tables[f"features-{place}"] = _entries(self.features[kind])
            if kind in self.feature_names:
                tables[f"feature-names-{place}"] = pd.DataFrame({"name": self.feature_names[kind]})
        if self.columns:
            tables["encodings"] = encoding.as_table([one.encoding for one in self.columns])
        if self.dates:
            tables |= self.dates.as_tables(kinds)
        if self.too_common:
            tables["too-common"] = pd.DataFrame(self.too_common.items(), columns=["type", "ids"])
        tables |= {f"values-{place}": one.values for place, one in enumerate(self.columns)}
        tables |= readings.as_tables(self.readings) | self.removals.as_tables()
        return tables | {f"links-{i}": _entries(r.links) for i, r in enumerate(self.relations)}

    def name_tables(self) -> dict[str, pd.DataFrame]:
        """Those of `as_tables` that hold names."""
        tables = {f"nodes-{place}": nodes for place, nodes in enumerate(self.nodes.values())}
        if len(self.linked_values):
            tables["linked-values"] = self.linked_values
        return tables

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        types = tables["types"]
        places = {kind: place for place, kind in enumerate(types["type"])}
        nodes = {kind: tables[f"nodes-{place}"] for kind, place in places.items()}
        relations = [
            Relation(name, a, b, _matrix(tables[f"links-{i}"], len(nodes[a]), len(nodes[b])))
            for i, (name, a, b) in enumerate(tables["relations"].to_numpy())
        ]
        labels, traits, names = (
            {k: tables[f"{part}-{i}"] for k, i in places.items() if f"{part}-{i}" in tables}
            for part in ("labels", "traits", "feature-names")
        )
        features = {
            kind: _matrix(tables[f"features-{places[kind]}"], len(nodes[kind]), width)
            for kind, width in zip(places, types["features"], strict=True)
            if width
        }
        letters = dict(zip(places, types["letter"], strict=True))
        feature_names = {kind: list(table["name"]) for kind, table in names.items()}
        encodings = encoding.from_table(tables.get("encodings", pd.DataFrame()))
        columns = [FeatureColumn(one, tables[f"values-{n}"]) for n, one in enumerate(encodings)]
        common = {
            kind: list(ids) for kind, ids in tables.get("too-common", pd.DataFrame()).to_numpy()
        }
        later = readings.from_tables(tables), columns, common
        network = cls(nodes, letters, relations, labels, features, traits, feature_names, *later)
        network = replace(network, dates=Dates.from_tables(tables))
        network = replace(network, meanings=meaning.from_tables(tables))
        linked = tables.get("linked-values", pd.DataFrame())
        return replace(network, linked_values=linked, removals=Removals.from_tables(tables))


def whole_name(kind: str) -> str:
    """A type's name in the form of a letter: one capital, and then small ones."""
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", kind).lower()).capitalize()


def with_whole_names(network: Network, chosen: Collection[str]) -> Network:
    """Where initials clash, and no letter was `chosen`, a type's whole name stands for it."""
    letters = dict(network.letters)
    for kind, letter in network.letters.items():
        name = whole_name(kind)
        is_cut = letter[1:] and name.startswith(letter) and kind not in chosen
        if is_cut and name not in letters.values():
            letters[kind] = name
    return replace(network, letters=letters)


def assign_letters(kinds: list[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """A type's initial, lengthened where types clash; a free letter where that fails."""
    if len(set(chosen.values())) < len(chosen):
        raise InputError("data.types", "Two types have the same letter.", "Change one.")
    spelled = {
        kind: whole_name(kind)
        for kind in kinds
        if kind not in chosen and unicodedata.normalize("NFKD", kind)[0] in string.ascii_letters
    }
    letters = dict(chosen)
    for kind, word in spelled.items():
        others = [other for name, other in spelled.items() if name != kind]
        for length in range(1, len(word) + 1):
            start = word[:length]
            unique = length == len(word) or not any(other.startswith(start) for other in others)
            if unique and start not in letters.values():
                letters[kind] = start
                break
    spare = [*reversed(string.ascii_uppercase)]
    spare += [first + second for first in spare for second in string.ascii_lowercase]
    free = (letter for letter in spare if letter not in letters.values())
    for kind in kinds:
        letters[kind] = letters.get(kind) or next(free)
    return {kind: letters[kind] for kind in kinds}


def _entries(matrix: sparse.csr_array) -> pd.DataFrame:
    entries = matrix.tocoo()
    return pd.DataFrame({"row": entries.row, "column": entries.col, "value": entries.data})


def _matrix(entries: pd.DataFrame, rows: int, columns: int) -> sparse.csr_array:
    places = (entries["row"].to_numpy(), entries["column"].to_numpy())
    return sparse.csr_array((entries["value"].to_numpy(), places), shape=(rows, columns))
