"""Figures are plain data, so only Plotly's own objects can tell a misspelt key."""

from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.views.address import changed
from core.views.blocks import Chart, flattened
from tests.views.figures import validated

FORMS = ("structures", "predict")


def every_view(opened):
    for screen in ["results", *opened.model.screens]:
        if screen not in FORMS:
            tabs = view_of(opened, screen, {}).tabs
            for place in range(len(tabs.options)) if tabs else [None]:
                yield view_of(opened, screen, changed({}, tabs.changes(place) if tabs else {}))
    if "embeddings" in opened.model.screens:
        chosen = opened.run.predict().iloc[0, 0]
        yield view_of(opened, "embeddings", {"depth": "3D", "node": chosen, "item": "i4"})


def test_plotly_accepts_every_figure_of_every_screen(run):
    blocks = [one for view in every_view(OpenedRun(run)) for one in (view.picture, *view.blocks)]
    charts = [block for block in flattened(blocks) if isinstance(block, Chart)]
    assert len(charts) > 1
    for chart in charts:
        assert validated(chart.figure).layout.height == chart.figure.height, chart.name
