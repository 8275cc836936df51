import contextlib
import functools
import shutil

import psutil
import pytest

from tests.browser.driving import HOLDING, borrowed, jobs_in, launched_browser, new_tab, serving_app
from tests.helpers import NO_MIRROR


def end_jobs_in(workspace):
    """Workers and projections outlive the app, and would slow the later tests down."""
    for process in jobs_in(workspace):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.fixture(scope="package")
def browser():
    """Not for the session: while Playwright is open, no other test can run an event loop."""
    with launched_browser() as browser:
        yield browser


@pytest.fixture(scope="package")
def kept_tab(browser):
    """One for each set of options. A new tab needs three times as long to load the app."""

    @functools.cache
    def tab_with(**options):
        page = new_tab(browser, **options)
        page.add_init_script(HOLDING)
        return page

    return tab_with


@pytest.fixture(scope="session")
def apps_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("apps")


@contextlib.contextmanager
def shared_app(folder, name, *flags):
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as environment:
            environment.setenv("PATHLENS_HOME", str(folder / "workspace"))
            environment.setenv("PATHLENS_MIRROR", NO_MIRROR)
            address = stack.enter_context(serving_app(folder / f"{name}.log", *flags))
        yield address


@pytest.fixture(scope="session")
def address(apps_folder):
    """Of the app as `python launch.py` starts it."""
    with shared_app(apps_folder, "usual") as address:
        yield address


@pytest.fixture(scope="session")
def presenting_address(apps_folder):
    with shared_app(apps_folder, "presenting", "--present") as address:
        yield address


@pytest.fixture(autouse=True)
def workspace(workspace, apps_folder, monkeypatch):
    """That of the shared apps, emptied. Fails if one of them logs a traceback."""

    def tracebacks():
        return sum(log.read_text().count("Traceback") for log in apps_folder.glob("*.log"))

    shared = apps_folder / "workspace"
    shutil.rmtree(shared, ignore_errors=True)
    monkeypatch.setenv("PATHLENS_HOME", str(shared))
    before = tracebacks()
    yield shared
    end_jobs_in(shared)
    assert tracebacks() == before, f"See the logs in {apps_folder}."


@pytest.fixture
def page(kept_tab):
    with borrowed(kept_tab()) as page:
        yield page


@pytest.fixture
def touch_page(kept_tab):
    with borrowed(kept_tab(has_touch=True)) as page:
        yield page


@pytest.fixture
def offline_page(kept_tab):
    with borrowed(kept_tab(offline=True)) as page:
        yield page
