"""Telling that two runs are of the same data and settings."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any

from ..data.features.meaning import TABLE as MEANING
from ..data.networks.labels import PARTS
from ..recipes.settings import Role
from .run import RENAMED, Run, list_runs


def finished_twins(run: Run) -> list[Run]:
    """The workspace's finished runs with the same data and resolved settings, oldest first."""
    alike = [
        other
        for other in reversed(list_runs()[0])
        if other.about.model == run.about.model
        and other.recipe.settings.model_dump() == run.recipe.settings.model_dump()
        and other.state == "finished"
    ]
    data = data_digest(run) if alike else ""
    return [other for other in alike if _has_data(other, data)]


def counterparts(run: Run, has_same_data: Callable[[Run], bool]) -> list[Run]:
    """Of each other model, a finished run with the same data, subject, structures and test.

    It is the newest that a user started, or else the newest of a study.
    """
    found: dict[str, Run] = {}
    for other in sorted(list_runs()[0], key=lambda one: one.about.trial is not None):
        model = other.about.model
        if model == run.about.model or model in found or other.state != "finished":
            continue
        if other.evaluation.test_set != run.evaluation.test_set:
            continue
        if _question(other) == _question(run) and has_same_data(other):
            found[model] = other
    return list(found.values())


def have_same_data(run: Run, other: Run) -> bool:
    return _has_data(other, data_digest(run))


def _question(run: Run) -> tuple[dict[str, Any], set[str]]:
    settings = run.recipe.settings
    subject = settings.model_dump(include=settings.marked(Role.SUBJECT))
    return subject, set(getattr(settings, "structures", ()))


def data_digest(run: Run) -> str:
    """What follows from the settings is no part of the data, nor are features' names."""
    from_files = bool(getattr(getattr(run.recipe.settings, "split", None), "test", None))
    derived = () if from_files else ("split", "truth", "classes", *PARTS)
    paths = [path for path in sorted((run.folder / "data").iterdir()) if path.stem not in derived]
    later = "feature-names", MEANING, RENAMED
    paths = [path for path in paths if not path.stem.startswith(later)]
    return digest(
        [run.trained_recipe.data.model_dump_json(), *(path.read_bytes() for path in paths)]
    )


def _has_data(run: Run, data: str) -> bool:
    try:
        return data_digest(run) == data
    except OSError:  # damaged, or deleted meanwhile
        return False


def digest(parts: Iterable[bytes | str]) -> str:
    found = hashlib.sha256()
    for part in parts:
        found.update(part.encode() if isinstance(part, str) else part)
    return found.hexdigest()[:16]
