import io
import json
import re

import numpy as np
import pandas as pd
import pytest

from core.analysis.projection import nearest, principal_components
from core.data.networks.structures.parsing import parse_structure
from core.tables.spreadsheets import as_csv
from core.views.figures import networks
from core.views.figures.attention import history_heatmap
from core.views.figures.colourings import colouring, painted
from core.views.figures.drawing import Drawing, type_looks
from core.views.figures.embeddings import Cloud, Look, Ring, point_cloud
from core.views.figures.reasons import waterfall
from core.views.figures.results import confusion_matrix
from core.views.figures.style import MUTED, PALETTE, class_colours, colours
from core.views.sentences.sentences import about_data
from tests.helpers import random_bibliography


def test_names_are_never_markup_or_numbers_in_a_figure():
    names = pd.Series(["<b>x</b>", "10", "2"])
    heatmap = history_heatmap(np.tri(3) / 3, names)
    assert list(heatmap.data[0]["x"]) == ["1. &lt;b&gt;x&lt;/b&gt;", "2. “10”", "3. “2”"]
    assert "<b>" not in str(json.loads(heatmap.to_json()))
    paints = {"name": painted(names, list(names))}
    cloud = Cloud(pd.DataFrame({"name": names}), [np.eye(3, 2)], paints)
    traces = point_cloud(cloud, Look("name", Ring(names[0], [np.zeros(2)]))).data
    assert [trace.get("name") for trace in traces].count("&lt;b&gt;x&lt;/b&gt;") == 2


def test_classes_that_are_numbers_are_not_numbered_again():
    layout = confusion_matrix(pd.DataFrame(np.eye(2), columns=["0", "1"])).layout
    assert layout["xaxis"]["ticktext"] == layout["yaxis"]["ticktext"] == ["0", "1"]


def test_a_spreadsheet_finds_no_formula():
    table = pd.DataFrame({"=h": ["=1+1", "@x", "+1", "-5", "007"], "n": [-1.5] * 5})
    again = pd.read_csv(io.BytesIO(as_csv(table)), dtype=str)
    assert again["'=h"].tolist() == ["'=1+1", "'@x", "'+1", "-5", "007"]
    assert set(again["n"]) == {"-1.5"}


def test_numbers_are_coloured_in_bands_and_classes_keep_their_order():
    groups, order = colouring(pd.Series([*range(100), np.nan]), [])
    assert (order[0], order[-1], groups[0], groups[100]) == ("0 to 19", "80 to 99", "0 to 19", "")
    assert colouring(pd.Series(["b", ""]), ["c", "b"])[1] == ["c", "b"]


def test_no_two_classes_share_a_colour():
    classes = [f"c{n}" for n in range(25)]
    assert len(set(colours(classes).values()) - {MUTED}) == len(PALETTE) < len(classes)
    assert list(colours(classes).values()).count(PALETTE[0]) == 1
    assert class_colours(classes, ["c20", "c10", "c20"]) == {"c20": PALETTE[0], "c10": PALETTE[1]}


def test_a_waterfall_runs_from_nothing_to_the_margin():
    figure = waterfall(pd.DataFrame({"reason": ["<b>a", "b"], "contribution": [3, -1]}), "Lead")
    assert (figure.data[0]["base"], figure.data[0]["x"]) == ([0, 3, 0], [3, -1, 2])
    assert "&lt;b&gt;a" in figure.data[1]["text"][0]
    tiny = waterfall(pd.DataFrame({"reason": ["a"], "contribution": [0.00123]}), "Lead")
    assert "+0.0012" in tiny.data[1]["text"][0]


def test_a_meta_graphs_branches_part_and_meet():
    network = random_bibliography(0)
    drawing = networks.diagram(parse_structure("APA(C)PA", network, None), network)
    columns = pd.DataFrame(drawing.nodes).groupby("x")["label"].agg(sorted).tolist()
    assert columns == [["author"], ["paper"], ["author", "conference"], ["paper"], ["author"]]
    assert len(drawing.edges) == 6


def test_a_flat_cloud_is_projected_without_loss():
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(50, 2)) @ rng.normal(size=(2, 9))
    projection = principal_components(cloud)
    assert projection.explained == pytest.approx(1)
    assert np.linalg.norm(np.diff(projection.points[:2], axis=0)) == pytest.approx(
        np.linalg.norm(cloud[0] - cloud[1])
    )
    assert nearest(np.vstack([cloud, 3 * cloud[7]]), 7)[0][0] == 50


def test_pyvis_keeps_every_link_and_the_way_that_it_points():
    drawing = Drawing()
    for key in (0, "b"):
        drawing.add_node(key, 0, 0, label="", color="red", size=9)
    drawing.add_edge(0, "b", arrows="from", label="cites")
    drawing.add_edge(0, "b", bow=1)
    built = drawing.as_dict()
    assert [node["label"].strip() for node in built["nodes"]] == ["", ""]  # not its id
    links = [(edge["from"], edge["to"], bool(edge["arrows"])) for edge in built["edges"]]
    assert links == [("b", "0", True), ("0", "b", False)]


def test_no_two_of_many_types_look_alike():
    looks = type_looks(map(str, range(24)))
    assert len({(look["color"], look["shape"]) for look in looks.values()}) == 24


def test_a_star_has_ids_where_names_repeat_and_a_legend_of_what_it_draws():
    names = {"id": ["1", "2", "3", "4"], "name": ["Lee", "Lee", "Kim", "Ito"]}
    spokes = pd.DataFrame(names).assign(group="a", strength=1.0)
    star = networks.star("Kim", "red", spokes, {"a": "red", "b": "green"})
    labels = [node["label"] for node in star.nodes]
    assert labels == ["Kim", "Lee (1)", "Lee (2)", "Kim (3)", "Ito"]
    assert list(star.legend) == ["a"]


def test_of_many_types_the_sentence_counts_the_target_and_the_largest():
    nodes = {f"sort{size}": size for size in range(1, 19)}
    summary = {"nodes": nodes, "edges": 9, "target": "sort1", "classes": {}}
    said = about_data("network", summary)
    assert re.findall(r"\b\d+\b", said) == ["1", "16", "17", "18", "14", "9"]
