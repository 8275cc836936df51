import os
import shutil
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from core.runs.run import list_runs
from tests.helpers import ROOT, wait_for

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        reason = "The browser journeys need Chromium on PATH."
        (pytest.fail if os.environ.get("PATHLENS_REQUIRE_BROWSER") else pytest.skip)(reason)
    return path


@pytest.fixture
def address(chromium, tmp_path):
    """The app, started as `python launch.py` starts it."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    log = tmp_path / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "core"],
            cwd=ROOT,
            env=os.environ
            | {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"},
            stdout=output,
            stderr=output,
        )
    try:
        wait_for(answers)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.send_signal(signal.SIGTERM)
        server.wait(30)
        for run in list_runs()[0]:
            run.stop()
    assert "Traceback" not in log.read_text()
    assert f"URL: http://127.0.0.1:{port}" in log.read_text()
    assert "Network URL" not in log.read_text()


@pytest.fixture
def page(chromium, address):
    """Fails the test if the page throws, or asks any other host for anything."""
    expect.set_options(timeout=180_000)
    outside, errors = [], []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(180_000)
        page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), refuse)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        yield page
        browser.close()
    assert (outside, errors) == ([], [])
