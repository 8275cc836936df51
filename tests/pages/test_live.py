from unittest.mock import Mock

import pytest

from core.models.nodes.views import why as why_views
from core.workspace.pins import list_pins
from pages.widgets.shared import notices, selection
from tests.helpers import finished_run, graph_recipe
from tests.pages.screen import (
    choose,
    in_url,
    labelled,
    lead,
    notice,
    pick_id,
    pin,
    search,
    unfold,
)


@pytest.fixture
def why(folder, visit):
    return visit("why", run=finished_run(graph_recipe(folder)).id, node="f3")


def compare_with_another(app):
    box = labelled(app.selectbox, "Compared with")
    other = next(option for option in box.options if option != box.value)
    choose(app, "Compared with", other)
    return other


def test_a_control_reruns_its_view_alone_and_a_pin_keeps_what_it_chose(why, monkeypatch):
    whole_page = Mock(wraps=selection.restore)
    monkeypatch.setattr(selection, "restore", whole_page)
    other = compare_with_another(why)
    assert other in lead(why)
    assert in_url(why, "against") == other
    whole_page.assert_not_called()

    pin(why, "Look")
    assert [one.view["against"] for one in list_pins()] == [other]


def test_typing_redraws_the_box_alone_and_a_match_its_view(why, monkeypatch):
    whole_page = Mock(wraps=selection.restore)
    view = Mock(wraps=selection.keep_url_in_step)
    monkeypatch.setattr(selection, "restore", whole_page)
    monkeypatch.setattr(selection, "keep_url_in_step", view)
    search(why, "Film", "film 14")
    view.assert_not_called()
    assert "Film 14" in lead(pick_id(why, "Film", "f14"))
    view.assert_called_once()
    whole_page.assert_not_called()


def test_a_choice_that_the_browser_has_not_yet_put_in_its_url_is_kept(why):
    del why.query_params["node"]
    compare_with_another(why)
    assert ("Film 3" in lead(why), in_url(why, "node")) == (True, "f3")


def test_a_notice_from_within_a_view_is_shown(why, monkeypatch):
    monkeypatch.setattr(selection, "change", lambda _: notices.tell("It was noted."))
    compare_with_another(why)
    assert notice(why) == "It was noted."


def test_what_is_folded_is_made_only_once_it_is_opened(why, monkeypatch):
    made = Mock(wraps=why_views.behind)
    monkeypatch.setattr(why_views, "behind", made)
    compare_with_another(why)
    made.assert_not_called()
    assert unfold(why, "Behind a reason").dataframe
    made.assert_called_once()
