"""A structure in words and numbers, before any training."""

from typing import Any

import numpy as np

from ..wording import listed, plural
from .baselines import vote_score
from .labels import Labels
from .network import Network
from .semsim import Similarity
from .structure import Group, Step, Structure, is_mirrored

SAMPLED_NODES = 200


def in_words(structure: Structure, network: Network) -> str:
    """For `APA(C)PA`: "Two authors whose papers share an author and a conference"."""
    subjects = f"Two {plural(structure[0].source)}"
    if not is_mirrored(structure):
        return f"{subjects} joined by {_route(structure, network)}"
    return f"{subjects} {_sharing(structure, network, 'that')}"


def measure(structure: Structure, network: Network) -> tuple[Similarity, dict[str, Any]]:
    similarity = Similarity.of(structure, network)
    similarity.check_cost()
    connected = np.flatnonzero(similarity.connected)
    sample = np.random.default_rng(0).permutation(connected)[:SAMPLED_NODES]
    neighbours = np.diff(similarity.rows(sample).indptr)
    return similarity, {
        "structure": similarity.text,
        "sentence": in_words(structure, network),
        "mirrored": similarity.mirrored,
        "coverage": len(connected) / similarity.size,
        "neighbours": int(np.median(neighbours)) if len(sample) else 0,
        "cost": similarity.cost,
    }


def appraise(
    structure: Structure, network: Network, labels: Labels, train: np.ndarray | None
) -> dict[str, Any]:
    """What `measure` finds, and the vote of the training nodes if there are any."""
    similarity, found = measure(structure, network)
    return found | {"vote": None if train is None else vote_score(similarity, labels, train)}


def measure_pair(similarity: Similarity, source: int, target: int) -> dict[str, float]:
    pair = np.array([source]), np.array([target])
    count, alike = similarity.counts.pairs(*pair), similarity.pairs(*pair)
    return {"count": float(count[0]), "similarity": float(alike[0])}


def _sharing(structure: Structure, network: Network, pronoun: str) -> str:
    first = structure[0]
    if len(structure) == 1 and isinstance(first, Group):
        if all(len(b) == 2 and isinstance(b[0], Step) for b in first.branches):
            return (
                f"{pronoun} share {listed(_reached(b[0], network) for b in first.branches)}".strip()
            )
        return ", and ".join(_sharing(branch, network, pronoun) for branch in first.branches)
    if len(structure) == 2:
        return f"{pronoun} share {_reached(first, network)}".strip()
    inner = _sharing(structure[1:-1], network, "")
    return f"whose {plural(first.target)}{_how(first, network)} {inner}"


def _reached(part: Step | Group, network: Network) -> str:
    article = "an" if part.target[0].lower() in "aeio" else "a"
    return f"{article} {part.target}{_how(part, network)}"


def _how(part: Step | Group, network: Network) -> str:
    if isinstance(part, Group):
        return f" (by {' and by '.join(_route(branch, network) for branch in part.branches)})"
    if part.source == part.target:
        arrow = {"forward": ", outgoing", "backward": ", incoming", "both": ""}[part.direction]
        return f" ({part.relation}{arrow})"
    return f" ({part.relation})" if len(network.between(part.source, part.target)) > 1 else ""


def _route(structure: Structure, network: Network) -> str:
    stops = (f"{part.target}{_how(part, network)}" for part in structure)
    return " → ".join([structure[0].source, *stops])
