"""Telling a later row from a stored node that only has the same title."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ...recipes.data import ROW, GraphData, GraphTable, name_parts
from ...tables import vocabulary
from ...tables.guessing.titles import is_title
from ...tables.identity.leading_zeros import without_zeros
from ...tables.ids import as_ids, is_among
from ...tables.later.letter_case import LetterCase
from ...tables.notes import Notes
from ...tables.table import Table, split_cells
from ...wording import counted, first_quoted, one, quoted, shortened
from .network import Network

ID = "#id"
NUMBERED = r" ~\d+$"
CHECK_WRITING = "If they are the earlier ones, write their other columns as before."
# Of the shorter list of links, so much must be shared for two rows to be one node.
SHARED_LINKS = 0.75
# Above this many links a column, a node has had several rows.
MOST_LINKS = 1.1
# So many titles that differ from their stored nodes in the same way are no chance.
FEWEST_REWRITTEN = 3
FEWEST_SUSPICIOUS = 10
# Two rows may well share a node that more than this share of the rows have.
COMMON_SHARE = 0.05

Links = dict[str, set[str]]  # by type, the ids


@dataclass(frozen=True)
class Namesake:
    id: str
    links: Links

    def could_be(self, links: Links) -> bool:
        pairs = [(ids, self.links[kind]) for kind, ids in links.items() if ids and self.links[kind]]
        if any(ours.isdisjoint(theirs) for ours, theirs in pairs):
            return False
        shared = sum(len(ours & theirs) for ours, theirs in pairs)
        return shared >= SHARED_LINKS * sum(min(len(ours), len(theirs)) for ours, theirs in pairs)


class Namesakes:
    """For a table without ids, the nodes that have each title: stored ones, then later ones."""

    def __init__(
        self, stored: Network, entry: GraphTable, data: GraphData, case: LetterCase
    ) -> None:
        self.stored = stored
        self.case = case
        self.subject = entry.subject or next(iter(entry.nodes))
        self.kind = entry.nodes[self.subject]
        self.linked = {
            column: kind
            for column, kind in entry.nodes.items()
            if kind != self.kind and kind in stored.nodes
        }
        mentions = [kind for table in data.tables for kind in table.nodes.values()]
        # Another column's mention of a title could then mean either node.
        self.is_referred_to = mentions.count(self.kind) > 1 or "@" in mentions
        self.has_a_row_each = self._has_a_row_each(entry)
        self.by_title: dict[str, list[Namesake]] = defaultdict(list)

    def told_apart(self, entry: GraphTable, table: Table, notes: Notes) -> tuple[GraphTable, Table]:
        if not self.has_a_row_each:
            return entry, table
        if self.subject == ROW:
            return entry, self._with_stored_row_ids(entry, table, notes)
        titles = as_ids(table[self.subject])
        if not is_title(self.subject, titles):
            return entry, table
        ids = self._ids_for(titles, entry, table, notes)
        others = titles[ids != titles]
        if others.empty:
            return entry, table
        said = (
            f"{table.name}: the '{self.subject}' of {counted(len(others), 'row')} is that of an "
            f"earlier {self.kind} with other links: {first_quoted(others.unique(), 3)}."
        )
        # A person may well have moved, while a work keeps its authors.
        if self.is_referred_to or vocabulary.says(self.subject, frozenset({"name"})):
            notes.warn(f"{said} Each is taken to be that {self.kind}. If it is not, rename it.")
            return entry, table
        title, _, number = ids[ids != titles].iloc[0].rpartition(" ~")
        example = f"'{shortened(title, 40)} ~{number}'"
        said += f" Each is {one(self.kind)} of its own, with an id such as {example}."
        if others.nunique() < FEWEST_SUSPICIOUS:
            notes.add(said)
        else:
            notes.warn(f"{said} {CHECK_WRITING}")
        nodes = {column: kind for column, kind in entry.nodes.items() if column != self.subject}
        changes = {
            "subject": ID,
            "nodes": {ID: self.kind} | nodes,
            "name": entry.name or self.subject,
        }
        return entry.model_copy(update=changes), table.with_cells(table.cells.assign(**{ID: ids}))

    def _ids_for(
        self, titles: pd.Series, entry: GraphTable, table: Table, notes: Notes
    ) -> pd.Series:
        stored_ids = self.stored.nodes[self.kind]["id"]
        self._recall(titles, stored_ids.str.replace(NUMBERED, "", regex=True))
        ids = []
        rows = self._links_of_rows(entry, table)
        rewritten = self._rewritten_rows(titles, rows, table.name, notes)
        for place, (title, links) in enumerate(zip(titles, rows, strict=True)):
            namesakes = self.by_title[title]
            same = next((node for node in namesakes if node.could_be(links)), rewritten.get(place))
            if same is None:
                same = Namesake(
                    f"{title} ~{len(namesakes) + 1}" if namesakes and title else title, links
                )
                namesakes.append(same)
            ids.append(same.id)
        return pd.Series(ids, titles.index, dtype="str")

    def _with_stored_row_ids(self, entry: GraphTable, table: Table, notes: Notes) -> Table:
        """A row that has moved, or whose features have changed, is still the same node."""
        column = entry.name_column
        if not column or self.is_referred_to:
            return table
        nodes = self.stored.nodes[self.kind]
        titles = self.case.as_known(table, {column: nodes["name"]})[column]
        self._recall(titles, nodes["name"])
        ids = table.ids_of_rows().to_list()
        taken = set(ids)
        is_stored = is_among(table.ids_of_rows(), nodes["id"])
        rows = self._links_of_rows(entry, table)
        rewritten = self._rewritten_rows(titles, rows, table.name, notes)
        stored_titles = {title for title, namesakes in self.by_title.items() if namesakes}
        told_apart = []
        for place, (title, links) in enumerate(zip(titles, rows, strict=True)):
            if is_stored[place] or not title:
                continue
            free = (node for node in self.by_title[title] if node.id not in taken)
            fitting = (
                node for node in free if node.could_be(links) or node is rewritten.get(place)
            )
            same = next(fitting, None)
            if same:
                ids[place] = same.id
                taken.add(same.id)
            else:
                self.by_title[title].append(Namesake(ids[place], links))
                told_apart.append(title)
        doubtful = [title for title in dict.fromkeys(told_apart) if title in stored_titles]
        if len(doubtful) >= FEWEST_SUSPICIOUS:
            notes.warn(
                f"{table.name}: rows that count as new have the {quoted(name_parts(entry.name))} "
                f"of an earlier {self.kind} with other links: {first_quoted(doubtful, 3)}. "
                f"{CHECK_WRITING}"
            )
        return replace(table, row_ids=pd.Series(ids, table.cells.index, dtype="str"))

    def _rewritten_rows(
        self, titles: pd.Series, rows: list[Links], table: str, notes: Notes
    ) -> dict[int, Namesake]:
        """By place, the earlier node of each row in which only a column's format has changed."""
        found: dict[int, tuple[Namesake, tuple[str, ...]]] = {}
        for place, (title, links) in enumerate(zip(titles, rows, strict=True)):
            namesakes = self.by_title.get(title, []) if title else []
            if any(node.could_be(links) for node in namesakes):
                continue
            for node in namesakes:
                kinds = self._rewritten_types(node, links)
                if kinds:
                    found.setdefault(place, (node, kinds))
        cases = {(titles.iloc[place], kinds) for place, (_, kinds) in found.items()}
        counts = Counter(kinds for _, kinds in cases)
        rewritten: dict[int, Namesake] = {}
        for kinds in sorted(kinds for kinds in counts if counts[kinds] >= FEWEST_REWRITTEN):
            nodes = {place: node for place, (node, own) in found.items() if own == kinds}
            rewritten |= nodes
            place, node = next(iter(nodes.items()))
            now, before = (quoted([min(links[kinds[0]])]) for links in (rows[place], node.links))
            columns = quoted(column for column, kind in self.linked.items() if kind in kinds)
            notes.warn(
                f"{table}: {counted(len(nodes), 'row')} matched an earlier {self.kind} in all but "
                f"{columns}, such as {now} for {before}. Each was taken to be that {self.kind}, "
                "and is now linked to both values. If they mean the same, write them as before."
            )
        return rewritten

    def _rewritten_types(self, node: Namesake, links: Links) -> tuple[str, ...]:
        """The types of which a row has only unknown nodes, if its other links identify it."""
        kinds = tuple(
            kind
            for kind, ids in links.items()
            if ids and node.links[kind] and self._degrees[kind].keys().isdisjoint(ids)
        )
        rest = {kind: ids for kind, ids in links.items() if kind not in kinds}
        most = max(2, COMMON_SHARE * self.stored.size(self.kind))
        shares_a_rare_node = any(
            self._degrees[kind].get(shared, 0) <= most
            for kind, ids in rest.items()
            for shared in ids & node.links[kind]
        )
        return kinds if shares_a_rare_node and node.could_be(rest) else ()

    @cached_property
    def _degrees(self) -> dict[str, dict[str, int]]:
        """By type and id, to how many of the table's stored nodes a node is linked."""
        degrees = {}
        for kind in set(self.linked.values()):
            ids = _comparable(self.stored.nodes[kind]["id"])
            counts = np.bincount(self._stored_links(kind).indices, minlength=len(ids))
            degrees[kind] = dict(zip(ids, counts.tolist(), strict=True))
        return degrees

    def _recall(self, titles: pd.Series, stored_titles: pd.Series) -> None:
        """Add the stored nodes that have one of these titles."""
        known = pd.Series(list(self.by_title), dtype="str")
        nodes = np.flatnonzero(is_among(stored_titles, titles) & ~is_among(stored_titles, known))
        links: list[Links] = [{} for _ in nodes]
        for kind in set(self.linked.values()):
            ids = _comparable(self.stored.nodes[kind]["id"]).to_numpy()
            rows = self._stored_links(kind)[nodes]
            for own, columns in zip(links, np.split(rows.indices, rows.indptr[1:-1]), strict=False):
                own[kind] = set(ids[columns])
        node_ids = self.stored.nodes[self.kind]["id"].take(nodes)
        for title, node_id, own in zip(stored_titles.take(nodes), node_ids, links, strict=True):
            self.by_title[title].append(Namesake(node_id, own))

    def _links_of_rows(self, entry: GraphTable, table: Table) -> list[Links]:
        links = [{kind: set[str]() for kind in self.linked.values()} for _ in table.cells.index]
        for column, kind in self.linked.items():
            rows = np.arange(len(table.cells))
            values = table[column]
            separator = entry.separators.get(table.find(column))
            if separator:
                rows, values = split_cells(values, separator)
            for row, node in zip(rows, _comparable(values), strict=True):
                if node:
                    links[row][kind].add(node)
        return links

    def _stored_links(self, kind: str) -> sparse.csr_array:
        matrices = [links for _, end, links in self.stored.links_from(self.kind) if end == kind]
        shape = self.stored.size(self.kind), self.stored.size(kind)
        return sparse.csr_array(sum(matrices, sparse.csr_array(shape)))

    def _has_a_row_each(self, entry: GraphTable) -> bool:
        """Whether each node has one row here. In a table of links, a title stands in many rows."""
        if self.kind not in self.stored.nodes or self.subject in entry.separators:
            return False
        for kind in set(self.linked.values()):
            columns = [column for column, end in self.linked.items() if end == kind]
            most = MOST_LINKS * len(columns) * self.stored.size(self.kind)
            if entry.separators.keys().isdisjoint(columns) and self._stored_links(kind).nnz > most:
                return False
        return True


def _comparable(ids: pd.Series) -> pd.Series:
    return without_zeros(as_ids(ids)).str.casefold().str.removesuffix(".")
