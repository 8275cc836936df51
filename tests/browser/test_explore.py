import re

import numpy as np
from playwright.sync_api import expect

from core.data.networks.profile import relation_table, type_table
from core.report.page import Section, render
from core.views.blocks import Network
from core.views.figures.schemas import schema
from tests.browser.driving import (
    LAYOUT_FAULTS,
    find,
    layout_faults,
    press,
    says,
    settle,
)
from tests.helpers import graph_recipe, network_of
from tests.pages.screen import dataset_for

LONG_PRESS = 500  # milliseconds


def middle_of(box):
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def mark(page, start):
    return page.locator(f".network .node[data-id^='{start}'] circle").first


def test_from_a_name_to_a_structure_by_pointing(touch_page, address, tmp_path):
    dataset = dataset_for(graph_recipe(tmp_path))
    page = touch_page
    page.goto(f"{address}/explore?data={dataset.id}")
    find(page, "Find anything", "Film 12")
    says(page, "“Film 12” is linked to 1 studio")
    mark(page, "studio").hover(force=True)
    expect(page.locator(".vis-tooltip")).to_contain_text("studio · ")
    mark(page, "studio").dblclick(force=True)
    expect(page.locator(".network .node")).to_have_count(12)
    settle(page)
    before = page.url
    box = mark(page, "weekday").bounding_box()
    page.mouse.move(*middle_of(box).values())
    page.mouse.down()
    page.wait_for_timeout(LONG_PRESS)
    page.mouse.move(box["x"], box["y"] + 60, steps=4)
    page.mouse.up()
    expect(page).not_to_have_url(before)
    settle(page)
    says(page, "is linked to")  # the slow start of a drag has connected nothing
    press(page, "Undo")
    expect(page).to_have_url(before)

    page.reload()
    expect(page.locator(".network .node")).to_have_count(12)
    assert layout_faults(page) == []
    mark(page, "film:f12").tap(force=True)
    says(page, "“Film 12” is linked")
    other = page.locator(".network .node[data-id^='film']:not([data-id='film:f12']) circle")
    other.first.click(force=True, modifiers=["Shift"])
    says(page, "are 2 links apart")
    press(page, "Undo")
    says(page, "“Film 12” is linked")
    settle(page)
    fingers = page.context.new_cdp_session(page)
    touching = [middle_of(other.first.bounding_box())]
    fingers.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": touching})
    page.wait_for_timeout(LONG_PRESS)
    fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    says(page, "are 2 links apart")
    press(page, "Use as a structure")
    expect(page.get_by_role("textbox", name="type a meta-path")).to_have_value(re.compile("F.F"))
    expect(page.get_by_text("your example, it has 1 instance")).to_be_visible()


def test_a_schema_of_18_types_has_every_name_and_none_on_another(offline_page, tmp_path):
    rng = np.random.default_rng(0)
    kinds = [f"{letter}quantity" for letter in "abcdefghijklmnopqr"]
    links = {(f"r{n}", kinds[n], kinds[rng.integers(min(n, 5))]): [[1]] for n in range(1, 18)}
    network = network_of(dict.fromkeys(kinds, 1), links | {("<b>is</b>", *kinds[:1] * 2): [[1]]})
    drawing = schema(type_table(network), relation_table(network))
    report = tmp_path / "report.html"
    report.write_text(render("", [Section("", [Network("schema", drawing)])]), encoding="utf-8")
    page = offline_page
    for width in (390, 1366):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(report.as_uri())
        expect(page.locator(".network .node text")).to_have_count(18)
        expect(page.get_by_text("<b>is</b>: 1")).to_be_visible()
        assert page.evaluate(LAYOUT_FAULTS) == []
