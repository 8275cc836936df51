"""No screen has text on text, text that is cut off, or sideways scrolling."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import core
from core.recipes.recipe import load_recipe, with_overrides
from core.wording import title_of
from tests.browser.driving import (
    chart,
    layout_faults,
    lead,
    move_to,
    painted_pixels,
    unfold,
)
from tests.helpers import cycles, link_recipe, sequence_recipe

LONG = "The extraordinarily long and winding title of"


def history_run(folder):
    recipe = sequence_recipe(folder, [np.tile(one, 3) for one in cycles()], "heads=2")
    items = [(f"i{n}", f"{LONG} film {n}", f"A rather long category {n % 12}") for n in range(30)]
    pd.DataFrame(items, columns=["item", "name", "category"]).to_csv(folder / "i.csv", index=False)
    data = recipe.data.model_copy(update={"items": "i.csv"})
    return core.train(recipe.model_copy(update={"data": data}))


def network_run(folder, size, classes):
    rng = np.random.default_rng(0)
    genres = rng.integers(classes, size=size)
    films = {
        "id": [f"f{n}" for n in range(size)],
        "title": [f"{LONG} film {n}" for n in range(size)],
        "genre": [f"Engineering and technology, division {n}" for n in genres],
        "studio": [f"{LONG} studio {n}" for n in 3 * genres + rng.integers(5, size=size)],
        "country": rng.integers(40, size=size),
    }
    pd.DataFrame(films).to_csv(folder / "f.csv", index=False)
    (folder / "f.toml").write_text("""
        model = "haegnn"
        settings.structures = ["FSF", "FCF", "FS(C)F"]
        [[data.tables]]
        file = "f.csv"
        nodes = { id = "film", studio = "studio", country = "country" }
        name = "title"
        label = "genre"
    """)
    return core.train(with_overrides(load_recipe(folder / "f.toml"), ["epochs=3", "dim=16"]))


def faults_of(page, address, views):
    """Each view is opened on a phone. From one look to the next, only width or theme changes."""
    found = {}
    themes = ["light", "dark"]
    page.set_viewport_size({"width": 390, "height": 900})
    for view in views:
        if view == views[0]:
            page.goto(f"{address}/{view}")
        else:
            move_to(page, f"{address}/{view}")
        expect(page).to_have_title(f"{title_of(view.partition('?')[0] or 'home')} · PathLens")
        expect(lead(page)).to_be_visible()
        unfold(page)
        first, second = themes
        for width, theme in ((390, first), (1366, first), (1366, second), (390, second)):
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(color_scheme=theme)
            faults = layout_faults(page)
            if faults:
                found[view, width, theme] = faults[:4]
        themes.reverse()
    return found


def test_the_screens_of_histories(page, address, tmp_path):
    views = ["train?", "results?", "why?", "how_it_works?step=6", "attention?", "playground?"]
    views += ["attention?view=Categories", "embeddings?method=PCA", "predict?", "?"]
    run = history_run(tmp_path).id
    assert faults_of(page, address, [f"{view}&run={run}" for view in views]) == {}


def test_the_screens_of_a_network(page, address, tmp_path):
    views = ["results?", "why?", "how_it_works?step=3&followed=FC(S)F", "how_it_works?step=9"]
    views += ["attention?", "attention?view=Reach", "attention?view=Class to class", "weights?"]
    views += ["weights?view=Learned weights", "embeddings?view=Layer by layer"]
    run = network_run(tmp_path, 400, 7).id
    assert faults_of(page, address, [f"{view}&run={run}" for view in views]) == {}


def test_the_screens_of_missing_links(page, address, tmp_path):
    run = core.train(link_recipe(tmp_path, 'structures=["DGDI", "D{G & SD}I"]')).id
    views = ["why?", "weights?", "how_it_works?step=5"]
    assert faults_of(page, address, [f"{view}&run={run}" for view in views]) == {}


def test_a_large_network_of_many_classes_on_a_projector(page, presenting_address, tmp_path):
    views = ["results?", "embeddings?method=PCA&node=f5100"]
    run = network_run(tmp_path, 5200, 25).id
    address = presenting_address
    assert faults_of(page, address, [f"{view}&run={run}" for view in views]) == {}
    cloud = chart(page, "embeddings")
    assert painted_pixels(cloud.locator("canvas")) > 5200
    assert cloud.evaluate("(chart) => chart.shownLabels.length") > 0


def test_each_kind_of_fault_is_noticed(offline_page):
    page = offline_page
    page.set_content("""<body data-test-script-state=notRunning>
        <div style="width: 3000px">Wide</div>
        <div style="width: 30px; overflow: hidden; white-space: nowrap">Sliced name</div>
        <svg><text x=9 y=20>Upper</text><text x=12 y=22>Lower</text></svg>""")
    faults = " ".join(layout_faults(page))
    for fault in ("scrolls sideways", "“Sliced name” is cut off", "“Upper” and “Lower” overlap"):
        assert fault in faults
