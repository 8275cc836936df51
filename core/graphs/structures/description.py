"""A structure in one plain sentence, in the data's own words."""

from ...wording import listed, one, plural
from ..data.network import Network
from .structure import Group, Step, Structure, reverse


def in_words(structure: Structure, network: Network) -> str:
    """For `APA(C)PA`: "Two authors whose papers share an author and a conference"."""
    start, end = structure[0].source, structure[-1].target
    if start != end:
        return f"From {one(start)} to {one(end)}, {_way(structure, network)}"
    return f"Two {plural(start)} {_condition(structure, network, 'that ')}"


def _condition(structure: Structure, network: Network, pronoun: str) -> str:
    """What holds for two nodes of one type."""
    first, is_symmetric = structure[0], structure[:1] == reverse(structure[-1:])
    if len(structure) == 1 and isinstance(first, Group):
        shared = [b[0] for b in first.branches if len(b) == 2 and b[:1] == reverse(b[1:])]
        if len(shared) == len(first.branches):
            return f"{pronoun}share {listed(_shared(part, network) for part in shared)}"
        return ", and ".join(_condition(branch, network, pronoun) for branch in first.branches)
    if is_symmetric and len(structure) == 2:
        return f"{pronoun}share {_shared(first, network)}"
    if is_symmetric and len(structure) > 2:
        inner = _condition(structure[1:-1], network, "")
        return f"whose {plural(first.target)}{_aside(first, network)} {inner}"
    return f"{pronoun}are linked {_way(structure, network)}"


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
    """Nothing, where the two types alone say it."""
    if isinstance(part, Group):
        ways = [_way(branch, network) for branch in part.branches]
        return f"{'both' if len(ways) == 2 else 'at once'} {' and '.join(ways)}"
    if part.source == part.target:
        word = {"forward": "along", "backward": "against", "both": "by"}[part.direction]
        return f"{word} “{part.relation}”"
    return f"by “{part.relation}”" if len(network.between(part.source, part.target)) > 1 else ""


def _directly(step: Step, network: Network) -> str:
    return f"directly {how_linked(step, network)}".strip()


def _aside(part: Step | Group, network: Network) -> str:
    how = how_linked(part, network)
    return f" (reached {how})" if how else ""
