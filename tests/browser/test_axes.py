"""Labels that look like numbers stand where their cells are, as Plotly really draws them."""

import json

import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from core.views.figures import attention, results
from core.views.figures.reasons import waterfall
from pages.widgets.shared.routes import read_assets

THEME = {"text": "black", "background": "white", "font": "sans-serif", "size": 13}
DRAW = """async ([figure, theme, axis]) => {
    const chart = document.body.appendChild(document.createElement("div"));
    await drawChart(chart, figure, theme, "figure");
    const labels = [...chart.querySelectorAll(`.${axis}tick text`)];
    const place = (label) => label.getBoundingClientRect()[axis];
    return labels.sort((a, b) => place(a) - place(b)).map((label) => label.textContent);
}"""


def test_labels_that_look_like_numbers_keep_their_places(offline_page):
    names = ["10", "2", "1", "0"]
    numbered = ["1. “10”", "2. “2”", "3. “1”", "4. “0”"]
    heads = pd.DataFrame(np.eye(4), columns=[f"head {n}" for n in "1234"]).assign(name=names)
    square = pd.DataFrame(np.eye(4), names, names)
    past = pd.DataFrame({"name": names, "attention": 0.25, "effect": 1.0})
    cases = [
        (attention.head_heatmap(heads), "x", list("1234")),
        (attention.head_heatmap(heads), "y", numbered),
        (attention.history_heatmap(np.tri(4), pd.Series(names)), "x", list("1234")),
        (attention.history_heatmap(np.tri(4), pd.Series(names)), "y", numbered),
        (attention.attention_and_effect(past, "5"), "y", numbered),
        (attention.flow_heatmap(square, False), "x", names),
        (attention.flow_heatmap(square, False), "y", names),
        (results.confusion_matrix(square), "x", names),
        (results.grouped_bars(square, "Score", ".2f"), "y", names),
        (results.count_bars(pd.DataFrame({"class": names, "nodes": 3})), "x", names),
    ]
    page = offline_page
    page.add_script_tag(content=get_plotlyjs())
    page.add_script_tag(content=read_assets("text.js", "charts/draw.js"))
    for figure, axis, labels in cases:
        assert page.evaluate(DRAW, [json.loads(figure.to_json()), THEME, axis]) == labels


def test_the_heads_colours_start_at_no_attention(offline_page):
    heads = pd.DataFrame({"name": ["a", "b"], "head 1": [0.03, 0.04]})
    page = offline_page
    page.add_script_tag(content=get_plotlyjs())
    page.add_script_tag(content=read_assets("text.js", "charts/draw.js"))
    page.evaluate(DRAW, [json.loads(attention.head_heatmap(heads).to_json()), THEME, "x"])
    labels = page.locator(".cbaxis text").all_text_contents()
    assert labels[0] == "0%"
    assert len(set(labels)) == len(labels)


def test_only_a_bar_whose_label_is_cut_short_has_a_tooltip_and_that_fits(offline_page):
    long = "a reason that goes on and on " * 4
    figure = waterfall(pd.DataFrame({"reason": ["short", long], "contribution": [3, 1]}), "Lead")
    page = offline_page
    page.set_viewport_size({"width": 390, "height": 600})
    page.add_script_tag(content=get_plotlyjs())
    page.add_script_tag(content=read_assets("text.js", "charts/draw.js"))
    page.evaluate(DRAW, [json.loads(figure.to_json()), THEME, "x"])
    hover = """(pointNumber) => {
        const chart = document.querySelector(".js-plotly-plot");
        Plotly.Fx.unhover(chart);
        Plotly.Fx.hover(chart, [{ curveNumber: 0, pointNumber }]);
    }"""
    tooltip = page.locator(".hovertext")
    page.evaluate(hover, 0)
    assert tooltip.count() == 0
    page.evaluate(hover, 1)
    box = tooltip.bounding_box()
    assert tooltip.text_content().count("reason") == 4
    assert 0 <= box["x"] <= 390 - box["width"]
