"""Starting the app, and working it in Chromium."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import ROOT, free_port, wait_for

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# No other host can be reached. Playwright's routes could do this too, but turn the cache off.
LOCAL_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8")
STILLNESS = Path(__file__).with_name("stillness.js").read_text(encoding="utf-8")
VIEWPORT = {"width": 1280, "height": 1000}
MOST_MILLISECONDS = 120_000
EAGER_SECONDS = 15
AT_REST = "[data-test-script-state=notRunning]:not([aria-busy])"
HOLDING = """
    const listen = WebSocket.prototype.addEventListener;
    WebSocket.prototype.addEventListener = function (kind, listener) {
      window.socket = this;
      listen.call(this, kind, (event) => {
        if (kind === "message" && window.held) held.push(() => listener(event));
        else listener(event);
      });
    };"""


def chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        reason = "The browser journeys need Chromium on PATH."
        (pytest.fail if os.environ.get("PATHLENS_REQUIRE_BROWSER") else pytest.skip)(reason)
    return path


@contextlib.contextmanager
def serving_app(log, *flags, program=(sys.executable, "-m", "core"), folder=ROOT, port=None):
    """Fails if the server logs a traceback, or offers itself to other computers."""
    port = port or free_port()

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with log.open("w") as output:
        server = subprocess.Popen(
            [*program, "--port", str(port), *flags],
            cwd=folder,
            env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
            stdout=output,
            stderr=output,
        )
    try:
        wait_for(answers)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()
    assert "Traceback" not in log.read_text()
    assert "Network URL" not in log.read_text()


def jobs_in(workspace):
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or []
        is_job = any(word.startswith("core.jobs.") for word in words)
        if is_job and any(Path(word).is_relative_to(workspace) for word in words):
            yield process


@contextlib.contextmanager
def launched_browser():
    path = chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, *LOCAL_ONLY])
        yield browser
        browser.close()


def new_tab(browser, **options):
    """With its own cookies, storage and cache."""
    expect.set_options(timeout=MOST_MILLISECONDS)
    context = browser.new_context(viewport=VIEWPORT, **options)
    context.set_default_timeout(MOST_MILLISECONDS)
    page = context.new_page()
    # Folds and the menu glide for half a second, and a click waits for them.
    context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 20})
    return page


@contextlib.contextmanager
def watched(page):
    """Fails if it throws, or asks any other host for anything."""
    outside = []
    errors = []

    def note_request(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            outside.append(request.url)

    def note_error(raised):
        errors.append(raised.error)

    page.context.on("request", note_request)
    page.context.on("weberror", note_error)
    try:
        yield page
    finally:
        page.context.remove_listener("request", note_request)
        page.context.remove_listener("weberror", note_error)
    assert (outside, errors) == ([], [])


@contextlib.contextmanager
def new_page(browser, **options):
    page = new_tab(browser, **options)
    with page.context, watched(page):
        yield page


@contextlib.contextmanager
def borrowed(page):
    """A kept tab, which is left as new but for its cache."""
    try:
        with watched(page):
            yield page
    finally:
        context = page.context
        for other in context.pages[1:]:
            other.close()
        if page.url.startswith("http"):
            page.evaluate("localStorage.clear(), sessionStorage.clear()")
        page.goto("about:blank")
        context.clear_cookies()
        page.set_viewport_size(VIEWPORT)
        page.emulate_media(color_scheme="light")
        page.mouse.move(0, 0)
        session = context.new_cdp_session(page)
        session.send("Page.resetNavigationHistory")
        session.detach()


@contextlib.contextmanager
def browsing(**options):
    """A page in a browser of its own."""
    with launched_browser() as browser, new_page(browser, **options) as page:
        yield page


def soon(locator):
    """Looks often for a while. Playwright's own waits soon look only once or twice a second."""
    deadline = time.monotonic() + EAGER_SECONDS
    while not locator.first.is_visible() and time.monotonic() < deadline:
        time.sleep(0.04)
    return locator


def lead(page):
    return page.locator(".st-key-lead")


def says(page, pattern):
    expect(soon(lead(page).filter(has_text=re.compile(pattern)))).to_be_visible()


def go(page, screen, saying):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=screen).click()
    says(page, saying)
    settle(page)


def move_to(page, url):
    """As Back does, which costs half as much as loading the app again."""
    settle(page)
    move = """(url) => {
        const app = document.querySelector("[data-test-script-state]");
        window.hasRun = false;
        new MutationObserver((_, observer) => {
            window.hasRun = app.dataset.testScriptState === "notRunning";
            if (window.hasRun) observer.disconnect();
        }).observe(app, { attributeFilter: ["data-test-script-state"] });
        history.replaceState(null, "", url);
        dispatchEvent(new PopStateEvent("popstate"));
    }"""
    page.evaluate(move, url)
    page.wait_for_function("hasRun")


def press(page, name):
    soon(page.get_by_role("button", name=name)).first.click()


def unfold(page, title=""):
    """Without a title, every fold of the screen."""
    folds = page.locator("[class*=st-key-fold-]").filter(has_text=title)
    settle(page)
    for fold in [folds] if title else folds.all():
        if not fold.locator("details[open]").count():
            fold.locator("summary").press("Enter")
        soon(fold.get_by_test_id("stElementContainer")).first.wait_for()
    settle(page)


def settle(page):
    page.wait_for_function(f"document.querySelector('{AT_REST}')")


@contextlib.contextmanager
def lagging(page, saying):
    """A kept tab gets the server's answers only at the end."""
    says(page, saying)
    settle(page)
    page.evaluate(STILLNESS, 100)
    page.evaluate("window.held = []")
    yield
    page.wait_for_function("held.length > 0")
    page.evaluate("() => { const late = held; held = null; late.forEach((deliver) => deliver()); }")
    settle(page)


@contextlib.contextmanager
def cut_off(page):
    """A kept tab hears no more from the server, and can fetch nothing from it."""
    page.evaluate("window.held = []")
    page.context.set_offline(True)
    try:
        yield
    finally:
        page.context.set_offline(False)


def chart(page, name):
    """Drawn, also if it is far from the view."""
    draw = """(name) => {
        const chart = document.querySelector(`.chart[data-name=${name}]`);
        chart?.drawNow?.();
        return chart?.querySelector(".nsewdrag") && !chart.drawn?.startsWith("waiting");
    }"""
    page.wait_for_function(draw, arg=name)
    return page.locator(f"[data-name={name}]")


def painted_pixels(canvas):
    return canvas.evaluate("""(canvas) => canvas.getContext("2d")
        .getImageData(0, 0, canvas.width, canvas.height).data
        .filter((value, place) => place % 4 === 3 && value > 128).length""")


def place_of_dot(cloud, dot):
    """On the page. A map's dots are painted, so no selector finds them."""
    find = """(chart, dot) => {
        const { x, y } = chart.stocks.dots.arrangements[0];
        const { xaxis, yaxis } = chart._fullLayout;
        const box = chart.querySelector(".nsewdrag").getBoundingClientRect();
        return [box.left + xaxis.l2p(x.array[dot]), box.top + yaxis.l2p(y.array[dot])];
    }"""
    return cloud.evaluate(find, dot)


def click_node(page, name, wanted):
    """Clicks the first node of a network that a CSS selector picks, and returns its title."""
    node = page.locator(f".network[data-name={name}] .node{wanted}").first
    soon(node).wait_for()
    settle(page)
    title = node.locator("title").text_content()
    node.locator("circle").first.click(force=True)  # the canvas below takes the click
    return title


def drag(page, box, corners):
    """Through points given as shares of a box."""
    first, *others = [
        (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners
    ]
    page.mouse.move(*first)
    page.mouse.down()
    for corner in others:
        page.mouse.move(*corner, steps=4)
    page.mouse.up()


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def layout_faults(page):
    """Once the script has run and every picture is drawn at its present width."""
    settle(page)
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    page.evaluate(STILLNESS, 0)
    page.wait_for_function("""() => [...document.querySelectorAll(".chart, .network, .walkthrough")]
        .every((one) => !one.clientWidth || one.drawn?.includes(one.clientWidth))""")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")  # draws those that are out of view
    page.evaluate(STILLNESS, 100)  # a chart waits 80 milliseconds after a change of its width
    return page.evaluate(LAYOUT_FAULTS)


def find(page, label, name):
    """In a search box, chooses the first match."""
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(name)
    page.get_by_role("option", name=name).first.click()
