import pytest

from core.runs.run import list_runs
from tests.browser.driving import browsing, serving_app


@pytest.fixture
def page(tmp_path):
    """Home, in the app as `python launch.py` starts it."""
    try:
        with browsing() as page, serving_app(tmp_path / "server.log") as address:
            page.goto(address)
            yield page
    finally:
        for run in list_runs()[0]:
            run.stop()
