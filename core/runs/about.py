"""What a run's `run.json` says of it."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from ..recipes.naming import Naming
from ..tables.notes import Notes

# The second adds files, so a run of the first is read as it is.
RUN_FORMATS = (1, 2)
RUN_FORMAT = 2


class UpdateRecord(BaseModel):
    files: str  # a digest of the later files
    sentence: str
    counts: dict[str, int]
    before: dict[str, dict[str, float]]  # by method, its scores on what came later


class Names(BaseModel):
    """What things have been called since the run was made. See names/following.py."""

    naming: Naming
    classes: dict[str, str]  # by the name that each was trained under
    settings: dict[str, Any]  # in place of those that have such a name


class About(BaseModel):
    format: int = RUN_FORMAT
    model: str
    title: str  # of the data
    name: str = ""  # of the run
    created: datetime
    dataset: str | None = None
    source: str | None = None  # `Dataset.source` when it was started, or last took its names
    names: Names | None = None
    terms: str | None = None  # of use, if the data is a sample's
    sample: str | None = None  # which of the finished runs that come with PathLens it is
    provenance: str | None = None  # of such a run: when and on what it was trained
    first_id: str | None = None  # if it was imported with slides: the id that it had before
    original: str | None = None  # the id of the run that this one does again with changes
    longer: str | None = None  # if the change is only more epochs: see longer.py
    refit: str | None = None  # if the change is only a second model: see refitting.py
    necessity: str | None = None  # the id of the study that trains without each structure
    update: UpdateRecord | None = None  # if it is of the original's data and later files
    fingerprint: str
    recipe_digest: str | None = None
    trial: str | None = None  # see studies.py
    given: dict[str, Any]  # the settings before the preset filled them in
    notes: Notes
    reading: Notes  # those of the notes that do not depend on the settings

    @property
    def origin(self) -> dict[str, Any]:
        """The fields that a run on the same data shares."""
        return {"dataset": self.dataset, "source": self.source, "terms": self.terms}

    @property
    def source_and_terms(self) -> list[str]:
        """As paragraphs."""
        paragraphs = [self.provenance, *(self.terms or "").split("\n\n")]
        return [paragraph for paragraph in paragraphs if paragraph]
