from core.views.address import changed
from core.views.blocks import View
from core.views.questions import PredictQuestion, answer_among


def question(key, group, is_offered=True):
    return PredictQuestion(key, key.title(), group, lambda *_: View(key), lambda run: is_offered)


QUESTIONS = [
    question("next", "Offer"),
    question("new", "Offer"),
    question("again", "Offer", is_offered=False),
    question("related", "Items"),
]


def test_two_rows_of_buttons_lead_to_each_question_that_is_offered():
    first = answer_among(QUESTIONS, None, {})
    assert (first.tabs.options, first.inner_tabs.options) == (["Offer", "Items"], ["Next", "New"])
    other = answer_among(QUESTIONS, None, changed({}, first.tabs.changes(1)))
    assert (other.headline, other.tabs.value, other.inner_tabs) == ("related", "Items", None)


def test_a_released_address_asks_for_what_is_new_until_another_question_is_chosen():
    address = {"new": "yes"}
    view = answer_among(QUESTIONS, None, address)
    assert (view.headline, view.notes) == ("new", [])
    assert changed(address, view.inner_tabs.changes(0)) == {"ask": "next"}


def test_a_question_that_is_not_offered_says_so():
    view = answer_among(QUESTIONS, None, {"ask": "again"})
    assert view.headline == "next"
    assert "does not answer" in view.notes[0].text
