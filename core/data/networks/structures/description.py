"""A structure in one plain sentence, in the data's own words."""

from collections import Counter

from ....wording import listed, one, plural
from ..network import Network
from .structure import Group, Step, Structure, reverse


def in_words(structure: Structure, network: Network) -> str:
    """For `APA(C)PA`: "Two authors whose papers share an author and a conference"."""
    start = structure[0].source
    end = structure[-1].target
    if start != end:
        return as_a_way(structure, network)
    return f"Two {plural(start)} {_condition(structure, network, 'that ')}"


def as_a_way(structure: Structure, network: Network) -> str:
    """For `APC`: "From an author to a conference, through a paper"."""
    start = structure[0].source
    end = structure[-1].target
    return (
        f"From {one(start)} to {'another' if start == end else one(end)}, "
        f"{_way(structure, network)}"
    )


def _condition(structure: Structure, network: Network, pronoun: str) -> str:
    """The clause that says how a structure links two nodes of one type."""
    first = structure[0]
    is_symmetric = structure[:1] == reverse(structure[-1:])
    if len(structure) == 1 and isinstance(first, Group):
        branches = _repeats(first)
        if all(len(branch) == 2 and branch[:1] == reverse(branch[1:]) for branch in branches):
            shared = (_shared(branch[0], network) + again for branch, again in branches.items())
            return f"{pronoun}share {listed(shared)}"
        return ", and ".join(
            _condition(branch, network, pronoun) + again for branch, again in branches.items()
        )
    if is_symmetric and len(structure) == 2:
        return f"{pronoun}share {_shared(first, network)}"
    if is_symmetric and len(structure) > 2:
        things = f"{plural(first.target)}{_aside(first, network)}"
        inner = structure[1:-1]
        if pronoun:
            return f"whose {things} {_condition(inner, network, '')}"
        return f"are linked to {things} {_condition(inner, network, 'that ')}"
    return f"{pronoun}are linked {_way(structure, network)}"


def _repeats(group: Group) -> dict[Structure, str]:
    """Each distinct branch, with the words to add if the group has it more than once."""
    powers = {1: "", 2: " (with the count squared)"}
    return {
        branch: powers.get(times, f" (with the count to the power of {times})")
        for branch, times in Counter(group.branches).items()
    }


def _shared(part: Step | Group, network: Network) -> str:
    if isinstance(part, Step) and part.source == part.target and part.direction != "both":
        how = "that both point to" if part.direction == "forward" else "that points to both"
        return f"{one(part.target)} {how} by “{part.relation}”"
    return one(part.target) + _aside(part, network)


def _way(structure: Structure, network: Network) -> str:
    *before, last = structure
    if not before:
        return how_linked(last, network) if isinstance(last, Group) else _directly(last, network)
    stops = ", then ".join(one(part.target) + _aside(part, network) for part in before)
    ending = how_linked(last, network)
    return f"through {stops}" + (f", and from there {ending}" if ending else "")


def how_linked(part: Step | Group, network: Network) -> str:
    """Words for how a part links its ends; empty where the two types alone say it."""
    if isinstance(part, Group):
        ways = [_way(branch, network) + again for branch, again in _repeats(part).items()]
        return {1: "", 2: "both "}.get(len(ways), "at once ") + " and ".join(ways)
    if part.source == part.target:
        word = {"forward": "along", "backward": "against", "both": "by"}[part.direction]
        return f"{word} “{part.relation}”"
    return f"by “{part.relation}”" if len(network.between(part.source, part.target)) > 1 else ""


def _directly(step: Step, network: Network) -> str:
    return f"directly {how_linked(step, network)}".strip()


def _aside(part: Step | Group, network: Network) -> str:
    how = how_linked(part, network)
    return f" (reached {how})" if how else ""
