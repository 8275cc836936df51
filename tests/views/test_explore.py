import math
from itertools import combinations

import numpy as np
import pytest

from core.data.exploring.adjacency import Adjacency
from core.data.networks.similarity.counts import count_matrix
from core.data.networks.structures.parsing import parse_path
from core.preparation import prepare
from core.screens.explored import explored_data, explored_run
from core.screens.opened import OpenedRun
from core.views.address import changed
from core.views.blocks import Gesture, Link, Table, Text, flattened
from core.views.controls import Choice, Pick
from core.views.explore import actions, drawn
from core.views.explore.explored import Explored
from core.views.explore.inquiries import about_example
from core.views.explore.view import explore_view
from core.views.sentences.reasons import signed
from tests.helpers import finished_run, graph_recipe, link_recipe, network_of, sequence_recipe


class Canvas:
    """Works the view as a browser would: each action leads to an address, and that to a view."""

    def __init__(self, explored, address=()):
        self.explored = explored
        self.address = {}
        self.go(dict(address))

    def go(self, changes):
        self.address = changed(self.address, changes)
        self.view = explore_view(self.explored, self.address)
        self.drawing = self.view.picture.drawing
        self.nodes = {node["id"]: node for node in self.drawing.nodes}
        self.drawing.as_dict()

    def point(self, kind, node="", **more):
        self.go(self.view.picture.on_gesture(Gesture(kind, node, **more)))

    def block(self, kind, label=""):
        blocks = flattened([*self.view.controls, *self.view.panel])
        return next(b for b in blocks if isinstance(b, kind) and label in getattr(b, "label", ""))

    def press(self, label):
        self.go(self.block(Link, label).pressed())

    def search(self, label, name):
        box = self.block(Pick, label)
        self.go(box.changes(box.rows["name"].tolist().index(name)))

    @property
    def said(self):
        blocks = flattened([*self.view.notes, *self.view.panel])
        return " ".join([self.view.headline, *(b.text for b in blocks if isinstance(b, Text))])

    @property
    def places(self):
        return {key: (node["x"], node["y"]) for key, node in self.nodes.items()}


@pytest.fixture
def films(folder):
    prepared = prepare(graph_recipe(folder))
    return Canvas(explored_data(prepared.data, prepared.recipe), {"node": "f0"})


def studio_of(canvas):
    return next(key for key in canvas.nodes if key.startswith("studio:"))


def test_a_hub_gives_its_strongest_few_and_a_list_while_the_others_stay(films):
    assert films.view.headline == "“Film 0” is linked to 1 studio and 1 weekday."
    films.point("move", "film:f0", place=(400.2, -300))
    before = films.places
    assert before["film:f0"] == (400, -300)
    studio = studio_of(films)
    films.point("expand", studio)
    assert before.items() <= films.places.items()
    assert min(math.dist(*two) for two in combinations(films.places.values(), 2)) > 55
    (more,) = (key for key in films.nodes if key.startswith("more"))
    adjacency = films.explored.adjacency
    node = adjacency.find(studio)
    left = adjacency.degrees("studio")[node.row] - 1 - actions.FEW
    assert films.nodes[more]["label"] == f"{left} more films"

    films.point("click", more)
    table = films.block(Table)
    assert len(table.rows) == left
    films.go(table.on_tick(3))
    assert table.rows["name"].iloc[3] in [node["label"] for node in films.drawing.nodes]
    assert films.nodes[more]["label"] == f"{left - 1} more films"
    films.press("Hide")
    assert not {studio, more} & set(films.nodes)
    films.press("Clear")
    assert (films.nodes, films.view.headline[:19]) == ({}, "The canvas is empty")


def test_the_first_search_replaces_the_opening_and_later_ones_add(films):
    for name in ("Film 7", "Film 8"):
        films.search("Find", name)
    assert [key for key in films.nodes if key.startswith("film")] == ["film:f7", "film:f8"]


def use_as_a_structure(canvas, first, last):
    """Its count is the same here, on Structures, and in training."""
    changes = canvas.block(Link, "Use as a structure").pressed()
    network = canvas.explored.adjacency.network
    structure = parse_path(changes["structure"], network, "film")
    count = int(count_matrix(structure, network)[first, last])
    assert f"{changes['structure']} has {count} instance" in canvas.said
    (there,) = about_example(network, structure, changes["example"])
    assert f"it has {count} instance" in there.text
    return changes["structure"]


def test_one_path_and_two_become_structures(films):
    network = films.explored.adjacency.network
    both = count_matrix(parse_path("FS(W)F", network, None), network).toarray()[0]
    other = int(np.flatnonzero(both)[1])
    films.search("connected to", f"Film {other}")
    assert "are 2 links apart" in films.view.headline
    assert use_as_a_structure(films, 0, other) in ("FSF", "FWF")
    buttons = [b for b in flattened(films.view.panel) if isinstance(b, Link)]
    second = next(b for b in buttons if b.key.endswith(("-FSF", "-FWF")) and "Require" in b.label)
    films.go(second.pressed())
    assert use_as_a_structure(films, 0, other) == "FS(W)F"


def test_a_path_is_selected_by_clicking_its_links(films):
    studio = studio_of(films)
    films.point("expand", studio)
    other = list(films.nodes)[3]
    for end in (other, "film:f0"):
        (link,) = (e for e in films.drawing.edges if {e["from"], e["to"]} == {studio, end})
        films.point("link", link=link["id"])
    assert use_as_a_structure(films, 0, int(other.removeprefix("film:f"))) == "FSF"
    third = next(e for e in films.drawing.edges if list(films.nodes)[4] in (e["from"], e["to"]))
    films.point("link", link=third["id"])
    assert "are not one path" in films.said


def test_following_a_structure(films):
    ways = films.block(Choice, "Follow")
    films.go(ways.changes(ways.options.index("studio → film (FSF)")))
    reached = films.block(Table).rows
    assert f"reaches {len(reached)} other films, each by 1 instance." in films.view.headline
    films.go(films.block(Table).on_tick(0))
    assert f"“Film 0” and “{reached['name'].iloc[0]}” are 2 links apart" in films.view.headline


def test_two_nodes_without_a_path_and_one_node_twice():
    network = network_of({"town": 3}, {("road", "town", "town"): [[0, 1, 0], [0] * 3, [0] * 3]})
    towns = Canvas(Explored(Adjacency(network), "town"))
    assert [edge["label"] for edge in towns.drawing.edges] == ["road"]
    towns.search("connected to", "t2")
    assert towns.view.headline == "No path of any length connects “t0” and “t2”."
    towns.point("click", "town:t0")
    towns.search("connected to", "t0")
    assert towns.view.headline == "“t0” was given twice. Choose two different nodes."


def test_an_address_from_other_data_or_cut_short_says_so(films):
    films.go(drawn.opening("film", ["f1", "f2", "gone"]))
    assert {"film:f1", "film:f2"} <= set(films.nodes)
    assert "lacks 1 node" in films.said
    films.point("click", "film:gone")
    assert "lacks 1 node" in films.said
    films.go({"nodes": films.address["nodes"][:-9]})
    assert "is damaged" in films.said
    assert "film:f0" in films.nodes


def test_a_full_drawing_takes_no_more(films, monkeypatch):
    for module in ("actions", "view"):
        monkeypatch.setattr(f"core.views.explore.{module}.MOST_DRAWN", 6)
    films.point("expand", studio_of(films))
    films.search("Find", "Film 149")
    assert sum(not key.startswith("more") for key in films.nodes) == 6
    assert "A drawing holds at most" in films.said


def test_a_run_colours_the_nodes_and_paints_its_reasons_and_attention(folder):
    run = OpenedRun(finished_run(graph_recipe(folder)))
    explainer = run.explainer
    films = Canvas(explored_run(run), {"node": "f3", "tint": "Prediction"})
    predicted = explainer.predictions["prediction"][3]
    assert films.nodes["film:f3"]["color"] == films.drawing.legend[predicted]["color"]
    assert films.block(Link, "See why").pressed()["node"] == "f3"

    films.press("Draw its attention")
    shares = explainer.attention(3, max(explainer.layers)).drop(3)
    widths = {edge["to"]: edge["width"] for edge in films.drawing.edges if edge.get("dashes")}
    assert sorted(widths, key=widths.get, reverse=True) == list("film:" + shares["id"][:12])

    films.point("click", "film:f3")
    films.press("Draw its reasons")
    reasons = explainer.why.of_node(3)
    assert f"Its own features add {signed(reasons.own)}" in films.view.headline
    strongest = reasons.ways(1).iloc[0]
    widest = max(films.drawing.edges, key=lambda edge: edge["width"])
    assert strongest["phrase"].lower() in widest["title"].lower()


def test_a_run_of_links_paints_the_paths_to_its_best_guess(folder):
    run = OpenedRun(finished_run(link_recipe(folder, 'structures=["DGDI", "DGI"]')))
    drugs = Canvas(explored_run(run), {"node": "drug5"})
    drugs.press("Draw its reasons")
    best = run.explainer.likeliest(5, 1)["id"].iloc[0]
    assert f"illness:{best}" in drugs.nodes
    assert "Counts for it" in drugs.drawing.legend


def test_histories_show_what_follows_what(folder):
    prepared = prepare(sequence_recipe(folder))
    items = Canvas(explored_data(prepared.data, prepared.recipe), {"item": "i5"})
    assert items.view.headline == "“i5” is linked to 1 item after it and 1 item before it."
    arrows = {(edge["from"], edge["to"]) for edge in items.drawing.edges if edge["arrows"]}
    assert arrows == {("item:i4", "item:i5"), ("item:i5", "item:i6")}


def test_every_link_among_the_drawn_nodes_is_drawn_or_counted(monkeypatch):
    network = network_of({"cat": 9, "hat": 7}, {("wears", "cat", "hat"): np.ones((9, 7))})
    cats = Canvas(Explored(Adjacency(network), "cat"))
    cats.point("expand", "hat:h0")
    assert len(cats.drawing.edges) == 63
    monkeypatch.setattr("core.views.explore.canvas.MOST_LINKS", 40)
    cats.go({})
    assert f"Not drawn: {63 - len(cats.drawing.edges)} links among these" in cats.drawing.legend


def test_namesakes_of_two_types_and_a_path_that_no_model_could_start_on():
    links = {("has", "pet", "kind"): [[1], [1]], ("lays", "pet", "egg"): [[1], [1]]}
    network = network_of({"pet": 2, "kind": 1, "egg": 1}, links)
    for kind in ("kind", "egg"):
        network.nodes[kind]["name"] = ["Dragon"]
    pets = Canvas(Explored(Adjacency(network), "pet"))
    pets.point("click", "kind:k0")
    pets.point("second", "egg:e0")
    assert pets.view.headline.startswith("“Dragon (kind)” and “Dragon (egg)” are 2 links apart.")
    assert "A structure starts at a pet." in pets.said
    assert "Use as" not in str([getattr(b, "label", "") for b in flattened(pets.view.panel)])
    pets.search("Find", "p1")
    assert "2 links apart" not in pets.view.headline
