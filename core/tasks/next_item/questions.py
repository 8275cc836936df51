"""What the Predict screen can be asked about histories, in the order of its buttons."""

from ...views.questions import PredictQuestion
from .audience.views import is_it_worth_it, whom_to_tell
from .lists.kinds import LIST_NAMES
from .offers.questions import due_again, has_repeats, new_to_them, what_comes_next
from .related.view import what_goes_with_it
from .unsold.view import a_new_item

WHAT_TO_OFFER = "What to offer"
WHOM_TO_TELL = "Whom to tell"
WHAT_GOES_WITH_IT = "What goes with it"

QUESTIONS: list[PredictQuestion] = [
    PredictQuestion("next", LIST_NAMES["next"], WHAT_TO_OFFER, what_comes_next, asks_model=True),
    PredictQuestion("new", LIST_NAMES["new"], WHAT_TO_OFFER, new_to_them, has_repeats, True),
    PredictQuestion("again", LIST_NAMES["again"], WHAT_TO_OFFER, due_again, has_repeats, True),
    PredictQuestion("audience", "A known item", WHOM_TO_TELL, whom_to_tell),
    PredictQuestion("unsold", "A new item", WHOM_TO_TELL, a_new_item),
    PredictQuestion("worth", "Is it worth it?", WHOM_TO_TELL, is_it_worth_it),
    PredictQuestion("related", WHAT_GOES_WITH_IT, WHAT_GOES_WITH_IT, what_goes_with_it),
]
