import contextlib
import shutil
from pathlib import Path

import psutil
import pytest

from tests.browser.driving import launched_browser, new_page, serving_app
from tests.helpers import NO_MIRROR


def end_jobs_in(workspace):
    """Workers and projections outlive the app, and would slow the later tests down."""
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or []
        is_job = any(word.startswith("core.jobs.") for word in words)
        if is_job and any(Path(word).is_relative_to(workspace) for word in words):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright is open, no other test can run an event loop."""
    with launched_browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The app as `python launch.py` starts it: its address, its workspace and its log."""
    folder = tmp_path_factory.mktemp("server")
    workspace = folder / "workspace"
    log = folder / "server.log"
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as environment:
            environment.setenv("PATHLENS_HOME", str(workspace))
            environment.setenv("PATHLENS_MIRROR", NO_MIRROR)
            address = stack.enter_context(serving_app(log))
        yield address, workspace, log


@pytest.fixture
def address(server, monkeypatch):
    """Of the shared app, whose workspace is emptied and becomes the test's."""
    address, workspace, log = server
    shutil.rmtree(workspace, ignore_errors=True)
    monkeypatch.setenv("PATHLENS_HOME", str(workspace))
    logged_before = len(log.read_text())
    yield address
    end_jobs_in(workspace)
    assert "Traceback" not in log.read_text()[logged_before:]


@pytest.fixture
def page(browser, address):
    """Home, in the shared app."""
    with new_page(browser) as page:
        page.goto(address)
        yield page
