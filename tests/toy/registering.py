"""The toy's line of the registry, for the length of a test."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from core.models.registry import MODELS, register
from core.recipes.recipe import RECIPES
from core.views.sentences import glossary

from .first_items.entry import FirstItemsModel


@contextmanager
def toy_registered() -> Iterator[None]:
    with ExitStack() as undoing:
        for table in (
            MODELS,
            RECIPES,
            glossary.METRICS,
            glossary.IN_EVERYDAY_WORDS,
            glossary.SUCCESSES,
            glossary.METHOD_NAMES,
        ):
            undoing.enter_context(patch.dict(table))
        register(FirstItemsModel())
        yield
