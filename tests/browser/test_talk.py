"""The stage, in the app and in the downloaded file."""

import itertools
import re
import time
from pathlib import Path

from playwright.sync_api import expect

from core.report.talk import talk_file
from core.talk.slides import slide_of
from core.talk.sources import Sources
from core.workspace.pins import Pin, add_pins, list_pins
from tests.browser.driving import downloaded, painted_pixels, press, says, settle
from tests.helpers import finished_run, graph_recipe, wait_for
from tests.talk.every_kind import every_kind

HERE = Path(__file__).parent
SIZES = ((1366, 768), (1920, 1080), (390, 720))
BACKGROUNDS = {"light": "#fff", "dark": "#10171f"}
FIRST_DOT = """(canvas) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    const [panel] = panelsOf(canvas.closest(".plot"));
    const scale = width / canvas.clientWidth;
    return [left + scale * panel.left(0), top + scale * panel.top(0)];
}"""


def faults_on_stage(page):
    own, of_any_page = (
        (HERE / name).read_text(encoding="utf-8")
        for name in ("slide_faults.js", "layout_faults.js")
    )
    return page.evaluate(own) + page.evaluate(of_any_page)


def swipe(page, start, end):
    """With a finger, which Playwright's own touchscreen can only tap with."""
    session = page.context.new_cdp_session(page)
    moment = time.time()
    for kind, xs in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        points = [{"x": x, "y": 360} for x in xs]
        # With given times it is quick also on a busy computer. Equal ones crash Chromium.
        moment += 0.05
        touch = {"type": kind, "touchPoints": points, "timestamp": moment}
        session.send("Input.dispatchTouchEvent", touch)


def test_every_kind_of_slide_is_whole_at_each_size_in_both_themes_and_prints(
    offline_page, tmp_path
):
    kinds = every_kind(tmp_path)
    sources = Sources()
    file = tmp_path / "talk.html"
    file.write_text(talk_file([slide_of(pin, sources) for pin, _ in kinds.values()]), "utf-8")
    found = {}
    page = offline_page
    page.goto(file.as_uri())
    onward = page.get_by_role("button", name="Next")
    for (width, height), theme in itertools.product(SIZES, BACKGROUNDS):
        page.keyboard.press("Home")
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=theme)
        drawn = f"[data-drawn='{width}x{height} {BACKGROUNDS[theme]}']"
        places = []
        while True:
            page.wait_for_selector(f".stage{drawn}[aria-busy=false]")
            places.append(page.evaluate("location.hash.slice(1)"))
            name = list(kinds)[int(places[-1].partition(".")[0]) - 1]
            found[name, places[-1], width, theme] = faults_on_stage(page)[:3]
            if onward.is_disabled():
                break
            page.keyboard.press("ArrowRight")
    assert {key: faults for key, faults in found.items() if faults} == {}
    assert {name for name, *_ in found} == set(kinds)
    assert len(places) > len(kinds) + 4  # with the steps of two of them
    assert page.pdf(prefer_css_page_size=True).count(b"/Type /Page\n") == len(places)


def test_a_talk_is_ordered_played_tried_live_and_downloaded(
    touch_page, offline_page, address, tmp_path
):
    run = {"run": finished_run(graph_recipe(tmp_path)).id}
    add_pins(
        [
            Pin(screen="how_it_works", view=run, line="The <i>story</i>"),
            Pin(screen="embeddings", view=run | {"method": "PCA"}, line="The map"),
            Pin(screen="title", headline="Our </script> films", line="Welcome"),
        ]
    )
    page = touch_page
    page.goto(f"{address}/talk")
    cards = page.locator(".sorter > li")
    expect(cards.nth(1).locator("canvas.dots")).to_be_attached()
    cards.nth(2).drag_to(cards.nth(0))
    wait_for(lambda: list_pins()[0].screen == "title")
    settle(page)
    content = downloaded(page, page.get_by_role("button", name="Download the talk"))

    line = page.locator(".stage .line")
    counter = page.locator(".counter")
    press(page, "Present")
    page.wait_for_function("document.fullscreenElement")
    page.locator(".stage .headline").click()
    page.keyboard.press("ArrowRight")
    expect(counter).to_contain_text("2 of 3 · 2/")
    expect(line).to_have_text("The <i>story</i>")
    for come_back in (page.go_back, lambda: press(page, "Back to the talk")):
        press(page, "Try it live")
        says(page, "Film")
        settle(page)
        come_back()
        expect(counter).to_contain_text("2 of 3 · 2/")
        settle(page)
    page.reload()
    expect(counter).to_contain_text("2 of 3 · 2/")

    page.set_viewport_size({"width": 390, "height": 720})
    page.keyboard.press("End")
    page.wait_for_selector(".stage[data-drawn^='390x'][aria-busy=false] canvas.dots")
    swipe(page, 300, 100)  # there is no further slide
    expect(page.locator(".stage .select-outline, .stage .selectionlayer path")).to_have_count(0)
    swipe(page, 100, 300)
    expect(counter).to_have_text(re.compile(r"2 of 3 · (\d+)/\1"))
    page.keyboard.press("Escape")
    expect(cards).to_have_count(3)
    settle(page)
    assert ("stop=" in page.url, line.count()) == (False, 0)

    (tmp_path / "talk.html").write_bytes(content)
    page = offline_page
    page.goto((tmp_path / "talk.html").as_uri())
    expect(page.locator(".stage h2")).to_have_text("Our </script> films")
    page.keyboard.press("End")
    dots = page.locator(".stage canvas.dots")
    assert painted_pixels(dots) > 1000
    page.mouse.move(*dots.evaluate(FIRST_DOT))
    expect(page.locator(".stage .dots-tip")).to_contain_text("Film")
