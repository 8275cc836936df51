"""PathLens without a browser. Only these four names are public; they load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .models import registry  # noqa: F401  (it tells the recipes which models there are)

if TYPE_CHECKING:
    from .errors import InputError
    from .recipes.recipe import load_recipe
    from .runs.api import train
    from .runs.run import open_run

__all__ = ["InputError", "load_recipe", "open_run", "train"]
_HOMES = {
    "InputError": ".errors",
    "load_recipe": ".recipes.recipe",
    "open_run": ".runs.run",
    "train": ".runs.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
