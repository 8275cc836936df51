from unittest.mock import MagicMock

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.pages_manager import PagesManager
from streamlit.runtime.scriptrunner.script_cache import ScriptCache
from streamlit.testing.v1 import AppTest, app_test, local_script_runner

from core.jobs import projections
from core.studies import runner
from core.studies.study import Study
from tests.helpers import ROOT
from tests.studies.carrying import carried_out, without_workers

# Open from the start, so that a test can reach every field.
FOLDS_OF_FORMS = (
    *("Advanced settings", "filters", "items", "links", "names", "remarks"),
    *(f"{prefix}{name}" for prefix in ("", "items_") for name in ("read", "lists", "derived")),
)
COMPILED_SCRIPTS = ScriptCache()
LOOK_UNTIL_DONE = local_script_runner.require_widgets_deltas


def sleep_until_done(runner, timeout):
    runner._script_thread.join(timeout)
    LOOK_UNTIL_DONE(runner, 1)  # for its error, if the script is still running


@pytest.fixture
def visit(monkeypatch):
    """Opens a screen in a new session, as a reload or a restart would."""
    # st.App turns Streamlit's own reading of pages/ off; AppTest has no switch for that.
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    monkeypatch.setattr(projections, "prepare_map", lambda _: None)  # a process for each map
    # Each AppTest would read the metadata of every installed package, though none has a component.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", MagicMock())
    # It would compile the scripts for each run, and interrupt them every millisecond to look.
    for module in (app_test, local_script_runner):
        monkeypatch.setattr(module, "ScriptCache", lambda: COMPILED_SCRIPTS)
    monkeypatch.setattr(local_script_runner, "require_widgets_deltas", sleep_until_done)
    st.cache_resource.clear()

    def open_screen(screen, **query):
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        app.query_params.update(query)
        for name in FOLDS_OF_FORMS:
            app.session_state[f"fold-{name}"] = True
        app.switch_page(f"pages/{screen}.py").run()
        assert not app.exception
        return app

    return open_screen


@pytest.fixture
def no_workers(monkeypatch):
    """A run or a study that a screen starts is carried out at once, in this process."""
    monkeypatch.setattr(runner, "spawn", lambda _, words, log: carried_out(Study(words[0])))
    with without_workers():
        yield
