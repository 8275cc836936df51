"""Dropping the nodes that a recipe calls excluded, too rare or too common."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import InputError
from ...recipes.data import TypeOptions
from ...tables.notes import Notes
from ...wording import counted
from .network import Relation


def prune(
    ids: dict[str, pd.Index],
    relations: list[Relation],
    types: Mapping[str, TypeOptions],
    notes: Notes,
    safe: Mapping[str, int] | None = None,
) -> tuple[dict[str, pd.Index], list[Relation], dict[str, list[str]]]:
    """Drop nodes. Returns the remaining ids and relations, and the ids that max_share dropped.

    All is judged by the links as they were read, so the order of the types does not matter. `safe`
    says, by type, how many of the first nodes are never dropped.
    """
    too_common: dict[str, list[str]] = {}
    kept = {kind: np.ones(len(index), dtype=bool) for kind, index in ids.items()}
    for kind, options in types.items():
        links = np.zeros(len(ids[kind]))
        share = np.zeros(len(ids[kind]))
        for relation in relations:
            for end, axis in ((relation.source, 1), (relation.target, 0)):
                if end == kind:
                    degrees = relation.links.count_nonzero(axis=axis)
                    links += degrees
                    share = np.maximum(share, degrees / max(relation.links.shape[axis], 1))
        is_open = np.arange(len(ids[kind])) >= (safe or {}).get(kind, 0)
        if options.max_share < 1:
            too_common[kind] = list(ids[kind][is_open & (share > options.max_share)])
        for rule, failing in (
            ("exclude", ids[kind].isin(options.exclude)),
            (f"min_links = {options.min_links}", links < options.min_links),
            (f"max_share = {options.max_share:g}", share > options.max_share),
        ):
            failing = failing & is_open
            dropped = int((failing & kept[kind]).sum())
            if dropped:
                notes.add(f"{rule} dropped {counted(dropped, kind)}.")
            kept[kind] &= ~failing
        if not kept[kind].any():
            raise InputError(f"data.types.{kind}", f"No {kind} is left.", "Loosen these options.")
    if all(keep.all() for keep in kept.values()):
        return ids, relations, too_common
    pruned = [replace(r, links=r.links[kept[r.source]][:, kept[r.target]]) for r in relations]
    for before, after in zip(relations, pruned, strict=True):
        lost = before.links.nnz - after.links.nnz
        if lost:
            notes.add(f"{before.name}: {counted(lost, 'link')} went with the dropped nodes.")
    return {kind: index[kept[kind]] for kind, index in ids.items()}, pruned, too_common
