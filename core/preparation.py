"""From a recipe to its data, and from that to a problem to train on."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .models.model import AnyModel, Problem, Refits, Split
from .models.registry import MODELS
from .recipes.data import each_file
from .recipes.networks import text_model_of
from .recipes.recipe import Recipe, check_recipe
from .recipes.settings import Settings
from .tables.files import files_named, folder_named
from .tables.notes import Notes
from .wording import listed

if TYPE_CHECKING:
    from .data.histories.histories import Histories
    from .data.networks.network import Network


@dataclass(frozen=True)
class Prepared:
    """A recipe's data as it was read. The recipe has every guess about the files written out."""

    data: "Histories | Network"
    recipe: Recipe
    notes: Notes
    split: Split | None = None  # what the recipe's files of ids gave, if known

    @property
    def model(self) -> AnyModel:
        return MODELS[self.recipe.model]

    def with_settings(self, settings: dict[str, Any], model: str | None = None) -> "Prepared":
        changes = {"settings": settings, "model": model or self.recipe.model}
        recipe = check_recipe(self.recipe.as_dict() | changes, "The settings")
        return replace(self, recipe=recipe.located(self.recipe.origin))

    def settings(self) -> Settings:
        """The settings, with the preset's choices for this data filled in."""
        return self.model.resolve_settings(self.data, self.recipe)

    def summary(self) -> dict[str, Any]:
        notes = {"notes": self.notes.advice + self.notes.remarks, "warnings": self.notes.advice}
        return {"model": self.recipe.model} | self._counts | notes

    @cached_property
    def _counts(self) -> dict[str, Any]:
        return self.model.data.parts.summarise(self.data, self.recipe)


def prepare(recipe: Recipe) -> Prepared:
    notes = Notes()
    parts = MODELS[recipe.model].data.parts
    data, recipe = parts.prepare(_with_encoder_located(recipe), notes)
    # Each batch joins as in an update, so that an updated run and a new one have the same data.
    for place, batch in enumerate(recipe.data.later):
        earlier = recipe.with_later(recipe.data.later[:place])
        names = [name for one in each_file(batch.files) for name in files_named(recipe.origin, one)]
        with notes.about_table("data", "later", place):
            data, changes = parts.read_update(
                data, earlier, recipe.origin, names, batch
            ).for_training()
            notes.add(f"{listed(names)}: {changes.sentence}")
            notes.extend_with_later(changes.notes)
    return Prepared(data, recipe, notes)


def define_problem(prepared: Prepared, notes: Notes) -> Problem:
    model = prepared.model
    if prepared.recipe.settings.refit and not isinstance(model, Refits):
        raise InputError("settings.refit", f"{model.name} has none.", "Turn it off.")
    recipe = _with_encoder_located(prepared.recipe)
    problem: Problem = model.define_problem(prepared.data, recipe, notes, prepared.split)
    return problem


def _with_encoder_located(recipe: Recipe) -> Recipe:
    """With a folder's whole path. It is looked for beside the recipe, then where the user is."""
    name = text_model_of(recipe.settings)
    if not name:
        return recipe
    for base in (recipe.origin, Path()):
        folder = folder_named(name, base) if isinstance(base, Path) else None
        name = str(folder.resolve()) if folder else name
    settings = recipe.settings.model_copy(update={"text_model": name})
    return recipe.model_copy(update={"settings": settings})
