"""The study that compares models: the same data, split and seeds for each."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError, offer
from ..models.model import AnyModel
from ..models.registry import MODELS, alternatives
from ..preparation import Prepared, define_problem
from ..recipes.recipe import settings_for
from ..tables.notes import Notes
from ..wording import listed
from . import variants
from .study import Study, store_study
from .variants import Changes, Point, Variant

USUAL_SEEDS = 3
ALONE = {"blend": False}
WITH_ITS_BLEND = " with its blend"


def plan_comparison(
    prepared: Prepared,
    models: Iterable[str],
    vary: Iterable[str] = (),
    seeds: int = 1,
    has_series: bool = False,
    **origin: str | None,
) -> Study:
    """Each model answers alone, with those of the given settings that it has.

    The recipe's own model is also trained as given, if that is with its blend. With `has_series`,
    the variants that the papers plot follow.
    """
    chosen = _chosen(models, prepared)
    grid, all_seeds = variants.grid_and_seeds(vary, seeds, prepared.recipe.settings)
    if grid and has_series:
        what = "With --models, it varies settings of its own."
        raise InputError("--ablation", what, "Leave out --vary, or --ablation.")
    own = prepared.model
    # The test is the first model's, so a second one would only cost time.
    as_given = prepared.recipe.as_dict().get("settings", {})
    given = {key: value for key, value in as_given.items() if key != "refit"}
    alone = {model: settings_for(model.key, given | ALONE) for model in chosen}
    if grid:
        groups = [list(_along_a_grid(alone, grid))]
    else:
        groups = [[_variant(model.name, model, alone[model]) for model in chosen]]
    if own in chosen and not grid and getattr(prepared.settings(), "blend", False):
        groups[0].append(_variant(own.name + WITH_ITS_BLEND, own, as_given))
    if has_series:
        groups += _along_the_series(prepared, alone)
    # The models themselves come first, so that their verdict does not wait for the lines.
    planned = [
        one.model_copy(update={"seed": seed, "settings": one.settings | {"seed": seed}})
        for group in groups
        for seed in all_seeds
        for one in group
    ]
    variants.check_size(len(planned))
    kind = ", ".join([listed(model.name for model in chosen), *grid])
    return store_study(prepared, planned, kind, origin)


def is_a_blend(outcome: dict[str, Any]) -> bool:
    return bool(outcome["variant"].endswith(WITH_ITS_BLEND))


def _chosen(names: Iterable[str], prepared: Prepared) -> list[AnyModel]:
    possible = alternatives(prepared.recipe.model)
    keys = [key for name in names for key in name.lower().replace(",", " ").split()]
    remedy = f"Choose among {listed(possible)}."
    if not keys:
        raise InputError("--models", "It lists no model.", remedy)
    for key in keys:
        if key not in MODELS:
            raise InputError("--models", f"'{key}' is no model.", offer(key, possible))
        if key not in possible:
            what = f"{MODELS[key].name} answers another question than this recipe asks."
            raise InputError("--models", what, remedy)
    return [possible[key] for key in dict.fromkeys(keys)]


def _along_a_grid(alone: dict[AnyModel, Changes], grid: dict[str, list[Any]]) -> Iterator[Variant]:
    for model, settings in alone.items():
        for key in grid:
            if key.partition(".")[0] not in model.recipe_type.settings_type().model_fields:
                what = f"{model.name} has no setting '{key}'."
                raise InputError("--vary", what, "Vary only what all the models have.")
        for cell, changes in variants.grid_variants(grid).items():
            ticks = ", ".join(map(variants.said, changes.values()))
            point = Point(line=model.name, axis=", ".join(grid), tick=ticks)
            changed = variants.changed(settings, changes)
            yield _variant(f"{model.name}, {cell}", model, changed, point)


def _along_the_series(prepared: Prepared, alone: dict[AnyModel, Changes]) -> list[list[Variant]]:
    groups: dict[str, list[Variant]] = {}
    for model, settings in alone.items():
        problem = define_problem(prepared.with_settings(settings, model.key), Notes())
        for series in model.series(problem):
            for tick, changes in series.changes.items():
                name = f"{model.name}, {series.axis.lower()} {tick}"
                point = Point(line=model.name, axis=series.axis, tick=tick, about=series.about)
                variant = _variant(name, model, variants.changed(settings, changes), point)
                groups.setdefault(series.axis, []).append(variant)
    return sorted(groups.values(), key=len)


def _variant(name: str, model: AnyModel, settings: Changes, point: Point | None = None) -> Variant:
    return Variant(variant=name, seed=0, settings=settings, model=model.key, point=point)
