"""Telling that a run's recipe is still the one that it was trained with.

Another number of heads, say, fits the same weights and gives other answers without any error.
"""

import hashlib
import json
from typing import Any

from ..models.registry import MODELS
from ..recipes.settings import Role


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
    if model not in MODELS:  # checking the recipe says so
        return
    rewritten = MODELS[model].recipe_type.settings_type().marked(Role.REWRITTEN)
    for key in MODELS[model].always_stored:
        if key not in settings:
            raise ValueError(f"it lacks the setting {key}")
        if key in given and key not in rewritten and settings[key] != given[key]:
            raise ValueError(f"{key} was {given[key]} when the run was made")
