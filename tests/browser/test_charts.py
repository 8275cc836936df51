"""What charts do in the browser, without the server."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser.driving import (
    chart,
    click_node,
    downloaded,
    go,
    lagging,
    painted_pixels,
    place_of_dot,
    says,
    settle,
)
from tests.helpers import finished_run, graph_recipe, sequence_recipe


def choose(page, label, option):
    """Once the server has been asked for its picture."""
    query = urlencode({"label": label, "option": option})
    with page.expect_request(lambda request: request.url.endswith(query)):
        page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_a_map_is_recoloured_at_once_and_its_dots_answer_the_pointer(page, address, tmp_path):
    run = finished_run(graph_recipe(tmp_path))
    page.goto(f"{address}/embeddings?run={run.id}&method=PCA")
    with lagging(page, "The dots are"):
        cloud = chart(page, "embeddings")
        choose(page, "Colour by", "Part")
        expect(cloud.locator(".legend")).to_contain_text("validation")
    says(page, "The colours show “Part”")
    expect(page).to_have_url(re.compile("colour=Part"))

    x, y = place_of_dot(cloud, 7)
    page.mouse.move(x, y)
    name = re.match(r"Film (\d+) · ", cloud.locator(".dots-tip").inner_text())
    page.evaluate("pathlensStocks.clear()")  # so it has to ask for the dots again
    page.mouse.click(x, y)
    expect(page).to_have_url(re.compile(rf"node=f{name[1]}\b"))
    expect(cloud.locator(".legend")).to_contain_text(f"Film {name[1]}")
    settle(page)

    picture = downloaded(page, cloud.locator("[data-title='Download as SVG']"))
    assert picture.count(b'class="point') > 150
    assert b"annotation-text" in picture  # the regions' names
    whole = painted_pixels(cloud.locator("canvas"))
    cloud.locator(".legendtoggle").nth(1).click()
    expect(cloud.locator(".legend .traces").nth(1)).to_have_css("opacity", "0.5")
    assert 0 < painted_pixels(cloud.locator("canvas")) < whole


def test_a_block_is_switched_at_once_and_a_far_chart_waits_for_its_turn(page, address, tmp_path):
    run = finished_run(sequence_recipe(tmp_path))
    page.set_viewport_size({"width": 1280, "height": 600})
    page.goto(f"{address}/attention?run={run.id}")
    weights = "chart => JSON.stringify(chart.data[0].z)"
    with lagging(page, "looks most at"):
        heatmap = chart(page, "attention")
        of_the_first = heatmap.evaluate(weights)
        choose(page, "Block", "2")
        has_changed = f"([chart, before]) => ({weights})(chart) !== before"
        page.wait_for_function(has_changed, arg=[heatmap.element_handle(), of_the_first])
    expect(page).to_have_url(re.compile("layer=2"))
    assert chart(page, "overview").evaluate("chart => chart.layout.xaxis.linewidth") == 1
    far = page.locator(".chart[data-name=effects]")
    assert far.evaluate("chart => [chart.drawn.startsWith('waiting'), !chart.layout]") == [True] * 2
    far.scroll_into_view_if_needed()
    expect(far.locator(".barlayer .point").first).to_be_attached()


def test_a_picture_that_no_answer_confirms_is_taken_back(page, address, tmp_path):
    page.goto(f"{address}/why?run={finished_run(sequence_recipe(tmp_path)).id}")
    shows_the_answer = "chart => chart.shows.startsWith(chart.wanted.figure)"
    with lagging(page, "The strongest reason"):
        bars = chart(page, "reasons").element_handle()
        with page.expect_response(re.compile(r"pointed\?.*option=u0$")):
            page.get_by_role("combobox", name="User", exact=True).click()
        page.get_by_role("option").first.click()
        page.wait_for_function(f"chart => !({shows_the_answer})(chart)", arg=bars)
        early = bars.evaluate("chart => chart.shows")
        page.wait_for_function(shows_the_answer, arg=bars)
        assert not page.get_by_test_id("stApp").get_attribute("aria-busy")
    page.wait_for_function("([chart, early]) => chart.shows === early", arg=[bars, early])


def test_a_choice_redraws_the_page_only_once_its_answer_is_whole(page, address, tmp_path):
    page.goto(f"{address}/attention?run={finished_run(sequence_recipe(tmp_path)).id}")
    says(page, "block 1 looks most at")
    settle(page)
    watch = """() => {
        const later = setTimeout;  // without its deadline, so that a slow computer passes too
        window.setTimeout = (act, wait, ...more) => (wait === 250 ? 0 : later(act, wait, ...more));
        window.states = [];
        const app = document.querySelector("[data-testid=stApp]");
        const observer = new MutationObserver(() => states.push(app.dataset.testScriptState));
        observer.observe(app, { attributeFilter: ["data-test-script-state"] });
        window.unwatch = () => (window.setTimeout = later);
    }"""
    page.evaluate(watch)
    choose(page, "Block", "2")
    says(page, "block 2 looks most at")
    settle(page)
    assert page.evaluate("() => (unwatch(), states)") == []


def test_a_picture_is_put_back_on_the_next_visit_and_still_answers(page, address, tmp_path):
    run = finished_run(graph_recipe(tmp_path))
    page.goto(f"{address}/embeddings?run={run.id}&method=PCA")
    cloud = chart(page, "embeddings")
    cloud.evaluate("(chart) => (chart.isOfTheFirstVisit = true)")
    go(page, "Attention", "attends")
    star = page.locator(".network[data-name=attention]")
    star.locator(".node").first.wait_for()
    star.evaluate("(network) => (network.isOfTheFirstVisit = true)")

    go(page, "Embeddings", "The dots are")
    assert chart(page, "embeddings").evaluate("(chart) => chart.isOfTheFirstVisit")
    assert painted_pixels(cloud.locator("canvas")) > 0
    go(page, "Attention", "attends")
    star.locator(".node").first.wait_for()
    assert star.evaluate("(network) => network.isOfTheFirstVisit")
    name = click_node(page, "attention", ":not([data-id=centre])").split(" · ")[0]
    says(page, f"“{name}” attends")
