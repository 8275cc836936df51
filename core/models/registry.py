"""Every model. All other code asks an entry."""

from ..recipes.recipe import RECIPES
from ..views.sentences import glossary
from .haegnn.entry import HAEGNNModel
from .model import AnyModel
from .paths.entry import PathsModel
from .sasrec.entry import SASRecModel

MODELS: dict[str, AnyModel] = {}


def register(model: AnyModel) -> None:
    """The first for a kind of data is the one that such data is given."""
    MODELS[model.key] = model
    RECIPES[model.key] = model.recipe_type
    for task in model.tasks:
        glossary.add(task.words)


register(SASRecModel())
register(HAEGNNModel())
register(PathsModel())
