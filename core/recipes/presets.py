"""What each preset changes from the defaults that `settings.py` declares."""

import math
from typing import Any, TypeVar

from ..errors import InputError
from .settings import GraphSettings, NeuralSettings, SequenceSettings

AnySettings = TypeVar("AnySettings", bound=NeuralSettings)

# The mean history length from which data counts as dense, as MovieLens does in the SASRec paper.
DENSE_FROM = 50

SASREC_PAPER = {
    "dim": 50,
    "heads": 1,
    "learning_rate": 0.001,
    "weight_decay": 0.0,
    "batch_size": 128,
    "loss": "bce",
    "averaging": 0.0,
    "epochs": 200,
    # As in the authors' code. The sampled scores rise long after the catalogue's have levelled off.
    "patience": 200,
    "item_features": False,
}
HAEGNN: dict[str, dict[str, Any]] = {
    "default": {"blend": True},
    "paper": {"balance": False, "gates": False, "neighbours": 0},
}


def sequence_settings(
    settings: SequenceSettings, events: int, users: int, items: int
) -> SequenceSettings:
    is_dense = events / users >= DENSE_FROM
    if settings.preset == "paper":
        by_density = {"max_length": 200 if is_dense else 50, "dropout": 0.2 if is_dense else 0.5}
        return _filled(settings, SASREC_PAPER | by_density)
    length = 100 if is_dense else 50
    length = settings.max_length if "max_length" in settings.model_fields_set else length
    # About 100 steps an epoch, unless that would make the steps tiny or the epoch slow to learn.
    events_a_step = _within(events / 100, 256, max(2048, events / 1000))
    windows = events_a_step / min(events / users, length)
    most_dropout = 0.3 if is_dense else 0.5
    chosen = {
        "blend": True,
        "max_length": length,
        "heads": 2 if is_dense and settings.dim % 2 == 0 else 1,
        "batch_size": 2 ** round(math.log2(_within(windows, 8, 2048))),
        "negatives": 1024 if items < 6000 else 2048,
        # The fewer events an item has, the more there is to overfit: 0.5 at 20, 0.1 at 250.
        "dropout": round(_within(0.5 - 0.16 * math.log(events / items / 20), 0.1, most_dropout), 2),
        # The same pull in an epoch, however many steps it has, or rare items would fade away.
        "weight_decay": round(min(40 * events_a_step / events, 0.4), 3),
        "epochs": round(_within(25_000_000 / events, 10, 100)),
    }
    return _filled(settings, chosen)


def graph_settings(settings: GraphSettings) -> GraphSettings:
    return _filled(settings, HAEGNN[settings.preset])


def check_heads(settings: NeuralSettings) -> None:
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


def _within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
