import threading

import pytest

from pages.widgets.shared import preloading
from pages.widgets.train import device
from tests.helpers import graph_recipe, wait_for
from tests.pages.screen import choose, dataset_for, done, labelled, text_of


@pytest.fixture
def imported(monkeypatch):
    """For each library, an event that is set when the preloading asks for it."""
    names = (
        *preloading.FOR_EVERY_SCREEN,
        *preloading.FOR_SOME_SCREENS,
        *preloading.WHEN_ALL_ELSE_IS_DONE,
    )
    events = {name: threading.Event() for name in names}
    monkeypatch.setattr(preloading, "import_module", lambda name: events[name].set())
    monkeypatch.setattr(preloading, "PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(preloading, "collect_seldom", lambda: None)
    monkeypatch.setattr(preloading.sys, "setswitchinterval", lambda _: None)
    # The thread lives on, and must not work for later tests' screens.
    monkeypatch.setattr(preloading, "_is_work_waiting", threading.Event())
    preloading.do_ahead([])
    return events


def test_torch_is_imported_only_while_no_screen_is_being_drawn(imported):
    with preloading.drawing():  # Home
        preloading.preload()
        assert imported["plotly.io.json"].wait(30)
        assert not imported["torch"].wait(0.1)
    assert imported["torch"].wait(30)
    wait_for(lambda: not preloading.is_preloading())


def test_work_is_done_ahead_in_a_pause_even_after_a_step_has_failed(imported):
    is_done = threading.Event()
    with preloading.drawing():
        preloading.preload()
        preloading.do_ahead([lambda: 1 / 0, is_done.set])
        assert not is_done.wait(0.1)
    assert is_done.wait(30)


def test_train_can_be_used_before_torch_can_name_the_device(visit, monkeypatch, tmp_path):
    monkeypatch.setattr(device, "is_preloading", lambda: True)
    app = visit("train", data=dataset_for(graph_recipe(tmp_path)).id)
    assert "still looking for a GPU" in text_of(app.caption)
    assert not labelled(app.button, "Start").disabled
    assert "Trains on" in text_of(choose(app, "Device", "cpu").caption)

    assert "Trains on" not in text_of(choose(app, "Device", "auto").caption)
    monkeypatch.setattr(device, "is_preloading", lambda: False)
    assert "Trains on" in text_of(done(app).caption)
