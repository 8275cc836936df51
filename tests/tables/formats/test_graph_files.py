import json
from pathlib import Path

import networkx
import pytest

from core import InputError
from core.recipes.data import ReadOptions
from core.tables.notes import Notes
from core.tables.read import read_table
from tests.helpers import from_files, write

pytestmark = pytest.mark.usefixtures("folder")
WRITERS = {
    "g.graphml": lambda graph: "\n".join(networkx.generate_graphml(graph)),
    "g.gexf": lambda graph: "\n".join(networkx.generate_gexf(graph)),
    "g.json": lambda graph: json.dumps(networkx.node_link_data(graph, edges="edges")),
    "d3.json": lambda graph: json.dumps(networkx.node_link_data(graph, edges="links"), indent=1),
}


def rows(text, part):
    table = read_table(Path(), *write({"g.graphml": text}), ReadOptions(sheet=part), Notes())
    return table.cells.to_numpy().tolist()


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_network(name):
    graph = networkx.DiGraph()
    graph.add_nodes_from([("a1", {"area": "x"}), ("a2", {"area": "y"})], kind="author")
    graph.add_node("p1", kind="paper")
    graph.add_edges_from([("a1", "p1"), ("a2", "p1")], relation="writes", weight=2.0)
    prepared = from_files({name: WRITERS[name](graph)})
    summary = prepared.summary()
    assert (summary["nodes"], summary["classes"]) == ({"author": 2, "paper": 1}, {"x": 1, "y": 1})
    assert [(r.name, r.links.sum()) for r in prepared.data.relations] == [("writes", 4)]


def test_links_may_name_nodes_by_their_places():
    nodes = [{"name": name} for name in ("Ada", "Ben", "Cy")]
    links = [{"source": 0, "target": 2}, {"source": 1, "target": 2}]
    prepared = from_files({"g.json": json.dumps({"nodes": nodes, "links": links})})
    assert prepared.data.nodes["node"]["name"].tolist() == ["Ada", "Ben", "Cy"]
    assert prepared.summary()["edges"] == 2


def test_every_edge_stays_as_written_also_in_a_nested_graph():
    text = """<graphml><graph edgedefault="undirected">
      <node id="a"/><node id="b"><graph><node id="c"/><edge source="c" target="d"/></graph></node>
      <edge id="e" source="b" target="a"/><edge id="e" source="b" target="a" directed="true"/>
    </graph></graphml>"""
    assert rows(text, "nodes") == [["a"], ["b"], ["c"], ["d"]]
    assert rows(text, "edges") == [["c", "d"], ["b", "a"], ["b", "a"]]


@pytest.mark.parametrize(
    ("inside", "cause"), [("<hyperedge/>", "hyperedges"), ('<edge source="a"/>', "target")]
)
def test_what_is_no_plain_edge_is_refused(inside, cause):
    with pytest.raises(InputError, match=cause):
        rows(f'<graphml><graph><node id="a"/>{inside}</graph></graphml>', "edges")


KEY = '<key id="k" for="node" attr.name="genre" attr.type="string"/>'
NODE = '<node id="a"><data key="k">folk</data></node>'


@pytest.mark.parametrize(
    "text",
    [
        f'<graphml xmlns="http://example.org/graphml">{KEY}<graph>{NODE}</graph></graphml>',
        f"<graphml><graph>{KEY}{NODE}</graph></graphml>",
        f"<graphml>{KEY.replace('string', 'vector_string')}<graph>{NODE}</graph></graphml>",
        f'<graphml>{KEY}<key id="k" for="edge" attr.type="int"/><graph>{NODE}</graph></graphml>',
        '<graphml><graph><node id="a"><data key="genre">folk</data></node></graph></graphml>',
        f"<!-- {'licence ' * 500} --><graphml>{KEY}<graph>{NODE}</graph></graphml>",
    ],
    ids=["namespace", "inner key", "unknown type", "one id", "no key", "long comment"],
)
def test_graphml_keeps_its_attributes_however_they_are_declared(text):
    table = read_table(Path(), *write({"g.xml": text}), ReadOptions(sheet="nodes"), Notes())
    assert table.cells.to_dict("records") == [{"id": "a", "genre": "folk"}]


def test_a_table_that_mentions_graphml_stays_a_table():
    assert from_files({"e.csv": "user,item\nu,<graphml>\nu,b\n"}).summary()["events"] == 2


NODES = [{"id": f"n{number}", "genre": ["folk", "jazz"][number % 2]} for number in range(6)]
EDGES = [{"source": f"n{number}", "target": f"n{(number + 2) % 6}"} for number in range(6)]


def elements(records, **more):
    return [{"data": record | more, "position": {"x": 1.5}} for record in records]


JSON_GRAPHS = {
    "nested.cyjs": {"elements": {"nodes": elements(NODES), "edges": elements(EDGES)}},
    "desktop.cyjs": {
        "data": {"name": "My network"},
        "elements": {
            "nodes": elements(NODES, SUID=7, selected=False),
            "edges": elements(EDGES, id="9", SUID=9, interaction="pp"),
        },
    },
    "flat.json": {"elements": elements(NODES + EDGES)},
    "list.json": elements(NODES + EDGES),
    "bare.json": {"nodes": elements(NODES), "edges": elements(EDGES)},
    "by_id.json": {
        "graph": {"nodes": {one["id"]: {"genre": one["genre"]} for one in NODES}, "edges": EDGES}
    },
}


@pytest.mark.parametrize("name", JSON_GRAPHS)
def test_a_graph_in_any_of_the_usual_layouts_of_json(name):
    prepared = from_files({name: json.dumps(JSON_GRAPHS[name], indent=1)})
    summary = prepared.summary()
    assert list(summary["nodes"].values()) == [6]
    assert summary["edges"] == 6
    assert summary["classes"] == {"folk": 3, "jazz": 3}
    assert prepared.data.features == {}


def test_indented_json_is_known_under_any_ending():
    events = [{"user": "u", "item": item} for item in "ab"]
    assert from_files({"e.txt": json.dumps(events, indent=1)}).summary()["events"] == 2
