"""Labels that look like numbers stand where their cells are, as Plotly really draws them."""

import json

import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from core.views.figures import attention, results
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
