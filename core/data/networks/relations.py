"""Choosing the relation whose missing links are predicted."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from ...errors import InputError, offer
from ...fixes import Edit, Fix
from ...recipes.networks import LinkSettings, NodeSettings
from ...recipes.recipe import NetworkRecipe
from ...wording import plural, quoted
from .labels import find_target
from .network import Network, Relation

MOST_OFFERED = 6


@dataclass(frozen=True)
class Question:
    """Which targets a source is linked to. The relation may be stored the other way round."""

    relation: Relation
    source: str
    target: str


def named_relations(network: Network) -> dict[str, Relation]:
    """A name that several pairs of types share is followed by those types."""
    uses = Counter(one.name for one in network.relations)
    named = {}
    for one in network.relations:
        is_shared = uses[one.name] > 1
        name = f"{one.name} ({one.source} to {one.target})" if is_shared else one.name
        named[name] = one
    return named


def relation_fixes(names: Iterable[str]) -> list[Fix]:
    reset = tuple(Edit(("settings", key), None) for key in LinkSettings.reset_by("relation"))
    return [
        Fix(f"Predict {quoted([name])}", (Edit(("settings", "relation"), name), *reset))
        for name in list(names)[:MOST_OFFERED]
    ]


def find_relation(network: Network, wanted: str | None) -> tuple[str, Relation]:
    """With its name. A network's only relation need not be named."""
    relations = named_relations(network)
    name = wanted or (next(iter(relations)) if len(relations) == 1 else None)
    if not relations:
        raise InputError("The network", "It has no links to learn from.", "Link two columns.")
    if name not in relations:
        what = f"No relation is '{name}'." if name else "Which links should be predicted?"
        remedy = offer(name, relations) if name else f"Choose {quoted(relations, 'or')}."
        where = "settings.relation" if name else "Missing links"
        raise InputError(where, what, remedy).offering(*relation_fixes(relations))
    return name, relations[name]


def find_question(network: Network, settings: LinkSettings) -> Question:
    name, relation = find_relation(network, settings.relation)
    if settings.source in (None, relation.source):
        return Question(relation, relation.source, relation.target)
    if settings.source == relation.target:
        return Question(relation, relation.target, relation.source)
    what = f"'{name}' links {plural(relation.source)} and {plural(relation.target)}."
    fix = Fix.of(f"Start from the {plural(relation.source)}", "settings", "source", value=None)
    raise InputError("settings.source", what, "Give one of those two types.").offering(fix)


def subject_of(network: Network, recipe: NetworkRecipe) -> str:
    """The type of node that a model gives answers for."""
    settings = recipe.settings
    if isinstance(settings, NodeSettings):
        return find_target(network, settings.target)
    if isinstance(settings, LinkSettings):
        with suppress(InputError):  # the data can be looked at before the relation is chosen
            return find_question(network, settings).source
    return find_target(network, None)


def summarise_question(network: Network, recipe: NetworkRecipe) -> dict[str, dict[str, str] | None]:
    """Which links are predicted, if any are. None until the relation is chosen."""
    if not isinstance(recipe.settings, LinkSettings):
        return {}
    try:
        found = find_question(network, recipe.settings)
    except InputError:
        return {"predicted": None}
    ends = {"source": found.source, "target": found.target}
    return {"predicted": {"relation": found.relation.name, **ends}}
