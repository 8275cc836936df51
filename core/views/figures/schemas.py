"""A network's types, and the relations between them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ...wording import counted, shortened
from .drawing import Drawing, type_looks
from .networks import on_ellipse

MOST_IN_A_RING = 8
CELL = (170, 90)
Places = dict[str, tuple[float, float]]


def schema(
    types: pd.DataFrame, relations: pd.DataFrame, here: str = "", reachable: Collection[str] = ()
) -> Drawing:
    """While a structure is built, `here` is drawn large, and what is not `reachable` faint."""
    kinds = list(types["type"])
    looks = type_looks(kinds)
    is_small = len(kinds) <= MOST_IN_A_RING
    drawing = Drawing(least_height=0 if is_small else CELL[1] * _grid_shape(len(kinds))[1])
    places = _in_a_ring(kinds, relations) if is_small else _on_a_grid(kinds, relations)
    for kind, letter, nodes in types[["type", "letter", "nodes"]].to_numpy():
        is_faint = here not in ("", kind) and kind not in reachable
        size = 18 if is_small else 11
        # A type's whole name may stand for its letter, and is then not said twice.
        letters = "" if letter.casefold() == kind.casefold() else f"{letter}: "
        drawing.add_node(
            kind,
            *places[kind],
            label=letters + shortened(counted(nodes, kind), 34),
            title=f"{letter}: {counted(nodes, kind)}",
            size=1.6 * size if kind == here else size,
            opacity=0.25 if is_faint else 1,
            **looks[kind],
        )
    for _, between in relations.groupby(["source", "target"], sort=False):
        source, target = between[["source", "target"]].iloc[0]
        rows = between[["name", "edges"]].to_numpy()
        title = "\n".join(f"{name}: {counted(edges, 'link')}" for name, edges in rows)
        label = f"{between['edges'].sum():,}" if is_small else ""
        if source == target or (is_small and len(rows) > 1):
            label = "\n".join(f"{shortened(name, 20)}: {edges:,}" for name, edges in rows)
        drawing.add_edge(source, target, label=label, title=title)
    return drawing


def _in_a_ring(kinds: list[str], relations: pd.DataFrame) -> Places:
    """A type with many relations stands in the middle."""
    ends = pd.concat([relations["source"], relations["target"]]).value_counts()
    has_centre = len(kinds) > 3 and len(ends) > 0 and ends.iloc[0] > 2
    places: Places = {str(ends.index[0]): (0, 0)} if has_centre else {}
    around = [kind for kind in kinds if kind not in places]
    for place, kind in enumerate(around):
        places[kind] = on_ellipse(place + 0.5, len(around), 280, 154)
    return places


def _on_a_grid(kinds: list[str], relations: pd.DataFrame) -> Places:
    """Linked types lie close, and each has a cell to itself, which leaves room for its name."""
    import networkx
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist
    from scipy.stats import rankdata

    graph = networkx.Graph()
    graph.add_nodes_from(kinds)
    graph.add_edges_from(relations[["source", "target"]].to_numpy())
    steps = networkx.floyd_warshall_numpy(graph)
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1
    distances = {
        kind: dict(zip(kinds, row, strict=True)) for kind, row in zip(kinds, steps, strict=True)
    }
    wished = np.array(list(networkx.kamada_kawai_layout(graph, distances).values()))
    columns, rows = _grid_shape(len(kinds))
    cells = np.array([(x + y % 2 / 2, y) for y in range(rows) for x in range(columns)])
    spread = (rankdata(wished, axis=0) - 1) / (len(kinds) - 1) * cells.max(axis=0)
    chosen = cells[linear_sum_assignment(cdist(spread, cells, "sqeuclidean"))[1]] * CELL
    return {kind: (x, y) for kind, (x, y) in zip(kinds, chosen, strict=True)}


def _grid_shape(types: int) -> tuple[int, int]:
    columns = 4 if types <= 24 else 5
    return columns, -(-types // columns) + 1
