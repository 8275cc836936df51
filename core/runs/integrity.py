"""Telling that a run's recipe is still the one that it was trained with.

Another number of heads, say, fits the same weights and gives other answers without any error.
"""

import hashlib
import json
from typing import Any

# The first runs have no digest, but their recipes spell all of these out.
_COMMON = "preset seed dim heads dropout learning_rate weight_decay epochs patience"
ALWAYS_STORED = {
    "sasrec": f"{_COMMON} blocks max_length batch_size loss negatives averaging positions "
    "shared_embedding residuals mixed_precision split held_out repeats cutoffs",
    "haegnn": f"{_COMMON} target structures features_from link_features classes first_label "
    "split layers balance gates neighbours",
}
# What was given for these is rewritten when the run is made, or does not affect its answers.
FREE_TO_DIFFER = ("repeats", "target", "structures", "split", "classes", "epochs", "patience")


def recipe_digest(content: dict[str, Any]) -> str:
    """Of what a recipe says, whatever its layout, line ends or title."""
    said = {key: value for key, value in content.items() if key != "title"}
    return hashlib.sha256(json.dumps(said, sort_keys=True, default=str).encode()).hexdigest()[:16]


def check_unchanged(
    content: dict[str, Any], digest: str | None, model: str, given: dict[str, Any]
) -> None:
    """`given` are the settings that the run was asked for."""
    if digest and digest != recipe_digest(content):
        raise ValueError("it was edited or cut short after the run was made")
    settings = content.get("settings", {})
    if content.get("model") != model:
        raise ValueError("it is of another model than the run")
    for key in ALWAYS_STORED.get(model, "").split():
        if key not in settings:
            raise ValueError(f"it lacks the setting {key}")
        if key in given and key not in FREE_TO_DIFFER and settings[key] != given[key]:
            raise ValueError(f"{key} was {given[key]} when the run was made")
