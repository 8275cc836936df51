"""Telling that two runs are of the same data and settings."""

import hashlib
from collections.abc import Iterable

from ..data.networks.labels import PARTS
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


def data_digest(run: Run) -> str:
    """A split that follows from the settings is no part of the data, nor are features' names."""
    from_files = bool(getattr(getattr(run.recipe.settings, "split", None), "test", None))
    derived = () if from_files else ("split", "truth", "classes", *PARTS)
    paths = [path for path in sorted((run.folder / "data").iterdir()) if path.stem not in derived]
    paths = [path for path in paths if not path.stem.startswith(("feature-names", RENAMED))]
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
