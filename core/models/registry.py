"""Every model. All other code asks an entry."""

from ..recipes.recipe import RECIPES
from ..views.sentences import glossary
from .fpmc.entry import FPMCModel
from .gat.entry import GATModel
from .gcn.entry import GCNModel
from .gru4rec.entry import GRU4RecModel
from .haegnn.entry import HAEGNNModel
from .han.entry import HANModel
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


def alternatives(model: str) -> dict[str, AnyModel]:
    """By key, the models that have this one's tasks, itself among them."""
    tasks = set(MODELS[model].tasks)
    return {key: other for key, other in MODELS.items() if set(other.tasks) == tasks}


register(SASRecModel())
register(HAEGNNModel())
register(PathsModel())
register(GRU4RecModel())
register(FPMCModel())
register(GCNModel())
register(GATModel())
register(HANModel())
