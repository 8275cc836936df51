"""The history that a SASRec walkthrough follows, and what all its steps know of it."""

from .....data.histories.sequences import History
from .....views.walkthroughs.matrices import Matrix, applied, given, product, times, total
from .....views.walkthroughs.steps import labels
from .....wording import counted, named
from ....sequential.explanations import SequenceExplainer
from ...attention import Inside


class Followed:
    def __init__(
        self, explainer: SequenceExplainer, history: History, drawn: int, item: int | None
    ) -> None:
        self.explainer = explainer
        self.history = history
        self.item = item
        self.inside = Inside(explainer)
        self.settings = self.inside.settings
        self.events = explainer.window(history)
        self.window = self.events.items
        self.read = self.window[-drawn:]
        self.earlier = len(self.window) - len(self.read)
        self.block_inputs = self.inside.block_inputs(self.events)
        self.weights = {name: one.numpy() for name, one in explainer.trained.weights.items()}
        self.inputs = explainer.scorer.item_vectors.inputs.numpy()
        self.outputs = explainer.scorer.item_vectors.outputs.numpy()
        self.all_names = explainer.histories.known_items["name"].to_numpy()
        self.names = labels(self.all_names[self.read])
        self.last = named(self.all_names[history.items[-1]])
        self.shares: list[Matrix] = []  # the attention of the latest block, by head

    @property
    def earlier_items(self) -> str:
        return counted(self.earlier, "earlier item")

    def normalised(self, tokens: Matrix, name: str) -> Matrix:
        standard = applied("standardise", tokens).called("Each row brought to a standard size")
        scale = given(self.weights[f"{name}.weight"], "Learned scale")
        shift = given(self.weights[f"{name}.bias"], "Learned shift")
        return total(times(standard, scale), shift).called("Normalised")

    def linear(self, inputs: Matrix, name: str, title: str, rows: slice = slice(None)) -> Matrix:
        weights = given(self.weights[f"{name}.weight"][rows].T, f"Learned weights: {title}")
        constants = given(self.weights[f"{name}.bias"][rows], f"Learned constants: {title}")
        return total(product(inputs, weights), constants).called(title.capitalize())

    def updated(
        self, tokens: Matrix, change: Matrix, title: str
    ) -> tuple[Matrix, list[Matrix | str]]:
        if not self.settings.residuals:
            return change, [change]
        updated = total(tokens, change).called(title)
        return updated, [tokens, "+", change, "=", updated]

    @property
    def residual(self) -> str:
        """The residual connection's term in a formula."""
        return "X + " if self.settings.residuals else ""


def titled(block: int, title: str) -> str:
    return f"Block {block + 1}: {title}" if block else title
