"""What each preset changes from the defaults that `settings.py` declares."""

from typing import Any, TypeVar

from ..errors import InputError
from .settings import GraphSettings, SequenceSettings, Settings

AnySettings = TypeVar("AnySettings", bound=Settings)

# The mean history length from which data counts as dense, as MovieLens does in the SASRec paper.
DENSE_FROM = 50

SASREC_PAPER = {
    "dim": 50,
    "heads": 1,
    "learning_rate": 0.001,
    "weight_decay": 0.0,
    "loss": "bce",
    "averaging": 0.0,
    "epochs": 200,
    "patience": 20,
}
SASREC: dict[tuple[str, str], dict[str, Any]] = {
    ("default", "dense"): {"batch_size": 16},
    ("default", "sparse"): {"max_length": 50, "dropout": 0.5, "batch_size": 256},
    ("paper", "dense"): SASREC_PAPER | {"max_length": 200, "dropout": 0.2},
    ("paper", "sparse"): SASREC_PAPER | {"max_length": 50, "dropout": 0.5},
}
HAEGNN: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {"balance": False, "gates": False, "neighbours": 0},
}


def sequence_settings(settings: SequenceSettings, events: int, users: int) -> SequenceSettings:
    density = "dense" if events / users >= DENSE_FROM else "sparse"
    return _filled(settings, SASREC[settings.preset, density])


def graph_settings(settings: GraphSettings) -> GraphSettings:
    return _filled(settings, HAEGNN[settings.preset])


def check_heads(settings: Settings) -> None:
    if settings.dim % settings.heads:
        raise InputError(
            "settings.heads",
            f"dim = {settings.dim} cannot be shared evenly among {settings.heads} heads.",
            "Make dim a multiple of heads.",
        )


def _filled(settings: AnySettings, preset: dict[str, Any]) -> AnySettings:
    """Every setting spelled out, so that a stored run never depends on a later default."""
    chosen = settings.model_dump(exclude_unset=True)
    return type(settings).model_validate(settings.model_dump() | preset | chosen)
